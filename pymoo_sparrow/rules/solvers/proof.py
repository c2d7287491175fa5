"""Exhaustive search: every itemset that could hold a rule of the front, and all its splits."""

import numpy as np

from pymoo_sparrow._jit import lean_kernel, macro
from pymoo_sparrow._threads import Threads
from pymoo_sparrow.data.counting.row_sets import RowSets, items_of
from pymoo_sparrow.rules.model.counter import GAVE_UP, QUEUED, WORK, count
from pymoo_sparrow.rules.model.limits import Limits, clashes, role_of
from pymoo_sparrow.rules.model.roles import CONSEQUENT
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.itemsets import close, enqueue, list_rows, tally
from pymoo_sparrow.rules.solvers.shorten import MAYBE_LONG, take_finds
from pymoo_sparrow.rules.solvers.splits import split_queued
from pymoo_sparrow.rules.solvers.workers import (
    ITEMSET,
    N_WORKERS,
    QUEUE_LENGTH,
    SPARE,
    Worker,
    new_workers,
    total,
)

# Past this many steps on one itemset the proof is given up, so that every round ends soon.
_SPLIT_STEPS = 4_000_000
_SHORTENING_STEPS = 25_000_000
# A worker's work in a round. It starts small, while the front is still rising fast.
_FIRST_SLICE, _LARGEST_SLICE = 200_000, 20_000_000
_VISIT_COST = 60  # measured nanoseconds to take an itemset off the stack


@macro
def _queue_row(sets: RowSets, limits: Limits, worker: Worker, row: int) -> None:
    items, size = worker.lists[SPARE], 0
    for item in items_of(sets, row):
        items[size] = item
        size += role_of(limits, item) > 0
    if count(sets, worker.counter, items[:size]) == 1:
        enqueue(worker, items[:size], 1)


@lean_kernel
def _explore(
    sets: RowSets,
    limits: Limits,
    worker: Worker,
    rank: np.ndarray,
    searched_as: np.ndarray,
    length: int,
    stack: np.ndarray,
    top: int,
    stop: int,
) -> int:
    """Queue itemsets, depth first, until the work done reaches `stop`. Returns the stack's height.

    An entry (size, item, count) extends the worker's first `size` items. An itemset is reached
    once, by adding items of rising rank; a closed one, only if closing adds none of lower rank
    (Close-by-One). Otherwise, only itemsets of `length` items are queued.

    Closed itemsets on one row are just rows, which would each be reached and rejected many times:
    they have entries (0, row, 0) instead.
    """
    totals, items = worker.counter.totals, worker.lists[ITEMSET]
    least = max(limits.thresholds.min_count, 2) if limits.closed else limits.thresholds.min_count
    while top and totals[WORK] < stop and totals[QUEUED] < QUEUE_LENGTH:
        if top + len(rank) > len(stack):
            break
        top -= 1
        size, last, c = stack[top, 0] + 1, stack[top, 1], stack[top, 2]
        totals[WORK] += _VISIT_COST
        if c == 0:
            _queue_row(sets, limits, worker, last)
            continue
        items[size - 1] = last
        complete = limits.closed or size == length
        if limits.closed:
            given, (size, _) = size, close(sets, limits, worker, items, size)
            for item in items[given:size]:
                complete &= rank[item] > rank[last]
            if not complete:
                continue
        if (c > least) if limits.closed else (size < length):
            counts, rows = worker.tally[0], worker.rows[: list_rows(sets, worker, items[:size])]
            for item in worker.tally[1][: tally(sets, worker, rows)]:
                later = rank[item] > rank[last] and counts[item] >= least
                if later and not clashes(limits, items[:size], item):
                    stack[top, 0], stack[top, 1], stack[top, 2] = size, item, counts[item]
                    top += 1
                counts[item] = 0
        if complete:
            for k in range(size):
                worker.lists[SPARE, k] = searched_as[items[k]]
            enqueue(worker, worker.lists[SPARE][:size], c)
    return top


