"""Proposing rules for an item of baskets, from the baskets that hold it."""

import numpy as np

from pymoo_sparrow._jit import inner, int64, kernel
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.rules.findings.prices import Prices, antecedent_price, as_deviance
from pymoo_sparrow.rules.findings.proposing.proposals import Proposals, new_proposals, propose
from pymoo_sparrow.rules.model.limits import Limits, clash, clashes, role_of, shortfall, stay_apart
from pymoo_sparrow.rules.model.roles import ANTECEDENT
from pymoo_sparrow.rules.testing import sizes as by_size
from pymoo_sparrow.rules.testing.sizes import Sizes, Tally, excess_deviance

# For each item: the most partners proposed, how many of them are grown into longer rules, and how
# many next items of such a rule are counted.
MOST_PARTNERS, _STEMS, _COUNTED = 40, 6, 6
# A deviance below this is not worth following.
_NOTABLE = 6.0
# Basket size is allowed for only roughly here, so this share of a rule's price will do.
_WORTH_PROPOSING = 0.5
_SCALE = 1024  # sort keys are whole numbers


@inner
def _keep_best(keys: np.ndarray, items: np.ndarray, key: int, item: int) -> None:
    """Insert into arrays that are sorted by falling key, then by rising item."""
    place = len(keys)
    while place and (key > keys[place - 1] or (key == keys[place - 1] and item < items[place - 1])):
        place -= 1
        if place + 1 < len(keys):
            keys[place + 1], items[place + 1] = keys[place], items[place]
    if place < len(keys):
        keys[place], items[place] = key, item


@inner
def _best_next(
    sets: RowSets, limits: Limits, tally: Tally, rule: np.ndarray, size: int, best: np.ndarray
) -> tuple[int, float, int, int]:
    """The item that most raises the confidence of `rule[1:size] -> rule[0]`, or -1.

    Also returns the deviance of that rise, and the longer rule's count and antecedent's count.
    """
    n_seen = by_size.tally_with(sets, tally, rule[:size])
    hits, held = tally.counts[rule[0]], row_sets.count(sets, rule[1:size], tally.words)
    keys, items = best[0][:_COUNTED], best[1][:_COUNTED]
    for k in range(_COUNTED):
        keys[k], items[k] = 0, -1
    for entry in tally.seen[:n_seen]:
        item, c = int64(entry), tally.counts[entry]
        expected = hits * sets.sizes[item] / sets.n_rows
        variance = expected * (1 - hits / sets.n_rows) * (1 - expected / hits)
        if c < limits.thresholds.min_count or _SCALE * (c - expected) ** 2 <= keys[-1] * variance:
            continue
        is_barred = clashes(limits, rule[:size], item) or stay_apart(limits, rule[0], item)
        if role_of(limits, item) & ANTECEDENT and not is_barred:
            gain = excess_deviance(c, sets.sizes[item], hits, sets.n_rows, expected)
            _keep_best(keys, items, int(_SCALE * gain), item)
    chosen = -1, _NOTABLE, 0, 0
    for item in items:
        if item >= 0:
            rule[size], c = item, int64(tally.counts[item])
            a = row_sets.count(sets, rule[1 : size + 1], tally.words)
            tally.work[0] += row_sets.cost(sets, rule[1 : size + 1])
            gain = excess_deviance(c, a, hits, held, a * hits / held)
            if gain > chosen[1]:
                chosen = item, gain, c, a
    for entry in tally.seen[:n_seen]:
        tally.counts[entry] = 0
    return chosen


@inner
def size_rates(
    sets: RowSets, sizes: Sizes, tally: Tally, item: np.ndarray, grows: bool, room: np.ndarray
) -> None:
    """Fill in, by the stratum of the rest of a basket: the item's rows, all rows, its chance."""
    by_size.by_stratum(sets, sizes, tally, item, 1, room[:2])
    for stratum in range(room.shape[1]):
        total = sizes.tallies[0, 0, stratum] - room[0, stratum] + room[1, stratum]
        room[0, stratum], room[1, stratum] = room[1, stratum], total
        room[2, stratum] = sets.sizes[item[0]] / sets.n_rows
    if grows:
        by_size.rising_rates(room[0], room[1], room[2])


