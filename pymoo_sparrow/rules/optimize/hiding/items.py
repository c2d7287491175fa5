"""The data's items, with those of the sensitive rules, and the slot that each of them needs."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.data.counting.row_sets import RowSets, row_sets
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.files.cells import spelling_key
from pymoo_sparrow.data.items.conditions import Fuzzy, InCategory, Label, OnColumn, condition_of
from pymoo_sparrow.data.items.interpreting import Table, is_on_table
from pymoo_sparrow.data.items.schema import Schema
from pymoo_sparrow.data.names import Names
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_pairs
from pymoo_sparrow.options.data import Reading
from pymoo_sparrow.rules.model.ruleset import RuleSet


class Items:
    """They are numbered as in the data, and further ones follow. A slot is a schema's column."""

    def __init__(self, data: Transactions, content: Any, reading: Reading) -> None:
        self.data, self.labels = data, [data.label(k) for k in range(data.n_items)]
        self._slots = data.schema.column_of.tolist()
        self._rows: list[np.ndarray] = []  # of the further items
        self._numbers: dict[Any, int] = {}
        self._columns = Names(data.column_names)
        self._table = Table(content, reading, {}) if data.schema.columns else None
        in_baskets = np.flatnonzero(data.schema.column_of >= len(data.schema.columns)).tolist()
        self._exact = {data.items[k]: k for k in in_baskets}
        self._spelled = {spelling_key(str(item)): k for item, k in self._exact.items()}

    @property
    def slots(self) -> np.ndarray:
        return np.array(self._slots)

    def leaves_blank(self, slot: int) -> bool:
        """Whether a deletion there can be seen. In baskets and ticks it is like any absence."""
        columns = self.data.schema.columns
        return slot < len(columns) and not columns[slot].blanks_count

    def _added(self, key: Any, slot: int, rows: np.ndarray, label: Hashable = None) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.labels)
            self.labels.append(label)
            self._slots.append(slot)
            self._rows.append(rows)
        return self._numbers[key]

    def known(self, items: Iterable[int]) -> list[int]:
        """Items for "has a value" in the columns of these."""
        found = []
        for slot in filter(self.leaves_blank, {self._slots[item] for item in items}):
            if ("known", slot) not in self._numbers:
                blanks = self.data.blanks.get(slot, np.zeros(self.data.n_rows, bool))
                self._added(("known", slot), slot, np.flatnonzero(~blanks))
            found.append(self._numbers["known", slot])
        return sorted(found)

    def untouched(self, slot: int) -> int:
        """An item that every row holds, until this slot of it is deleted."""
        return self._added(("untouched", slot), slot, np.arange(self.data.n_rows))

    def number(self, label: Hashable) -> int:
        condition = condition_of(label)
        if isinstance(condition, Fuzzy | InCategory) or (
            condition.negated and not isinstance(condition, OnColumn)
        ):
            raise ValueError(f"a rule on {label!r} cannot be hidden by deleting that from rows")
        if label in self._exact:
            return self._exact[label]
        if self._table is None or not is_on_table(label, self._columns):
            number = self._spelled.get(spelling_key(str(label)), -1)
        elif (number := self.data.number_of.get(label, -1)) < 0:
            (meaning,) = self._table.meanings([label])
            rows = self._table.under(Schema.of([meaning]), []).rows.row_numbers()
            slot = self.data.column_names.index(self._columns.matching(meaning.column.name)[0])
            alike = (self.data.schema.column_of == slot) & (self.data.sets.sizes == len(rows))
            same = (k for k in np.flatnonzero(alike).tolist() if self.data.holds([k])[rows].all())
            if len(rows) and (number := next(same, -1)) < 0:
                number = self._added(meaning, slot, rows, Label(meaning))
        if number < 0:
            hint = _checks.suggestion(label, self.data.items)
            raise ValueError(f"no row of the data holds {label!r}.{hint}")
        return number

    def numbered(self, rules: pd.DataFrame) -> RuleSet:
        sides = [
            [sorted(set(map(self.number, side))) for side in pair]
            for pair in zip(rules["antecedents"], rules["consequents"], strict=True)
        ]
        numbered = RuleSet.blank(len(sides), max((len(x) + len(y) for x, y in sides), default=2))
        for k, (left, right) in enumerate(sides):
            numbered.items[k, : len(left) + len(right)] = left + right
            numbered.n_left[k] = len(left)
        return numbered

    def sides(self, rules: RuleSet) -> list[tuple[list[int], list[int]]]:
        pairs = zip(rules.items.tolist(), rules.n_left.tolist(), strict=True)
        return [(items[:n], [one for one in items[n:] if one >= 0]) for items, n in pairs]

    def named(self, items: Sequence[int]) -> frozenset[Hashable]:
        return frozenset(self.labels[item] for item in items)

    def rows(self) -> tuple[ItemRows, RowSets]:
        """With all the items so far."""
        sets = self.data.sets
        own = ItemRows(self.labels, sets.row_start, sets.row_items)
        if not self._rows:
            return own, sets
        further = np.arange(self.data.n_items, len(self.labels)).repeat(list(map(len, self._rows)))
        pairs = np.concatenate([own.row_numbers(), *self._rows]), np.r_[own.row_items, further]
        rows = from_pairs(*pairs, own.n_rows, self.labels)
        return rows, row_sets(rows.row_start, rows.row_items, len(self.labels))
