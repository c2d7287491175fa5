"""Orange's header of three rows: the columns' names, their types, and their uses."""

import re

import numpy as np
import pandas as pd

from pymoo_sparrow.data.files.delimited.rows import Row, filled
from pymoo_sparrow.data.files.source import Source, with_weights
from pymoo_sparrow.data.names import listed

_TYPES = {"d", "discrete", "c", "continuous", "s", "string", "text", "t", "time"}
_USE = re.compile(r"c|class|m|meta|i|ignore|w|weight|\S+=\S*")


def is_header(rows: list[Row]) -> bool:
    """A type may also be a list of the column's values."""
    if len(rows) < 3 or len(types := filled(rows[1])) < 2:
        return False
    n_named = sum(cell in _TYPES for cell in types)
    are_types = n_named > 0 and all(cell in _TYPES or " " in cell for cell in types)
    uses = [word for cell in rows[2] for word in cell.split()]
    has_gaps = not all(rows[2][: len(rows[1])]) or len(rows[2]) < len(rows[1])
    is_told = has_gaps or any(len(use) > 1 for use in uses)  # rows of single letters may be data
    return are_types and is_told and all(map(_USE.fullmatch, uses))


def as_declared(
    frame: pd.DataFrame, names: list[str], types: Row, uses: Row, notes: list[str]
) -> Source:
    weights, unused = np.ones(len(frame)), []
    for name, kind in zip(names, types, strict=False):
        is_discrete = kind in ("d", "discrete") or " " in kind
        if is_discrete and name in frame and frame[name].dtype.kind in "iuf":
            frame[name] = frame[name].astype("category")
    for name, use in zip(names, uses, strict=False):
        words = set(use.split()) if name in frame else set()
        if words & {"w", "weight"}:
            weights = pd.to_numeric(frame.pop(name).astype(object), errors="coerce").to_numpy(float)
        elif words & {"i", "ignore"}:
            unused.append(name)
    if unused:
        notes.append(f"Left out as the file says: {listed(unused)}.")
    return with_weights(frame.drop(columns=unused), weights, notes)
