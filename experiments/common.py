"""What the experiments share: the public data, timing, and writing results."""

import argparse
import platform
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import moocore
import numpy as np
import pandas as pd

from pymoo_sparrow.study.tables import to_markdown

PAPER_SETS = ["iris", "australian", "flag", "abalone", "wine"]
ADULT_COLUMNS = [
    *("age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation"),
    *("relationship", "race", "sex", "capital-gain", "capital-loss", "hours-per-week"),
    *("native-country", "income"),
]
_TABLES: dict[str, tuple[str, dict[str, Any]]] = {
    "sonar": ("sonar.csv", {"header": None}),
    "adult": ("adult.data", {"names": ADULT_COLUMNS, "skipinitialspace": True}),
    "bank": ("bank.csv", {"sep": ";"}),
    "red wine": ("winequality-red.csv", {"sep": ";"}),
    "titanic": ("titanic.csv", {}),
    "mushrooms": ("mushrooms.csv", {}),
    "breast cancer": ("wisc_bc_data.csv", {"index_col": "id"}),
    "heart": ("keel-saheart.dat", {"header": None, "comment": "@"}),
}
_BASKETS = {
    "groceries": "groceries.csv",
    "foodmart": "foodmart_utility.txt",
    "t10": "T10I4D100K.dat",
}


_BUNDLED = ("cultivars", "digits", "diabetes", "cars", "housing")


def _bundled(name: str) -> pd.DataFrame:
    """A set that scikit-learn or mlxtend ships. A numeric response is cut at its median."""
    from mlxtend import data
    from sklearn import datasets

    if name in ("cultivars", "digits"):
        load = datasets.load_wine if name == "cultivars" else datasets.load_digits
        return load(as_frame=True).frame
    loaders = {"cars": data.autompg_data, "housing": data.boston_housing_data}
    X, y = loaders[name]() if name in loaders else datasets.load_diabetes(return_X_y=True)
    return pd.DataFrame(X).add_prefix("x").dropna(axis=1).assign(**{"class": y > np.median(y)})


class Bench:
    """An experiment's command line, data and report."""

    def __init__(self, name: str, about: str | None, **more: dict[str, Any]) -> None:
        parser = argparse.ArgumentParser(f"python -m experiments.{name}", description=about)
        parser.add_argument(
            "--data", type=Path, default=Path("../shared"), help="see docs/benchmarks.md"
        )
        parser.add_argument("--out", type=Path, default=Path("results"), help="where results go")
        parser.add_argument("--quick", action="store_true", help="a smoke test, not a measurement")
        for option, settings in more.items():
            parser.add_argument(f"--{option}", **settings)
        self.options = parser.parse_args()
        self.quick, self.data = self.options.quick, self.options.data
        self.out = self.options.out / name
        self.out.mkdir(parents=True, exist_ok=True)
        self._report = self.out / "report.md"
        self._report.write_text(
            f"# {name}\n\n{platform.platform()}, Python {platform.python_version()}\n"
        )

    def load(self, name: str) -> Any:
        """A table or a list of baskets, read without this package."""
        if name in _BUNDLED:
            return _bundled(name)
        real = self.data / "data" / "real"
        if name in PAPER_SETS:
            return pd.read_csv(self.data / "data" / "paper" / f"{name}.csv")
        if name in _TABLES:
            return pd.read_csv(real / _TABLES[name][0], **_TABLES[name][1]).rename(columns=str)
        if name == "online retail":
            sales = pd.read_csv(real / "online-retail.csv.gz").query("Quantity > 0")
            names = sales["Description"].str.strip().dropna()
            return [sorted(set(own)) for _, own in names.groupby(sales["InvoiceNo"].astype(str))]
        lines = (real / _BASKETS.get(name, f"{name}.dat")).read_text().splitlines()
        if name == "groceries":
            return [line.split(",") for line in lines]
        return [[int(item) for item in line.partition(":")[0].split()] for line in lines]

    def exact_counts(self, name: str) -> np.ndarray:
        return pd.read_csv(self.data / "fronts" / f"{name}.csv").to_numpy()

    def exact_volume(self, name: str, n_rows: int) -> float:
        c, a, b = self.exact_counts(name).T
        return volume(np.column_stack((c / n_rows, c / a, c * n_rows / (a * b))))

    def show(self, title: str, rows: Any) -> None:
        table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows)
        caption = f"{table.attrs['caption']}\n\n" if "caption" in table.attrs else ""
        text = f"\n## {title}\n\n{caption}{to_markdown(table)}"
        print(text, flush=True)
        with self._report.open("a", encoding="utf-8") as report:
            report.write(text)


def volume(rules: Any) -> float:
    """The hypervolume of (support, confidence, lift), from the origin."""
    if isinstance(rules, pd.DataFrame):
        rules = rules[["support", "confidence", "lift"]]
    points = np.nan_to_num(np.asarray(rules, float)).reshape(-1, 3)
    return moocore.hypervolume(points, ref=[0, 0, 0], maximise=True) if len(points) else 0.0


def timed(call: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return call(*args, **kwargs), time.perf_counter() - start


def peak_gigabytes() -> float:
    """Of this process, on Linux. Not ru_maxrss, which would include the parent's peak."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1e6


def median_seconds(call: Callable[..., Any], *args: Any, repeats: int = 3, **kwargs: Any) -> float:
    """After one call that compiles and warms up."""
    call(*args, **kwargs)
    return statistics.median(timed(call, *args, **kwargs)[1] for _ in range(repeats))
