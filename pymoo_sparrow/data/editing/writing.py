"""Data as a plain file."""

import csv
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from pymoo_sparrow.data.files.cells import value_text

#: Each one's separator.
TEXT_FILES = {".csv": ",", ".tsv": "\t", ".txt": "\t", ".dat": " "}
DATA_FILES = (*TEXT_FILES, ".parquet", ".xlsx")
_AS_TEXT = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}


def check_ending(path: Path, text_file: Path | None) -> None:
    """A copy of a text file may have its ending, whatever that is."""
    if path.suffix.lower() not in (*DATA_FILES, text_file and text_file.suffix.lower()):
        raise ValueError(f"{path.name!r} must end in {', '.join(DATA_FILES)}")


def _as_spmf(baskets: Any, suffix: str) -> str:
    """The only one of these formats in which baskets keep their amounts."""
    are_numbered = all(
        isinstance(one, Mapping) and all(type(x) is int for x in one) for one in baskets
    )
    if suffix not in (".txt", ".dat") or not are_numbered:
        raise ValueError(
            "the baskets' amounts would be lost: they can be saved only for numbered items, "
            "in SPMF's format, as .txt or .dat"
        )
    parts = ((one, [sum(one.values())], one.values()) for one in baskets)
    return "".join(":".join(" ".join(map(value_text, x)) for x in line) + "\n" for line in parts)


def write_data(content: Any, path: Path, has_header: bool) -> None:
    suffix = path.suffix.lower()
    if not isinstance(content, pd.DataFrame):
        baskets = content.tolil().rows if hasattr(content, "tocoo") else content
        if any(isinstance(basket, Mapping) for basket in baskets):
            path.write_text(_as_spmf(baskets, suffix), "utf-8", newline="\n")
            return
        if suffix in TEXT_FILES:
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=TEXT_FILES[suffix], lineterminator="\n").writerows(
                    baskets
                )
            return
        lists, has_header = list(map(list, baskets)), False
        content = pd.DataFrame(
            {"items": lists} if suffix == ".parquet" else dict(enumerate(zip_longest(*lists)))
        )
    layout: dict[str, Any] = {"index": any(content.index.names), "header": has_header}
    if suffix == ".parquet":
        content.rename(columns=str).to_parquet(path, index=layout["index"])
    elif suffix == ".xlsx":
        content.to_excel(path, engine="xlsxwriter", engine_kwargs=_AS_TEXT, **layout)
    else:
        content.to_csv(path, sep=TEXT_FILES[suffix], na_rep="?" * (suffix == ".dat"), **layout)
