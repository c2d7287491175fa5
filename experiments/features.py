"""Every feature timed through the library and the command, on a small and a large input."""

import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.optimize import minimize
from scipy.io.arff import loadarff
from sklearn.ensemble import RandomForestClassifier

import pymoo_sparrow as ps
from experiments import peers
from experiments.common import Bench, timed
from problems import get_problem
from pymoo_sparrow.plots import save_picture, save_report

# A feature, its library call, its command line, and a peer's name and call.
Case = tuple[str, Callable[[], Any], str | None, Any, Callable[[], Any] | None]


def write_inputs(folder: Path, n_rows: int) -> tuple[pd.DataFrame, list[list[int]]]:
    rng = np.random.default_rng(7)
    base = rng.normal(size=(n_rows, 6)).cumsum(axis=1).round(2)
    table = pd.DataFrame(base).add_prefix("x")
    for k in range(3):
        table[f"k{k}"] = np.array(list("abcde"))[
            np.clip(base[:, 2 * k] / 2 + rng.normal(2.5, 1, n_rows), 0, 4).astype(int)
        ]
    table.to_csv(folder / "t.csv", index=False)
    table.to_csv(folder / "t.csv.gz", index=False)
    table.to_parquet(folder / "t.parquet")
    table.to_excel(folder / "t.xlsx", index=False, engine="xlsxwriter")
    kinds = "".join(f"@attribute {n} {'real' if n[0] == 'x' else '{a,b,c,d,e}'}\n" for n in table)
    (folder / "t.arff").write_text(
        f"@relation t\n{kinds}@data\n{table.to_csv(index=False, header=False)}"
    )
    drawn = (rng.pareto(1, (n_rows, 7)) * 20).astype(int) % 400
    drawn[::3, 1] = drawn[::3, 0] + 400
    baskets = [sorted(set(row[: 2 + k % 6])) for k, row in enumerate(drawn.tolist())]
    (folder / "b.dat").write_text("".join(" ".join(map(str, b)) + "\n" for b in baskets))
    (folder / "b.csv").write_text("".join(",".join(f"i{i}" for i in b) + "\n" for b in baskets))
    lines = pd.Series(baskets, name="item").explode().rename_axis("order").reset_index()
    lines.assign(price=1 + lines["item"] % 7, day=lines["order"] // 100).to_csv(
        folder / "l.csv", index=False
    )
    return table, baskets


