"""Results on standard output and in files."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import pandas as pd

from pymoo_sparrow._files import check_target
from pymoo_sparrow._text import printable
from pymoo_sparrow.cli.messages import say
from pymoo_sparrow.rules.table.storage import SUFFIXES, save_rules, to_csv, to_json
from pymoo_sparrow.rules.table.wording import figure, percent, quantity, side_text

_TEXTS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "problem": ("problem", printable),
    "algorithm": ("algorithm", printable),
    "basket": ("basket", printable),
    "item": ("item", printable),
    "reason": ("reason", printable),
    "group": ("group", printable),
    "antecedents": ("if", side_text),
    "consequents": ("then", side_text),
}
_FIGURES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "chance": ("chance", percent),
    "count": ("rows", "{:,}".format),
    "support": ("support", percent),
    "support_after": ("after", percent),
    "confidence": ("conf.", percent),
    "confidence_after": ("after", percent),
    "confidence_elsewhere": ("elsewhere", percent),
    "mean": ("mean", quantity),
    "mean_elsewhere": ("elsewhere", quantity),
    "front": ("front", str),
}
_UNSHOWN: tuple[str, ...] = (
    "antecedent support",
    "consequent support",
    "p_value",
    "rank",
    "rows",
    "exceptions",
)
_UNSHOWN += ("lift_elsewhere",)
_SHOWN_RULES = 20  # on a terminal
_ORDER = [*_TEXTS, *_FIGURES]


def check_outputs(outputs: Sequence[Path], *inputs: str | None) -> None:
    """Before the work, so that a slip costs no waiting."""
    for path in outputs:
        check_target(path, *("/dev/stdin" if source == "-" else source for source in inputs))


def print_table(table: pd.DataFrame) -> None:
    if "reason" in table:  # it tells the rule in words
        table = table.drop(columns=["antecedents", "consequents", "support"], errors="ignore")
    table = table.rename(columns={"lift_after": "after"})
    names = [name for name in _ORDER if name in table]
    names += [name for name in table if name not in names and name not in _UNSHOWN]
    columns = []
    for name in names:
        heading, spell = (_TEXTS | _FIGURES).get(name, (printable(name), figure))
        if name not in _ORDER and table[name].dtype.kind not in "iuf":
            spell = printable
        columns.append((heading, [spell(value) for value in table[name].tolist()], name in _TEXTS))
    if sys.stdout.isatty():
        _fit_to_window(columns)
        return
    padded = []
    for heading, cells, is_text in columns:
        width = max(map(len, [heading, *cells]))
        padded.append([c.ljust(width) if is_text else c.rjust(width) for c in [heading, *cells]])
    click.echo("\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True)))


def _fit_to_window(columns: list[tuple[str, list[str], bool]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    grid.row_styles = ["", "dim"]
    for heading, _, is_text in columns:
        justify: Any = "left" if is_text else "right"
        grid.add_column(Text(heading), justify=justify, overflow="fold", no_wrap=not is_text)
    for row in zip(*(cells for _, cells, _ in columns), strict=True):
        grid.add_row(*map(Text, row))
    Console().print(grid)


def _write(table: pd.DataFrame, path: Path, plot: str) -> None:
    suffix = path.suffix.lower()
    if suffix in SUFFIXES:
        save_rules(table, path)
    elif suffix == ".html":
        from pymoo_sparrow.plots import save_report

        save_report(table, path)
    else:
        from pymoo_sparrow.plots import save_picture

        save_picture(table, path, plot)


def deliver(
    table: pd.DataFrame,
    outputs: Sequence[Path],
    form: str,
    plot: str = "front",
    show_all: bool = True,
) -> None:
    n_hidden = 0 if show_all or not sys.stdout.isatty() else max(len(table) - _SHOWN_RULES, 0)
    try:
        for note in table.attrs.get("notes", ()):
            say(note)
        if form != "table":
            click.echo(to_csv(table) if form == "csv" else to_json(table), nl=False)
        elif len(table):
            print_table(table if n_hidden == 0 else table[:_SHOWN_RULES])
            if n_hidden:
                say(f"And {n_hidden:,} more: --all shows them, and -o FILE saves them.")
        if "summary" in table.attrs:
            count = f"{len(table):,} rule{'s' * (len(table) > 1)}. " if len(table) else ""
            say(count + table.attrs["summary"])
    finally:  # a closed pipe must not cost the files
        for path in outputs:
            _write(table, path, plot)
    for path in outputs:
        say(f"Wrote {path}.")
