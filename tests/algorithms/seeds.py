"""Claims about a search are made of several seeds, with limits that blind sampling misses.

One seed is not enough even though it repeats: another processor rounds differently, and the run
then takes another course.
"""

import numpy as np
from pymoo.optimize import minimize

from pymoo_sparrow.algorithms.swarm import Swarm

SEEDS = range(5)


def median_of(measure, problem, algorithm, termination):
    """The median over the seeds of `measure(result.F)`."""
    return np.median([measure(minimize(problem, algorithm, termination, seed=k).F) for k in SEEDS])


class RandomSearch(Swarm):
    """The control."""

    greedy = True

    def _move(self, batch):
        return self.everyone, self.random_state.uniform(self.lower, self.upper, self.flock.X.shape)
