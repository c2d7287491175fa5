"""One pass over a stem's rows, which scores every item and bound that could be added to it."""

import math
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import allocating, inline, inner
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.packing import bounds, plain_item, with_bounds
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.data.items.steps import MOST_STEPS
from pymoo_sparrow.rules.findings.logistic import (
    Groups,
    has_term,
    likely_gain,
    total_in,
)
from pymoo_sparrow.rules.findings.prices import (
    Prices,
    antecedent_price,
    as_deviance,
    item_price,
    raises_odds,
)
from pymoo_sparrow.rules.findings.proposing.entries import Entries
from pymoo_sparrow.rules.findings.proposing.proposals import Proposals, propose
from pymoo_sparrow.rules.findings.stepwise import Rows
from pymoo_sparrow.rules.model.limits import Limits, clashes, full_range, shortfall

# A scan underrates a rule that overlaps the model's, so this share of its price will do.
_WORTH_PROPOSING = 0.5
# Sums over rows. Their number and their hits share a float, which holds both exactly.
_EXCESS, _VARIANCE, _COUNTS = range(3)
_ALL_EXCESS, _ALL_VARIANCE = 3, 4  # of the rows that a part is compared with
_HIT = 2.0**26
READY = 1e12  # added to the rank of a rule that is worth proposing as it is
# Measured nanoseconds to visit a row, one of its items, and an item or a step.
_ROW_COST, _CELL_COST, _CANDIDATE_COST = 6, 2, 12


def work_of_pairs(entries: Entries, n_values: int, n_columns: int) -> float:
    """About the nanoseconds to scan every stem of two of these values, of so many columns."""
    n_rows, n_quantities = len(entries.row_start) - 1, len(entries.quantities)
    of_rows = _ROW_COST * n_rows + _CELL_COST * (len(entries.row_items) + 2 * n_rows * n_quantities)
    of_stem = _CANDIDATE_COST * (n_values + n_quantities * min(n_rows, MOST_STEPS)) + n_rows / 8
    return (n_columns**2 * of_rows + n_values**2 * of_stem) / 2


@by_reference
class Question(NamedTuple):
    """An outcome, as the search reads it."""

    rows: Rows
    favours: np.ndarray
    opposites: np.ndarray
    price: float
    barred: np.ndarray  # by column
    least_confidence: np.ndarray  # by conclusion, for about the least lift


class Scan(NamedTuple):
    """Room for one scan."""

    group_of: np.ndarray  # (n_rows,)
    chances: np.ndarray  # (n_groups,) of the conclusion at hand
    rows: np.ndarray
    by_row: np.ndarray  # (n_rows, 3)
    by_item: np.ndarray  # (n_items, 3)
    by_step: np.ndarray
    totals: np.ndarray  # the stem's three sums, and those two more
    rule: np.ndarray
    best: Proposals
    work: np.ndarray


@inline
def _add(sums: np.ndarray, at: int, row: np.ndarray) -> None:
    sums[at, _EXCESS] += row[_EXCESS]
    sums[at, _VARIANCE] += row[_VARIANCE]
    sums[at, _COUNTS] += row[_COUNTS]


@inner
def _rank(
    limits: Limits,
    question: Question,
    scan: Scan,
    sums: tuple[float, float, float],
    conclusion: int,
    price: float,
    part_price: float,
    least_gain: float,
) -> tuple[float, float, int]:
    """How promising the part of the stem with these sums is; its gain; and what it concludes."""
    raw, variance, counts = sums
    totals, share = scan.totals, min(variance / scan.totals[_ALL_VARIANCE], 1 - 1e-9)
    excess = raw - totals[_ALL_EXCESS] * share
    if excess**2 < least_gain * variance * (1 - share) or variance <= 0:
        return -np.inf, 0.0, conclusion
    hits, stem_hits = np.floor(counts / _HIT), np.floor(totals[_COUNTS] / _HIT)
    size, stem_size = counts - hits * _HIT, totals[_COUNTS] - stem_hits * _HIT
    if excess < 0:
        conclusion, hits, stem_hits = (
            question.opposites[conclusion],
            size - hits,
            stem_size - stem_hits,
        )
        excess, raw = -excess, -raw
    beyond = hits - size * stem_hits / stem_size
    if conclusion < 0 or beyond <= 1e-9 or hits < limits.thresholds.min_count:
        return -np.inf, 0.0, conclusion
    gain = likely_gain(excess, variance, max(size - hits + raw, excess)) / (1 - share)
    spread = size * (1 - size / stem_size) * stem_hits / stem_size * (1 - stem_hits / stem_size)
    is_ready = gain > _WORTH_PROPOSING * price and beyond**2 >= part_price * spread
    is_ready = is_ready and (part_price == 0 or raises_odds(hits, size, stem_hits, stem_size))
    is_ready = is_ready and shortfall(limits.thresholds, hits, size, len(scan.group_of)) <= 0
    is_ready = is_ready and hits >= question.least_confidence[conclusion] * size
    return (gain - price + READY * is_ready if gain > least_gain else -np.inf), gain, conclusion


