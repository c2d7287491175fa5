"""A short list of class rules as a scikit-learn classifier."""

import math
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
from pymoo_sparrow.data.columns.types import Cells, Column, ColumnType, Dates
from pymoo_sparrow.data.counting.transactions import Origin, Transactions
from pymoo_sparrow.data.counting.weighing import Weighing
from pymoo_sparrow.data.files.cells import as_dates
from pymoo_sparrow.data.items.conditions import condition_of
from pymoo_sparrow.data.items.schema import Schema
from pymoo_sparrow.data.shapes.frames import as_pandas
from pymoo_sparrow.options.data import Reading
from pymoo_sparrow.options.rules import Effort
from pymoo_sparrow.rules.classifying.covering import Covering
from pymoo_sparrow.rules.classifying.growing import FEWEST_ROWS
from pymoo_sparrow.rules.table.wording import side_text

# The width of the search's beams: as a rule, for each unit of `max_work`, and at most.
_USUAL_WIDTH, _WIDTH_A_UNIT, _WIDEST = 8, 80, 200


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """An ordered list of rules: the first that matches a row decides its class.

    It finds the surest rule on the rows that no rule covers yet, by a beam search, and repeats;
    then it drops the rules that hardly lower the training error. X is numeric, or a
    DataFrame with any mix of numbers, text, dates and missing values.

    Parameters
    ----------
    max_len
        The most items in a rule, its class included.
    max_rules
        The most rules, the closing default included.
    max_work
        How widely each rule is sought; the time grows in step. "auto" is 0.1, and None is the
        widest search, as from 2.5 on.
    random_state
        The seed of the samples on which rules are sought, past 10,000 rows.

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

        work = _USUAL_WIDTH / _WIDTH_A_UNIT if self.max_work == "auto" else self.max_work
        width = _WIDEST if work is None else min(math.ceil(float(work) * _WIDTH_A_UNIT), _WIDEST)
        features, rng = _features(frame), check_random_state(self.random_state)
        covering = Covering(features, classes, max(min(self.max_len - 1, len(features)), 1), width)
        lists = [covering.rule_list(self.max_rules, None, rng)]
        # A list that leans on rules for the commonest class falls apart when it is cut short; and
        # where that class has most rows, a broad rule for it can swallow a rare class.
        totals, concluded = np.bincount(classes), set(lists[0].counts.argmax(axis=1))
        if lists[0].is_cut_short or (2 * totals.max() > len(y) and len(concluded) < len(totals)):
            lists.append(covering.rule_list(self.max_rules, int(totals.argmax()), rng))
        antecedents, counts, _ = max(lists, key=lambda one: one.counts.max(axis=1).sum())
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
            column = column.take(np.arange(len(frame)), least=FEWEST_ROWS)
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


def _fires(antecedents: list[frozenset[Any]], features: list[Column], n_rows: int) -> np.ndarray:
    """Whether each antecedent matches each row."""
    schema = _schema(antecedents)
    by_type = {column.type: column for column in features}
    itemised = schema.apply([by_type[kind] for kind in schema.columns], n_rows)
    data = Transactions.of(itemised, Weighing(), Origin())
    return np.array([data.holds([data.number_of[x] for x in labels]) for labels in antecedents])
