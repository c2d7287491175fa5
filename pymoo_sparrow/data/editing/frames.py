"""What deleting items does to the cells of a frame, in each of its shapes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.files.cells import is_gap, spelling_key, value_text
from pymoo_sparrow.data.shapes.flags import flag_cells
from pymoo_sparrow.data.shapes.lists import parts_of, without_parts
from pymoo_sparrow.data.shapes.long_form import filled_down
from pymoo_sparrow.data.shapes.roles import Role, Shape

Cell = tuple[int, Any]  # a row's position and a column's name
Secrets = Sequence[Sequence[Hashable]]  # itemsets


class Edits(NamedTuple):
    """Where it can, a cell copies another, and so has the spelling that the data uses."""

    copies: dict[Cell, Cell | None]  # None leaves a blank
    values: dict[Cell, Any]
    dropped: set[int]


def _key_of(cell: Any) -> str:
    """Equal for the spellings of one item."""
    return spelling_key(value_text(cell))


def among(items: Iterable[Hashable]) -> Callable[[Any], bool]:
    keys = set(map(_key_of, items))
    return lambda cell: _key_of(cell) in keys


def without_items(basket: Any, items: Collection[Hashable]) -> Any:
    """A collection of the same type."""
    if isinstance(basket, np.ndarray | pd.Series):
        return basket[[item not in items for item in basket.tolist()]]
    if isinstance(basket, Mapping):
        kept = {item: amount for item, amount in basket.items() if item not in items}
        return kept if isinstance(basket, defaultdict) else type(basket)(kept)  # type: ignore[call-arg]
    kind = type(basket) if type(basket) in (tuple, set, frozenset) else list
    return kind(item for item in basket if item not in items)


def _unlisted(cell: Any, sep: str, items: Collection[Hashable], prefix: str = "") -> Any:
    """A cell that lists items, without these. None if it is then empty text."""
    is_deleted = among(str(x).removeprefix(prefix) for x in items if str(x).startswith(prefix))
    if types.is_list_like(cell):
        return without_items(cell, [x for x in cell if f"{prefix}{x}" in map(str, items)])
    if not isinstance(cell, str):
        return None if is_deleted(cell) else cell
    if not any(map(is_deleted, parts_of(cell.strip(), sep))):
        return cell
    return without_parts(cell, sep, is_deleted) or None


def _edit_list(edits: Edits, frame: pd.DataFrame, cell: Cell, *how: Any) -> bool:
    """Tell whether nothing is left."""
    old = frame[cell[1]].iloc[cell[0]]
    if not types.is_list_like(old) and pd.isna(old):
        return False
    new = _unlisted(old, *how)
    if new is None:
        edits.copies[cell] = None
    elif new is not old:
        edits.values[cell] = new
    return new is None or (types.is_list_like(new) and len(new) == 0 < len(old))


def _edit_lines(
    edits: Edits,
    frame: pd.DataFrame,
    data: Transactions,
    items: Mapping[int, set[Hashable]],
    secrets: Secrets,
    notes: list[str],
) -> None:
    form, baskets = data.origin.shape.long, data.origin.rows_of_lines
    assert form is not None and baskets is not None
    lines, sep = (
        np.flatnonzero(np.isin(baskets, list(items))),
        data.origin.shape.lists.get(form.item),
    )
    is_deleted = {row: among(own) for row, own in items.items()}
    for line, cell in zip(lines.tolist(), frame[form.item].iloc[lines].tolist(), strict=True):
        if (
            _edit_list(edits, frame, (line, form.item), sep, items[baskets[line]])
            if sep
            else is_deleted[baskets[line]](cell)
        ):
            edits.dropped.add(line)
    if n_undone := _edit_undone_lines(edits, frame, data, secrets) if not sep else 0:
        notes.append(
            f"Also dropped {n_undone:,} returned or cancelled line(s), which repeat a hidden rule."
        )
    # A report may name a basket only on its first line.
    for name in form.ids:
        is_blank = np.append(frame[name].isna() & filled_down(frame[name]).notna(), False)
        for line in sorted(edits.dropped):
            if is_blank[line + 1]:
                edits.copies[line + 1, name] = edits.copies.get((line, name), (line, name))


def _edit_undone_lines(
    edits: Edits, frame: pd.DataFrame, data: Transactions, secrets: Secrets
) -> int:
    """They are no purchases, but a miner that groups all lines would count them. Tell how many."""
    form, baskets, before = data.origin.shape.long, data.origin.rows_of_lines, len(edits.dropped)
    assert form is not None and baskets is not None
    groups = frame.groupby([filled_down(frame[name]) for name in form.ids], observed=True).ngroup()
    codes, found = pd.factorize(frame[form.item])
    keys = np.array([*map(_key_of, found), ""], object)[codes]
    for itemset in secrets:
        stands = groups.notna().to_numpy() & ~np.isin(np.arange(len(frame)), list(edits.dropped))
        lines = [np.flatnonzero(stands & (keys == _key_of(item))) for item in itemset]
        left = set.intersection(*(set(groups.iloc[own]) for own in lines))
        for item, own in zip(itemset, lines, strict=True):
            undone = own[groups.iloc[own].isin(left) & ~np.isin(baskets[own], data.rows([item]))]
            edits.dropped.update(undone.tolist())
            left -= set(groups.iloc[undone])
    return len(edits.dropped) - before


def _usual(frame: pd.DataFrame, name: Any, rows: np.ndarray) -> Cell:
    """One of these rows' cells that is spelled as most are."""
    codes = pd.factorize(frame[name].iloc[rows], use_na_sentinel=False)[0]
    return int(rows[(codes == np.bincount(codes).argmax()).argmax()]), name


