"""A short list of class rules as a scikit-learn classifier."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from pymoo_sparrow import _checks
from pymoo_sparrow.data.counting import BASE_MASK, rows_with
from pymoo_sparrow.data.items import natural_order
from pymoo_sparrow.data.matching import Matcher
from pymoo_sparrow.data.reading import Reading
from pymoo_sparrow.data.tidy import tidy_columns
from pymoo_sparrow.data.transactions import Transactions
from pymoo_sparrow.rules.model.roles import Constraints
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.wording import side_text

_CLASS = "\0class"
# Fronts are mined on at most this many of the uncovered rows; a rule needs at least a few.
_MOST_ROWS, _FEWEST_ROWS = 10_000, 3
# Mining is the costly step, so one round yields every rule within this share of its best.
_NEARLY = 0.93
# The m of the m-estimate, in square roots of the rows, on two classes: for the first condition,
# and for each other.
_SHRINKAGE, _SHRINKAGE_PER_ITEM = 1.0, 0.3
# The errors that a rule must save, in fourth roots of the rows: for itself, and for each condition.
_COST, _COST_PER_ITEM = 0.5, 0.2


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """An ordered list of rules: the first that matches a row decides its class.

    It mines each class's front on the rows that no rule covers yet, takes the surest rule, and
    repeats; then it drops the rules that hardly lower the training error. X is numeric, or a
    DataFrame with any mix of numbers, text, dates and missing values.

    Parameters
    ----------
    max_len
        The most items in a rule, its class included.
    max_rules
        The most rules, the closing default included.
    max_work
        The search's budget for each round of mining, in about seconds on 1,000 rows.
    random_state
        The seed of the search.

    Attributes
    ----------
    rules_
        A row per rule, in order: `antecedents`, `class`, `count` (the training rows that it
        decides) and `confidence`. The last has no antecedents and catches the rest.

    Examples
    --------
    >>> X = pd.DataFrame({"size": [1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15]})
    >>> model = RuleClassifier().fit(X, ["small"] * 5 + ["large"] * 6)
    >>> model.explain(pd.DataFrame({"size": [20, 3]})).tolist()
    ['size > 5 -> large', 'otherwise -> small']
    """

    def __init__(
        self, *, max_len: int = 4, max_rules: int = 50, max_work: float = 0.1, random_state: Any = 0
    ) -> None:
        self.max_len = max_len
        self.max_rules = max_rules
        self.max_work = max_work
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) and not X.empty:
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite="allow-nan"))
        names = getattr(self, "feature_names_in_", [f"x{k}" for k in range(X.shape[1])])
        return X.set_axis(names, axis=1).reset_index(drop=True)

    def fit(self, X: Any, y: Any) -> "RuleClassifier":
        _checks.whole("max_len", self.max_len, 2)
        _checks.whole("max_rules", self.max_rules, 1)
        _checks.number("max_work", self.max_work, 0, above=True)
        frame, y = self._frame(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)

        antecedents, counts, cut_short = self._rule_list(frame, classes, None)
        if cut_short:
            # A list that leans on rules for the commonest class falls apart when it is cut short.
            other, other_counts, _ = self._rule_list(
                frame, classes, int(np.bincount(classes).argmax())
            )
            if other_counts.max(axis=1).sum() > counts.max(axis=1).sum():
                antecedents, counts = other, other_counts
        # One row's worth of the overall shares keeps a small rule from being certain.
        self._probabilities = (counts + counts.sum(axis=0) / len(y)) / (counts.sum(axis=1) + 1)[
            :, None
        ]
        best = self._probabilities.argmax(axis=1)
        self.rules_ = pd.DataFrame(
            {
                "antecedents": pd.Series(antecedents, dtype=object),
                "class": self.classes_[best],
                "count": counts.sum(axis=1),
                "confidence": counts[np.arange(len(best)), best]
                / np.maximum(counts.sum(axis=1), 1),
            }
        )
        return self

    def _rule_list(
        self, frame: pd.DataFrame, classes: np.ndarray, default: int | None
    ) -> tuple[list[frozenset[Any]], np.ndarray, bool]:
        """Antecedents, the classes of the rows that each decides, and whether `max_rules` bit."""
        antecedents = self._cover(frame, classes, default)
        fires, lengths = self._fires(antecedents, frame), np.array(list(map(len, antecedents)))
        useful = np.array(_prune(fires, classes, lengths, len(antecedents)))
        kept = useful[_prune(fires[useful], classes, lengths[useful], self.max_rules)]
        counts = _class_counts(fires[kept].argmax(axis=0), classes, len(kept))
        return [antecedents[k] for k in kept], counts, len(kept) < len(useful)

    def _cover(
        self, frame: pd.DataFrame, classes: np.ndarray, default: int | None
    ) -> list[frozenset[Any]]:
        """Antecedents in order, ending with the empty one. The `default` class gets no others."""
        seeds = check_random_state(self.random_state)
        useful = [column.name for column in tidy_columns(frame, Reading(), (), [])]
        left = frame[useful].assign(**{_CLASS: classes})
        options: dict[str, Any] = {"shape": "table", "numeric": "intervals", "max_levels": 2}
        antecedents: list[frozenset[Any]] = []
        most = max(2 * self.max_rules, 100)  # before pruning; the first may all be of one class
        while useful and left[_CLASS].nunique() > 1 and len(antecedents) < most:
            seen = left if len(left) <= _MOST_ROWS else left.sample(_MOST_ROWS, random_state=seeds)
            data = Transactions(seen, recipe="analyst", keep=useful, categorical=_CLASS, **options)
            candidates = self._candidates(data, seeds.randint(2**31))
            candidates = [
                rule for rule in candidates if data.label(rule[-1]) != f"{_CLASS}={default}"
            ]
            chosen = self._surest(data, candidates, min(len(frame), _MOST_ROWS))
            if not chosen:
                break
            antecedents += chosen
            left = left[~self._fires(chosen, left).any(axis=0)]
        return [*antecedents, frozenset()]

    def _candidates(self, data: Transactions, seed: int) -> list[list[int]]:
        """Each class's front at each length, as item numbers with the class last."""
        found = []
        for length in range(2, min(self.max_len, len(data.column_names)) + 1):
            constraints = Constraints(target=_CLASS, max_len=length, min_count=_FEWEST_ROWS)
            front = Front(RuleSpace(data, constraints, non_redundant=True))
            work = self.max_work * max(data.n_rows / 1000, 0.25) ** 0.5 / (self.max_len - 1)
            solve(front, max_work=work, seed=seed, progress=False)
            found += [[item for item in rule if item >= 0] for rule in front.rules.items.tolist()]
        return found

    def _surest(
        self, data: Transactions, rules: list[list[int]], n_rows: int
    ) -> list[frozenset[Any]]:
        """The best m-estimate, where m grows with each condition; then the next, while as good.

        Each is judged on the rows that those before it leave.
        """
        fires, right = np.zeros((2, len(rules), data.n_rows), bool)
        for k, rule in enumerate(rules):
            fires[k, rows_with(data.sets, rule[:-1])] = right[
                k, rows_with(data.sets, rule[-1:])
            ] = True
        fires, right, n_classes = (
            np.packbits(fires, axis=1),
            np.packbits(right, axis=1),
            len(self.classes_),
        )
        m = np.array([_SHRINKAGE + _SHRINKAGE_PER_ITEM * (len(rule) - 2) for rule in rules])
        m *= n_rows**0.5 * 2 / n_classes
        chosen, n_left, least = [], data.n_rows, 0.0
        while rules:
            c, a, b = (
                np.bitwise_count(bits).sum(axis=1, dtype=int)
                for bits in (fires & right, fires, right)
            )
            scores = np.where(
                (c >= _FEWEST_ROWS) & (c * n_left > a * b), (c + m / n_classes) / (a + m), 0
            )
            k = int(scores.argmax())
            if scores[k] <= least:
                break
            chosen.append(frozenset(map(data.label, _with_margins(data, rules[k][:-1]))))
            least, n_left, uncovered = least or _NEARLY * scores[k], n_left - a[k], ~fires[k]
            fires, right = fires & uncovered, right & uncovered
        return chosen

    @staticmethod
    def _fires(antecedents: Any, frame: pd.DataFrame) -> np.ndarray:
        """Shape (rules, rows)."""
        fires = np.zeros((len(antecedents), len(frame)), bool)
        labels = sorted(frozenset().union(*antecedents), key=natural_order)
        matcher = Matcher(frame, labels, {}, {"shape": "table"})
        for k, items in enumerate(antecedents):
            fires[k, matcher.rows(items)] = True
        return fires

    def apply(self, X: Any) -> np.ndarray:
        """For each row, the position in `rules_` of the rule that decides it."""
        check_is_fitted(self)
        return self._fires(self.rules_["antecedents"], self._frame(X, reset=False)).argmax(axis=0)

    def predict_proba(self, X: Any) -> np.ndarray:
        deciding = self.apply(X)
        return self._probabilities[deciding]

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, X: Any) -> np.ndarray:
        """For each row, the rule that decides it, in words."""
        deciding = self.apply(X)
        rules = zip(self.rules_["antecedents"], self.rules_["class"], strict=True)
        texts = [f"{side_text(items) or 'otherwise'} -> {label}" for items, label in rules]
        return np.array(texts, dtype=object)[deciding]


