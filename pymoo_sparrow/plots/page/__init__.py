"""The report: one page that loads nothing, and that shows its findings without JavaScript."""

import base64
import hashlib
import html
import os
from importlib.resources import files
from pathlib import Path

import pandas as pd

from pymoo_sparrow._files import atomically, check_target
from pymoo_sparrow._text import printable
from pymoo_sparrow.plots.page import about
from pymoo_sparrow.plots.page.entries import Listing
from pymoo_sparrow.plots.page.links import link_map
from pymoo_sparrow.rules.table.applying import as_rule_table
from pymoo_sparrow.rules.table.storage import INPUTS

_SCRIPTS = "table.js", "chart.js", "export.js"
# Laying out thousands of rows takes seconds, so they wait for the script that pages them.
_FIRST_SCRIPT = 'document.documentElement.className = "scripting";'


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _hash_of(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def report_html(rules: pd.DataFrame, title: str | None = None) -> str:
    from jinja2 import Environment, StrictUndefined

    rules = as_rule_table(rules)
    listing, script = Listing(rules), "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("page.html")).render(
        title=printable(title or about.title(rules)),
        standing=about.standing(rules),
        asked=about.asked(rules),
        notes=about.notes(rules),
        listing=listing,
        map=link_map(listing.entries),
        style=_asset("page.css"),
        script=script,
        first_script=_FIRST_SCRIPT,
        script_hashes=" ".join(map(_hash_of, (_FIRST_SCRIPT, script))),
    )


class Report:
    """A page that a notebook shows. `html` is its text."""

    def __init__(self, text: str) -> None:
        self.html = text

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 760px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        return "<A report, which a notebook shows; plots.save_report writes it to a file>"


def report(rules: pd.DataFrame, title: str | None = None) -> Report:
    """The page of `save_report`, for a notebook to show.

    Parameters
    ----------
    rules
        A rule table.
    title
        The page's title. By default it names the mined file, if there was one.
    """
    return Report(report_html(rules, title))


def save_report(
    rules: pd.DataFrame, path: str | os.PathLike[str], title: str | None = None
) -> None:
    """Write a page with the main findings in words, a map of links, a chart and all the rules.

    Parameters
    ----------
    rules
        A rule table.
    path
        The HTML file. It needs no other file and no network.
    title
        The page's title. By default it names the mined file, if there was one.
    """
    path, rules = Path(path).expanduser(), as_rule_table(rules)
    check_target(path, *map(rules.attrs.get, INPUTS))
    with atomically(path) as draft:
        draft.write_text(report_html(rules, title), "utf-8", newline="\n")