@inner
def _offer(scan: Scan, size: int, rank: float, gain: float, conclusion: int, most: int) -> None:
    """Keep `scan.rule[:size]` if it is among the `most` best of this scan."""
    best, worst = scan.best, 0
    for k in range(most):
        worst = k if best.ranks[k] < best.ranks[worst] else worst
    if rank > best.ranks[worst]:
        best.size[0] = worst
        propose(best, scan.rule[:size], conclusion, rank, gain)


@inner
def _sum_rows(
    sets: RowSets, question: Question, scan: Scan, words: np.ndarray, stem: np.ndarray, favours: int
) -> int:
    """List the stem's rows of known class, with their sums, and count them."""
    n_held = row_sets.cover(sets, stem, words, scan.rows) if len(stem) else sets.n_rows
    n_rows, excess, variance, counts = 0, 0.0, 0.0, 0.0
    for k in range(n_held):
        row = np.uint32(scan.rows[k] if len(stem) else k)
        own = question.rows.classes[row]
        if own >= 0:
            p, hit = scan.chances[np.uint32(scan.group_of[row])], favours >> own & 1
            sums, scan.rows[n_rows] = scan.by_row[n_rows], row
            sums[_EXCESS], sums[_VARIANCE], sums[_COUNTS] = hit - p, p * (1 - p), 1 + _HIT * hit
            excess, variance, counts = excess + sums[0], variance + sums[1], counts + sums[2]
            n_rows += 1
    scan.totals[_EXCESS], scan.totals[_VARIANCE], scan.totals[_COUNTS] = excess, variance, counts
    scan.work[0] += _ROW_COST * n_held
    return n_rows


@inner
def _scan_values(
    limits: Limits,
    prices: Prices,
    entries: Entries,
    question: Question,
    scan: Scan,
    n_rows: int,
    size: int,
    conclusion: int,
    paid: float,
    least_gain: float,
    most: int,
) -> None:
    """Offer the stem, which is `scan.rule[:size]`, with each plain item."""
    by_item, totals, n_cells = scan.by_item, scan.totals, 0
    for k in range(n_rows):
        row, sums = scan.rows[k], scan.by_row[k]
        excess, variance, counts = sums[_EXCESS], sums[_VARIANCE], sums[_COUNTS]
        start, end = entries.row_start[row], entries.row_start[row + 1]
        n_cells += end - start
        for entry in range(np.uint64(start), np.uint64(end)):
            item = np.uint32(entries.row_items[entry])
            by_item[item, _EXCESS] += excess
            by_item[item, _VARIANCE] += variance
            by_item[item, _COUNTS] += counts
    scan.work[0] += _CELL_COST * n_cells + _CANDIDATE_COST * len(entries.values)
    for item in entries.values:
        own = by_item[item, 0], by_item[item, 1], by_item[item, 2]
        by_item[item, 0] = by_item[item, 1] = by_item[item, 2] = 0.0
        if entries.inverted[item]:
            own = totals[0] - own[0], totals[1] - own[1], totals[2] - own[2]
        if own[_COUNTS] and not (
            question.barred[limits.column_of[item]] or clashes(limits, scan.rule[:size], item)
        ):
            scan.rule[size] = item
            price = (
                as_deviance(
                    question.price + antecedent_price(limits, prices, scan.rule[: size + 1])
                )
                - paid
            )
            part_price = (
                as_deviance(prices.of_part + item_price(limits, prices, item))
                * _WORTH_PROPOSING
                * (size > 0)
            )
            rank, gain, concluded = _rank(
                limits, question, scan, own, conclusion, price, part_price, least_gain
            )
            _offer(scan, size + 1, rank, gain, concluded, most)


