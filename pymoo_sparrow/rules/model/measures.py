"""Interest measures, each defined once, as a function of a rule's counts.

A new measure is one entry in `MEASURES`. docs/measures.md lists the edge cases.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from pymoo_sparrow import _checks
from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.counting.weighing import weigh_each
from pymoo_sparrow.data.names import as_names
from pymoo_sparrow.rules.model.ruleset import RuleSet, confidence_of, distinct_itemsets, lift_of

_ROUNDING = 1e-13
_Z95 = NormalDist().inv_cdf(0.975)


def known_counts(data: Transactions, rules: RuleSet) -> np.ndarray:
    """Shape (n, 4): both sides, either, and all, of the rows in which the columns are known."""
    if not data.schema.columns or rules.size == 0:
        return np.column_stack((rules.counts, np.full(rules.size, data.n_rows)))
    return data.store.count_known(*rules.table_itemsets()).reshape(-1, 4)


class Counts:
    """The counts of some rules, as arrays with an entry per rule: what a measure is a function of.

    Under row weights or fuzzy sets the first four are sums of weights and memberships.

    Attributes
    ----------
    n, both, antecedent, consequent
        Rows in all, and those that match both sides, the antecedent, and the consequent. In a rule
        table they are of the rows that have a value in each of the rule's columns.
    total
        All the rows, blank or not.
    only_antecedent, only_consequent, neither
        The other cells of the two-by-two table.
    n_antecedent, n_consequent
        The number of items on each side.
    """

    def __init__(self, data: Transactions, rules: RuleSet, skips_blanks: bool = False) -> None:
        self._data, self._rules = data, rules
        self.n_antecedent, self.n_consequent = rules.n_left, rules.lengths() - rules.n_left
        self.total = data.weighing.total(data.n_rows)
        self.of_all = self._weighed[..., 0] if data.weighing.changes_counts else rules.counts
        self.table = np.column_stack((self.of_all, np.full(rules.size, self.total)))
        if skips_blanks and rules.size:
            self.table = (
                self._where_known() if data.weighing.changes_counts else known_counts(data, rules)
            )
        self.both, self.antecedent, self.consequent, self.n = self.table.T.astype(float)

    def _where_known(self) -> np.ndarray:
        data, (itemsets, among) = self._data, self._rules.table_itemsets()
        return weigh_each(data.sets, data.weighing, itemsets, data.known, among)[:, 0].reshape(
            -1, 4
        )

    @cached_property
    def _weighed(self) -> np.ndarray:
        """Masses and utilities: of whole rules, and of their sides if those are needed."""
        data = self._data
        wanted = self._rules.itemsets()[:, : 3 if data.weighing.changes_counts else 1]
        itemsets, places = distinct_itemsets(wanted)
        return weigh_each(
            data.sets, data.weighing, itemsets, data.known, np.empty((len(itemsets), 0), np.int64)
        )[places]

    def _cell(self, difference: np.ndarray) -> np.ndarray:
        """What rounding leaves of two equal sums of weights is nothing."""
        return np.where(difference > _ROUNDING * self.n, difference, 0)

    @property
    def only_antecedent(self) -> np.ndarray:
        return self._cell(self.antecedent - self.both)

    @property
    def only_consequent(self) -> np.ndarray:
        return self._cell(self.consequent - self.both)

    @property
    def neither(self) -> np.ndarray:
        return self._cell(self.n - self.antecedent - self.only_consequent)

    @property
    def excess(self) -> np.ndarray:
        """n times the rows that match both sides beyond chance."""
        return self.both * self.n - self.antecedent * self.consequent

    @property
    def utility(self) -> np.ndarray:
        if len(self._data.weighing.utilities) == 0 and self._rules.size:
            raise ValueError(f"the utility measures need {setting('utility')}, the items' worth")
        return self._weighed[:, 0, 1]

    @property
    def n_columns(self) -> int:
        return self._data.origin.n_columns

    @property
    def width(self) -> np.ndarray:
        """The sum of the shares of their columns' ranges that the rule's intervals span."""
        items, inverse = np.unique(self._rules.items, return_inverse=True)
        widths = np.array([self._data.width(item) if item >= 0 else 0 for item in items.tolist()])
        return widths[inverse].reshape(self._rules.items.shape).sum(axis=1)


Measure = Callable[[Counts], np.ndarray]


def _or_zero(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.where(bottom == 0, 0.0, top / bottom)


def support(c: Counts) -> np.ndarray:
    return c.both / c.total


def confidence(c: Counts) -> np.ndarray:
    return confidence_of(c.both, c.antecedent)


def recall(c: Counts) -> np.ndarray:
    return c.both / c.consequent


def lift(c: Counts) -> np.ndarray:
    # Cancelled by hand, or rounding in sums of weights would rank sure rules that are tied.
    is_sure = (c.both > 0) & (c.both == np.minimum(c.antecedent, c.consequent))
    usual = lift_of(c.both, c.antecedent, c.consequent, c.n)
    return np.where(is_sure, c.n / np.maximum(c.antecedent, c.consequent), usual)


def added_value(c: Counts) -> np.ndarray:
    return c.excess / (c.n * c.antecedent)


def conviction(c: Counts) -> np.ndarray:
    finite = (c.n - c.consequent) * c.antecedent / (c.n * c.only_antecedent)
    return np.where((c.only_antecedent == 0) & (c.antecedent > 0), np.inf, finite)


def phi(c: Counts) -> np.ndarray:
    spread = c.antecedent * (c.n - c.antecedent) * c.consequent * (c.n - c.consequent)
    return _or_zero(c.excess, np.sqrt(spread))


def _yule(c: Counts, power: float) -> np.ndarray:
    agree, disagree = (
        (c.both * c.neither) ** power,
        (c.only_antecedent * c.only_consequent) ** power,
    )
    return _or_zero(agree - disagree, agree + disagree)


def _information(c: Counts, cell: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
    return np.where(cell > 0, cell / c.n * np.log(cell * c.n / (row * column)), 0.0)


def j_measure(c: Counts) -> np.ndarray:
    hits = _information(c, c.both, c.antecedent, c.consequent)
    return hits + _information(c, c.only_antecedent, c.antecedent, c.n - c.consequent)


def mutual_information(c: Counts) -> np.ndarray:
    others = c.n - c.antecedent
    unfired = _information(c, c.only_consequent, others, c.consequent)
    return j_measure(c) + unfired + _information(c, c.neither, others, c.n - c.consequent)


def effect(c: Counts) -> np.ndarray:
    """The survey's equation 9: (confidence - P(Y)) / max(confidence, P(Y))."""
    return _or_zero(c.excess, np.maximum(c.both * c.n, c.antecedent * c.consequent))


