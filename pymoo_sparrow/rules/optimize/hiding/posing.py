"""From data and its sensitive rules to a ledger."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.counting.packing import n_set, n_words, pack_rows
from pymoo_sparrow.data.counting.row_sets import RowSets, count_each, rows_with
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.options.rules import Hiding
from pymoo_sparrow.rules.model.ruleset import RuleSet, distinct_itemsets
from pymoo_sparrow.rules.model.space import least_count
from pymoo_sparrow.rules.optimize.hiding import exposures
from pymoo_sparrow.rules.optimize.hiding.exposures import Exposure, Side, padded
from pymoo_sparrow.rules.optimize.hiding.items import Items
from pymoo_sparrow.rules.optimize.hiding.itemsets import frequent_pairs, frequent_rules
from pymoo_sparrow.rules.optimize.hiding.ledger import (
    BY_THRESHOLDS,
    N_DELETED,
    Ledger,
    Rules,
    Tally,
    first_tally,
    hide_in_order,
    hold,
)

_MOST_BYTES, _BLOCK_BYTES = 2 * 10**9, 2**24
_FEWEST_GHOST_ROWS = 5  # below which a z-score means little


def _checked(items: Items, sensitive: pd.DataFrame) -> list[tuple[Side, Side]]:
    if sensitive.empty:
        raise ValueError("there are no sensitive rules to hide")
    sides = items.sides(items.numbered(sensitive))
    for left, right in sides:
        if not left or not right or set(items.slots[left]) & set(items.slots[right]):
            told = " -> ".join(str(sorted(map(str, items.named(side)))) for side in (left, right))
            raise ValueError(
                f"{told} cannot be hidden: a rule needs two sides, on different items or columns"
            )
    return sides


def _wide(itemsets: np.ndarray, width: int) -> np.ndarray:
    return np.pad(itemsets, ((0, 0), (0, 0), (0, width - itemsets.shape[2])), constant_values=-1)


def _held(rows: ItemRows, chosen: np.ndarray, itemsets: np.ndarray) -> np.ndarray:
    """For each chosen row, a bit for each itemset."""
    if 8 * len(chosen) * n_words(len(itemsets)) > _MOST_BYTES:
        raise ValueError(
            f"{len(chosen):,} rows with {len(itemsets):,} itemsets are too many to keep count of; "
            f"raise {option('min_support')} or lower {option('max_len')}"
        )
    used, places = np.unique(itemsets, return_inverse=True)  # -1, if there, pads
    matrix, held = rows.matrix(n_spare=1)[chosen][:, used], []
    size = max(_BLOCK_BYTES // len(itemsets), 8)
    for start in range(0, max(len(chosen), 1), size):
        has = np.packbits(matrix[start : start + size].toarray().T | (used < 0)[:, None], axis=1)
        holds = np.bitwise_and.reduce(has[places.reshape(itemsets.shape).T])
        by_row = np.unpackbits(np.ascontiguousarray(holds.T), axis=0)[: len(chosen) - start][:size]
        held.append(pack_rows(by_row))
    return np.concatenate(held)


def _rows_for(exposure: Exposure, sets: RowSets) -> list[np.ndarray]:
    """Those in which a deletion is sure to help, and then any others that it may take."""
    if exposure.holding is None:
        return [rows_with(sets, exposure.itemsets[0]), np.arange(0)]
    rows = rows_with(sets, exposure.holding)
    for side in exposure.lacking:
        rows = np.setdiff1d(rows, rows_with(sets, side))
    others = np.setdiff1d(np.arange(sets.n_rows), rows)
    is_wanted = np.isin(others, rows_with(sets, exposure.itemsets[2])) == (exposure.level > 0)
    return [rows, np.r_[others[is_wanted], others[~is_wanted]]]


class Stakes:
    """What must be hidden, and what may be harmed. Without thresholds, that is the `findings`."""

    def __init__(
        self, items: Items, sensitive: pd.DataFrame, hiding: Hiding, findings: pd.DataFrame | None
    ) -> None:
        self.items, self.sensitive = items, _checked(items, sensitive)
        min_count = max(least_count(hiding.min_support or 0, items.data.n_rows), 1)
        if findings is None:
            exposed = exposures.by_thresholds(items, self.sensitive)
            watched, itemsets, levels = self._frequent(exposed, min_count, hiding.max_len)
        else:
            exposed = exposures.by_significance(items, self.sensitive)
            watched, itemsets, levels = self._findings(exposed, findings)
        tables = padded([one for own in exposed for one in own.itemsets]).reshape(
            len(exposed), 4, -1
        )
        width = max(tables.shape[2], itemsets.shape[2])
        distinct, places = distinct_itemsets(
            np.vstack((_wide(tables, width), _wide(itemsets, width)))
        )
        self._open_ledger(exposed, distinct, places, hiding)
        self.watched, self.rules = watched, Rules(self._places[len(exposed) :], levels)
        known = [exposures.on_known_rows(items, *sides) for sides in self.sensitive]
        tables_of = [one.itemsets for one in exposed]
        self.sensitive_itemsets = self._places[list(map(tables_of.index, known))]
        self.held_before = hold(self.ledger, self.ledger.counts, self.rules)

    def _is_sensitive(self, rules: RuleSet, either_way: bool) -> np.ndarray:
        is_sensitive, (_, lefts, rights) = (
            np.zeros(rules.size, bool),
            rules.itemsets().swapaxes(0, 1),
        )
        for sides in [*self.sensitive, *(sides[::-1] for sides in self.sensitive if either_way)]:
            are_same = [
                (np.isin(own, side).sum(axis=1) == len(side))
                & ((own >= 0).sum(axis=1) == len(side))
                for own, side in zip((lefts, rights), sides, strict=True)
            ]
            is_sensitive |= are_same[0] & are_same[1]
        return is_sensitive

    def _is_at_stake(self, exposed: Sequence[Exposure]) -> np.ndarray:
        """For each item, and for -1."""
        return np.append(
            np.isin(self.items.slots, [k for one in exposed for k in one.slots]), False
        )

    def _frequent(
        self, exposed: Sequence[Exposure], min_count: int, max_len: int
    ) -> tuple[RuleSet, np.ndarray, np.ndarray]:
        """Tally make no itemset frequent, so the ghosts are among these too."""
        rules = frequent_rules(self.items.data, min_count, max_len)
        rules = rules.take(self._is_at_stake(exposed)[rules.items].any(axis=1))
        rules = rules.take(~self._is_sensitive(rules, either_way=False))
        itemsets = rules.table_itemsets()[0].reshape(rules.size, 4, rules.items.shape[1])
        return rules, itemsets, np.full(rules.size, BY_THRESHOLDS)

    def _findings(
        self, exposed: Sequence[Exposure], findings: pd.DataFrame
    ) -> tuple[RuleSet, np.ndarray, np.ndarray]:
        items, found = self.items, self.items.numbered(findings)
        found = found.take(~self._is_sensitive(found, either_way=True))
        at_stake = np.flatnonzero(self._is_at_stake(exposed)[: items.data.n_items])
        pairs = frequent_pairs(items.data, _FEWEST_GHOST_ROWS, at_stake).tolist()
        sides, itemsets, levels = exposures.to_preserve(
            items, items.sides(found), [([one], [other]) for one, other in pairs]
        )
        rules = RuleSet.blank(len(sides), 1)._replace(items=padded([x + y for x, y in sides]))
        rules.n_left[:] = [len(left) for left, _ in sides]
        return rules, itemsets, levels

    def _open_ledger(
        self,
        exposed: Sequence[Exposure],
        itemsets: np.ndarray,
        places: np.ndarray,
        hiding: Hiding,
    ) -> None:
        rows, sets = self.items.rows()
        self.slots = np.unique([slot for one in exposed for slot in one.slots])
        slot_of = np.append(self.items.slots, -1)[itemsets]
        needs = (slot_of == self.slots[:, None, None]).any(axis=2)
        order = np.lexsort(needs)  # so that a deletion's itemsets lie close together
        itemsets, self._places = itemsets[order], order.argsort()[places]
        tiers = [_rows_for(one, sets) for one in exposed]
        self.rows = np.unique(np.concatenate([own for pair in tiers for own in pair]))
        held = _held(rows, self.rows, itemsets)
        sizes, pools = n_set(held), []
        for exposure, (preferred, others) in zip(exposed, tiers, strict=True):
            preferred, others = (self.rows.searchsorted(own) for own in (preferred, others))
            preferred = preferred[sizes[preferred].argsort(kind="stable")]
            slots = self.slots.searchsorted(exposure.slots)[:, None]
            pools += [(own * len(self.slots) + slots).ravel() for own in (preferred, others)]
        cells, pool = np.unique(np.concatenate(pools), return_inverse=True)
        cell_row, cell_slot = np.divmod(cells, len(self.slots))
        lengths = np.array(list(map(len, pools)))
        self._pool_tier = np.arange(len(pools)).repeat(lengths)
        self.ledger = Ledger(
            count_each(sets, itemsets),
            held,
            pack_rows(needs[:, order]),
            cell_row,
            cell_slot,
            cell_row.searchsorted(np.arange(len(self.rows) + 1)),
            np.diff(self.items.data.sets.row_start)[self.rows] - 1,
            float(hiding.min_support or 0),
            float(hiding.min_confidence or 0),
            Rules(self._places[: len(exposed)], np.array([one.level for one in exposed])),
            np.array([one.holding is None for one in exposed]),
            np.r_[0, lengths.cumsum()[1::2]],
            lengths[::2].copy(),
            pool,
        )

    @cached_property
    def rules_by_itemset(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each itemset's rules start, and those rules."""
        itemsets, levels = self.rules
        is_read = (levels != BY_THRESHOLDS)[:, None] | (np.arange(4) < 2)
        order = (own := itemsets[is_read]).argsort(kind="stable")
        starts = own[order].searchsorted(np.arange(len(self.ledger.counts) + 1))
        return starts, is_read.nonzero()[0][order]

    def after(self, cells: np.ndarray) -> Tally:
        """`cells` must hide every rule."""
        hide_in_order(self.ledger, state := first_tally(self.ledger), cells, self.ledger.pool)
        return state

    def repaired(self, priorities: np.ndarray) -> tuple[np.ndarray, Tally, bool]:
        """Delete the pool's cells, highest priority first, until every rule is hidden.

        Returns those cells, the counts that they leave, and whether that could be done.
        """
        pool = self.ledger.pool[np.lexsort((-priorities, self._pool_tier))]
        is_hidden = hide_in_order(self.ledger, state := first_tally(self.ledger), pool[:0], pool)
        return np.sort(state.cells[: state.totals[N_DELETED]]), state, is_hidden

    def changes(self, state: Tally) -> tuple[np.ndarray, np.ndarray]:
        """Which of the watched rules are lost, and which are ghosts."""
        holds = hold(self.ledger, state.counts, self.rules)
        return self.held_before & ~holds, holds & ~self.held_before

    def harm(self, state: Tally) -> tuple[int, int, int]:
        """The numbers of lost rules, ghost rules and deletions."""
        lost, ghosts = map(np.count_nonzero, self.changes(state))
        return int(lost), int(ghosts), int(state.totals[N_DELETED])
