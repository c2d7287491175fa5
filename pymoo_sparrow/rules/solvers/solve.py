"""One run within a budget: prove the front if that fits, and search if it does not."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._clock import refunding_compilation
from pymoo_sparrow._progress import progress_bar
from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.options.rules import Effort
from pymoo_sparrow.rules.model import sampled
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.proof import Proof
from pymoo_sparrow.rules.solvers.search import Search

# `max_work` is in these units of the workers' totals: about a second of one core.
WORK_UNIT = 1e9
# The usual budgets: a proof is worth waiting for, but learned bounds can never have one.
_PROOF_WORK, _SEARCH_WORK, _LEAST_SEARCH_SHARE = 20.0, 6.0, 0.3
# Outside this range of occurrences of items, the usual budget follows the data.
_FEW_CELLS, _MANY_CELLS = 100_000, 100_000_000
# Shares of the budget at which the warm start and the proof must end.
_WARM_UNTIL, _PROVE_UNTIL = 0.02, 0.75
# With learned bounds nothing can be proven, and trying all the bins only seeds the search.
_SEED_UNTIL = 0.03
# The warm start takes at most these generations, and ends once the front rests for a few.
_WARM_GENERATIONS, _WARM_PATIENCE, _WARM_SHAPE = 60, 3, 2.0


class Outcome(NamedTuple):
    proven: bool
    interrupted: bool
    summary: str


def _usual_work(data: Transactions, bounds_are_searched: bool) -> float:
    n_cells, work = len(data.sets.row_items), _PROOF_WORK
    if bounds_are_searched:
        work = _SEARCH_WORK * min(1, max(_LEAST_SEARCH_SHARE, (n_cells / _FEW_CELLS) ** 0.5))
    return work * max(1, n_cells / _MANY_CELLS)


def work_allowed(effort: Effort, data: Transactions, bounds_are_searched: bool) -> float:
    if effort.max_work is None:
        return math.inf
    return WORK_UNIT * (
        _usual_work(data, bounds_are_searched)
        if effort.max_work == "auto"
        else float(effort.max_work)
    )


def is_interrupt(error: BaseException | None) -> bool:
    """Numba wraps a Ctrl-C that arrives while it hands back an array."""
    while isinstance(error, SystemError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)


class _Run:
    def __init__(self, front: Front, effort: Effort, max_work: float, seconds: float) -> None:
        self.front, self.max_work, self.seconds = front, max_work, seconds
        self.proof = Proof(front, effort.n_jobs)
        self.search = Search(front, np.random.default_rng(effort.seed), n_jobs=effort.n_jobs)
        self.start = time.perf_counter()

    @property
    def work(self) -> int:
        return self.proof.work + self.search.work + self.front.work

    def refund(self, seconds: float) -> None:
        self.start += seconds

    def go(self, report: Callable[[str, float], None]) -> None:
        proof, search = self.proof, self.search

        def spent(doing: str) -> float:
            elapsed = time.perf_counter() - self.start
            share = max(self.work / self.max_work, elapsed / self.seconds)
            report(f"{doing}: {self.front.rules.size} found (Ctrl-C stops)", share)
            return share

        if self.front.space.limits.closed:
            for _ in range(_WARM_GENERATIONS):
                search.generation(_WARM_SHAPE)
                if search.idle > _WARM_PATIENCE or spent("searching") >= _WARM_UNTIL:
                    break
        until = _SEED_UNTIL if self.front.space.data.intervals else _PROVE_UNTIL
        while not proof.finished and spent("proving") < until:
            proof.round(until * self.max_work - self.work)
        first = spent("searching")
        while not proof.proven and search.staleness < 1 and (share := spent("searching")) < 1:
            search.generation(shape=1 + 5 * (share - first) / (1 - first))  # Hu & Wang's equation 5


def solve(front: Front, effort: Effort) -> Outcome:
    """Fill `front`. Without a time limit, the result depends on nothing but the arguments."""
    space, interrupted = front.space, False
    searched = sampled.search_spaces(space)
    work = work_allowed(effort, space.data, bounds_are_searched=bool(space.data.intervals))
    limits = work, (effort.time_limit or math.inf) / len(searched)
    for own in searched:
        run = _Run(front if own is space else Front(own), effort, *limits)
        try:
            with progress_bar(effort.progress) as report, refunding_compilation(run.refund):
                run.go(report)
        except (KeyboardInterrupt, SystemError) as error:
            if not (interrupted := is_interrupt(error)):
                raise
        if run.front is front:
            return Outcome(run.proof.proven, interrupted, _summary(run.proof, interrupted))
        front.absorb(sampled.confirmed(space, own, run.front.rules))
        if interrupted:
            break
    how = "before Ctrl-C" if interrupted else "in a sample"
    summary = f"The front is unproven: it was found {how}, and counted on all rows."
    return Outcome(False, interrupted, summary)


def _summary(proof: Proof, interrupted: bool) -> str:
    space = proof.front.space
    if proof.proven:
        caveat = "" if proof.all_shortest else " Some of its points may have a shorter rule."
        return f"The front is proven: no rule that meets the constraints is better.{caveat}"
    if interrupted:
        return "The front is unproven: it is the best found before Ctrl-C."
    if space.data.intervals:
        return "The front is unproven: learned bounds are found by search."
    summary = "The front is unproven: it is the best found by search; "
    summary += f"raise {option('max_work')} to go on."
    if not space.bounded:
        summary += " These objectives give the exact solver no bounds to prune by."
    if proof.tried_length > 1 and not proof.finished:
        summary += f" Every rule of up to {proof.tried_length} items was tried."
    return summary