def _edit_flags(
    edits: Edits, frame: pd.DataFrame, shape: Shape, items: Mapping[int, set[Hashable]]
) -> None:
    wanted = set().union(*items.values())
    for name in (name for name, item in shape.flags.items() if item in wanted):
        column, held = frame[name], flag_cells(frame[name], shape.flags[name])[0]
        absent = np.delete(np.arange(len(frame)), held)
        rows = [row for row in held.tolist() if shape.flags[name] in items.get(row, ())]
        if len(absent):
            edits.copies.update(
                dict.fromkeys(((row, name) for row in rows), _usual(frame, name, absent))
            )
        else:
            no = (
                False
                if types.is_bool_dtype(column)
                else 0
                if types.is_numeric_dtype(column)
                else None
            )
            edits.values.update({(row, name): no for row in rows})


def _edit_slots(
    edits: Edits, frame: pd.DataFrame, shape: Shape, items: Mapping[int, set[Hashable]]
) -> None:
    """The later items move up, since a hole would show where one was."""
    names = shape.columns(Role.SLOT)
    last = frame[names[-1]].astype(object)
    is_padding = last.isna() | last.map(value_text).map(
        lambda x: is_gap(x) or x.casefold() == shape.padding
    )
    padding = (int(is_padding.to_numpy().argmax()), names[-1]) if is_padding.any() else None
    grid = frame[names].iloc[list(items)].to_numpy(object)
    for (row, own), cells in zip(items.items(), grid, strict=True):
        is_deleted = among(own)
        kept = [
            (row, name) for name, cell in zip(names, cells, strict=True) if not is_deleted(cell)
        ]
        sources = kept + [padding] * (len(names) - len(kept))
        edits.copies.update(
            {(row, n): one for n, one in zip(names, sources, strict=True) if one != (row, n)}
        )


def edits_of(
    frame: pd.DataFrame,
    data: Transactions,
    deletions: Sequence[tuple[int, int]],
    secrets: Secrets,
    notes: list[str],
) -> Edits:
    """`deletions` are of rows of `data`, and columns of its schema."""
    edits, shape = Edits({}, {}, set()), data.origin.shape
    names, items = {str(name): name for name in frame.columns}, defaultdict(set)
    blanks = {
        column: _usual(frame, names[data.column_names[column]], np.flatnonzero(data.blanks[column]))
        for column in {column for _, column in deletions} & set(data.blanks)
    }
    for row, column in deletions:
        if column < len(data.schema.columns):
            edits.copies[row, names[data.column_names[column]]] = blanks.get(column)
        else:
            items[row].add(data.schema.name_of(column))
    if shape.long is not None:
        _edit_lines(edits, frame, data, items, secrets, notes)
        return edits
    for name, sep in shape.lists.items():
        for row, own in items.items():
            _edit_list(edits, frame, (row, name), sep, own, f"{name}=" * (len(shape.lists) > 1))
    if shape.columns(Role.SLOT):
        _edit_slots(edits, frame, shape, items)
    _edit_flags(edits, frame, shape, items)
    return edits


def _with_cells(column: pd.Series, cells: Mapping[int, Any]) -> Any:
    """In the column's type if that can hold them, and else in the nearest that can."""
    values = column.to_numpy(object, copy=True)
    for row, value in cells.items():
        values[row] = value
    dtype, is_blank = column.dtype, pd.isna(values)
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = pd.CategoricalDtype(
            dtype.categories.append(pd.Index(values[~is_blank])).unique(), dtype.ordered
        )
    elif isinstance(dtype, np.dtype) and dtype.kind in "iub" and is_blank.any():
        dtype = column[:0].convert_dtypes().dtype
    try:
        return pd.Series(values, column.index, object).astype(dtype)
    except TypeError, ValueError:  # an item has moved into a column of blanks
        return pd.Series(values, column.index, object)


def edited(frame: pd.DataFrame, edits: Edits) -> pd.DataFrame:
    by_column: dict[Any, dict[int, Any]] = defaultdict(dict)
    sources = {one[1] for one in edits.copies.values() if one is not None}
    cells = {name: frame[name].to_numpy(object) for name in sources}
    for (row, name), source in edits.copies.items():
        by_column[name][row] = None if source is None else cells[source[1]][source[0]]
    for (row, name), value in edits.values.items():
        by_column[name][row] = value
    result = frame.copy()
    for name, own in by_column.items():
        result[name] = _with_cells(frame[name], own)
    if not edits.dropped:
        return result
    result = result.iloc[np.delete(np.arange(len(frame)), list(edits.dropped))]
    # Gaps in the rows' numbers would show where lines were.
    is_numbered = frame.index.name is None and frame.index.dtype.kind in "iu"
    return result.reset_index(drop=True) if is_numbered else result
