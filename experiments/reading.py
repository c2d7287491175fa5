"""Reading files of growing length and width, and refusing those past a limit. It needs Linux."""

import gzip
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from experiments.common import Bench, peak_gigabytes, timed
from pymoo_sparrow import Transactions


def _flags(rows: int, columns: int) -> pd.DataFrame:
    held = np.random.default_rng(0).random((rows, columns)) < 0.1
    return pd.DataFrame(held.astype(np.int8)).add_prefix("c")


def _words(rows: int, columns: int) -> pd.DataFrame:
    cells = np.random.default_rng(0).choice(["low", "middling", "high"], (rows, columns))
    return pd.DataFrame(cells).add_prefix("c")


def _numbers(rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).random((rows, columns)).round(3)).add_prefix("c")


def _lists(rows: int, columns: int) -> pd.DataFrame:
    items = np.random.default_rng(0).integers(1000, size=(rows, columns))
    cells = ["; ".join(f"item {k}" for k in row[: 1 + row[0] % columns]) for row in items.tolist()]
    return pd.DataFrame({"order": range(rows), "items": cells})


TALL, WIDE = [(100_000, 20), (1_000_000, 20)], [(200, 2000), (200, 20_000)]
KINDS: dict[str, tuple[Callable[[int, int], pd.DataFrame], list[tuple[int, int]]]] = {
    "flags": (_flags, TALL + WIDE),
    "words": (_words, TALL + WIDE),
    "numbers": (_numbers, TALL + WIDE),
    "lists in a cell": (_lists, TALL),
}
PAST_A_LIMIT: dict[str, Callable[[], bytes]] = {
    "1.1 million columns": lambda: ",".join(f"{k:x}" for k in range(1_100_000)).encode() + b"\n0\n",
    "a late line of 1 GB, packed": lambda: (
        gzip.compress(b"a,b\n" + b"x,p\ny,q\n" * 500) + gzip.compress(b"x" * 10**7) * 100
    ),
}


def _refusal(path: Path) -> dict[str, Any]:
    def refuse() -> None:
        try:
            Transactions(path)
        except ValueError:
            return
        raise AssertionError(f"{path} was read")

    return {"seconds": timed(refuse)[1], "peak GB": peak_gigabytes()}


def main() -> None:
    bench, rows = Bench("reading", __doc__), []
    Transactions(_numbers(50, 3), recipe="analyst")
    with TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for kind, (make, sizes) in KINDS.items():
            for size in [(100, 20)] if bench.quick else sizes:
                make(*size).to_csv(path, index=False)
                rows.append(
                    {"cells": kind, "rows": size[0], "columns": size[1]}
                    | {"to items, s": timed(Transactions, path, recipe="analyst")[1]}
                    | {"pandas.read_csv alone, s": timed(pd.read_csv, path)[1]}
                )
        bench.show("Reading", rows)
        rows = []
        for name, content in PAST_A_LIMIT.items():
            path.write_bytes(content())
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                rows.append({"file": name} | fresh.submit(_refusal, path).result())
        bench.show("Refusals, in a new process", rows)


if __name__ == "__main__":
    main()
