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
from pymoo.optimize import minimize
import pymoo_sparrow as ps
table = pd.read_csv("pymoo_sparrow/cli/iris.csv")
baskets = [["tea", "jam"]] * 30 + [["tea", "bun", "egg"]] * 9 + [["bun"]] * 50
"""
# Those of one round run side by side, and share few kernels.
_ROUNDS = (
    (
        "ps.mine_rules(table, select='front', alpha=None, max_work=0.05)",
        # Findings of two items do without the front's kernels.
        "ps.mine_rules(table, max_len=2); ps.mine_rules(baskets, max_len=2)",
        """
from pymoo.problems import get_problem
for problem in get_problem("sphere"), ps.ARMProblem(table):
    for swarm in ps.AWSSA, ps.SSA, ps.WOA, ps.SMA, ps.ParetoPSO:
        minimize(problem, swarm(), ("n_gen", 30), seed=1)
""",
    ),
    (
        """
ps.mine_rules(table); ps.mine_rules(baskets)
ps.compare(ps.ARMProblem(table), ps.RuleSSA(), 100, 1).runs
""",
    ),
)


class Precompile(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
        for scripts in _ROUNDS:
            lines = ([sys.executable, "-c", _PRELUDE + script] for script in scripts)
            started = [subprocess.Popen(line, cwd=self.root, env=environment) for line in lines]
            if any([process.wait() for process in started]):  # noqa: C419
                self.app.display_warning("Some kernels will be compiled at their first use.")