def cases(folder: Path, n_rows: int) -> Iterator[Case]:
    table, baskets = write_inputs(folder, n_rows)
    long: dict[str, Any] = {"id": "order", "item": "item"}
    readers: dict[str, Any] = {
        "t.csv": pd.read_csv,
        "t.csv.gz": pd.read_csv,
        "t.parquet": pd.read_parquet,
        "t.arff": loadarff,
    }
    readers |= {
        "t.xlsx": partial(pd.read_excel, engine="calamine"),
        "l.csv": pd.read_csv,
        "b.dat": None,
        "b.csv": None,
    }
    for name, peer in readers.items():
        read = partial(
            ps.Transactions, folder / name, recipe="analyst", **(long if name == "l.csv" else {})
        )
        yield (
            f"read and index {name}",
            read,
            None,
            peer and "parsing alone",
            peer and partial(peer, folder / name),
        )

    flags = peers.one_hot(baskets)
    kinds: list[tuple[str, str, dict[str, Any], Any, Any]] = [
        ("baskets", "b.dat", {}, "pyfim, 0.1%", partial(peers.pyfim_rules, baskets, 0.001)),
        (
            "rare",
            "b.dat",
            {"max_support": 0.002},
            "mlxtend, 0.2%",
            partial(peers.mlxtend_rules, flags, 0.002),
        ),
        ("negative", "b.dat", {"negate": 1}, None, None),
        ("other objectives", "b.dat", {"objectives": "leverage"}, None, None),
        ("utility", "l.csv", long | {"utility": "price"}, None, None),
        ("time-weighted", "l.csv", long | {"time": "day", "half_life": 50}, None, None),
        ("bins", "t.csv", {"numeric": "bins"}, None, None),
        (
            "intervals",
            "t.csv",
            {},
            "desbordante, 1,000 evaluations",
            partial(peers.desbordante_rules, table, 1000),
        ),
        ("class rules", "t.csv", {"target": "k0"}, None, None),
        ("shifts of a mean", "t.csv", {"target": "x5"}, None, None),
        ("fuzzy", "t.csv", {"numeric": "fuzzy"}, None, None),
    ]
    for kind, name, options, *peer in kinds:
        line = " ".join(
            f"--{k.replace('_', '-').removesuffix('s')} {v}" for k, v in options.items()
        )
        yield (
            f"mine {kind}",
            partial(ps.mine_rules, folder / name, **options),
            f"mine {name} {line}",
            peer[0],
            peer[1],
        )

    by_kind = partial(ps.contrast_rules, folder / "t.csv", by="k0")
    yield "contrast", by_kind, "contrast t.csv --by k0", None, None
    in_categories = partial(
        ps.mine_rules, baskets, hierarchy={k: f"c{k // 20}" for k in range(800)}
    )
    yield "mine with categories", in_categories, None, None, None

    rules = ps.mine_rules(baskets)
    ps.save_rules(rules[:3], folder / "s.json")
    hide = partial(ps.hide_rules, folder / "b.dat", rules[:3])
    line = "hide b.dat --rules s.json -o h.dat"
    yield "hide", hide, line, None, None
    yield (
        "hide at 0.2%",
        partial(hide, min_support=0.002),
        f"{line} --min-support 0.002",
        None,
        None,
    )
    ps.save_rules(rules, folder / "r.json")
    yield "score", partial(ps.score_rules, rules, baskets), "score r.json b.dat", None, None
    yield "recommend", partial(ps.recommend, rules, baskets), "recommend r.json b.dat", None, None
    yield (
        "report",
        partial(save_report, rules, folder / "r.html"),
        "score r.json b.dat -o r.html",
        None,
        None,
    )
    yield "Excel file", partial(ps.save_rules, rules, folder / "r.xlsx"), None, None, None
    yield "Parquet file", partial(ps.save_rules, rules, folder / "r.parquet"), None, None, None
    for kind in ("front", "parallel", "matrix", "graph"):
        line = f"score r.json b.dat -o r.png --plot {kind}" if kind == "front" else None  # type: ignore[assignment]
        yield f"plot {kind}", partial(save_picture, rules, folder / "r.png", kind), line, None, None
    X, y = table.drop(columns="k0"), table["k0"]
    model, forest, dummies = (
        ps.RuleClassifier(),
        RandomForestClassifier(10),
        pd.get_dummies(X),
    )
    yield (
        "classifier: fit",
        partial(model.fit, X, y),
        None,
        "10 random trees",
        partial(forest.fit, dummies, y),
    )
    yield (
        "classifier: predict",
        partial(model.predict, X),
        None,
        "10 random trees",
        partial(forest.predict, dummies),
    )

    problem, bits = ps.ARMProblem(table), ps.ARMProblem(table, encoding="bits")
    sphere = get_problem("f1", n_var=10 if n_rows < 10_000 else 500, shifted=True)
    for name in (
        "SSA",
        "AWSSA",
        "WOA",
        "SMA",
        "ParetoPSO",
        "ModularPSO",
        "InvariantSSA",
        "BinaryPSO",
        "RuleSSA",
    ):
        run = partial(minimize, algorithm=getattr(ps, name)(), termination=("n_eval", 3000), seed=1)
        line = "compare t.csv -a AWSSA --seeds 1" if name == "AWSSA" and n_rows < 10_000 else None  # type: ignore[assignment]
        rival = (
            partial(minimize, problem, NSGA2(30), ("n_eval", 3000), seed=1)
            if name == "SSA"
            else None
        )
        yield (
            f"{name} on rules",
            partial(run, bits if name == "BinaryPSO" else problem),
            line,
            rival and "NSGA-II",
            rival,
        )
        if name not in ("BinaryPSO", "RuleSSA"):
            rival = (
                partial(minimize, sphere, PSO(30), ("n_eval", 3000), seed=1)
                if name == "SSA"
                else None
            )
            yield (
                f"{name} on the sphere",
                partial(run, sphere),
                None,
                rival and "pymoo's PSO",
                rival,
            )


def command(line: str, folder: Path) -> float:
    arguments = [sys.executable, "-m", "pymoo_sparrow", *line.split()]
    return timed(
        subprocess.run,
        arguments,
        cwd=folder,
        check=True,
        capture_output=True,
    )[1]


def main() -> None:
    bench = Bench("features", __doc__)
    warnings.simplefilter("ignore", ps.NoRulesWarning)
    rows: dict[str, dict[str, Any]] = {}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for size, n_rows in [("small", 1000), ("large", 100_000)][: 1 if bench.quick else 2]:
            for feature, call, line, peer, rival in cases(folder, n_rows):
                row = rows.setdefault(feature, {"peer": peer or ""})
                for column, job in ((f"library, {size}", call), (f"peer, {size}", rival)):
                    if job is not None and size == "small":
                        job()  # compiles and imports
                    row[column] = timed(job)[1] if job else np.nan
                row[f"command, {size}"] = (
                    command(line, folder) if line and not bench.quick else np.nan
                )
        table = pd.DataFrame(rows).T.infer_objects().rename_axis("feature")
        bench.show(
            "Seconds on 1,000 and 100,000 rows",
            table[sorted(table, key=lambda c: ("lcp".index(c[0]), c[::-1]))].round(3),
        )


if __name__ == "__main__":
    main()
