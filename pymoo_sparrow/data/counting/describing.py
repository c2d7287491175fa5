"""What was understood of some data, in words that can be checked at a glance."""

import heapq

import numpy as np

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.data.items.schema import Schema
from pymoo_sparrow.data.names import listed

_COMMONEST = 3


def size_in_words(schema: Schema, sets: RowSets) -> str:
    n_columns, sizes = len(schema.columns), sets.sizes[: schema.n_plain]
    kind = f"rows of {n_columns:,} columns" if n_columns else "baskets"
    if 0 < n_columns < schema.n_columns:
        kind = f"baskets, with {n_columns:,} column(s) beside them"
    least = np.sort(sizes)[-_COMMONEST:][0]
    named = ((-int(sizes[k]), str(schema.items[k])) for k in np.flatnonzero(sizes >= least))
    commonest = ", ".join(
        f"{name:.40} ({-count / sets.n_rows:.{0 if -count * 50 > sets.n_rows else 2}%})"
        for count, name in heapq.nsmallest(_COMMONEST, named)
    )
    return f"{sets.n_rows:,} {kind}, {len(schema.items):,} items. The commonest: {commonest}."


def described(schema: Schema, sets: RowSets, notes: list[str]) -> list[str]:
    """The size first, then the shape, and then the other `notes`, which begin with any baskets'."""
    if not schema.columns:
        return [size_in_words(schema, sets), *notes]
    names, has_baskets = (
        listed(one.name for one in schema.columns),
        schema.n_columns > len(schema.columns),
    )
    told = (
        f"{'Beside them' if has_baskets else 'A table'}: the values or ranges of {names} are items"
    )
    told += (
        f", with the bounds on {len(schema.steps):,} numeric column(s) learned."
        if schema.steps
        else "."
    )
    return [size_in_words(schema, sets), *notes[:has_baskets], told, *notes[has_baskets:]]


def why_no_columns(notes: list[str]) -> str:
    reasons = " ".join(note for note in notes if note.startswith("Left out"))
    return (
        f"no column can give a rule. {reasons} {setting('keep')} overrides that, and "
        f"{setting('split')} names a column whose cells list items."
    )
