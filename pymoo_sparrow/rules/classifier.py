"""A short list of class rules as a scikit-learn classifier."""

from collections.abc import Iterable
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
from pymoo_sparrow.data.columns import tidy
from pymoo_sparrow.data.columns.guessing import as_categories
from pymoo_sparrow.data.columns.types import Cells, Column, ColumnType, Dates, Numbers
from pymoo_sparrow.data.counting.packing import is_interval, n_set, pack_rows
from pymoo_sparrow.data.counting.transactions import Origin, Transactions
from pymoo_sparrow.data.counting.weighing import Weighing
from pymoo_sparrow.data.files.cells import as_dates
from pymoo_sparrow.data.items.conditions import condition_of
from pymoo_sparrow.data.items.learning import Recipe, learn_table
from pymoo_sparrow.data.items.schema import Schema
from pymoo_sparrow.data.shapes.frames import as_pandas
from pymoo_sparrow.options.data import Itemising, Reading
from pymoo_sparrow.options.rules import Constraints, Effort
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.wording import side_text

_CLASS = "\0class"
_RECIPE = Recipe.of(Itemising(recipe="analyst", numeric="intervals", max_levels=2))
# The budget that max_work="auto" stands for.
_USUAL_WORK = 0.1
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
        The search's budget for each round of mining, in about seconds on 1,000 rows. "auto"
        is 0.1, and None is no limit.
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
        self,
        *,
        max_len: int = 4,
        max_rules: int = 50,
        max_work: float | str | None = Effort.max_work,
        random_state: Any = 0,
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
        X = as_pandas(X)
        if isinstance(X, pd.DataFrame) and not X.empty:
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite="allow-nan"))
        names = getattr(self, "feature_names_in_", [f"x{k}" for k in range(X.shape[1])])
        return X.set_axis(names, axis=1).reset_index(drop=True)

    def fit(self, X: Any, y: Any) -> RuleClassifier:
        """Learn the rules, and the type of each column, from the rows X and their classes y."""
        _checks.whole("max_len", self.max_len, 2)
        _checks.whole("max_rules", self.max_rules, 1)
        Effort(max_work=self.max_work)  # checks it
        frame, y = self._frame(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)

        features = _features(frame)
        antecedents, counts, cut_short = self._rule_list(features, classes, None)
        if cut_short:
            # A list that leans on rules for the commonest class falls apart when it is cut short.
            other, other_counts, _ = self._rule_list(
                features, classes, int(np.bincount(classes).argmax())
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
        self, features: list[Column], classes: np.ndarray, default: int | None
    ) -> tuple[list[frozenset[Any]], np.ndarray, bool]:
        """Antecedents, the classes of the rows that each decides, and whether `max_rules` bit."""
        antecedents = self._cover(features, classes, default)
        fires, lengths = (
            _fires(antecedents, features, len(classes)),
            np.array(list(map(len, antecedents))),
        )
        useful = np.array(_prune(fires, classes, lengths, len(antecedents)))
        kept = useful[_prune(fires[useful], classes, lengths[useful], self.max_rules)]
        counts = _class_counts(fires[kept].argmax(axis=0), classes, len(kept))
        return [antecedents[k] for k in kept], counts, len(kept) < len(useful)

    def _cover(
        self, features: list[Column], classes: np.ndarray, default: int | None
    ) -> list[frozenset[Any]]:
        """Antecedents in order, ending with the empty one. The `default` class gets no others."""
        seeds = check_random_state(self.random_state)
        target = Column(Numbers(_CLASS), np.arange(classes.max() + 1), classes, ordered=False)
        left = np.arange(len(classes))
        antecedents: list[frozenset[Any]] = []
        most = max(2 * self.max_rules, 100)  # before pruning; the first may all be of one class
        while features and len(np.unique(classes[left])) > 1 and len(antecedents) < most:
            seen = (
                left if len(left) <= _MOST_ROWS else seeds.choice(left, _MOST_ROWS, replace=False)
            )
            itemised = learn_table([column.take(seen) for column in [*features, target]], _RECIPE)
            data = Transactions.of(itemised, Weighing(), Origin())
            candidates = self._candidates(data, seeds.randint(2**31))
            candidates = [
                rule for rule in candidates if data.label(rule[-1]) != f"{_CLASS}={default}"
            ]
            chosen = self._surest(data, candidates, min(len(classes), _MOST_ROWS))
            if not chosen:
                break
            antecedents += chosen
            left = left[~_fires(chosen, features, len(classes))[:, left].any(axis=0)]
        return [*antecedents, frozenset()]

    def _candidates(self, data: Transactions, seed: int) -> list[list[int]]:
        """Each class's front at each length, as item numbers with the class last."""
        found, scale = [], max(data.n_rows / 1000, 0.25) ** 0.5
        budget: Any = _USUAL_WORK if self.max_work == "auto" else self.max_work
        for length in range(2, min(self.max_len, len(data.column_names)) + 1):
            constraints = Constraints(target=_CLASS, max_len=length, min_count=_FEWEST_ROWS)
            front = Front(RuleSpace(data, constraints, non_redundant=True))
            work = budget and budget * scale / (self.max_len - 1)
            solve(front, Effort(max_work=work, seed=seed, progress=False, n_jobs=1))
            found += [[item for item in rule if item >= 0] for rule in front.rules.items.tolist()]
        return found

    def _surest(
        self, data: Transactions, rules: list[list[int]], n_rows: int
    ) -> list[frozenset[Any]]:
        """The best m-estimate, where m grows with each condition; then the next, while as good.

        Each is judged on the rows that those before it leave.
        """
        fires = pack_rows(_flags(data, [rule[:-1] for rule in rules]))
        right = pack_rows(_flags(data, [rule[-1:] for rule in rules]))
        n_classes = len(self.classes_)
        m = np.array([_SHRINKAGE + _SHRINKAGE_PER_ITEM * (len(rule) - 2) for rule in rules])
        m *= n_rows**0.5 * 2 / n_classes
        chosen, n_left, least = [], data.n_rows, 0.0
        while rules:
            c, a, b = n_set(fires & right), n_set(fires), n_set(right)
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

    def apply(self, X: Any) -> np.ndarray:
        """For each row, the position in `rules_` of the rule that decides it."""
        check_is_fitted(self)
        antecedents, frame = self.rules_["antecedents"], self._frame(X, reset=False)
        features = [_read(kind, frame[kind.name]) for kind in _schema(antecedents).columns]
        return _fires(antecedents.tolist(), features, len(frame)).argmax(axis=0)

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each row, the shares of `classes_` among the training rows that its rule decides."""
        deciding = self.apply(X)
        return self._probabilities[deciding]

    def predict(self, X: Any) -> np.ndarray:
        """For each row, its rule's class. A word among numbers or dates counts as missing."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, X: Any) -> np.ndarray:
        """For each row, the rule that decides it, in words."""
        deciding = self.apply(X)
        rules = zip(self.rules_["antecedents"], self.rules_["class"], strict=True)
        texts = [f"{side_text(items) or 'otherwise'} -> {label}" for items, label in rules]
        return np.array(texts, dtype=object)[deciding]


