"""The best ways to split one itemset into an antecedent and a consequent.

Branch and bound: while items are dealt to the sides, a side's count is at least the count of that
side plus all undealt items. That caps confidence and lift, and the front so far prunes.
"""

import numpy as np

from pymoo_sparrow._jit import inline, int64, lean_kernel, macro
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.model.counter import (
    FOUND,
    GAVE_UP,
    QUEUED,
    SCORED,
    SPLIT,
    WORK,
    count,
    count_without,
    sort_by,
)
from pymoo_sparrow.rules.model.fisher import log_chance
from pymoo_sparrow.rules.model.limits import Limits, lift_shortfall, role_of, shortfall
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT, EITHER
from pymoo_sparrow.rules.model.ruleset import confidence_of
from pymoo_sparrow.rules.solvers.incumbents import DOMINATED, NEW, Incumbents, rivals, wanted_length
from pymoo_sparrow.rules.solvers.record import record
from pymoo_sparrow.rules.solvers.sides import can_keep, count_with_later, deal, lay_out
from pymoo_sparrow.rules.solvers.workers import KEYS, ORDERED, ROOM_FOR_FINDS, RULE, SPARE, Worker

# Columns of a frame: the item's side, sides tried, both sides' least counts before it is dealt,
# each side's least count if it loses the item, and one earlier find's two counts.
_SIDE, _TRIED, _LEAST, _WITHOUT, _KEPT = 0, 1, 2, 4, 6
_NO_SIDE = 2**31  # in place of the count of a side that would stay empty
# Measured nanoseconds, besides counting: to judge one consequent, and to deal one item.
_CONCLUSION_COST, _DEAL_COST = 100, 60


@inline
def _is_worth(
    limits: Limits,
    n_rows: int,
    length: int,
    wanted: int,
    counts: tuple[int, int, int],
    proving: bool,
) -> bool:
    """Whether a split of `length` items with these counts, or better ones, could be reported."""
    c, a, b = counts
    if limits.closed:
        if wanted < (2 if proving else NEW):
            return False
    elif wanted < length:
        return False
    if lift_shortfall(limits.thresholds, c, a, b, n_rows) > 0:
        return False
    return confidence_of(c, a) >= limits.thresholds.min_confidence and not (
        limits.tested
        and log_chance(limits.log_factorials, c, a, b, n_rows) > limits.log_critical[length]
    )


@macro
def _conclude_on_each(
    sets: RowSets,
    limits: Limits,
    incumbents: Incumbents,
    worker: Worker,
    items: np.ndarray,
    c: int,
    proving: bool,
) -> None:
    """Offer the rule from the other items to each item that may be a consequent."""
    counter, rule = worker.counter, worker.lists[RULE]
    for target in items:
        if not role_of(limits, target) & CONSEQUENT:
            continue
        n_left = 0
        for item in items:
            rule[n_left] = item
            n_left += item != target and role_of(limits, item) & ANTECEDENT != 0
        rule[n_left] = target
        if n_left == 0 or (
            n_left < len(items) - 1
            and (not limits.closed or count(sets, counter, rule[: n_left + 1]) != c)
        ):
            continue
        counter.totals[SCORED] += 1
        counter.totals[WORK] += _CONCLUSION_COST
        counts = c, count(sets, counter, rule[:n_left]), sets.sizes[target]
        span = rivals(incumbents, sets.n_rows, target, c)
        wanted = wanted_length(incumbents, span, sets.n_rows, c, counts[1], counts[2])
        if _is_worth(limits, sets.n_rows, len(items), wanted, counts, proving):
            record(sets, limits, worker, rule[: n_left + 1], n_left, counts)


@inline
def _side_items(
    frames: np.ndarray, items: np.ndarray, side: int, n_dealt: int, undealt: int, out: np.ndarray
) -> int:
    """Write out a side's items among the first `n_dealt`, and all from `undealt` on."""
    size = 0
    for k in range(n_dealt):
        out[size] = items[k]
        size += frames[k, _SIDE] == side
    for k in range(undealt, len(items)):
        out[size] = items[k]
        size += 1
    return size


