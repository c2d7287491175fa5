"""Moving an interval's bounds: every bound is scored from two histograms of the column."""

import math

import numpy as np

from pymoo_sparrow._jit import inline, inner, lean_kernel, macro
from pymoo_sparrow._random import below, sign, uniform, weibull
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.packing import bounds, is_interval, plain_item, with_bounds
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.model.counter import QUEUED, SCORED, WORK, count
from pymoo_sparrow.rules.model.limits import Limits, full_range, n_bounds, role_of
from pymoo_sparrow.rules.model.roles import CONSEQUENT
from pymoo_sparrow.rules.solvers.itemsets import enqueue, list_rows
from pymoo_sparrow.rules.solvers.workers import ITEMSET, QUEUE_LENGTH, SPARE, Worker

# A histogram is made from at most about this many rows; what it suggests is then counted exactly.
_HISTOGRAM_ROWS = 40_000
_BOUND_COST = 16  # measured nanoseconds to score one bound
_SWEEPS_OF_TWO_BOUNDS = 4  # each is moved twice

# These were set by trial on the sets that docs/benchmarks.md calls tuned on.
# The chances that a rule is tuned by chi-squared, that one of its bounds is jolted first, that it
# chooses anew how many bounds each interval has, and that it then chooses two.
_BY_CHI_SQUARED, _JOLTED, _CHOOSES_ANEW, _TWO_BOUNDS = 0.3, 0.3, 0.5, 0.3
# Otherwise the power in `_merit` is 1 plus a Weibull draw: mostly near purity, sometimes far off.
_POWER_SHAPE, _POWER_SCALE = 0.6, 0.25
_MEAN_JOLT = 0.1  # as a share of the column's steps


@inner
def _cumulate(
    sets: RowSets, worker: Worker, items: np.ndarray, codes: np.ndarray, out: np.ndarray
) -> None:
    """out[k]: the rows that hold `items` and lie below step k."""
    for k in range(len(out)):
        out[k] = 0
    n_rows = list_rows(sets, worker, items)
    stride = 1 + n_rows // _HISTOGRAM_ROWS
    for r in range(0, n_rows, stride):
        out[codes[worker.rows[r]] + 1] += stride
    worker.counter.totals[WORK] += 2 * n_rows // stride + 2 * len(out)
    out[0] = 0
    for k in range(1, len(out)):
        out[k] += out[k - 1]


@inline
def _merit(hits: int, held: int, all_hits: int, all_held: int, power: float) -> float:
    """hits**power / held; or, for a power of zero, the chi-squared of the bound's own effect."""
    if power > 0:
        return power * math.log(hits) - math.log(max(held, hits))
    excess = hits - held * all_hits / all_held
    variance = held * (1.0001 - held / all_held) + 1  # never zero, even if the bound bars nothing
    return excess * abs(excess) / variance


@macro
def _sweep(
    sets: RowSets,
    limits: Limits,
    worker: Worker,
    codes: np.ndarray,
    rule: np.ndarray,
    n_left: int,
    k: int,
    power: float,
    least: int,
    two_sided: bool,
    allowed: int,
) -> int:
    """Of `allowed` tries, the best interval in place of `rule[k]` that keeps `least` rows."""
    item, rest, size = rule[k], worker.lists[SPARE], 0
    first, last = full_range(limits, item)
    n_steps, own_codes = last - first, codes[limits.spans[plain_item(item), 2]]
    hits, held = worker.histograms[0][: n_steps + 1], worker.histograms[1][: n_steps + 1]
    for same_side in (True, False):
        for other in range(len(rule)):
            rest[size] = rule[other]
            size += other != k and ((other < n_left) == (k < n_left)) == same_side
        if size:
            _cumulate(sets, worker, rest[:size], own_codes, held if same_side else hits)
        else:
            for step in range(n_steps + 1):
                held[step] = sets.prefix_sizes[first + step]
    sizes = sets.prefix_sizes[first : last + 1]
    best_low, best_high = bounds(item)
    best_low, best_high, best = best_low - first, best_high - first, -np.inf
    n_scored = 0
    for turn in range(_SWEEPS_OF_TWO_BOUNDS if two_sided else 2):
        moves_low = turn % 2 == 0
        fixed = (best_high if moves_low else best_low) if two_sided else n_steps * moves_low
        purest_hits, purest_held = 0, 1
        for inward in range(n_steps):
            step = inward if moves_low else n_steps - 1 - inward
            low, high = (step, fixed) if moves_low else (fixed, step + 1)
            n_hits, n_held = hits[high] - hits[low], held[high] - held[low]
            if n_hits < least or n_scored >= allowed:
                break
            if hits[step + 1] == hits[step]:  # a bound is only ever best right next to a hit
                continue
            low, high = (
                (0 if held[low] == 0 else low),
                (n_steps if held[high] == held[-1] else high),
            )
            if high - low == n_steps or sizes[high] - sizes[low] > limits.widest:
                continue
            n_scored += 1
            # A narrower interval has fewer hits, so it must be the purest yet to be any better.
            if n_hits * purest_held > purest_hits * n_held:
                purest_hits, purest_held = n_hits, n_held
                merit = _merit(n_hits, n_held, hits[-1], held[-1], power)
                if merit > best:
                    best_low, best_high, best = low, high, merit
    worker.counter.totals[SCORED] += n_scored
    worker.counter.totals[WORK] += _BOUND_COST * n_scored
    return with_bounds(item, first + best_low, first + best_high)


