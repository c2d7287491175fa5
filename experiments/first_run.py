"""The README's set-up in a fresh clone, and the first run of four everyday calls after it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.common import Bench, timed

_SWARM = """
from pymoo.optimize import minimize
from pymoo_sparrow import AWSSA
{}
minimize(problem, AWSSA(), ("n_gen", 100), seed=1)
"""
_ON_RULES = 'from pymoo_sparrow import ARMProblem; problem = ARMProblem("iris.csv")'
_ON_SPHERE = 'from pymoo.problems import get_problem; problem = get_problem("sphere")'
CALLS = {
    "pymoo-sparrow mine": ["pymoo-sparrow", "mine"],
    "AWSSA on ARMProblem for Iris": ["python", "-c", _SWARM.format(_ON_RULES)],
    "AWSSA on the sphere": ["python", "-c", _SWARM.format(_ON_SPHERE)],
    "pymoo-sparrow compare on Iris": ["pymoo-sparrow", "compare", "iris.csv"],
}


def main() -> None:
    bench = Bench("first_run", __doc__, commit={"default": "HEAD", "help": "what to install"})
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "PYTHON"))}
    with TemporaryDirectory() as scratch:
        folder, clone = Path(scratch), Path(scratch, "clone")

        def seconds(*line: str | Path) -> float:
            options = {"cwd": folder, "env": plain, "check": True, "capture_output": True}
            return timed(subprocess.run, line, **options)[1]

        seconds("git", "clone", Path.cwd(), clone)
        seconds("git", "-C", clone, "checkout", bench.options.commit)
        shutil.copy(Path(__file__).parents[1] / "pymoo_sparrow/cli/iris.csv", folder)
        programs = folder / "venv" / "bin"
        setup = seconds(sys.executable, "-m", "venv", "venv")
        setup += seconds(programs / "pip", "install", clone)
        (package,) = folder.glob("venv/lib/*/site-packages/pymoo_sparrow")
        shutil.copytree(package, as_installed := folder / "as installed")
        rows = []
        for name, (program, *words) in list(CALLS.items())[: 1 if bench.quick else None]:
            shutil.rmtree(package)
            shutil.copytree(as_installed, package)
            first, *later = (seconds(programs / program, *words) for _ in range(3))
            rows.append({"call": name, "first, s": first, "later, s": min(later)})
    bench.show(f"After a set-up of {setup:.0f} s", rows)


if __name__ == "__main__":
    main()
