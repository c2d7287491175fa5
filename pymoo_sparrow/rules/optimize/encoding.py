"""Hu & Wang's encoding: N presence values, then N side values (positive: antecedent).

With learned intervals a numeric column is one of the N, and two more values give its bounds.

The survey's encoding has two bits for each item in turn: presence, then side (1: consequent).
"""

import numpy as np

from pymoo_sparrow._spelling import setting
from pymoo_sparrow._threads import Threads
from pymoo_sparrow.data.counting.packing import is_interval, plain_item
from pymoo_sparrow.rules.model.admission import OFF_THRESHOLD
from pymoo_sparrow.rules.model.counter import new_counter
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.sampled import decoding_space, recount
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.optimize.decoding import OPEN_FROM, decode


class Encoding:
    def __init__(self, space: RuleSpace, repair: bool, bits: bool, n_jobs: int) -> None:
        #: Where rules are judged, and where vectors are decoded: the same, or its sample.
        self.whole, self.space = space, decoding_space(space)
        self.repair, self.bits, self.threads = repair, bits, Threads(n_jobs)
        intervals = space.data.intervals
        if bits and intervals:
            raise ValueError(
                f"encoding='bits' has no room for bounds: use {setting('numeric', 'bins')}"
            )
        #: The item that each gene stands for, and each item's gene.
        self.genes, self.gene_of = np.unique(plain_item(intervals.searched_as), return_inverse=True)
        self.n_genes = len(self.genes)
        self.n_var = 2 * self.n_genes + 2 * len(intervals.by_base)

    def __deepcopy__(self, memo: object) -> Encoding:
        return self

    def decode(self, X: np.ndarray, simplify: bool) -> tuple[RuleSet, np.ndarray]:
        """The rules of the rows of X, and how far each is from being admitted."""
        X = np.ascontiguousarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] != self.n_var:
            raise ValueError(f"X must have shape (n, {self.n_var}), got {X.shape}")
        if self.bits:
            present, concludes = X[:, ::2] > 0.5, X[:, 1::2] > 0.5
            X = np.hstack((np.where(present, 1.0 + concludes, -1.0), 0.5 - concludes))
        space = self.space
        sets, limits = space.data.sets, space.limits
        rules, violations = RuleSet.blank(len(X), limits.max_len), np.empty(len(X))
        rule_rows = space.rule_rows if self.repair else space.rule_rows[:0]
        simplify = (simplify or limits.productive) and space is self.whole
        n_pieces = min(len(X), 2 * self.threads.size) if self.threads.worthwhile else 1

        def decode_piece(k: int) -> None:
            rows = slice(k * len(X) // n_pieces, (k + 1) * len(X) // n_pieces)
            counter, own = (
                new_counter(sets, limits.max_len, memory_bits=6),
                rules.take(rows) if n_pieces > 1 else rules,
            )
            decode(
                sets,
                limits,
                counter,
                self.genes,
                X[rows],
                rule_rows,
                simplify,
                own,
                violations[rows],
            )

        self.threads.map(decode_piece, n_pieces)
        if space is not self.whole:
            return recount(self.whole, rules)
        if space.weighed:
            rows = np.flatnonzero(violations == 0)
            violations[rows[~space.meets_thresholds(rules.take(rows))]] = OFF_THRESHOLD
        return rules, violations

    def bound_variables(self, item: int, low: float, high: float) -> tuple[slice, np.ndarray]:
        """Where the bounds of an item's column are, and their values for these steps."""
        first, last, column = self.space.data.intervals.spans[plain_item(item)]
        at = 2 * (self.n_genes + column)
        return slice(at, at + 2), OPEN_FROM * (2 * np.array([low, high]) / (last - first) - 1)

    def encode(self, rules: RuleSet) -> np.ndarray:
        """Vectors that decode to exactly these rules."""
        X = np.full((rules.size, self.n_var), -1.0)
        row, place = np.nonzero(rules.items >= 0)
        items, left = rules.items[row, place], place < rules.n_left[row]
        gene = self.gene_of[plain_item(items)]
        X[row, gene] = np.where(left, 1.0, 2.0)  # of two targets, the more present concludes
        X[row[left], self.n_genes + gene[left]] = 1.0
        for k in np.flatnonzero(is_interval(items)):
            item = int(items[k])
            steps = self.space.data.intervals.of(item).range_of(item)
            where, values = self.bound_variables(item, *steps)
            X[row[k], where] = values
        return self.native(X)

    def native(self, X: np.ndarray) -> np.ndarray:
        """Real vectors in this encoding's own form."""
        if not self.bits:
            return X
        return np.dstack((X[:, : self.n_genes] > 0, X[:, self.n_genes :] <= 0)).reshape(X.shape)
