"""Threads, tall and wide data, and the traffic of a Dask cluster. It needs Linux."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from pymoo.optimize import minimize

from experiments.common import Bench, peak_gigabytes, timed
from pymoo_sparrow import ARMProblem, RuleSSA, exact_front, mine_rules, score_rules

PLANTED_ROWS = 40


def make_table(n_rows: int, numeric: int = 14, seed: int = 0) -> pd.DataFrame:
    """20 columns, each tied to the one before; and a rule on 40 rows."""
    rng, columns, last = np.random.default_rng(seed), {}, np.zeros(n_rows)
    for k in range(20):
        last = 0.7 * last + rng.standard_normal(n_rows)
        codes = np.clip(last + 3, 0, 5).astype(np.int8)
        if k >= 18:
            codes[:: n_rows // PLANTED_ROWS] = 6
        columns[f"c{k}"] = (
            last.round(4) if k < numeric else pd.Categorical.from_codes(codes, list("uvwxyz!"))
        )
    return pd.DataFrame(columns, copy=False)


def write_baskets(path: Path, n_rows: int) -> None:
    """Ten items a basket out of 100,000, by Zipf's law, with 300 pairs that go together."""
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 100_001) ** 0.8
    items = rng.choice(100_000, (n_rows, 10), p=shares / shares.sum())
    leads = (items[:, 0] >= 100) & (items[:, 0] < 400)
    items[leads, 1] = items[leads, 0] + 1000
    items[:: n_rows // PLANTED_ROWS, :2] = 100_001, 100_002
    with path.open("w") as file:
        file.writelines(" ".join(map(str, set(row.tolist()))) + "\n" for row in items)


def _mine(kind: str, n_rows: int, folder: Path) -> dict[str, Any]:
    data: Any = folder / kind
    if "DataFrame" in kind:
        data = make_table(n_rows, numeric=0 if "categories" in kind else 14)
    rules, seconds = timed(mine_rules, data)
    row = {
        "data": kind,
        "rows": n_rows,
        "seconds": seconds,
        "peak GB": peak_gigabytes(),
        "rules": len(rules),
    }
    return row | {"rare rule found": bool((rules["count"] == PLANTED_ROWS).any())}


def tall_and_wide(bench: Bench) -> None:
    rows, most = [], 20_000 if bench.quick else 10_000_000
    kinds = {
        "baskets.dat": most // 10,
        "DataFrame": most,
        "DataFrame of categories": most,
        "table.csv": most,
    }
    for kind, largest in kinds.items():
        for n_rows in (largest // 10, largest)[bench.quick :]:
            with TemporaryDirectory() as scratch:
                folder = Path(scratch)
                if kind == "baskets.dat":
                    write_baskets(folder / kind, n_rows)
                elif kind == "table.csv":
                    import pyarrow
                    from pyarrow import csv

                    csv.write_csv(pyarrow.table(make_table(n_rows)), folder / kind)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    rows.append(fresh.submit(_mine, kind, n_rows, folder).result())
    bench.show(
        "mine_rules with defaults, in a fresh process; the peak includes the DataFrame", rows
    )


def threads(bench: Bench) -> None:
    large = ARMProblem(
        make_table(2000 if bench.quick else 400_000, numeric=0).iloc[:, :7]
    ).transactions
    wide = ARMProblem(make_table(2000 if bench.quick else 400_000, numeric=0)).transactions
    small, rows = ARMProblem(bench.load("iris")).transactions, []

    def evaluate(problem: ARMProblem) -> Any:
        return problem.evaluate(
            np.random.default_rng(0).uniform(-5, 5, (1000, problem.n_var))
        ).tolist()

    def search(problem: ARMProblem) -> Any:
        return minimize(problem, RuleSSA(), ("n_gen", 25), seed=1).F.tolist()

    def prove(problem: ARMProblem) -> Any:
        return exact_front(problem).to_dict()

    jobs: list[tuple[str, Callable[[ARMProblem], Any], Any]] = [
        *(("evaluate", evaluate, data) for data in (wide, small)),
        *(("RuleSSA", search, data) for data in (wide, small)),
        *(("exact_front", prove, data) for data in (large, small)),
    ]
    for name, job, data in jobs:
        one, two = (ARMProblem(data, n_jobs=n) for n in (1, 2))
        same, repeats = job(one) == job(two), 1 if name == "exact_front" and data is large else 5
        seconds = [
            np.median([timed(job, problem)[1] for _ in range(repeats)]) for problem in (one, two)
        ]
        row = {
            "job": name,
            "rows": data.n_rows,
            "1 thread, s": seconds[0],
            "2 threads, s": seconds[1],
        }
        rows.append(row | {"speed-up": seconds[0] / seconds[1], "same rules": same})
    bench.show("Threads", rows)


def _loopback_bytes() -> int:
    line = next(line for line in Path("/proc/net/dev").read_text().splitlines() if "lo:" in line)
    return int(line.split()[1])


def cluster(bench: Bench) -> None:
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    rows, size = [], 60_000 if bench.quick else 500_000
    options: dict[str, Any] = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as local, Client(local):
        for n_parts in (2,) if bench.quick else (2, 4, 16):
            frame = dd.from_map(
                lambda seed: make_table(size, seed=seed), range(n_parts), meta=make_table(99)[:0]
            )
            before = _loopback_bytes()
            rules, seconds = timed(mine_rules, frame, max_work=0.1 if bench.quick else "auto")
            row = {"partitions": n_parts, "rows": n_parts * size, "seconds": seconds}
            rows.append(row | {"MB on the wire": (_loopback_bytes() - before) / 1e6})
            if n_parts == 2:
                rows[-1]["counts equal local"] = score_rules(rules, frame.compute())[
                    "count"
                ].equals(rules["count"])
    bench.show("mine_rules on two Dask workers", rows)


def main() -> None:
    bench = Bench("scale", __doc__)
    for part in (threads, tall_and_wide, cluster):
        part(bench)


if __name__ == "__main__":
    main()