def _wilson(c: Counts, side: int) -> np.ndarray:
    spread = _Z95 * np.sqrt(c.both * c.only_antecedent / c.antecedent + _Z95**2 / 4)
    return np.clip((c.both + _Z95**2 / 2 + side * spread) / (c.antecedent + _Z95**2), 0, 1)


def _lift_bound(c: Counts, side: int) -> np.ndarray:
    """The delta method on log lift, under multinomial sampling."""
    variance = 1 / c.both - 1 / c.antecedent - 1 / c.consequent + (2 * lift(c) - 1) / c.n
    return lift(c) * np.exp(side * _Z95 * np.sqrt(np.maximum(variance, 0)))


def _length(c: Counts) -> np.ndarray:
    return c.n_antecedent + c.n_consequent


MEASURES: dict[str, Measure] = {
    "antecedent support": lambda c: c.of_all[:, 1] / c.total,
    "consequent support": lambda c: c.of_all[:, 2] / c.total,
    "support": support,
    "confidence": confidence,
    "lift": lift,
    # mlxtend's other columns
    "representativity": lambda c: np.ones(len(c.both)),
    "leverage": lambda c: c.excess / c.n**2,
    "conviction": conviction,
    "zhangs_metric": lambda c: _or_zero(
        c.excess, np.maximum(c.both * (c.n - c.antecedent), c.antecedent * c.only_consequent)
    ),
    "jaccard": lambda c: c.both / (c.antecedent + c.only_consequent),
    "certainty": lambda c: _or_zero(added_value(c), 1 - c.consequent / c.n),
    "kulczynski": lambda c: (confidence(c) + recall(c)) / 2,
    # NiaARM's
    "interestingness": lambda c: confidence(c) * recall(c) * (1 - support(c)),
    "comprehensibility": lambda c: np.log1p(c.n_consequent) / np.log1p(_length(c)),
    "amplitude": lambda c: 1 - c.width / _length(c),
    "inclusion": lambda c: _length(c) / c.n_columns,
    "netconf": lambda c: _or_zero(c.excess, c.antecedent * (c.n - c.antecedent)),
    "yules_q": lambda c: _yule(c, 1),
    # The survey's
    "effect": effect,
    "concision": lambda c: 2 / _length(c),
    "confidence_plus_support": lambda c: confidence(c) + support(c),
    "utility": lambda c: c.utility,
    "mean_utility": lambda c: c.utility / (c.both * _length(c)),
    # Common ones of arules
    "added_value": added_value,
    "chi_squared": lambda c: c.n * phi(c) ** 2,
    "cosine": lambda c: c.both / np.sqrt(c.antecedent * c.consequent),
    "imbalance": lambda c: abs(c.antecedent - c.consequent) / (c.antecedent + c.only_consequent),
    "j_measure": j_measure,
    "kappa": lambda c: _or_zero(
        2 * c.excess, c.antecedent * (c.n - c.consequent) + c.consequent * (c.n - c.antecedent)
    ),
    "laplace": lambda c: (c.both + 1) / (c.antecedent + 2),
    "max_confidence": lambda c: np.maximum(confidence(c), recall(c)),
    "mutual_information": mutual_information,
    "odds_ratio": lambda c: c.both * c.neither / (c.only_antecedent * c.only_consequent),
    "phi": phi,
    "recall": recall,
    "relative_risk": lambda c: confidence(c) * (c.n - c.antecedent) / c.only_consequent,
    "rule_power_factor": lambda c: support(c) * confidence(c),
    "yules_y": lambda c: _yule(c, 0.5),
    # 95% intervals
    "confidence_low": lambda c: _wilson(c, -1),
    "confidence_high": lambda c: _wilson(c, 1),
    "lift_low": lambda c: _lift_bound(c, -1),
    "lift_high": lambda c: _lift_bound(c, 1),
}
STANDARD = list(MEASURES)[:5]
GROUPS = {
    "mlxtend": list(MEASURES)[:12],
    "all": [name for name in MEASURES if "utility" not in name],
}
ALIASES = {
    "coverage": "antecedent support",
    "rhs_support": "consequent support",
    "zhang": "zhangs_metric",
    "yulesq": "yules_q",
    "significance": "support",
    "confidence+support": "confidence_plus_support",
}
# These never fall as support, confidence and lift rise, so their best rules are on that front.
BOUNDED = [
    MEASURES[name]
    for name in (
        "support",
        "confidence",
        "lift",
        "confidence_plus_support",
        "cosine",
        "rule_power_factor",
        "effect",
    )
]


