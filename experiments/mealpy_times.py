"""Microseconds per evaluation of mealpy's swarms. It runs in an environment of its own."""

import json
import time

import numpy as np
from mealpy import SMA, SSA, WOA, FloatVar


def microseconds(algorithm: type) -> float:
    bounds = FloatVar(lb=[-100.0] * 30, ub=[100.0] * 30)
    problem = {
        "obj_func": lambda x: np.sum(x**2),
        "bounds": bounds,
        "minmax": "min",
        "log_to": None,
    }
    model, start = algorithm(epoch=200, pop_size=30), time.perf_counter()
    model.solve(problem, seed=1)
    return 1e6 * (time.perf_counter() - start) / model.nfe_counter


if __name__ == "__main__":
    originals = {"SSA": SSA.OriginalSSA, "WOA": WOA.OriginalWOA, "SMA": SMA.OriginalSMA}
    print(
        json.dumps(
            {name: min(microseconds(cls) for _ in range(3)) for name, cls in originals.items()}
        )
    )
