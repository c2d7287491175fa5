"""Rules in a file to show somebody: one self-contained page, or a picture."""

import base64
import hashlib
import html
import json
import math
import os
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow._files import atomically, check_target
from pymoo_sparrow._text import printable
from pymoo_sparrow.data.shapes.item_rows import natural_order
from pymoo_sparrow.rules.table.storage import INPUTS
from pymoo_sparrow.rules.table.wording import figure, percent, sentence

_SPELLINGS: dict[str, Any] = {
    "count": "{:,}".format,
    "support": percent,
    "confidence": percent,
    "front": str,
}
_SPELLINGS["p_value"] = lambda p: f"{p:.1e}" if p else "<1e-300"
_UNSHOWN = ("antecedent support", "consequent support")


def _entry(rule: dict[Any, Any], measures: list[str]) -> dict[str, Any]:
    left, right = (sorted(rule[side], key=natural_order) for side in ("antecedents", "consequents"))
    return {
        "left": list(map(printable, left)),
        "right": list(map(printable, right)),
        "words": sentence(rule),
        "values": [None if math.isnan(rule[m]) else min(float(rule[m]), 1e308) for m in measures],
        "texts": [_SPELLINGS.get(m, figure)(rule[m]) for m in measures],
    }


def report_html(rules: pd.DataFrame, title: str | None = None) -> str:
    numeric = [name for name in rules if rules[name].dtype.kind in "iuf" and name not in _UNSHOWN]
    measures = sorted(numeric, key=lambda name: name != "count")
    entries = [_entry(rule, measures) for rule in rules.to_dict("records")]
    source = rules.attrs.get("source")
    title = title or (f"Rules of {Path(source).name}" if source else "Association rules")
    script, page = (
        files(__package__).joinpath(f"report.{end}").read_text("utf-8") for end in ("js", "html")
    )
    return Template(page).substitute(
        title=html.escape(printable(title)),
        summary=html.escape(rules.attrs.get("summary", "")),
        notes="".join(
            f"<li>{html.escape(printable(note))}</li>" for note in rules.attrs.get("notes", ())
        ),
        # With no "<" in it, nothing in the data can end its script element.
        data=json.dumps({"measures": measures, "rules": entries}).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def save_report(
    rules: pd.DataFrame, path: str | os.PathLike[str], title: str | None = None
) -> None:
    """Write a page with how the data was read, the front, and a table to sort and search.

    Parameters
    ----------
    rules
        A rule table.
    path
        The HTML file. It needs no other file and no network.
    title
        The page's title. By default it names the mined file, if there was one.
    """
    path = Path(path).expanduser()
    check_target(path, *map(rules.attrs.get, INPUTS))
    with atomically(path) as draft:
        draft.write_text(report_html(rules, title), "utf-8", newline="\n")


def save_picture(rules: pd.DataFrame, path: str | os.PathLike[str], kind: str = "front") -> None:
    """Write one of the rule figures to a file.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    path
        The file, whose ending chooses the format: .png, .svg or .pdf.
    kind
        "front", "parallel", "matrix" or "graph".
    """
    import matplotlib.pyplot as plt

    from pymoo_sparrow.plots import rules as figures

    _checks.choice("kind", kind, ("front", "parallel", "matrix", "graph"))
    path = Path(path).expanduser()
    drawn = getattr(figures, f"plot_{kind}")(rules)
    try:
        with atomically(path) as draft:
            drawn.savefig(draft, format=path.suffix[1:], dpi=130)
    finally:
        plt.close(drawn)
