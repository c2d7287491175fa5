"""Who is better than whom: feasibility first, then value, or Pareto rank and crowding."""

import moocore
import numpy as np

from pymoo_sparrow._jit import inner, kernel
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.spreading import FEW_OBJECTIVES, by_spread
from pymoo_sparrow.algorithms.thinning import most_telling

# Objective values are held within this, so that their differences stay finite.
HUGE = 1e300
# Hypervolume's customary reference point, on a front scaled to [0, 1]: its ends count too.
_REFERENCE = 1.1


@inner
def is_better(cv: float, f: float, other_cv: float, other_f: float) -> bool:
    return cv < other_cv or (cv == other_cv and f < other_f)


@kernel
def best_row(F: np.ndarray, cv: np.ndarray) -> int:
    """The first row of least violation, then least first objective."""
    best = 0
    for i in range(1, len(cv)):
        if is_better(cv[i], F[i, 0], cv[best], F[best, 0]):
            best = i
    return best


@kernel
def replace_members(F: np.ndarray, cv: np.ndarray, members: np.ndarray, greedy: bool) -> np.ndarray:
    """Rows of the next flock on one objective, best first.

    The rows are the flock followed by one trial for each of `members`. A member's last trial
    replaces it: always, or, if `greedy`, when strictly better.
    """
    size = len(cv) - len(members)
    rows = np.arange(size)
    for k, member in enumerate(members):
        trial = size + k
        wins = not greedy or is_better(cv[trial], F[trial, 0], cv[member], F[member, 0])
        rows[member] = trial if wins else member
    for i in range(1, size):
        row = rows[i]
        while i > 0 and is_better(cv[row], F[row, 0], cv[rows[i - 1]], F[rows[i - 1], 0]):
            rows[i] = rows[i - 1]
            i -= 1
        rows[i] = row
    return rows


@kernel
def penalised(
    F: np.ndarray, cv: np.ndarray, best_f: float, best_cv: float
) -> tuple[np.ndarray, float]:
    """One finite number per row, and one for the run's best, in feasibility-first order.

    An infeasible row scores the worst feasible value plus its violation (Deb, 2000).
    """
    worst = best_f if best_cv <= 0 else -np.inf
    most_violated = 0.0
    for i in range(len(cv)):
        if cv[i] <= 0:
            worst = max(worst, F[i, 0])
        elif cv[i] < np.inf:
            most_violated = max(most_violated, cv[i])
    if worst == -np.inf:
        worst = 0.0
    fitness = np.empty(len(cv) + 1)
    for i in range(len(fitness)):
        f, violation = (F[i, 0], cv[i]) if i < len(cv) else (best_f, best_cv)
        value = f if violation <= 0 else worst + min(violation, most_violated + 1)
        fitness[i] = min(max(value, -HUGE), HUGE)
    return fitness[:-1], fitness[-1]


@kernel
def crowding(F: np.ndarray, by_objective: np.ndarray, front: np.ndarray) -> np.ndarray:
    """NSGA-II's crowding distance within each front; `by_objective` is `F.argsort(axis=0)`."""
    n, n_obj = F.shape
    distance = np.zeros(n)
    before, after = np.empty(n, np.int64), np.empty(n, np.int64)
    first, last = np.empty(front.max() + 1, np.int64), np.empty(front.max() + 1, np.int64)
    for j in range(n_obj):
        last[:] = -1
        for i in by_objective[:, j]:
            before[i], after[i] = last[front[i]], -1
            if before[i] < 0:
                first[front[i]] = i
            else:
                after[before[i]] = i
            last[front[i]] = i
        for i in range(n):
            span = F[last[front[i]], j] - F[first[front[i]], j]
            if before[i] < 0 and after[i] < 0:
                distance[i] = np.inf
            elif span > 0:
                at_end = before[i] < 0 or after[i] < 0
                distance[i] += np.inf if at_end else (F[after[i], j] - F[before[i], j]) / span
    return distance


@kernel
def _demote_repeats(F: np.ndarray, sorted_rows: np.ndarray, front: np.ndarray) -> None:
    for k in range(1, len(F)):
        same = True
        for j in range(F.shape[1]):
            same &= F[sorted_rows[k], j] == F[sorted_rows[k - 1], j]
        if same:
            front[sorted_rows[k]] += len(F)


def relaxed(cv: np.ndarray, level: float) -> np.ndarray:
    """With violations up to this level let pass. A failed evaluation never passes."""
    return np.where(cv <= min(level, HUGE), 0.0, cv) if level > 0 else cv


def best_first(F: np.ndarray, cv: np.ndarray) -> np.ndarray:
    """Rows in order of merit. Repeats of an objective vector come after all distinct ones."""
    if F.shape[1] == 1:
        return np.lexsort((F[:, 0], cv))
    F = np.where(cv[:, None] > 0, HUGE, np.maximum(F, -HUGE))
    front = moocore.pareto_rank(F).astype(np.int64)
    if F.shape[1] > FEW_OBJECTIVES:
        order = by_spread(F, F[front == front.min()])
        return order[np.argsort(cv[order], kind="stable")]
    _demote_repeats(F, np.lexsort(F.T), front)
    return np.lexsort((-crowding(F, F.argsort(axis=0, kind="stable"), front), front, cv))


@kernel
def _improves(
    F: np.ndarray, cv: np.ndarray, old_F: np.ndarray, old_cv: np.ndarray, coins: np.ndarray
) -> np.ndarray:
    result = np.empty(len(F), np.bool_)
    for i in range(len(F)):
        wins = loses = False
        for j in range(F.shape[1]):
            wins, loses = wins or F[i, j] < old_F[i, j], loses or F[i, j] > old_F[i, j]
        result[i] = cv[i] < old_cv[i] or (cv[i] <= 0 and wins and not (loses and coins[i] < 0.5))
    return result


def improves(new: Points, old: Points, random_state: np.random.Generator) -> np.ndarray:
    """Row by row, whether `new` replaces `old`. A coin decides between two trade-offs."""
    # One objective has no trade-offs, so any array will do, and no random number is spent.
    coins = random_state.random(len(new.F)) if new.F.shape[1] > 1 else new.cv
    return _improves(new.F, new.cv, old.F, old.cv, coins)


def thin(F: np.ndarray, size: int) -> np.ndarray:
    """The rows left after dropping the most crowded, one at a time, down to `size`."""
    F = np.maximum(F, -HUGE)
    if F.shape[1] > FEW_OBJECTIVES:
        return np.sort(by_spread(F, F, size)[:size])
    by_objective = F.argsort(axis=0, kind="stable")
    dropped = np.zeros(len(F), np.int64)
    for _ in range(len(F) - size):
        alive = np.flatnonzero(dropped == 0)
        dropped[alive[crowding(F, by_objective, dropped)[alive].argmin()]] = 1
    return np.flatnonzero(dropped == 0)


def hypervolume_thin(F: np.ndarray, size: int) -> np.ndarray:
    """Like `thin`, but by least hypervolume added. Past three objectives that is too costly."""
    if F.shape[1] > FEW_OBJECTIVES:
        return thin(F, size)
    F = np.clip(F, -HUGE, HUGE)
    low, span = F.min(axis=0), np.ptp(F, axis=0)
    return most_telling(_REFERENCE - (F - low) / np.where(span > 0, span, 1), size)
