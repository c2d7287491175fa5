"""From a split of a closed itemset to a short rule with the same three counts."""

import numpy as np

from pymoo_sparrow._jit import inline, lean_kernel, macro
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.rules.model.counter import (
    FOUND,
    WORK,
    Counter,
    count,
    count_without,
    fingerprint,
    sort_by,
)
from pymoo_sparrow.rules.model.limits import Limits, role_of
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.incumbents import Incumbents, rivals, wanted_length
from pymoo_sparrow.rules.solvers.itemsets import LISTING_COST
from pymoo_sparrow.rules.solvers.record import write
from pymoo_sparrow.rules.solvers.workers import KEYS, ORDERED, RULE, SPARE, Worker

# Columns of a frame: the pick (2 * position + side), then each side's count so far.
_PICK, _COUNT = 0, 1
# Stands in a find's `rows_hash` if the search for a shorter rule was cut short.
MAYBE_LONG = -1


@macro
def _drop_idle_items(
    sets: RowSets, counter: Counter, rule: np.ndarray, n_left: int, counts: tuple[int, int, int]
) -> tuple[int, int]:
    """Drop, in place, each item that its side matches the same rows without."""
    size = len(rule)
    for k in range(len(rule) - 1, -1, -1):
        start, end, own = (0, n_left, counts[1]) if k < n_left else (n_left, size, counts[2])
        if end - start > 1 and count_without(sets, counter, rule[start:end], k - start) == own:
            size -= 1
            n_left -= k < n_left
            for later in range(k, size):
                rule[later] = rule[later + 1]
    return size, n_left


@inline
def _picked(frames: np.ndarray, depth: int, items: np.ndarray, side: int, out: np.ndarray) -> int:
    size = 0
    for d in range(1, depth + 1):
        out[size] = items[frames[d, _PICK] >> 1]
        size += frames[d, _PICK] & 1 == side
    return size


@macro
def _seek_shorter(
    sets: RowSets,
    limits: Limits,
    worker: Worker,
    k: int,
    items: np.ndarray,
    target: int,
    counts: tuple[int, int, int],
    longest: int,
    steps: int,
) -> None:
    """Replace find k by the shortest rule of at most `longest` of `items` with the same counts."""
    counter, frames, picked = worker.counter, worker.frames, worker.lists[SPARE]
    frames[0, _COUNT] = frames[0, _COUNT + 1] = sets.n_rows + 1
    depth, frames[1, _PICK] = 1, -1
    while depth > 0:
        frame, parent = frames[depth], frames[depth - 1]
        frame[_PICK] += 1
        position, side = frame[_PICK] >> 1, frame[_PICK] & 1
        # Items without which more rows would match come first, and cannot be skipped.
        skips = position >= depth and worker.lists[KEYS, depth - 1] > counts[0]
        if position == len(items) or depth > longest or skips:
            depth -= 1
            continue
        if (
            not role_of(limits, items[position]) & (CONSEQUENT if side else ANTECEDENT)
            or (limits.single and side != (items[position] == target))
            or parent[_COUNT + side] == counts[1 + side]
        ):
            continue
        steps -= 1
        if steps < 0:
            worker.found.rows_hash[k] = MAYBE_LONG
            return
        own = count(sets, counter, picked[: _picked(frames, depth, items, side, picked)])
        if not counts[1 + side] <= own < parent[_COUNT + side]:
            continue
        frame[_COUNT + side], frame[_COUNT + 1 - side] = own, parent[_COUNT + 1 - side]
        unfinished = (frame[_COUNT] != counts[1]) + (frame[_COUNT + 1] != counts[2])
        if unfinished == 0:
            n_left = _picked(frames, depth, items, 0, picked)
            _picked(frames, depth, items, 1, picked[n_left:])
            if count(sets, counter, picked[:depth]) == counts[0]:
                write(limits, worker.found, k, picked[:depth], n_left, counts)
                longest = depth - 1
            continue
        # Go deeper only if all the later items could still bring all three counts down far enough.
        reachable = depth + unfinished <= longest
        for goal in range(3):
            if reachable and (goal == 0 or frame[_COUNT + goal - 1] != counts[goal]):
                size = 0
                for side in range(2):
                    if goal in (0, 1 + side):
                        size += _picked(frames, depth, items, side, picked[size:])
                for item in items[position + 1 :]:
                    picked[size] = item
                    size += 1
                reachable = count(sets, counter, picked[:size]) <= counts[goal]
        if reachable:
            depth += 1
            frames[depth, _PICK] = 2 * position + 1


@lean_kernel
def _shorten(
    sets: RowSets, limits: Limits, incumbents: Incumbents, worker: Worker, steps: int
) -> None:
    """Shorten the worker's finds in place: greedily, then exhaustively for up to `steps` each."""
    found = worker.found
    for k in range(worker.counter.totals[FOUND]):
        size, n_left = length_of(found.items[k]), found.n_left[k]
        counts = found.counts[k, 0], found.counts[k, 1], found.counts[k, 2]
        rule, items, keys = (
            worker.lists[RULE],
            worker.lists[ORDERED][:size],
            worker.lists[KEYS][:size],
        )
        for place in range(size):
            rule[place] = items[place] = found.items[k, place]
            keys[place] = (
                count_without(sets, worker.counter, found.items[k][:size], place) if steps else 0
            )
        found.rows_hash[k] = 0
        target = rule[n_left] if limits.single else 0
        size, n_left = _drop_idle_items(sets, worker.counter, rule[:size], n_left, counts)
        write(limits, found, k, rule[:size], n_left, counts)
        span = rivals(incumbents, sets.n_rows, target, counts[0])
        longest = min(size - 1, wanted_length(incumbents, span, sets.n_rows, *counts))
        if steps and longest >= 2:
            sort_by(keys, items)
            _seek_shorter(sets, limits, worker, k, items, target, counts, longest, steps)


@lean_kernel
def _hash_rows(sets: RowSets, worker: Worker) -> None:
    found, counter = worker.found, worker.counter
    for k in range(counter.totals[FOUND]):
        rule = found.items[k][: length_of(found.items[k])]
        n_rows = row_sets.cover(sets, rule, counter.words, worker.rows)
        counter.totals[WORK] += row_sets.cost(sets, rule) + LISTING_COST * n_rows
        found.rows_hash[k] = fingerprint(worker.rows[:n_rows])


def take_finds(
    space: RuleSpace, incumbents: Incumbents, worker: Worker, shortening_steps: int
) -> RuleSet:
    """The worker's finds, made ready for the front. They are valid until the worker works again."""
    totals = worker.counter.totals
    # Outside closed itemsets, a proof meets the shorter rules by itself; a search may not.
    searching = shortening_steps == 0 and space.bounded and not space.limits.productive
    if totals[FOUND] and (space.limits.closed or searching):
        _shorten(space.data.sets, space.limits, incumbents, worker, shortening_steps)
    if totals[FOUND] and space.limits.ties > 1:
        _hash_rows(space.data.sets, worker)
    n_found, totals[FOUND] = totals[FOUND], 0
    return worker.found.take(slice(n_found))
