"""DataFrames as Markdown and LaTeX."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from pymoo_sparrow._text import for_latex, for_markdown


def _cells(table: pd.DataFrame, escape: Callable[[Any], str]) -> tuple[list[list[str]], list[bool]]:
    """The heading and the rows as text, and which columns hold numbers."""
    if any(name is not None for name in table.index.names):
        table = table.reset_index()

    def text(value: Any) -> str:
        return (
            ("-" if pd.isna(value) else f"{value:.4g}")
            if isinstance(value, float)
            else escape(value)
        )

    rows = [list(map(text, row)) for row in table.itertuples(index=False)]
    return [list(map(escape, table.columns)), *rows], [d.kind in "iuf" for d in table.dtypes]


def to_markdown(table: pd.DataFrame) -> str:
    (heading, *rows), numeric = _cells(table, for_markdown)
    rule = ["---:" if right else "---" for right in numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *rows))


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs no package."""
    cells, numeric = _cells(table, for_latex)
    heading, *rows = (" & ".join(row) + r" \\" for row in cells)
    begin = r"\begin{tabular}{" + "".join("lr"[right] for right in numeric) + "}"
    lines = [begin, r"\hline", heading, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
