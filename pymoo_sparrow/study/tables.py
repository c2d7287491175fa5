"""The field's usual table of results; and DataFrames as Markdown and LaTeX."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._text import for_latex, for_markdown

_MARKS = {1: "+", 0: "=", -1: "\N{MINUS SIGN}"}
_SPREADS = {"mean": "standard deviation", "median": "interquartile range"}


class Best(str):
    """A cell that is set in bold."""


def _figure(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return "n/a"
    if 10 ** (digits - 1) <= abs(value) < 1e5:
        return f"{value:.0f}"
    return f"{value:#.{digits}g}".replace(".e", "e").removesuffix(".") if value else "0"


def _centre_and_spread(losses: np.ndarray, centre: str) -> tuple[float, float]:
    """A mean is of the runs that have a value. For a median, the others count as the worst."""
    if centre == "median":
        with np.errstate(invalid="ignore"):
            low, high = np.quantile(np.minimum(losses, np.finfo(float).max), [0.25, 0.75])
        is_known = np.isfinite(np.quantile(losses, 0.75, method="higher"))
        return float(np.median(losses)), float(high - low) if is_known else math.nan
    known = losses[np.isfinite(losses)]
    scale = np.abs(known).max(initial=0) or 1.0  # the square of 1e-200 is 0
    spread = (known / scale).std(ddof=1) * scale if len(known) > 1 else math.nan
    return float(known.mean()) if len(known) else math.inf, float(spread)


def results_table(
    losses: Mapping[str, pd.DataFrame],
    signs: Mapping[str, int],
    verdicts: Mapping[str, pd.Series],
    n_feasible: Mapping[str, pd.Series],
    centre: str,
    digits: int,
) -> pd.DataFrame:
    """All by problem. A loss times its sign is the value, and a verdict of 1 means better."""
    rows, ranks = {}, []
    for problem, own in losses.items():
        cells, merits = [], []
        for algorithm in own:
            middle, spread = _centre_and_spread(own[algorithm].to_numpy(), centre)
            n_lacking = int((~np.isfinite(own[algorithm])).sum())
            n_found = int(n_feasible[problem][algorithm])
            cell = _figure(signs[problem] * middle, digits)
            cell += f" ({_figure(spread, 2)})" * math.isfinite(spread)
            cell += f" [{n_found}/{len(own)}]" * (n_found < len(own))
            verdict = verdicts[problem].get(algorithm)
            cells.append(cell if verdict is None else f"{cell} {_MARKS[verdict]}")
            merits.append((n_lacking * (centre == "mean"), middle))
        best = min(merits)
        rows[problem] = [
            Best(cell) if merit == best and math.isfinite(best[1]) else cell
            for cell, merit in zip(cells, merits, strict=True)
        ]
        ranks.append(pd.Series([sorted(merits).index(merit) for merit in merits]).rank())
    algorithms, footer = own.columns, {}
    if len(algorithms) > 1:
        every = pd.DataFrame(verdicts.values())
        footer["/".join(_MARKS.values())] = [
            "/".join(str((every[name] == verdict).sum()) for verdict in _MARKS)
            if name in every
            else ""
            for name in algorithms
        ]
    footer["mean rank"] = [f"{rank:.2f}" for rank in np.mean(ranks, axis=0)]
    index = pd.Index([*rows, *footer], name="problem")
    table = pd.DataFrame([*rows.values(), *footer.values()], index, algorithms, dtype=object)
    table.attrs["footer"] = len(footer)
    return table


def caption(
    table: pd.DataFrame,
    shown: str,
    n_runs: int,
    centre: str,
    against: str,
    alpha: float,
    holm: bool,
) -> str:
    runs = f"{n_runs} run{'s' * (n_runs > 1)}"
    text = f"The {centre} ({_SPREADS[centre]}) of {shown} over {runs}, with the best in bold."
    if len(table.columns) > 1:
        text += (
            f" {_MARKS[1]}, {_MARKS[0]} and {_MARKS[-1]} mark an algorithm as better than, level "
            f"with or worse than {against}, by Wilcoxon's rank-sum test at {alpha:g}"
            + " with Holm's correction" * holm
            + f". The mean ranks are of these {centre}s."
        )
        n_tests = len(table.columns) - 1 if holm else 1
        if n_tests * 2 / math.comb(2 * n_runs, n_runs) >= alpha:
            text += " So few runs cannot show a difference."
    if any("[" in cell for cell in table.to_numpy().flat):
        text += " Brackets give the number of runs that ended with a feasible result."
    return text


def _cells(
    table: pd.DataFrame, escape: Callable[[Any], str], bold: str
) -> tuple[list[list[str]], list[bool]]:
    """The heading and the rows as text, and which columns are set to the right."""
    names = [name for name in table.index.names if name is not None]
    if names:
        table = table.reset_index(allow_duplicates=True)

    def text(value: Any) -> str:
        if isinstance(value, float):
            digits = ".0f" if 1e3 <= abs(value) < 1e7 else ".4g"
            return "-" if pd.isna(value) else f"{value:{digits}}"
        return bold % escape(value) if isinstance(value, Best) else escape(value)

    rows = [list(map(text, row)) for row in table.itertuples(index=False)]
    is_right = [
        dtype.kind in "iuf" or ("footer" in table.attrs and k >= len(names))
        for k, dtype in enumerate(table.dtypes)
    ]
    return [list(map(escape, table.columns)), *rows], is_right


def to_markdown(table: pd.DataFrame) -> str:
    (heading, *rows), is_right = _cells(table, for_markdown, "**%s**")
    rule = ["---:" if right else "---" for right in is_right]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *rows))


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs no package."""
    cells, is_right = _cells(table, for_latex, r"\textbf{%s}")
    heading, *rows = (" & ".join(row) + r" \\" for row in cells)
    if n_below := table.attrs.get("footer"):
        rows.insert(len(rows) - n_below, r"\hline")
    begin = r"\begin{tabular}{" + "".join("lr"[right] for right in is_right) + "}"
    lines = [begin, r"\hline", heading, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
