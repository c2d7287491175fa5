"""The surest rule on some rows, by a beam search over their histograms.

A rule is a class and a box: for a few features, the codes from `low` up to, but without, `high`.
"""

import math
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline, inner, kernel
from pymoo_sparrow._references import by_reference

FEWEST_ROWS = 3
FEATURE, LOW, HIGH = range(3)  # of a condition; the feature is -1 where there is none
# A search keeps its surest stems, its most telling ones, which are broader, and its best rule.
_SUREST, _TELLING, _BEST = range(3)
_POLISHES = 2


@by_reference
class Task(NamedTuple):
    codes: np.ndarray  # (n_features, n_rows), or -1 where blank
    n_codes: np.ndarray
    is_ordered: np.ndarray
    classes: np.ndarray
    totals: np.ndarray  # each class's rows; 0 for a class that gets no rule
    shrinkage: np.ndarray  # the m of the m-estimate, by the number of conditions


@by_reference
class Beams(NamedTuple):
    boxes: np.ndarray  # (3, width, max_conditions, 3)
    classes: np.ndarray  # (3, width)
    scores: np.ndarray  # (3, width), 0 where empty
    rows: np.ndarray
    counts: np.ndarray  # (2 * most codes + 2,) by code: a stem's other rows, and its class's


def new_beams(task: Task, width: int) -> Beams:
    return Beams(
        np.full((3, width, len(task.shrinkage) - 1, 3), -1),
        np.zeros((3, width), np.int64),
        np.zeros((3, width)),
        np.empty(len(task.classes), np.uint32),
        np.empty(2 * task.n_codes.max() + 2, np.int64),
    )


@inner
def _offer(
    beams: Beams,
    beam: int,
    score: float,
    conclusion: int,
    stem: np.ndarray,
    place: int,
    condition: tuple[int, int, int],
) -> None:
    """Keep the stem with this condition, unless it is too weak or as good as one that is there."""
    scores, worst = beams.scores[beam], 0
    for k in range(1 if beam == _BEST else len(scores)):
        if scores[k] == score:
            return
        worst = k if scores[k] < scores[worst] else worst
    if score > scores[worst]:
        scores[worst], beams.classes[beam, worst] = score, conclusion
        for k in range(len(stem)):
            for part in range(3):
                beams.boxes[beam, worst, k, part] = condition[part] if k == place else stem[k, part]


@inline
def _list_rows(task: Task, beams: Beams, stem: np.ndarray) -> int:
    n = len(task.classes)
    for k in range(n):
        beams.rows[k] = k
    for k in range(len(stem)):
        if stem[k, FEATURE] >= 0:
            codes, low, high, n_kept = task.codes[stem[k, FEATURE]], stem[k, LOW], stem[k, HIGH], 0
            for row in beams.rows[:n]:
                beams.rows[n_kept] = row
                n_kept += (codes[row] >= low) & (codes[row] < high)
            n = n_kept
    return n


@inner
def _extend(task: Task, beams: Beams, stem: np.ndarray, conclusion: int) -> None:
    """Offer the stem with its best new bound or value on each feature."""
    rows, counts = beams.rows[: _list_rows(task, beams, stem)], beams.counts
    base_rate, prior = task.totals[conclusion] / len(task.classes), 1 / len(task.totals)
    size, free = 0, -1
    for k in range(len(stem)):
        size, free = (size + 1, free) if stem[k, FEATURE] >= 0 else (size, k)
    for feature in range(len(task.codes)):
        place, low, high, length = free, 0, task.n_codes[feature], size + 1
        for k in range(len(stem)):
            if stem[k, FEATURE] == feature:
                place, low, high, length = k, stem[k, LOW], stem[k, HIGH], size
        is_full, is_settled = place < 0, length == size and high - low == 1
        if is_full or is_settled:
            continue
        for k in range(2 * high + 2):
            counts[k] = 0
        codes, n_known, n_right = task.codes[feature], 0, 0
        for row in rows:
            counts[np.uint32(2 * codes[row] + 2 + (task.classes[row] == conclusion))] += 1
        for code in range(low, high):
            n_known += counts[2 * code + 2] + counts[2 * code + 3]
            n_right += counts[2 * code + 3]
        m, n_below, right_below = task.shrinkage[length], 0, 0
        surest, telling, sure_ends, telling_ends = 0.0, 0.0, (0, 0), (0, 0)
        for code in range(low, high):
            n, right = counts[2 * code + 2] + counts[2 * code + 3], counts[2 * code + 3]
            if n == 0:
                continue
            for side in range(1 + task.is_ordered[feature]):
                if not task.is_ordered[feature]:
                    a, c, ends = n, right, (code, code + 1)
                elif side:
                    a, c, ends = n_known - n_below, n_right - right_below, (code, high)
                else:
                    a, c, ends = n_below + n, right_below + right, (low, code + 1)
                excess = c - a * base_rate
                if c >= FEWEST_ROWS and a < len(rows) and excess > 0:
                    if c + m * prior > surest * (a + m):
                        surest, sure_ends = (c + m * prior) / (a + m), ends
                    if excess**2 > telling * a:
                        telling, telling_ends = excess**2 / a, ends
            n_below, right_below = n_below + n, right_below + right
        sure = feature, sure_ends[0], sure_ends[1]
        _offer(beams, _BEST, surest, conclusion, stem, place, sure)
        _offer(beams, _SUREST, surest, conclusion, stem, place, sure)
        score = math.sqrt(telling / (base_rate * (1 - base_rate)))
        _offer(beams, _TELLING, score, conclusion, stem, place, (feature, *telling_ends))


@kernel
def _extend_each(task: Task, beams: Beams, stems: np.ndarray, conclusions: np.ndarray) -> None:
    for k in range(len(stems)):
        _extend(task, beams, stems[k], conclusions[k])


def surest_rule(task: Task, width: int) -> np.ndarray | None:
    """Its conditions; None if no box raises any class's share."""
    beams, conclusions = new_beams(task, width), np.flatnonzero(task.totals)
    stems = np.full((len(conclusions), *beams.boxes.shape[2:]), -1)
    for _ in range(stems.shape[1] + 1):  # a condition may take two bounds
        _extend_each(task, beams, stems, conclusions)
        is_kept = beams.scores[:_BEST] > 0
        stems, conclusions = beams.boxes[:_BEST][is_kept], beams.classes[:_BEST][is_kept]
        beams.scores[:_BEST] = 0
    # An early bound may be off, now that the later ones are there; so each is chosen again.
    for _ in range(_POLISHES):
        score, box, conclusion = (
            beams.scores[_BEST, 0],
            beams.boxes[_BEST, 0],
            beams.classes[_BEST, 0],
        )
        stems = np.repeat(box[None], len(box), axis=0)
        stems[np.diag_indices(len(box))] = -1
        _extend_each(task, beams, stems, np.full(len(stems), conclusion))
        if beams.scores[_BEST, 0] == score:
            break
    if beams.scores[_BEST, 0] == 0:
        return None
    box = beams.boxes[_BEST, 0]
    return box[box[:, FEATURE] >= 0]