@kernel
def find_partners(
    sets: RowSets,
    limits: Limits,
    prices: Prices,
    sizes: Sizes,
    tally: Tally,
    items: np.ndarray,
    price: float,
    hints: np.ndarray,
    grows: np.ndarray,
    stop: int,
) -> tuple[Proposals, int]:
    """Proposals whose conclusions are positions in `items`, until the work reaches `stop`.

    A hint is an item and a stem for it. Fills in `grows`, and also returns how many items it did.
    """
    width, n, n_strata = limits.max_len - 1, sets.n_rows, sizes.tallies.shape[2]
    found = new_proposals(len(items) * (MOST_PARTNERS + _STEMS * width) + len(hints) * width, width)
    rates, own = np.zeros((3, n_strata)), np.zeros((2, n_strata))
    best, next_best = np.zeros((2, MOST_PARTNERS), np.int64), np.zeros((2, _COUNTED), np.int64)
    rule, counts = np.empty(width + 2, np.int64), np.zeros(MOST_PARTNERS, np.int64)
    for k, y in enumerate(items):
        if tally.work[0] >= stop:
            return found, k
        rule[0], b = y, sets.sizes[y]
        n_seen = by_size.tally_with(sets, tally, rule[:1])
        grows[y] = by_size.grows_with_size(sets, sizes, tally, n_seen, y)
        size_rates(sets, sizes, tally, rule[:1], grows[y] > 0, rates)
        keys, partners = best[0], best[1]
        for place in range(MOST_PARTNERS):
            keys[place], partners[place] = int(_SCALE * _NOTABLE), -1
        for entry in tally.seen[:n_seen]:
            x, c = int64(entry), tally.counts[entry]
            a, expected = sets.sizes[x], sets.sizes[x] * b / n
            if (
                c < limits.thresholds.min_count
                or c <= expected
                or not role_of(limits, x) & ANTECEDENT
            ):
                continue
            gain = excess_deviance(c, a, b, n, expected)
            if gain * _SCALE < keys[-1] or clash(limits, y, x) or stay_apart(limits, y, x):
                continue
            if grows[y]:
                rule[1], expected = x, 0.0
                by_size.by_stratum(sets, sizes, tally, rule[1:2], 1, own)
                for stratum in range(n_strata):
                    expected += rates[2, stratum] * (
                        own[0, stratum] + (own[1, stratum] - own[0, stratum]) * c / a
                    )
                gain = min(gain, excess_deviance(c, a, b, n, expected))
            _keep_best(keys, partners, int(_SCALE * gain), x)
        for place, x in enumerate(partners):
            counts[place] = tally.counts[x]
        for entry in tally.seen[:n_seen]:
            tally.counts[entry] = 0
        for place, x in enumerate(partners):
            rule[1] = x
            if x >= 0 and shortfall(limits.thresholds, counts[place], sets.sizes[x], n) <= 0:
                own_price = as_deviance(price + antecedent_price(limits, prices, rule[1:2]))
                if keys[place] / _SCALE > _WORTH_PROPOSING * own_price:
                    propose(found, rule[1:2], k, keys[place] / _SCALE - own_price, 0.0)
        for turn in range(_STEMS + len(hints)):
            size, rule[1] = 2, partners[min(turn, _STEMS)]
            if turn >= _STEMS:
                hint = hints[turn - _STEMS]
                size = length_of(hint) if hint[0] == y else 0
                for place in range(size):
                    rule[place] = hint[place]
            while 1 < size < limits.max_len and rule[size - 1] >= 0:
                rule[size], rise, c, a = _best_next(sets, limits, tally, rule, size, next_best)
                size += 1
                if rise < _WORTH_PROPOSING * as_deviance(prices.of_part):
                    continue
                if shortfall(limits.thresholds, c, a, n) <= 0:
                    own_price = as_deviance(price + antecedent_price(limits, prices, rule[1:size]))
                    propose(
                        found,
                        rule[1:size],
                        k,
                        excess_deviance(c, a, b, n, a * b / n) - own_price,
                        0.0,
                    )
    return found, len(items)


@kernel
def rates_by_size(sets: RowSets, sizes: Sizes, tally: Tally, item: np.ndarray) -> np.ndarray:
    rates = np.zeros((3, sizes.tallies.shape[2]))
    size_rates(sets, sizes, tally, item, True, rates)
    return rates
