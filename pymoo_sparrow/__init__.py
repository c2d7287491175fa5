"""Swarm algorithms for pymoo, and Pareto-optimal association rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from pymoo_sparrow.algorithms.awssa import AWSSA as AWSSA
    from pymoo_sparrow.algorithms.invariant import InvariantSSA as InvariantSSA
    from pymoo_sparrow.algorithms.pso.modular import BinaryPSO as BinaryPSO
    from pymoo_sparrow.algorithms.pso.modular import ModularPSO as ModularPSO
    from pymoo_sparrow.algorithms.pso.pareto import ParetoPSO as ParetoPSO
    from pymoo_sparrow.algorithms.sma import SMA as SMA
    from pymoo_sparrow.algorithms.ssa import SSA as SSA
    from pymoo_sparrow.algorithms.woa import WOA as WOA
    from pymoo_sparrow.data.counting.transactions import Transactions as Transactions
    from pymoo_sparrow.data.files.source import AmbiguousData as AmbiguousData
    from pymoo_sparrow.rules.classifying.classifier import RuleClassifier as RuleClassifier
    from pymoo_sparrow.rules.contrasting import contrast_rules as contrast_rules
    from pymoo_sparrow.rules.mining import NoRulesWarning as NoRulesWarning
    from pymoo_sparrow.rules.mining import mine_rules as mine_rules
    from pymoo_sparrow.rules.optimize.exact import UnprovenFrontWarning as UnprovenFrontWarning
    from pymoo_sparrow.rules.optimize.exact import exact_front as exact_front
    from pymoo_sparrow.rules.optimize.hiding.problem import HidingProblem as HidingProblem
    from pymoo_sparrow.rules.optimize.problem import ARMProblem as ARMProblem
    from pymoo_sparrow.rules.optimize.rule_ssa import RuleSSA as RuleSSA
    from pymoo_sparrow.rules.optimize.sampling import RowSampling as RowSampling
    from pymoo_sparrow.rules.sharing import Sanitised as Sanitised
    from pymoo_sparrow.rules.sharing import hide_rules as hide_rules
    from pymoo_sparrow.rules.table.applying import score_rules as score_rules
    from pymoo_sparrow.rules.table.recommending import recommend as recommend
    from pymoo_sparrow.rules.table.storage import load_rules as load_rules
    from pymoo_sparrow.rules.table.storage import save_rules as save_rules
    from pymoo_sparrow.study.comparing import compare as compare
    from pymoo_sparrow.study.iohprofiler.problems import IOHProblem as IOHProblem
    from pymoo_sparrow.study.result import Study as Study

# Names load on first use, so that `--help` and the swarms do not pay for pandas.
_HOMES = {
    "AWSSA": "algorithms.awssa",
    "InvariantSSA": "algorithms.invariant",
    "BinaryPSO": "algorithms.pso.modular",
    "ModularPSO": "algorithms.pso.modular",
    "ParetoPSO": "algorithms.pso.pareto",
    "SMA": "algorithms.sma",
    "SSA": "algorithms.ssa",
    "WOA": "algorithms.woa",
    "AmbiguousData": "data.files.source",
    "Transactions": "data.counting.transactions",
    "recommend": "rules.table.recommending",
    "score_rules": "rules.table.applying",
    "RuleClassifier": "rules.classifying.classifier",
    "UnprovenFrontWarning": "rules.optimize.exact",
    "exact_front": "rules.optimize.exact",
    "NoRulesWarning": "rules.mining",
    "mine_rules": "rules.mining",
    "contrast_rules": "rules.contrasting",
    "hide_rules": "rules.sharing",
    "Sanitised": "rules.sharing",
    "HidingProblem": "rules.optimize.hiding.problem",
    "ARMProblem": "rules.optimize.problem",
    "RuleSSA": "rules.optimize.rule_ssa",
    "RowSampling": "rules.optimize.sampling",
    "load_rules": "rules.table.storage",
    "save_rules": "rules.table.storage",
    "compare": "study.comparing",
    "IOHProblem": "study.iohprofiler.problems",
    "Study": "study.result",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