class Proof:
    """An exhaustive search that feeds a front, a round at a time.

    Unless closed itemsets suffice, it goes by rule length, so that a search cut short has still
    tried all the shorter rules.
    """

    def __init__(self, front: Front, n_jobs: int = 1) -> None:
        self._threads = Threads(n_jobs)
        self.front, self.workers = front, new_workers(front.space)
        sizes, limits = front.space.data.sets.sizes, front.space.limits
        # Rare items first keeps the row lists short; targets first lets the rest be no roots.
        is_root = limits.role & CONSEQUENT > 0 if limits.single else limits.role > 0
        self.rank = np.lexsort((sizes, ~is_root)).argsort()
        self.rank[limits.role == 0] = -1
        roots = np.flatnonzero(is_root & (sizes > limits.closed))
        self._roots = np.column_stack((0 * roots, roots, sizes[roots]))
        if limits.closed and limits.thresholds.min_count == 1:
            rows = np.flatnonzero(front.space.row_lengths > 1)
            self._roots = np.vstack((np.column_stack((0 * rows, rows, 0 * rows)), self._roots))
        self._stacks = [np.empty((2 * len(sizes), 3), np.int64) for _ in self.workers]
        self._tops = [0] * len(self.workers)
        self._slice = _FIRST_SLICE
        self._maybe_long: set[tuple[int, ...]] = set()
        self.finished = False
        #: Every rule of up to this many items has been tried.
        self.tried_length = 1
        self._begin()

    @property
    def work(self) -> int:
        return total(self.workers, WORK)

    @property
    def proven(self) -> bool:
        if self.front.space.data.intervals:  # it has tried only their bins
            return False
        return self.finished and not total(self.workers, GAVE_UP)

    @property
    def all_shortest(self) -> bool:
        return self._maybe_long.isdisjoint(map(tuple, self.front.rules.counts.tolist()))

    def _begin(self) -> None:
        self._any_itemsets = False
        self._load(0, self._roots)

    def _share_out(self) -> None:
        """Give each idle worker every other entry of the fullest stack."""
        tops, stacks = self._tops, self._stacks
        for idle in range(len(tops)):
            busy = tops.index(max(tops))
            if tops[idle] == 0 and tops[busy] > 1:
                entries = stacks[busy][: tops[busy]].copy()
                self.workers[idle].lists[ITEMSET] = self.workers[busy].lists[ITEMSET]
                self._load(idle, entries[::2])
                self._load(busy, entries[1::2])

    def _load(self, k: int, entries: np.ndarray) -> None:
        if len(entries) + len(self.rank) > len(self._stacks[k]):
            self._stacks[k] = np.empty((2 * (len(entries) + len(self.rank)), 3), np.int64)
        self._stacks[k][: len(entries)] = entries
        self._tops[k] = len(entries)

    def _work_in(self, k: int, work: int) -> RuleSet:
        space, incumbents, worker = self.front.space, self.front.incumbents, self.workers[k]
        sets, limits, totals = space.data.sets, space.limits, worker.counter.totals
        length, stop = self.tried_length + 1, totals[WORK] + work
        while split_queued(sets, limits, incumbents, worker, _SPLIT_STEPS, True, WORK, stop):
            if self._tops[k] == 0 or totals[WORK] >= stop:
                break
            self._load(k, self._stacks[k][: self._tops[k]])
            stack, top = self._stacks[k], self._tops[k]
            self._tops[k] = _explore(
                sets,
                limits,
                worker,
                self.rank,
                space.data.intervals.searched_as,
                length,
                stack,
                top,
                stop,
            )
            if totals[QUEUED]:
                self._any_itemsets = True
        return take_finds(space, incumbents, worker, _SHORTENING_STEPS)

    def round(self, work: float = np.inf) -> None:
        """Work on for a moment, and for not much more than `work`."""
        limits, length = self.front.space.limits, self.tried_length + 1
        share = int(min(self._slice, work / N_WORKERS)) + 1
        self._slice = min(self._slice * 3 // 2, _LARGEST_SLICE)
        self._share_out()
        found = RuleSet.join(self._threads.map(lambda k: self._work_in(k, share), N_WORKERS))
        self._maybe_long.update(map(tuple, found.counts[found.rows_hash == MAYBE_LONG].tolist()))
        self.front.absorb(found)
        if not any(self._tops) and not total(self.workers, QUEUED):
            self.finished = limits.closed or length == limits.max_len or not self._any_itemsets
            self.tried_length = limits.max_len if self.finished else length
            if not self.finished:
                self._begin()