@inline
def _jolted(limits: Limits, stream: np.ndarray, item: int) -> int:
    """The interval with a bound moved at random: two bounds may only pay if they move together."""
    (low, high), (first, last) = bounds(item), full_range(limits, item)
    step = int(sign(stream) * (1 + weibull(stream, 1.0, _MEAN_JOLT * (last - first))))
    if uniform(stream) < 0.5:
        low = min(max(low + step, first), high - 1)
    else:
        high = max(min(high + step, last), low + 1)
    return with_bounds(item, low, high) if high - low < last - first else item


@lean_kernel
def tune_queued(
    sets: RowSets, limits: Limits, worker: Worker, codes: np.ndarray, stream: np.ndarray, stop: int
) -> None:
    """For each queued itemset, split it at random, tune its intervals in turn, and queue that."""
    totals = worker.counter.totals
    for entry in range(totals[QUEUED]):
        size, c = worker.queue[entry, 0], worker.queue[entry, 1]
        if totals[SCORED] >= stop or totals[QUEUED] == QUEUE_LENGTH:
            break
        rule, n_intervals, target = worker.lists[ITEMSET][:size], 0, -1
        for k in range(size):
            rule[k] = worker.queue[entry, 2 + k]
            n_intervals += is_interval(rule[k])
            if role_of(limits, rule[k]) & CONSEQUENT:
                target = k
        if size < 2 or n_intervals == 0 or target < 0:
            continue
        # A follower's itemset is still in its leader's order, so a cut often finds its two sides.
        n_left = size - 1 if limits.single else 1 + below(stream, size - 1)
        if limits.single:
            rule[target], rule[-1] = rule[-1], rule[target]
        by_chi_squared = uniform(stream) < _BY_CHI_SQUARED
        power = 0.0 if by_chi_squared else 1 + weibull(stream, _POWER_SHAPE, _POWER_SCALE)
        least = max(limits.thresholds.min_count, int(c * (0.5 + uniform(stream))) if power else 1)
        start, fresh = below(stream, size), uniform(stream) < _CHOOSES_ANEW
        if is_interval(rule[start - 1]) and uniform(stream) < _JOLTED:
            rule[start - 1] = _jolted(limits, stream, rule[start - 1])
        for turn in range(start, start + size * (1 + below(stream, 2)) - below(stream, 2)):
            k = turn % size
            if is_interval(rule[k]) and totals[SCORED] < stop:
                two_sided = (
                    uniform(stream) < _TWO_BOUNDS if fresh else n_bounds(limits, rule[k]) == 2
                )
                rule[k] = _sweep(
                    sets,
                    limits,
                    worker,
                    codes,
                    rule,
                    n_left,
                    k,
                    power,
                    least,
                    two_sided,
                    stop - totals[SCORED],
                )
        enqueue(worker, rule, count(sets, worker.counter, rule))
        totals[WORK] += row_sets.cost(sets, rule)