@inner
def _scan_quantity(
    limits: Limits,
    prices: Prices,
    entries: Entries,
    question: Question,
    scan: Scan,
    base: int,
    n_rows: int,
    size: int,
    conclusion: int,
    paid: float,
    least_gain: float,
    most: int,
) -> None:
    """Offer the stem with its best new bound on a stepped column."""
    first, last = full_range(limits, base)
    place, low, high, rule = size, first, last, scan.rule
    for k in range(size):
        if plain_item(rule[k]) == base:
            place, (low, high) = k, bounds(rule[k])
    new_size, old = max(size, place + 1), rule[place]
    if new_size >= limits.max_len or question.barred[limits.column_of[base]]:
        return
    below, codes = scan.by_step, entries.codes[limits.spans[base, 2]]
    for step in range(last - first + 1):
        below[step, 0] = below[step, 1] = below[step, 2] = 0.0
    for k in range(n_rows):
        _add(below, codes[np.uint32(scan.rows[k])] + 1, scan.by_row[k])
    below[0, 0] = below[0, 1] = below[0, 2] = 0.0  # the blanks
    for step in range(1, last - first + 1):
        _add(below, step, below[step - 1])
    scan.work[0] += 2 * _CELL_COST * n_rows + _CANDIDATE_COST * (last - first)
    best, best_rank, best_gain, best_conclusion, everything = (
        -1,
        -np.inf,
        0.0,
        0,
        below[last - first],
    )
    for upper in range(2):
        rule[place] = (
            with_bounds(base, low, low + 1) if upper else with_bounds(base, high - 1, high)
        )
        price = (
            as_deviance(question.price + antecedent_price(limits, prices, rule[:new_size])) - paid
        )
        part_price = (
            as_deviance(prices.of_part + prices.by_item[base]) * _WORTH_PROPOSING * (size > 0)
        )
        for cut in range(low + 1, high):
            under, next_one = below[cut - first], below[cut - first + (-1 if upper else 1)]
            if under[_COUNTS] == next_one[_COUNTS]:  # the same rows as a tighter bound
                continue
            own = under[0], under[1], under[2]
            if not upper:
                own = everything[0] - own[0], everything[1] - own[1], everything[2] - own[2]
            least = max(least_gain, best_gain) if best_rank > READY / 2 else least_gain
            rank, gain, concluded = _rank(
                limits, question, scan, own, conclusion, price, part_price, least
            )
            if rank > best_rank:
                best = with_bounds(base, low, cut) if upper else with_bounds(base, cut, high)
                best_rank, best_gain, best_conclusion = rank, gain, concluded
    rule[place] = best
    _offer(scan, new_size, best_rank, best_gain, best_conclusion, most)
    rule[place] = old


@allocating
def new_scan(
    sets: RowSets,
    group_of: np.ndarray,
    n_groups: int,
    rows: np.ndarray,
    best: Proposals,
    work: np.ndarray,
) -> Scan:
    by_row, by_item = np.empty((sets.n_rows, 3)), np.zeros((len(sets.sizes), 3))
    by_step, rule = np.zeros((MOST_STEPS + 1, 3)), np.zeros(best.antecedents.shape[1] + 1, np.int64)
    return Scan(
        group_of, np.zeros(n_groups), rows, by_row, by_item, by_step, np.zeros(5), rule, best, work
    )


# What a stem is. A new one's parts are compared with all rows, and a held one's with the rest of
# it. A parent is a held rule less an item, and is scanned as if that rule were not in the model.
NEW, HELD = -1, -2


@inner
def extend(
    sets: RowSets,
    limits: Limits,
    prices: Prices,
    entries: Entries,
    question: Question,
    groups: Groups,
    chances: np.ndarray,
    weights: np.ndarray,
    scan: Scan,
    words: np.ndarray,
    stem: np.ndarray,
    conclusion: int,
    kind: int,
    least_gain: float,
    most: int,
    found: Proposals,
) -> None:
    """Add to `found` the `most` best rules that are the stem and one more item or bound."""
    favours, variance, excess = question.favours[conclusion], 0.0, 0.0
    for g in range(len(chances)):
        p = total_in(chances[g], favours)
        if kind >= 0 and has_term(groups.terms[g], kind):
            p /= p + (1 - p) * math.exp(weights[chances.shape[1] + kind])
        scan.chances[g], n_rows = p, total_in(groups.counts[g], 2 ** chances.shape[1] - 1)
        variance += n_rows * p * (1 - p)
        excess += total_in(groups.counts[g], favours) - n_rows * p
    n_rows, size, paid = _sum_rows(sets, question, scan, words, stem, favours), len(stem), 0.0
    if kind == HELD:
        excess, variance = scan.totals[_EXCESS], scan.totals[_VARIANCE]
        paid = as_deviance(question.price + antecedent_price(limits, prices, stem))
    scan.totals[_ALL_EXCESS], scan.totals[_ALL_VARIANCE] = excess, variance + 1e-12
    for k in range(size):
        scan.rule[k] = stem[k]
    for k in range(most):
        scan.best.ranks[k] = -np.inf
    if size + 1 < limits.max_len:
        _scan_values(
            limits,
            prices,
            entries,
            question,
            scan,
            n_rows,
            size,
            conclusion,
            paid,
            least_gain,
            most,
        )
    for base in entries.quantities:
        _scan_quantity(
            limits,
            prices,
            entries,
            question,
            scan,
            base,
            n_rows,
            size,
            conclusion,
            paid,
            least_gain,
            most,
        )
    best = scan.best
    for k in range(most):
        if best.ranks[k] > -np.inf:
            items = best.antecedents[k][: length_of(best.antecedents[k])]
            propose(found, items, best.conclusions[k], best.ranks[k], best.gains[k])
