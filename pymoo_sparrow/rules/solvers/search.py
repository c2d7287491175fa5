"""Sparrow search in rule space: generations of compiled moves that feed a front."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow._jit import inner, lean_kernel
from pymoo_sparrow._random import shuffle_front, uniform, weibull
from pymoo_sparrow._references import by_reference
from pymoo_sparrow._threads import Threads
from pymoo_sparrow.data.counting.packing import is_interval
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.model.counter import QUEUED, SCORED, SPLIT, WORK, count, fingerprint
from pymoo_sparrow.rules.model.limits import Limits, clashes, role_of
from pymoo_sparrow.rules.model.roles import CONSEQUENT
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.solvers import moves
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.itemsets import close, enqueue
from pymoo_sparrow.rules.solvers.shorten import take_finds
from pymoo_sparrow.rules.solvers.splits import split_queued
from pymoo_sparrow.rules.solvers.tuning import tune_queued
from pymoo_sparrow.rules.solvers.workers import (
    ITEMSET,
    N_WORKERS,
    QUEUE_LENGTH,
    Worker,
    new_workers,
    total,
)

MAX_BIRDS = N_WORKERS * QUEUE_LENGTH // 4
#: Birds in a generation, and the shares of discoverers and scouts among them.
POP_SIZE, PRODUCER_SHARE, SCOUT_SHARE = 400, 0.45, 0.1
_STEP_SCALE = 2.0  # Hu & Wang's lambda
_SEEN_BITS = 18
_BIRD_COST = 1000  # measured nanoseconds of a move, besides counting

# The rest were set by trial on the sets that docs/benchmarks.md calls tuned on.
# Steps to split an itemset: at first, at full size, and where there are no bounds to prune by.
_FIRST_SPLIT_STEPS, _SPLIT_STEPS, _UNBOUNDED_SPLIT_STEPS = 24, 2500, 64
# The search has stalled once the front stands still for this many birds for each pair of items,
# within these limits.
_PATIENCE_PER_PAIR, _LEAST_PATIENCE, _MOST_PATIENCE = 8, 4000, 80_000
# Until the front can prune, splitting is wasteful: flock and splits reach full size over these.
_RAMP_GENERATIONS = 12
# The chance to widen once more. Discoverers linger on few rows: rules there are needles, and each
# is worth much hypervolume.
_WALK_ON_FEW, _WALK_ON_MANY, _OTHERS_WALK_ON, _FEW_ROWS = 0.92, 0.6, 0.3, 10
# Where long rules are refused, an itemset is cut to this length, plus a draw of this mean.
_SHORT, _MEAN_EXCESS = 4, 1.5


@by_reference
class Flock(NamedTuple):
    """What the birds of one generation share."""

    leaders: RuleSet
    seeds: np.ndarray  # items that a discoverer may start from
    searched_as: np.ndarray  # see `Intervals`
    short: bool  # whether long rules would nearly all be refused
    seen: np.ndarray  # hashes of itemsets already split; newer ones overwrite
    visited: np.ndarray  # (N_WORKERS, QUEUE_LENGTH) this generation's additions to `seen`
    size: int
    n_discoverers: int
    n_scouts: int
    shape: float  # of the followers' Weibull step counts


@inner
def _fit(limits: Limits, flock: Flock, stream: np.ndarray, items: np.ndarray, size: int) -> int:
    """Cut an itemset down to one that could be admitted, sparing a target."""
    longest = limits.max_len
    if flock.short:
        longest = min(longest, _SHORT + int(weibull(stream, 1.0, _MEAN_EXCESS)))
    if size > longest:
        shuffle_front(stream, items, size, size)
        for k in range(size if limits.single else 0):
            if role_of(limits, items[k]) & CONSEQUENT:
                items[0], items[k] = items[k], items[0]
                break
    kept = 0
    for item in items[:size]:
        if kept < longest and not clashes(limits, items[:kept], item):
            items[kept] = item if is_interval(item) else flock.searched_as[item]
            kept += 1
    return kept


@lean_kernel
def _fly(
    sets: RowSets,
    limits: Limits,
    worker: Worker,
    flock: Flock,
    stream: np.ndarray,
    first_bird: int,
    stop: int,
) -> None:
    """Queue an itemset for each of the worker's birds, until the rules scored reach `stop`."""
    totals, items = worker.counter.totals, worker.lists[ITEMSET]
    for bird in range(first_bird, flock.size, N_WORKERS):
        if totals[SCORED] >= stop or totals[QUEUED] == QUEUE_LENGTH:
            break
        totals[SCORED] += 1
        totals[WORK] += _BIRD_COST
        if len(flock.seeds) == 0:
            continue
        scouts = bird >= flock.size - flock.n_scouts
        restarts = scouts and uniform(stream) < 0.5
        discovers = bird < flock.n_discoverers or restarts or len(flock.leaders.n_left) == 0
        if discovers:
            size = moves.discover(sets, limits, worker, stream, flock.seeds)
        elif scouts:
            size = moves.blend(sets, limits, worker, stream, flock.leaders)
        else:
            steps = math.ceil(weibull(stream, flock.shape, _STEP_SCALE))
            size = moves.follow(sets, limits, worker, stream, flock.leaders, steps)
        while size > 0 and totals[QUEUED] < QUEUE_LENGTH:
            if limits.closed:
                size, c = close(sets, limits, worker, items, size)
            else:
                size = _fit(limits, flock, stream, items, size)
                c = count(sets, worker.counter, items[:size])
            key = fingerprint(items[:size])
            if c > 0 and flock.seen[key & (len(flock.seen) - 1)] != key:
                flock.visited[first_bird, totals[QUEUED]] = key
                enqueue(worker, items[:size], c)
            walks_on = _WALK_ON_FEW if discovers and not flock.short else _OTHERS_WALK_ON
            if c > _FEW_ROWS:
                walks_on = min(walks_on, _WALK_ON_MANY)
            if size < 3 or uniform(stream) > walks_on or totals[SCORED] >= stop:
                break
            totals[SCORED] += 1
            size = moves.widen(sets, worker, stream, size)


