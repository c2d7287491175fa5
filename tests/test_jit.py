"""Compiled code is never stale, and needs neither a cache nor the compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import pymoo_sparrow
from pymoo_sparrow import mine_rules
from pymoo_sparrow._jit import inner, njit
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.rules.table.storage import to_csv
from tests.conftest import ROOT
from tests.samples import linked_table

# The cheapest kernel that holds a helper and a constant from other files.
PROBE = """
from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data.counting.packing import LAST_PLAIN, word_of

@kernel
def probe(row):
    return word_of(row), LAST_PLAIN
"""
RUN = "from pymoo_sparrow.probe import probe; print(*probe(640), len(probe.stats.cache_hits))"


def python(code, folder, **environment):
    """What the code prints. The package in `folder` comes before the installed one."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=inherited | environment,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "pymoo_sparrow"
    source = Path(pymoo_sparrow.__file__).parent
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__", "_compiled"))
    (copy / "probe.py").write_text(PROBE)
    return copy


def test_an_edit_to_another_file_is_never_hidden_by_the_cache(package):
    def edit(old, new):
        path = package / "data/counting/packing.py"
        path.write_text(path.read_text().replace(old, new))

    assert python(RUN, package.parent) == f"10 {2**25 - 1} 0\n"
    assert python(RUN, package.parent) == f"10 {2**25 - 1} 1\n"
    edit("row >> 6", "row >> 7")
    assert python(RUN, package.parent) == f"5 {2**25 - 1} 0\n"
    edit("2**_LOW_SHIFT - 1", "3")
    assert python(RUN, package.parent) == "5 3 0\n"
    assert python(RUN, package.parent, NUMBA_BOUNDSCHECK="1") == "5 3 0\n"


def test_bounds_checks_reach_a_kernels_helpers(package):
    code = """
import numpy as np
from pymoo_sparrow._jit import njit
from pymoo_sparrow.data.counting.packing import has_row
try:
    njit(lambda words: has_row(words, 64))(np.zeros(2, np.uint64)[:1])
except IndexError:
    print("caught")
"""
    assert python(code, package.parent, NUMBA_BOUNDSCHECK="1") == "caught\n"


def test_a_built_cache_serves_wherever_the_package_goes_and_only_on_its_processor(package):
    def hits(folder, **environment):
        return int(python(RUN, folder, **environment).split()[-1])

    assert hits(package.parent) == 0
    shutil.copytree(package, (moved := package.parent / "moved") / package.name)
    assert hits(moved) == hits(moved, NUMBA_CACHE_DIR=str(moved / "elsewhere")) == 1
    assert hits(moved, NUMBA_CPU_NAME="generic") == 0


def test_it_compiles_where_no_folder_but_the_temporary_one_is_writable(package):
    # Permissions do not stop root, but a file in the place of the cache's folder does.
    (package / "_compiled").touch()
    assert python(RUN, package.parent, HOME=os.devnull) == f"10 {2**25 - 1} 0\n"
    assert not list(package.parent.rglob("*.nbi"))


@by_reference
class Inner(NamedTuple):
    values: np.ndarray


@by_reference
class Outer(NamedTuple):
    part: Inner
    pair: tuple
    is_on: bool


def test_a_tuple_by_reference_is_read_and_written_and_keeps_nothing_alive():
    @inner
    def fill(outer):
        for k in range(len(outer.part.values)):
            outer.part.values[k] = outer.pair[0] * k + outer.pair[1] * outer.is_on

    @njit
    def filled(outer):
        fill(outer)
        return outer.part.values.sum()

    values = np.zeros(20)[::2]
    outer = Outer(Inner(values), (2, 0.5), True)
    assert filled(outer) == 95 and values[3] == 6.5
    before = sys.getrefcount(values)
    assert filled(outer._replace(is_on=False)) == 90 and sys.getrefcount(values) == before


def mined_in_each_way():
    kinds = [{}, {"numeric": "bins", "negate": True}, {"numeric": "fuzzy"}, {"target": "kind"}]
    tables = [mine_rules(linked_table(0, 80), max_work=0.001, **kind) for kind in kinds]
    assert all(map(len, tables))
    return "".join(to_csv(table[["antecedents", "consequents", "count"]]) for table in tables)


def test_without_the_compiler_the_rules_are_the_same_and_the_swarms_run():
    code = """
import pymoo_sparrow as ps
from pymoo.optimize import minimize
from tests.test_jit import mined_in_each_way
problem = ps.ARMProblem([["a", "b"], ["a", "b"], ["a"], ["c"]])
for name in "SSA AWSSA WOA SMA InvariantSSA ModularPSO ParetoPSO RuleSSA".split():
    res = minimize(problem, getattr(ps, name)(pop_size=8), ("n_gen", 3), seed=1)
    assert len(problem.rules(res.X))
print(end=mined_in_each_way())
"""
    assert python(code, ROOT, NUMBA_DISABLE_JIT="1") == mined_in_each_way()


def test_a_users_function_keeps_its_own_cache_while_a_kernel_is_being_declared(package):
    (package.parent / "own.py").write_text("def double(x):\n    return 2 * x\n")
    code = """
import numba, own
from pymoo_sparrow._cache import own_cache
with own_cache():
    numba.njit(cache=True)(own.double)(1)
"""
    python(code, package.parent)
    assert len(list(package.parent.glob("__pycache__/own.*.nbi"))) == 1
    assert not list(package.rglob("own.*"))
