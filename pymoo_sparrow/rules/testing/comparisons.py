"""The two-by-two tables that a rule must pass: one for the whole, and one for each part."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data.counting.row_sets import length_of
from pymoo_sparrow.rules.model.admission import opened
from pymoo_sparrow.rules.model.limits import Limits, n_bounds
from pymoo_sparrow.rules.model.ruleset import RuleSet

#: Rows of a comparison's itemsets. Among the rows of the rest, it asks whether those of the side
#: go with the other side. For the whole rule, the rest is empty and the side is the antecedent.
BOTH, SIDE, REST_AND_OTHER, REST, OTHER = range(5)
WHOLE = -1


class Comparisons(NamedTuple):
    rule: np.ndarray
    part: np.ndarray  # WHOLE; the item on trial; or, for one of two bounds, an interval of one
    itemsets: np.ndarray  # (n, 5, width), padded with -1

    def take(self, rows: np.ndarray) -> Comparisons:
        return Comparisons(*(field[rows] for field in self))


@kernel
def comparisons_of(limits: Limits, rules: RuleSet) -> Comparisons:
    """Each item of a side of several is on trial, and so is each bound of a two-sided interval."""
    room = len(rules.n_left)
    for rule in rules.items:
        for item in rule[: length_of(rule)]:
            room += 1 + 2 * (n_bounds(limits, item) == 2)
    of_rule, parts, at = np.empty(room, np.int64), np.empty(room, np.int64), 0
    itemsets, sizes = np.full((room, 5, rules.items.shape[1]), -1), np.zeros(5, np.int64)
    for r, n_left in enumerate(rules.n_left):
        rule = rules.items[r][: length_of(rules.items[r])]
        for k in range(WHOLE, len(rule) if len(rule) else WHOLE):
            is_left = k < n_left
            alone = k != WHOLE and (n_left if is_left else len(rule) - n_left) == 1
            for trial in range(
                1 if alone else 0, 3 if k != WHOLE and n_bounds(limits, rule[k]) == 2 else 1
            ):
                of_rule[at], parts[at] = r, WHOLE if k == WHOLE else rule[k]
                if trial:
                    parts[at] = opened(limits, rule[k], trial - 1)
                sizes[:] = 0
                for place, item in enumerate(rule):
                    own = (place < n_left) == is_left
                    stays = k != WHOLE and (place != k or trial > 0)
                    wanted = (True, own, stays or not own, own and stays, not own)
                    for which in range(5):
                        if wanted[which]:
                            is_opened = place == k and which >= REST_AND_OTHER
                            itemsets[at, which, sizes[which]] = parts[at] if is_opened else item
                            sizes[which] += 1
                at += 1
    return Comparisons(of_rule[:at], parts[:at], itemsets[:at])
