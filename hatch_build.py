"""Compiles the kernels of everyday calls while the package is built, so that a first run is quick.

Any other kernel, and every kernel on another processor or Numba version, compiles at its first use.
"""

import os
import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PRELUDE = """
import pandas as pd
import pymoo_sparrow as ps
from pymoo_sparrow._cache import delete_outdated
delete_outdated()
table = pd.read_csv("pymoo_sparrow/cli/iris.csv")
baskets = [["tea", "jam"]] * 30 + [["tea", "bun", "egg"]] * 9 + [["bun"]] * 50
baskets += [[f"item {k * j % 41}" for j in range(1, 2 + k % 7)] for k in range(400)]
# The longer of these hold each item more often, as shops' baskets do.
baskets += [[f"good {(k + 7 * j) % 60}" for j in range(2 + 30 * (k % 9 == 0))] for k in range(900)]
baskets += [["good 1", "good 2"]] * 90
"""
# These run side by side. Each takes as long as the other, and ends with what both have compiled.
_LANES = (
    """
from pymoo.optimize import minimize
problem = ps.ARMProblem(table, numeric="intervals")
minimize(problem, ps.RuleSSA(), ("n_gen", 3), seed=1)
ps.mine_rules(table, select="front", max_work=0.05)
for swarm in ps.AWSSA, ps.ParetoPSO:
    minimize(ps.ARMProblem(table), swarm(), ("n_gen", 30), seed=1)
""",
    """
# Findings of two items do without the front's kernels.
ps.mine_rules(table, max_len=2), ps.mine_rules(baskets, max_len=2)
from pymoo.optimize import minimize
from pymoo.problems import get_problem
for problem in get_problem("sphere"), get_problem("zdt1"):
    for swarm in ps.AWSSA, ps.SSA, ps.WOA, ps.SMA:
        minimize(problem, swarm(), ("n_gen", 30), seed=1)
ps.mine_rules(table), ps.mine_rules(baskets), ps.mine_rules(table.mask(table == 5))
""",
)


class Precompile(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        lines = ([sys.executable, "-c", _PRELUDE + script] for script in _LANES)
        for process in [subprocess.Popen(line, cwd=self.root, env=environment) for line in lines]:
            if process.wait():
                self.app.display_warning("Some kernels will be compiled at their first use.")