@macro
def _split(
    sets: RowSets,
    limits: Limits,
    incumbents: Incumbents,
    worker: Worker,
    itemset: np.ndarray,
    c: int,
    steps: int,
    proving: bool,
) -> bool:
    """Record the splits of an itemset on c rows that clear the front. False if `steps` ran out."""
    counter, frames, rule, size = worker.counter, worker.frames, worker.lists[RULE], len(itemset)
    items, keys = worker.lists[ORDERED][:size], worker.lists[KEYS][:size]
    # Deal first the items whose loss hurts a side most, so that the bounds bite early.
    symmetric, sides, has_sides = True, worker.sides, can_keep(worker.sides, counter, size)
    if has_sides:
        lay_out(sets, sides, counter, itemset)
    for k, item in enumerate(itemset):
        items[k], symmetric = item, symmetric and role_of(limits, item) & EITHER == EITHER
        if has_sides:
            keys[k] = count_with_later(sides, counter, k, 0)
            deal(sides, counter, k, 0)
        else:
            keys[k] = count_without(sets, counter, itemset, k)
    sort_by(keys, items)
    if has_sides:
        lay_out(sets, sides, counter, items)
    span = rivals(incumbents, sets.n_rows, 0, c)
    depth = n_kept = 0
    frames[0, _TRIED], frames[0, _LEAST], frames[0, _LEAST + 1] = 0, c, c
    while depth >= 0:
        frame = frames[depth]
        if frame[_TRIED] == (1 if symmetric and depth == 0 else 2):
            depth -= 1
            continue
        if frame[_TRIED] == 0:
            for side in range(2):
                if has_sides and depth < size - 1:
                    frame[_WITHOUT + side] = count_with_later(sides, counter, depth, side)
                    continue
                rest = worker.lists[SPARE]
                n_rest = _side_items(frames, items, side, depth, depth + 1, rest)
                if n_rest == 0:
                    frame[_WITHOUT + side] = _NO_SIDE
                else:
                    frame[_WITHOUT + side] = count(sets, counter, rest[:n_rest])
            # Try first the side that leaves the higher lift in reach.
            frame[_SIDE] = frame[_WITHOUT] * frame[_LEAST + 1] < frame[_LEAST] * frame[_WITHOUT + 1]
        else:
            frame[_SIDE] = 1 - frame[_SIDE]
        frame[_TRIED] += 1
        side = frame[_SIDE]
        allowed = role_of(limits, items[depth]) & (CONSEQUENT if side else ANTECEDENT)
        if not allowed or frame[_WITHOUT + 1 - side] == _NO_SIDE:
            continue
        steps -= 1
        if steps < 0:
            return False
        counter.totals[SCORED] += 1
        counter.totals[WORK] += _DEAL_COST
        least_a = frame[_WITHOUT] if side else frame[_LEAST]
        least_b = frame[_LEAST + 1] if side else frame[_WITHOUT + 1]
        flipped = symmetric and least_a > least_b
        a, b = (least_b, least_a) if flipped else (least_a, least_b)
        wanted = wanted_length(incumbents, span, sets.n_rows, c, a, b)
        for kept in frames[:n_kept]:
            kept_a, kept_b = kept[_KEPT], kept[_KEPT + 1]
            ties = kept_a == a and kept_b == b
            if kept_a <= a and kept_a * kept_b <= a * b and (limits.closed or not ties):
                wanted = DOMINATED
        if not _is_worth(limits, sets.n_rows, size, wanted, (c, a, b), proving):
            continue
        if depth < size - 1:
            if has_sides:
                deal(sides, counter, depth, side)
            depth += 1
            child = frames[depth]
            child[_TRIED], child[_LEAST], child[_LEAST + 1] = 0, least_a, least_b
            continue
        n_left = _side_items(frames, items, int64(flipped), size, size, rule)
        _side_items(frames, items, int64(not flipped), size, size, rule[n_left:])
        if record(sets, limits, worker, rule[:size], n_left, (c, a, b)) and incumbents.prunes:
            n_kept = _remember(frames, n_kept, a, b)
    return True


@inline
def _remember(frames: np.ndarray, n_kept: int, a: int, b: int) -> int:
    """Note a find's counts in place of those it beats: the front will not know it this round."""
    size = 0
    for k in range(n_kept):
        old_a, old_b = frames[k, _KEPT], frames[k, _KEPT + 1]
        frames[size, _KEPT], frames[size, _KEPT + 1] = old_a, old_b
        size += old_a < a or old_a * old_b < a * b
    size = min(size, len(frames) - 1)
    frames[size, _KEPT], frames[size, _KEPT + 1] = a, b
    return size + 1


@lean_kernel
def split_queued(
    sets: RowSets,
    limits: Limits,
    incumbents: Incumbents,
    worker: Worker,
    steps: int,
    proving: bool,
    entry: int,
    stop: int,
) -> bool:
    """Split the worker's queued itemsets until its total `entry` reaches `stop`.

    Tells whether the queue is now empty. When `proving`, ties are recorded too, for the sake of
    shorter rules.
    """
    totals = worker.counter.totals
    while totals[SPLIT] < totals[QUEUED]:
        if totals[entry] >= stop or 2 * totals[FOUND] >= ROOM_FOR_FINDS:
            return False
        queued = worker.queue[totals[SPLIT]]
        totals[SPLIT] += 1
        itemset, c = queued[2 : 2 + queued[0]], queued[1]
        if len(itemset) < 2 or c == 0 or shortfall(limits.thresholds, c, c, sets.n_rows) > 0:
            continue
        allowed = min(steps, stop - totals[entry]) if entry == SCORED else steps
        if limits.single:
            _conclude_on_each(sets, limits, incumbents, worker, itemset, c, proving)
        elif not _split(sets, limits, incumbents, worker, itemset, c, allowed, proving):
            totals[GAVE_UP] = 1
    totals[SPLIT] = totals[QUEUED] = 0
    return True
