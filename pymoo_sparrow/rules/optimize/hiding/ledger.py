"""The counts that deletions change, kept up to date one deletion at a time.

A slot is what one deletion empties: an item of baskets, or a column of a table. A cell is a slot
in a row. A rule is four itemsets: both its sides, its antecedent, its consequent, and all rows.
"""

import math
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline, inner, kernel
from pymoo_sparrow._random import below
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting.packing import lowest_row, without_lowest

#: The level of a rule that is judged by support and confidence, and not by a z-score.
BY_THRESHOLDS = np.inf


@by_reference
class Rules(NamedTuple):
    itemsets: np.ndarray  # (n, 4)
    levels: np.ndarray  # (n,) the z-score at which each holds; a negative one is for too few rows


@by_reference
class Ledger(NamedTuple):
    counts: np.ndarray  # of each itemset, before any deletion
    held: np.ndarray  # (n_rows, n_words) bits: the itemsets that each row holds
    touched: np.ndarray  # (n_slots, n_words) bits: the itemsets that need each slot
    cell_row: np.ndarray
    cell_slot: np.ndarray
    row_start: np.ndarray  # a row's cells are row_start[r] to row_start[r + 1]
    room: np.ndarray  # how many cells each row may lose without becoming empty
    min_support: float
    min_confidence: float
    exposures: Rules  # none of these may hold
    is_of_rule: np.ndarray  # whether an exposure falls only in rows that still hold both its sides
    pool_start: np.ndarray  # the cells that reduce exposure e are pool[pool_start[e]:][:...],
    n_preferred: np.ndarray  # of which so many come first
    pool: np.ndarray


@by_reference
class Tally(NamedTuple):
    """Some deletions, and the counts that they leave."""

    counts: np.ndarray
    place: np.ndarray  # each cell's among the `cells`, or -1
    cells: np.ndarray
    changed: np.ndarray  # bits: the itemsets whose counts may have changed of late
    log: np.ndarray  # the cells that were flipped of late
    steps: np.ndarray  # (2, n_exposures): where in its pool a repair began, and how far it went
    totals: np.ndarray


N_DELETED, N_LOGGED, WORK = range(3)


def first_tally(ledger: Ledger) -> Tally:
    n_cells, n_exposures = len(ledger.cell_row), len(ledger.is_of_rule)
    return Tally(
        ledger.counts.copy(),
        np.full(n_cells, -1),
        np.empty(n_cells, np.int64),
        np.zeros(ledger.held.shape[1], np.uint64),
        np.empty(n_cells + 8, np.int64),
        np.zeros((2, n_exposures), np.int64),
        np.zeros(3, np.int64),
    )


@inline
def margin(ledger: Ledger, counts: np.ndarray, rules: Rules, k: int) -> float:
    """By about how many rows a rule holds. It fails if this is negative."""
    both, left = counts[rules.itemsets[k, 0]], counts[rules.itemsets[k, 1]]
    level, n = rules.levels[k], max(counts[rules.itemsets[k, 3]], 1)
    if level == BY_THRESHOLDS:
        # The nudges make a product agree with a miner's division where the two are equal.
        least = max(math.ceil(ledger.min_support * n - 1e-6), 1)
        return min(both - least + 0.5, both - ledger.min_confidence * left + 1e-6)
    right = counts[rules.itemsets[k, 2]]
    expected = left * (right / n)
    deviation = math.sqrt(expected * (1 - left / n) * (1 - right / n))
    return math.copysign(1, level) * (both - expected - level * deviation) - 1e-6


@inline
def mark(state: Tally, cell: int) -> None:
    """Add a cell to the deleted ones, or take it out."""
    n = state.totals[N_DELETED]
    if state.place[cell] < 0:
        state.cells[n], state.place[cell] = cell, n
        state.totals[N_DELETED] += 1
    else:
        last = state.cells[n - 1]
        state.cells[state.place[cell]], state.place[last] = last, state.place[cell]
        state.place[cell] = -1
        state.totals[N_DELETED] -= 1


@inline
def _still_held(ledger: Ledger, state: Tally, cell: int, w: int) -> np.uint64:
    """One word of the itemsets that need this cell, and that its row holds but for it."""
    row = ledger.cell_row[cell]
    word = ledger.held[row, w] & ledger.touched[ledger.cell_slot[cell], w]
    if word:
        for other in range(ledger.row_start[row], ledger.row_start[row + 1]):
            if other != cell and state.place[other] >= 0:
                word &= ~ledger.touched[ledger.cell_slot[other], w]
    return word


@inner
def flip(ledger: Ledger, state: Tally, cell: int) -> None:
    """Delete a cell, or put it back."""
    change, work = -1 if state.place[cell] < 0 else 1, 20 + len(state.changed)
    for w in range(len(state.changed)):
        word = _still_held(ledger, state, cell, w)
        state.changed[w] |= word
        while word:
            state.counts[lowest_row(w, word)] += change
            word, work = without_lowest(word), work + 1
    mark(state, cell)
    state.log[state.totals[N_LOGGED]] = cell
    state.totals[N_LOGGED] += 1
    state.totals[WORK] += work


@inner
def may_delete(ledger: Ledger, state: Tally, cell: int) -> bool:
    row, n_gone = ledger.cell_row[cell], 0
    for other in range(ledger.row_start[row], ledger.row_start[row + 1]):
        n_gone += state.place[other] >= 0
    return state.place[cell] < 0 and n_gone < ledger.room[row]


@inner
def first_exposure(ledger: Ledger, state: Tally) -> int:
    """-1 if every sensitive rule is hidden."""
    for k in range(len(ledger.is_of_rule)):
        if margin(ledger, state.counts, ledger.exposures, k) >= 0:
            return k
    return -1


@inner
def repair(ledger: Ledger, state: Tally, pool: np.ndarray, stream: np.ndarray) -> bool:
    """Delete cells until nothing is exposed, and tell whether that could be done.

    They are taken in their pool's order: from a random place, unless `stream` is empty.
    """
    for k in range(len(ledger.is_of_rule)):
        state.steps[1, k] = 0
    while True:
        k = first_exposure(ledger, state)
        if k < 0:
            return True
        step, n_preferred = state.steps[1, k], ledger.n_preferred[k]
        if ledger.pool_start[k] + step == ledger.pool_start[k + 1]:
            return False
        if step == 0 and len(stream):
            state.steps[0, k] = below(stream, n_preferred)
        state.steps[1, k] += 1
        state.totals[WORK] += 20
        place = (state.steps[0, k] + step) % n_preferred if step < n_preferred else step
        cell, both = pool[ledger.pool_start[k] + place], ledger.exposures.itemsets[k, 0]
        helps = _still_held(ledger, state, cell, both >> 6) >> np.uint64(both & 63) & np.uint64(1)
        if (helps or not ledger.is_of_rule[k]) and may_delete(ledger, state, cell):
            flip(ledger, state, cell)


@kernel
def hide_in_order(ledger: Ledger, state: Tally, first: np.ndarray, pool: np.ndarray) -> bool:
    """Delete the cells `first`, and then as many more as it takes."""
    for cell in first:
        flip(ledger, state, cell)
    return repair(ledger, state, pool, state.changed[:0])


@kernel
def hold(ledger: Ledger, counts: np.ndarray, rules: Rules) -> np.ndarray:
    holds = np.empty(len(rules.levels), np.bool_)
    for k in range(len(holds)):
        holds[k] = margin(ledger, counts, rules, k) >= 0
    return holds