def resolve(keyword: str, given: Any) -> dict[str, Measure]:
    """From a name, a function, a list of those, or a dict of functions by name."""
    found: dict[str, Measure] = {}
    pairs = (
        given.items() if isinstance(given, Mapping) else [(None, one) for one in as_names(given)]
    )
    one: Any
    for name, one in pairs:
        if callable(one):
            own = getattr(one, "__name__", "")
            found[name or (own if own.isidentifier() else f"measure_{len(found) + 1}")] = one
        elif one in GROUPS and keyword == "measures":
            found |= {member: MEASURES[member] for member in GROUPS[one]}
        elif ALIASES.get(one, one) in MEASURES:
            found[name or one] = MEASURES[ALIASES.get(one, str(one))]
        else:
            hint = _checks.suggestion(one, [*MEASURES, *ALIASES])
            raise ValueError(f"{option(keyword)}: there is no measure {one!r}.{hint}")
    return found


def evaluate(measures: Mapping[str, Measure], counts: Counts) -> dict[str, np.ndarray]:
    with np.errstate(all="ignore"):
        values = {name: np.asarray(measure(counts), float) for name, measure in measures.items()}
    for name, value in values.items():
        if value.shape != counts.both.shape:
            raise ValueError(f"measure {name!r} must return one number for each rule of its Counts")
    return values