class Search:
    """The engine of `RuleSSA`, without pymoo."""

    def __init__(
        self,
        front: Front,
        random_state: np.random.Generator,
        pop_size: int = POP_SIZE,
        producer_share: float = PRODUCER_SHARE,
        scout_share: float = SCOUT_SHARE,
        n_jobs: int = 1,
    ) -> None:
        self._threads = Threads(n_jobs)
        self.front, self.pop_size = front, pop_size
        self.producer_share, self.scout_share = producer_share, scout_share
        limits = front.space.limits
        self.seeds = np.flatnonzero(limits.role & CONSEQUENT if limits.single else limits.role)
        # A row per worker, a cache line apart.
        self.streams = random_state.integers(0, 2**64, (N_WORKERS, 16), dtype=np.uint64)
        #: Generations so far, and since the front last changed.
        self.generations = self.idle = 0

    @cached_property
    def workers(self) -> list[Worker]:
        return new_workers(self.front.space)

    @cached_property
    def seen(self) -> np.ndarray:
        return np.zeros(2**_SEEN_BITS, np.int64)

    @property
    def work(self) -> int:
        return total(self.workers, WORK)

    @property
    def staleness(self) -> float:
        """Reaches 1 once the front has stood still for half the run."""
        data = self.front.space.data
        n_items = data.n_items // (3 if data.intervals else 1)  # a stepped column has several bins
        patience = min(max(_PATIENCE_PER_PAIR * n_items**2, _LEAST_PATIENCE), _MOST_PATIENCE)
        return self.idle / max(self.generations / 2, patience / self.pop_size, _RAMP_GENERATIONS)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "workers"}

    def generation(self, shape: float, evaluations: float = math.inf) -> tuple[RuleSet, int]:
        """Fly every bird once, within about `evaluations`. Returns the finds, and rules scored."""
        space, incumbents = self.front.space, self.front.incumbents
        visited = np.zeros((N_WORKERS, QUEUE_LENGTH), np.int64)
        grown = min(1, (self.generations + 1) / _RAMP_GENERATIONS) ** 2
        size = math.ceil(max(grown * self.pop_size, min(self.pop_size, 2 * N_WORKERS)))
        steps = max(int(grown**2 * _SPLIT_STEPS), _FIRST_SPLIT_STEPS)
        steps = steps if space.bounded else _UNBOUNDED_SPLIT_STEPS
        flock = Flock(
            leaders=self.front.rules,
            seeds=self.seeds,
            searched_as=space.data.intervals.searched_as,
            short=space.limits.productive or not space.bounded,
            seen=self.seen,
            visited=visited,
            size=size,
            n_discoverers=max(1, round(self.producer_share * size)),
            n_scouts=round(self.scout_share * size),
            shape=shape,
        )
        before, allowed = total(self.workers, SCORED), math.ceil(min(evaluations, 2**60))

        def fly(k: int) -> RuleSet:
            worker, sets, limits = self.workers[k], space.data.sets, space.limits
            totals, share = worker.counter.totals, (allowed + N_WORKERS - 1 - k) // N_WORKERS
            stop = totals[SCORED] + share
            # Near the end of a budget, most of it is kept for splitting.
            _fly(sets, limits, worker, flock, self.streams[k], k, stop - share * 3 // 4)
            if space.data.intervals:
                codes = space.data.intervals.codes
                tune_queued(sets, limits, worker, codes, self.streams[k], stop - share // 4)
            split_queued(sets, limits, incumbents, worker, steps, False, SCORED, stop)
            totals[SPLIT] = totals[QUEUED] = 0
            return take_finds(space, incumbents, worker, 0)

        found = RuleSet.join(self._threads.map(fly, N_WORKERS))
        # With intervals, tuning the same itemset again can lead elsewhere.
        if grown == 1 and not space.data.intervals:
            visited = visited[visited != 0]
            self.seen[visited & (len(self.seen) - 1)] = visited
        self.generations += 1
        self.idle = 0 if self.front.absorb(found) else self.idle + 1
        return found, total(self.workers, SCORED) - before
