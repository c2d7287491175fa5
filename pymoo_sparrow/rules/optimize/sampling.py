"""Starting points that match real rows."""

from typing import Any

import numpy as np
from pymoo.core.sampling import Sampling

from pymoo_sparrow.rules.optimize.decoding import BOUND

# The chance after each item. Short rules reach high support, and a few long ones high lift.
_STOP_GROWING = 0.4


class RowSampling(Sampling):
    """Each point of an `ARMProblem` is a random subset of a random row, split at random.

    Uniform vectors put half of all items into every rule, so their rules match a row or two.
    """

    def _do(
        self, problem: Any, n_samples: int, *args: Any, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        space, encoding = problem.encoding.space, problem.encoding
        sets, limits, intervals = space.data.sets, space.limits, space.data.intervals
        n_genes = encoding.n_genes
        X = random_state.uniform(-BOUND, BOUND, (n_samples, problem.n_var))
        X[:, :n_genes] = -np.abs(X[:, :n_genes])
        rows = random_state.choice(np.flatnonzero(space.row_lengths > 1), n_samples)
        sizes = np.minimum(1 + random_state.geometric(_STOP_GROWING, n_samples), limits.max_len)
        for x, row, size in zip(X, rows, sizes, strict=True):
            items = sets.row_items[sets.row_start[row] : sets.row_start[row + 1]]
            chosen = random_state.permutation(items[limits.role[items] > 0])[:size]
            x[encoding.gene_of[chosen]] *= -1
            sides = n_genes + encoding.gene_of[chosen[:2]]
            x[sides] = np.abs(x[sides]) * [1, -1][: len(sides)]
            for item in chosen[intervals.learned[chosen]]:
                first, last, column = intervals.spans[item]
                step = intervals.codes[column, row]
                reach = (last - first) * random_state.random(2) ** 2
                where, values = encoding.bound_variables(item, step - reach[0], step + 1 + reach[1])
                x[where] = values.clip(-BOUND, BOUND)
        return encoding.native(X)
