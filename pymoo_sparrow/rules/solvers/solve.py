"""One run within a budget: prove the front if that fits, and search if it does not."""

import math
import sys
import time
from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow._clock import refunding_compilation
from pymoo_sparrow.data.partitioned import Partitioned
from pymoo_sparrow.rules.model import recount
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.proof import Proof
from pymoo_sparrow.rules.solvers.search import Search

# `max_work` is in these units of the workers' totals: about a second of one core.
WORK_UNIT = 1e9
# Shares of the budget at which the warm start and the proof must end.
_WARM_UNTIL, _PROVE_UNTIL = 0.02, 0.75
# With learned bounds nothing can be proven, and trying all the bins only seeds the search.
_SEED_UNTIL = 0.03
_WARM_GENERATIONS = 60


class Outcome(NamedTuple):
    proven: bool
    interrupted: bool
    summary: str


class _Run:
    def __init__(
        self,
        front: Front,
        max_work: float,
        time_limit: float,
        seed: int,
        progress: bool,
        n_jobs: int,
    ) -> None:
        self.front, self.progress = front, progress
        self.max_work, self.time_limit = max_work * WORK_UNIT, time_limit
        self.proof = Proof(front, n_jobs)
        self.search = Search(front, np.random.default_rng(seed), n_jobs=n_jobs)
        self.start = time.perf_counter()
        self._shown = 0

    @property
    def work(self) -> int:
        return self.proof.work + self.search.work + self.front.work

    def spent(self, doing: str) -> float:
        """The share of the budget that is gone."""
        elapsed = time.perf_counter() - self.start
        share = max(self.work / self.max_work, elapsed / self.time_limit)
        if self.progress and elapsed > 1:
            line = (
                f"{doing}: {self.front.rules.size} found, {share:.0%} of the budget (Ctrl-C stops)"
            )
            print(f"\r{line:<{self._shown}}", end="", file=sys.stderr, flush=True)
            self._shown = max(self._shown, len(line))
        return share

    def refund(self, seconds: float) -> None:
        self.start += seconds

    def clear_progress(self) -> None:
        if self._shown:
            print("\r" + " " * self._shown + "\r", end="", file=sys.stderr, flush=True)

    def go(self) -> None:
        proof, search = self.proof, self.search
        if self.front.space.limits.closed:
            for _ in range(_WARM_GENERATIONS):
                search.generation(shape=2.0)
                if search.idle > 3 or self.spent("searching") >= _WARM_UNTIL:
                    break
        until = _SEED_UNTIL if self.front.space.data.scales else _PROVE_UNTIL
        while not proof.finished and self.spent("proving") < until:
            proof.round(until * self.max_work - self.work)
        first = self.spent("searching")
        while not proof.proven and search.staleness < 1 and (share := self.spent("searching")) < 1:
            search.generation(shape=1 + 5 * (share - first) / (1 - first))


def solve(
    front: Front,
    *,
    max_work: float | None,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool | None = None,
    n_jobs: int = 1,
) -> Outcome:
    """Fill `front`. Without `time_limit`, the result depends on nothing but the arguments."""
    if isinstance(front.space.data, Partitioned):
        return _solve_in_samples(
            front, max_work, time_limit, seed=seed, progress=progress, n_jobs=n_jobs
        )
    if progress is None:
        progress = sys.stderr is not None and sys.stderr.isatty()
    run = _Run(front, max_work or math.inf, time_limit or math.inf, seed, progress, n_jobs)
    interrupted = False
    try:
        with refunding_compilation(run.refund):
            run.go()
    except (KeyboardInterrupt, SystemError) as error:
        # Numba wraps an interrupt that arrives while it hands back an array.
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if not isinstance(cause, KeyboardInterrupt):
            raise
        interrupted = True
    finally:
        run.clear_progress()

    proof = run.proof
    if proof.proven:
        summary = "The front is proven: no rule that meets the constraints is better."
        if not proof.all_shortest:
            summary += " Some of its points may have a shorter rule."
    elif interrupted:
        summary = "The front is unproven: it is the best found before Ctrl-C."
    elif front.space.data.scales:
        summary = "The front is unproven: learned bounds are found by search."
    else:
        summary = "The front is unproven: it is the best found by search; raise max_work to go on."
        if not front.space.bounded:
            summary += " These objectives give the exact solver no bounds to prune by."
        if proof.tried_length > 1 and not proof.finished:
            summary += f" Every rule of up to {proof.tried_length} items was tried."
    return Outcome(proof.proven, interrupted, summary)


def _solve_in_samples(
    front: Front, max_work: float | None, time_limit: float | None, **options: Any
) -> Outcome:
    spaces, interrupted = recount.sample_spaces(front.space), False
    for space in spaces:
        if not interrupted:
            candidates, seconds = Front(space), time_limit and time_limit / len(spaces)
            interrupted = solve(
                candidates, max_work=max_work, time_limit=seconds, **options
            ).interrupted
            front.absorb(recount.admitted(front.space, candidates.rules))
    how = "before Ctrl-C" if interrupted else "in a sample"
    return Outcome(
        False, interrupted, f"The front is unproven: it was found {how}, and counted on all rows."
    )
