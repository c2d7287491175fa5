"""The search for deletions that do least harm.

Harm is a count of rules, and most single changes leave it as it is. So the annealing works on a
blurred count, in which a rule near its threshold is partly lost, and sharpens that as it cools.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline, inner, kernel
from pymoo_sparrow._random import below, new_stream, uniform
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting.packing import lowest_row, without_lowest
from pymoo_sparrow.rules.optimize.hiding.ledger import (
    N_DELETED,
    N_LOGGED,
    WORK,
    Ledger,
    Rules,
    Tally,
    first_exposure,
    flip,
    margin,
    mark,
    may_delete,
    repair,
)
from pymoo_sparrow.rules.optimize.hiding.posing import Stakes

Aim = tuple[float, float, float]
Harm = tuple[int, int, int]
_N_STAGES, _MOST_COOLINGS = 20, 20
# The blur falls from this share of the deletions to this many rows.
_FIRST_BLUR, _LAST_BLUR = 0.03, 0.3
# The temperature, in rules. The first is divided by the blur, which flattens every step.
_FIRST_HEAT, _LAST_HEAT = 0.1, 0.02
# The chances that a move starts by deleting a cell, and not by putting one back; and that it then
# puts back a second.
_ADDING, _SECOND = 0.05, 0.15
_RULE_WORK = 4
# Weights of a lost rule, a ghost rule and a deletion, with each one's share of the budget.
_AIMS = {(1.0, 1.0, 0.0): 0.76, (1.0, 0.2, 0.0): 0.08, (0.2, 1.0, 0.0): 0.08, (0.1, 0.1, 1.0): 0.08}
# A deletion weighs this much of a rule besides, so that none is made for nothing.
_TIE = 1e-3
_MOVES_A_CELL = 500  # in one cooling; a small case is better served by several


@by_reference
class _Watch(NamedTuple):
    rules: Rules
    weights: np.ndarray  # above 0 for a rule that may be lost, and below for a ghost
    rules_start: np.ndarray  # itemset i is in rules_of[rules_start[i]:rules_start[i + 1]]
    rules_of: np.ndarray
    deletion: float
    blur: float
    margins: np.ndarray  # each rule's, as last accepted
    settled: np.ndarray  # each itemset's count, likewise
    pending: np.ndarray  # the rules whose margins a move changed
    proposed: np.ndarray  # by rule: its new margin, or NaN


@inline
def _blurred(watch: _Watch, rows: float) -> float:
    """From 1/2, where a rule fails by far, to -1/2 where it holds by far."""
    return -0.5 * rows / (watch.blur + abs(rows))


@inner
def _weigh(ledger: Ledger, state: Tally, watch: _Watch) -> tuple[float, float, int]:
    """What a move adds to the blurred harm and to the true one; and how many rules it touches."""
    blurred, true, n_pending, work = 0.0, 0.0, 0, len(state.changed)
    for w in range(len(state.changed)):
        word = state.changed[w]
        while word:
            itemset, word, work = lowest_row(w, word), without_lowest(word), work + 2
            if state.counts[itemset] == watch.settled[itemset]:
                continue
            for place in range(watch.rules_start[itemset], watch.rules_start[itemset + 1]):
                k = watch.rules_of[place]
                if math.isnan(watch.proposed[k]):
                    old, new = watch.margins[k], margin(ledger, state.counts, watch.rules, k)
                    watch.proposed[k], watch.pending[n_pending] = new, k
                    n_pending += 1
                    blurred += watch.weights[k] * (_blurred(watch, new) - _blurred(watch, old))
                    true += watch.weights[k] * (int(new < 0) - int(old < 0))
    state.totals[WORK] += work + _RULE_WORK * n_pending
    return blurred, true, n_pending


@inner
def _settle(state: Tally, watch: _Watch, n_pending: int, is_kept: bool) -> None:
    for k in watch.pending[:n_pending]:
        if is_kept:
            watch.margins[k] = watch.proposed[k]
        watch.proposed[k] = np.nan
    source, target = (state.counts, watch.settled) if is_kept else (watch.settled, state.counts)
    for w in range(len(state.changed)):
        word, state.changed[w] = state.changed[w], 0
        while word:
            target[lowest_row(w, word)] = source[lowest_row(w, word)]
            word = without_lowest(word)
    for k in range(0 if is_kept else state.totals[N_LOGGED]):
        mark(state, state.log[k])
    state.totals[N_LOGGED] = 0


@inner
def _move(ledger: Ledger, state: Tally, stream: np.ndarray) -> bool:
    """Change a few deletions. False if something is exposed afterward."""
    is_adding = uniform(stream) < _ADDING
    cell = below(stream, len(state.place))
    if is_adding and may_delete(ledger, state, cell):
        flip(ledger, state, cell)
    for _ in range(int(not is_adding) + int(uniform(stream) < _SECOND)):
        if state.totals[N_DELETED]:
            flip(ledger, state, state.cells[below(stream, state.totals[N_DELETED])])
    return first_exposure(ledger, state) < 0 or repair(ledger, state, ledger.pool, stream)


@kernel
def _anneal(
    ledger: Ledger,
    state: Tally,
    watch: _Watch,
    stream: np.ndarray,
    heat: float,
    limits: tuple[int, int],
    best: np.ndarray,
) -> int:
    """One stage, within so many moves and so much work. Lists its `best` cells, and counts them."""
    for k in range(len(watch.margins)):
        watch.margins[k] = margin(ledger, state.counts, watch.rules, k)
    _settle(state, watch, 0, True)
    true, least, n_best, state.totals[WORK] = 0.0, np.inf, 0, 0
    for _ in range(limits[0]):
        before = state.totals[N_DELETED]
        if true < least - 1e-9:
            least, n_best = true, before
            for k in range(before):
                best[k] = state.cells[k]
        if state.totals[WORK] > limits[1]:
            break
        is_hidden = _move(ledger, state, stream)
        blurred, added, n_pending = _weigh(ledger, state, watch)
        cost = watch.deletion * (state.totals[N_DELETED] - before)
        is_kept = is_hidden and blurred + cost < -heat * math.log(uniform(stream))
        true += (added + cost) * is_kept
        _settle(state, watch, n_pending, is_kept)
    return n_best


def _weighed(aim: Aim, harm: Harm) -> float:
    return float(np.dot(np.add(aim, (0, 0, _TIE)), harm))


def _first_guess(stakes: Stakes, aim: Aim) -> np.ndarray:
    """Which item each rule loses matters most, and a slow drift could not change it."""
    ledger = stakes.ledger
    slots, priorities = ledger.cell_slot[ledger.pool], np.zeros(len(ledger.pool))
    best, state, _ = stakes.repaired(priorities)
    least = _weighed(aim, stakes.harm(state))
    for k in [*np.flatnonzero(ledger.is_of_rule)] * 2:
        own = slice(*ledger.pool_start[k : k + 2])
        for slot in np.unique(slots[own]):
            tried = priorities.copy()
            tried[own] = slots[own] == slot
            cells, state, is_hidden = stakes.repaired(tried)
            if is_hidden and (value := _weighed(aim, stakes.harm(state))) < least:
                best, least, priorities = cells, value, tried
    return best


def _cool(
    stakes: Stakes, aim: Aim, cells: np.ndarray, work: float, stream: np.ndarray
) -> Iterator[tuple[np.ndarray, int]]:
    """Each stage's best cells, and its work."""
    ledger, state, n_rules = stakes.ledger, stakes.after(cells), len(stakes.held_before)
    watch = _Watch(
        stakes.rules,
        np.where(stakes.held_before, aim[0], -aim[1]),
        *stakes.rules_by_itemset,
        deletion=aim[2],
        blur=1.0,
        margins=np.empty(n_rules),
        settled=state.counts.copy(),
        pending=np.empty(n_rules, np.int64),
        proposed=np.full(n_rules, np.nan),
    )
    blurs = np.geomspace(max(_FIRST_BLUR * len(cells), 1), _LAST_BLUR, _N_STAGES)
    heats = np.geomspace(_FIRST_HEAT / blurs[0], _LAST_HEAT, _N_STAGES)
    best = np.empty(len(state.place), np.int64)
    limits = _MOVES_A_CELL * len(best) // _N_STAGES, int(work / _N_STAGES)
    for blur, heat in zip(blurs.tolist(), heats.tolist(), strict=True):
        staged = watch._replace(blur=blur, deletion=aim[2] + _TIE)
        n_best = _anneal(ledger, state, staged, stream, heat, limits, best)
        yield np.sort(best[:n_best]), state.totals[WORK]


def search(stakes: Stakes, work: float, seed: int) -> dict[Harm, np.ndarray]:
    """Sets of cells that hide every sensitive rule, by their harm."""
    stream, usual = new_stream(np.random.default_rng(seed)), next(iter(_AIMS))
    start = _first_guess(stakes, usual)
    found = {stakes.harm(stakes.after(start)): start}
    for aim, share in _AIMS.items() if len(start) else ():
        left = share * work
        for _ in range(_MOST_COOLINGS):
            for cells, spent in _cool(stakes, aim, start, left, stream):
                left -= spent
                found.setdefault(stakes.harm(stakes.after(cells)), cells)
            if left < share * work / 2:
                break
        start = found[min(found, key=partial(_weighed, usual))]
    return found
