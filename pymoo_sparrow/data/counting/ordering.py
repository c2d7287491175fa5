"""The same data in an order of its own, so that no tie is broken by where a row or column stood."""

from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow._random import scramble
from pymoo_sparrow.data.counting.packing import bounds, is_interval, plain_item, with_bounds
from pymoo_sparrow.data.counting.row_sets import RowSets, items_of
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.schema import Itemised, Schema
from pymoo_sparrow.data.shapes.item_rows import ItemRows, natural_order


class Ordered(NamedTuple):
    data: Transactions
    original: Transactions
    original_items: np.ndarray

    def to_original(self, items: np.ndarray) -> np.ndarray:
        """These item numbers, with any padding of -1, as the original data has them."""
        plain = plain_item(np.maximum(items, 0))
        old = self.original_items[plain]
        shift = self.original.intervals.spans[old, 0] - self.data.intervals.spans[plain, 0]
        low, high = bounds(items)
        moved = np.where(is_interval(items), with_bounds(old, low + shift, high + shift), old)
        return np.where(items < 0, items, moved)


@kernel
def _hash_rows(sets: RowSets, numbers: np.ndarray, codes: np.ndarray) -> np.ndarray:
    hashes = np.zeros(sets.n_rows, np.uint64)
    for row in range(sets.n_rows):
        for item in items_of(sets, row):
            hashes[row] += scramble(numbers[item])
    for column in codes:
        for row in range(sets.n_rows):
            hashes[row] = scramble(hashes[row] + np.uint64(column[row] + 1))
    return hashes


def _by_name(schema: Schema) -> tuple[Schema, np.ndarray, np.ndarray]:
    """The schema with its columns in order; each new item's old number; each old column's new."""
    names: list[Any] = [column.name for column in schema.columns]
    n_ordinary, plain = len(names), slice(schema.n_plain)
    names += compress(schema.items[plain], schema.column_of[plain] >= n_ordinary)
    columns = sorted(range(len(names)), key=lambda k: (k >= n_ordinary, natural_order(names[k])))
    rank = np.argsort(columns)
    old_items = np.lexsort((rank[schema.column_of], np.arange(len(schema.items)) >= schema.n_plain))
    ordered = replace(
        schema,
        items=tuple(schema.items[k] for k in old_items.tolist()),
        column_of=rank[schema.column_of[old_items]],
        columns=tuple(schema.columns[k] for k in columns[:n_ordinary]),
        steps={int(rank[k]): schema.steps[k] for k in columns if k in schema.steps},
    )
    return ordered, old_items, rank


def in_standard_order(data: Transactions) -> Ordered:
    """Columns by name, and rows by a hash of what they hold. The data must have no weights."""
    from scipy.sparse import csr_array

    (schema, old_items, rank), sets = _by_name(data.schema), data.sets
    numbers = old_items.argsort().astype(np.int32)
    codes = data.intervals.codes[np.argsort(rank[list(data.schema.steps)])]
    by_name = sorted(data.quantities, key=rank.__getitem__)
    order = np.lexsort(
        [*map(data.quantities.__getitem__, by_name), _hash_rows(sets, numbers, codes)]
    )
    held = np.ones(len(sets.row_items), bool), numbers[sets.row_items], sets.row_start
    matrix = csr_array(held, shape=(data.n_rows, data.n_items))[order]
    matrix.sort_indices()
    itemised = Itemised(
        schema,
        ItemRows(list(schema.items), matrix.indptr, matrix.indices),
        step_codes={k: own[order] for k, own in zip(schema.steps, codes, strict=True)},
        blanks={int(rank[k]): blank[order] for k, blank in data.blanks.items()},
        quantities={int(rank[k]): values[order] for k, values in data.quantities.items()},
        units=None if data.units is None else data.units[order],
    )
    return Ordered(Transactions.of(itemised, data.weighing, data.origin), data, old_items)