def _features(frame: pd.DataFrame) -> list[Column]:
    """Every column that can tell rows apart: the caller chose them, however they look."""
    features = []
    for name, series in frame.items():
        column = tidy.meant_column(str(name), series, Reading())
        if tidy.is_code(column) and not tidy.is_mostly_distinct(column):
            column = as_categories(column)
        if not column.ordered and tidy.is_mostly_distinct(column):
            column = column.take(np.arange(len(frame)), least=_FEWEST_ROWS)
        if not tidy.why_blank(column):
            features.append(column)
    restated = tidy.restatements(features)
    return [column for column in features if column.name not in restated]


def _read(kind: ColumnType, series: pd.Series) -> Column:
    """New cells by their fitted type, each as it would be read alone."""
    cells = Cells.of(kind.name, series).unboxed()
    if isinstance(kind, Dates) and cells.values.dtype == object and len(cells.values):
        # Together, dates in another format could outvote the fitted one.
        dates = list(as_dates(cells.texts(), kind.format or "ISO8601"))
        for k in np.flatnonzero(np.isnat(dates)):
            alone = kind.read(Cells(cells.values[k : k + 1], np.zeros(1, int)), Reading())
            dates[k] = next(iter(alone.levels), dates[k])
        cells = cells._replace(values=np.array(dates))
    return kind.read(cells, Reading())


def _schema(antecedents: Iterable[frozenset[Any]]) -> Schema:
    return Schema.of(condition_of(label) for labels in antecedents for label in labels)


def _flags(data: Transactions, itemsets: Iterable[list[int]]) -> np.ndarray:
    """Whether each row holds each itemset: shape (itemsets, rows)."""
    return np.array([data.holds(items) for items in itemsets], bool).reshape(-1, data.n_rows)


def _fires(antecedents: list[frozenset[Any]], features: list[Column], n_rows: int) -> np.ndarray:
    """Whether each antecedent matches each row."""
    schema = _schema(antecedents)
    by_type = {column.type: column for column in features}
    itemised = schema.apply([by_type[kind] for kind in schema.columns], n_rows)
    data = Transactions.of(itemised, Weighing(), Origin())
    return _flags(data, ([data.number_of[label] for label in labels] for labels in antecedents))


def _with_margins(data: Transactions, items: list[int]) -> list[int]:
    """Move each bound from the last row that it holds to halfway toward the first that it bars."""
    items = list(items)
    for k, item in enumerate(items):
        if is_interval(item):
            column = data.intervals.of(item)
            steps = np.unique(column.codes[data.store.rows_with(items[:k] + items[k + 1 :])])
            steps, values, moved = steps[steps >= 0], column.steps.least, []
            for bound in column.range_of(item):
                below, above = steps[steps < bound], steps[steps >= bound]
                if len(below) and len(above):
                    middle = values[below[-1]] + (values[above[0]] - values[below[-1]]) / 2
                    bound = int(
                        np.clip(values.searchsorted(middle, "right"), below[-1] + 1, above[0])
                    )
                moved.append(bound)
            items[k] = column.item(*moved)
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