def _with_margins(data: Transactions, items: list[int]) -> list[int]:
    """Move each bound from the last row that it holds to halfway toward the first that it bars."""
    items = list(items)
    for k, item in enumerate(items):
        if item > BASE_MASK:
            scale, others = data.scales.of(item), rows_with(data.sets, items[:k] + items[k + 1 :])
            steps = np.unique(data.scales.codes[data.scales.spans[scale.base, 2], others])
            steps, values, moved = steps[steps >= 0], scale.ends[0], []
            for bound in scale.steps(item):
                below, above = steps[steps < bound], steps[steps >= bound]
                if len(below) and len(above):
                    middle = values[below[-1]] + (values[above[0]] - values[below[-1]]) / 2
                    bound = int(
                        np.clip(values.searchsorted(middle, "right"), below[-1] + 1, above[0])
                    )
                moved.append(bound)
            items[k] = scale.item(*moved)
    return items


def _class_counts(deciding: np.ndarray, classes: np.ndarray, n_rules: int) -> np.ndarray:
    n_classes = classes.max() + 1
    counts = np.bincount(deciding * n_classes + classes, minlength=n_rules * n_classes)
    return counts.reshape(n_rules, n_classes)


def _prune(fires: np.ndarray, classes: np.ndarray, lengths: np.ndarray, most: int) -> list[int]:
    """Drop the least useful rule until each saves more errors than it costs, and few stay."""
    kept, rows = list(range(len(fires))), np.arange(len(classes))
    costs = len(classes) ** 0.25 * (_COST + _COST_PER_ITEM * lengths)

    def hits(deciding: np.ndarray) -> int:
        return _class_counts(deciding, classes, len(kept)).max(axis=1).sum()

    while len(kept) > 1:
        firing = fires[kept]
        first = firing.argmax(axis=0)
        firing[first, rows] = False
        second, now = firing.argmax(axis=0), hits(first)
        worth = [
            now - hits(np.where(first == k, second, first)) - costs[kept[k]]
            for k in range(len(kept) - 1)
        ]
        if min(worth) > 0 and len(kept) <= most:
            break
        del kept[int(np.argmin(worth))]
    return kept
