"""Every frequent itemset, level by level (Apriori), and the rules that they give."""

import numpy as np

from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.rules.model.ruleset import RuleSet

MOST_ITEMSETS, _MOST_CANDIDATES = 300_000, 10_000_000


def _check(n: int, most: int) -> None:
    if n > most:
        raise ValueError(
            f"there are too many rules to keep count of (over {MOST_ITEMSETS:,} itemsets); "
            f"raise {option('min_support')} or lower {option('max_len')}"
        )


def frequent_pairs(data: Transactions, min_count: int, among: np.ndarray) -> np.ndarray:
    """Those with an item `among` these, each in ascending order."""
    matrix = ItemRows(list(data.items), data.sets.row_start, data.sets.row_items).matrix()
    items = np.flatnonzero(data.sets.sizes >= min_count)
    among = np.intersect1d(among, items)
    counts = (matrix[:, among].astype(np.int32).T @ matrix[:, items].astype(np.int32)).tocoo()
    pairs = np.sort(np.c_[among[counts.row], items[counts.col]][counts.data >= min_count], axis=1)
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


def _joined(itemsets: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each sorted itemset with the last item of each later one that differs only there."""
    n, key = len(itemsets), np.array([pairs.max() + 1, 1])
    starts = np.flatnonzero(np.r_[True, (itemsets[1:, :-1] != itemsets[:-1, :-1]).any(axis=1)])
    n_later = np.r_[starts[1:], n].repeat(np.diff(np.r_[starts, n])) - np.arange(n) - 1
    _check(n_later.sum(), _MOST_CANDIDATES)
    first = np.arange(n).repeat(n_later)
    second = first + 1 + np.arange(len(first)) - (n_later.cumsum() - n_later).repeat(n_later)
    joined = np.c_[itemsets[first], itemsets[second, -1]]
    return joined[np.isin(joined[:, -2:] @ key, pairs @ key)]


def frequent_rules(data: Transactions, min_count: int, max_len: int) -> RuleSet:
    """All with one consequent, whatever their confidence. They are not counted."""
    pairs = itemsets = frequent_pairs(data, min_count, np.arange(data.n_items))
    levels, n_found = [], 0
    while len(itemsets):
        levels.append(itemsets)
        _check(n_found := n_found + len(itemsets), MOST_ITEMSETS)
        if itemsets.shape[1] == max_len:
            break
        itemsets = _joined(itemsets, pairs)
        itemsets = itemsets[data.store.count_each(itemsets) >= min_count]
    parts = [RuleSet.blank(0, len(levels) + 1)]
    for own in levels:
        for turn in range(length := own.shape[1]):
            rules = RuleSet.blank(len(own), len(levels) + 1)
            rules.items[:, :length], rules.n_left[:] = np.roll(own, turn, axis=1), length - 1
            parts.append(rules)
    return RuleSet.join(parts)
