"""What a pymoo termination says about the length of a run.

`termination.perc` cannot serve: under pymoo's default it is a convergence score.
"""

import math
import time
from collections.abc import Callable

from pymoo.core.algorithm import Algorithm
from pymoo.core.termination import TerminateIfAll, Termination
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.termination.max_gen import MaximumGenerationTermination
from pymoo.termination.max_time import TimeBasedTermination

# The schedule's length when no criterion limits the run: pymoo's default generation limit.
DEFAULT_MOVES = 1000


def _limit(termination: Termination, read: Callable[[Termination], float], *, firm: bool) -> float:
    """Combine the criteria's limits. A `firm` limit is one at which the run is sure to end."""
    parts = getattr(termination, "criteria", None) or getattr(termination, "terminations", None)
    if not parts:
        return read(termination)
    limits = [_limit(part, read, firm=firm) for part in parts]
    if isinstance(termination, TerminateIfAll):
        return max((limit for limit in limits if firm or limit < math.inf), default=math.inf)
    return min(limits)


def _evaluation_limit(criterion: Termination) -> float:
    if isinstance(criterion, MaximumFunctionCallTermination) and criterion.n_max_evals:
        return criterion.n_max_evals
    return math.inf


def evaluations_left(algorithm: Algorithm) -> float:
    limit = _limit(algorithm.termination, _evaluation_limit, firm=True)
    return limit - algorithm.evaluator.n_eval


def schedule(algorithm: Algorithm, cost: float, max_iter: int | None) -> tuple[float, float]:
    """The papers' (t, T) for the coming move, where a move takes `cost` evaluations.

    pymoo counts the initial population as generation 1, so n generations make n - 1 moves.
    """
    t = algorithm.n_iter - 1

    def moves(criterion: Termination) -> float:
        if isinstance(criterion, MaximumGenerationTermination):
            return (criterion.n_max_gen or math.inf) - 1
        if isinstance(criterion, TimeBasedTermination):
            return t * criterion.max_time / max(time.time() - algorithm.start_time, 1e-9)
        return t - 1 + (_evaluation_limit(criterion) - algorithm.evaluator.n_eval) / cost

    total = max_iter or _limit(algorithm.termination, moves, firm=False)
    total = DEFAULT_MOVES if total == math.inf else max(total, 1)
    return float(min(t, total)), float(total)
