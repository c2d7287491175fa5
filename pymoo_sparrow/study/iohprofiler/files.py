"""A study in IOHprofiler's format, which IOHanalyzer and iohinspector read."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.study.measuring import Measurements

_WRITTEN_AS = "0.4.2"  # the release of ioh whose files these follow


def _file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", text)[:40]


def _records(curve: pd.DataFrame, worst: float, is_maximised: bool) -> list[tuple[int, float]]:
    """Evaluations and values at each improvement, and at the end.

    Readers find a run's start by its row for evaluation 1, where a study knows only a bound.
    """
    values = np.r_[worst, curve["value"].where(np.isfinite(curve["value"]), worst)]
    spent = np.r_[1, curve["n_eval"]]
    if spent[1] == 1:
        spent, values = spent[1:], values[1:]
    values = (np.maximum if is_maximised else np.minimum).accumulate(values)
    is_new = np.r_[True, np.diff(values) != 0] | (spent == spent[-1])
    return list(zip(spent[is_new].tolist(), values[is_new].tolist(), strict=True))


def write_study(study: Measurements, folder: Path, metric: str | None) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise FileExistsError(f"{str(folder)!r} is not empty; choose a new folder")
    heads: dict[Path, dict[str, Any]] = {}
    lines: dict[Path, list[str]] = defaultdict(list)
    taken = [one.frame["ioh"]["id"] for one in study.yardsticks.values() if "ioh" in one.frame]
    for number, (problem, yardstick) in enumerate(
        study.yardsticks.items(), max(taken, default=0) + 1
    ):
        about = yardstick.frame.get("ioh", {"id": number, "name": problem, "instance": 1})
        usual = "gap" if yardstick.exact and not yardstick.negated else "best"
        column = study.metric_of(problem, metric or (usual if yardstick.n_obj == 1 else None))
        curves, is_maximised = study.attained(problem, column), study.is_maximised(column)
        if column == "best" and yardstick.negated:
            curves, is_maximised = curves.assign(value=-curves["value"]), True
        finite = curves["value"][np.isfinite(curves["value"])]
        worst = finite.min() if is_maximised else finite.max()
        n_var, stem = yardstick.frame.get("n_var", 1), f"f{about['id']}_{_file_name(about['name'])}"
        data = f"data_{stem}/IOHprofiler_f{about['id']}_DIM{n_var}.dat"
        for (algorithm, _), curve in curves.groupby(["algorithm", "seed"]) if len(finite) else ():
            own = folder / f"{study.algorithms.index(algorithm) + 1}_{_file_name(algorithm)}"
            head = heads.setdefault(
                own / f"IOHprofiler_{stem}.json",
                {
                    "version": _WRITTEN_AS,
                    "suite": "unknown_suite",
                    "function_id": about["id"],
                    "function_name": about["name"],
                    "maximization": is_maximised,
                    "algorithm": {"name": algorithm, "info": column},
                    "attributes": ["evaluations", "raw_y"],
                    "scenarios": {},
                },
            )
            scenario = {"dimension": n_var, "path": data, "runs": []}
            records = _records(curve, worst, is_maximised)
            spent, final = records[-1]
            best = {"evals": min(n for n, y in records if y == final), "y": final, "x": []}
            run = {"instance": about["instance"], "evals": spent, "best": best}
            head["scenarios"].setdefault(n_var, scenario)["runs"].append(run)
            lines[own / data] += ["evaluations raw_y", *(f"{n} {y!r}" for n, y in records)]
    for path, own_lines in lines.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(own_lines) + "\n", "utf-8", newline="\n")
    for path, head in heads.items():
        path.write_text(json.dumps(head | {"scenarios": list(head["scenarios"].values())}), "utf-8")
