"""Slow, obviously right versions of what the package does fast."""

import itertools
import math
import re
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np


def random_baskets(seed, n_items=6):
    """Small baskets with planted associations, near-copies and sometimes a constant item."""
    rng = np.random.default_rng(seed)
    n_rows = max(int(rng.choice([8, 25, 90, 300])), n_items)
    held = rng.random((n_rows, n_items)) < rng.uniform(0.15, 0.7, n_items)
    for _ in range(3):
        i, j, k = rng.choice(n_items, 3, replace=False)
        planted = held[:, j] & held[:, k] if rng.random() < 0.5 else held[:, j]
        held[:, i] = planted ^ (rng.random(n_rows) < rng.choice([0, 0.03, 0.15]))
    held[:, 0] |= rng.random() < 0.15
    held[:n_items] |= np.eye(n_items, dtype=bool) | np.eye(n_items, k=1, dtype=bool)
    return [{"abcdefghij"[k] for k in np.flatnonzero(row)} for row in held]


def tall_baskets(seed):
    """The same in 1,100 rows, with two or three items on only four of them."""
    rng = np.random.default_rng(seed)
    common = random_baskets(seed)
    rare = set(rng.choice(list("abcdef"), 2 + seed % 2, replace=False).tolist())
    baskets = [common[k] - rare for k in rng.integers(len(common), size=1100)]
    rows = rng.choice(len(baskets), 5, replace=False)
    for item in sorted(rare):
        for row in rng.choice(rows, 4, replace=False):
            baskets[row].add(item)
    return baskets


_choose = cache(math.comb)


@cache
def fisher(both, a, b, n):
    ways = sum(_choose(a, k) * _choose(n - a, b - k) for k in range(both, min(a, b) + 1))
    return ways / math.comb(n, b)


def admitted(
    baskets,
    *,
    productive=False,
    target=None,
    per_consequent=False,
    antecedents=None,
    consequents=None,
    not_antecedents=(),
    not_consequents=(),
    max_len=None,
    min_count=1,
    min_support=0,
    max_support=1,
    min_confidence=0,
    alpha=None,
):
    """{(antecedent, consequent): (count, antecedent count, consequent count)} for every rule."""
    items, n = set().union(*baskets), len(baskets)
    left = set(antecedents or items) - set(not_antecedents)
    right = (set(consequents or items) - set(not_consequents)) & set(target or items)
    if target and len(right) == 1:
        left -= right
    single = bool(target) or per_consequent
    longest = max(2, *(len(basket & (left | right)) for basket in baskets))
    distinct = Counter(map(frozenset, baskets))
    count = cache(lambda itemset: sum(k for basket, k in distinct.items() if itemset <= basket))

    possible = []
    for sides in itertools.product(range(3), repeat=len(items)):
        x, y = (
            frozenset(i for i, s in zip(sorted(items), sides, strict=True) if s == k)
            for k in (1, 2)
        )
        fits = len(x | y) <= min(max_len or longest, longest) and not (single and len(y) > 1)
        if x and y and x <= left and y <= right and fits:
            possible.append((x, y))
    tests = {}
    for x, y in possible:
        tests.setdefault(len(x | y), set()).add((x, y) if single else frozenset((x, y)))

    def earns_place(item, side, other):
        rest = side - {item}
        table = count(side | other), count(side), count(rest | other), count(rest)
        if not rest:
            return True
        if table[0] * table[3] <= table[1] * table[2]:
            return False
        return alpha is None or fisher(*table) <= alpha / len(left | right) ** 2

    rules = {}
    for x, y in possible:
        c, a, b = count(x | y), count(x), count(y)
        if c < min_count or not min_support <= c / n <= max_support or c / a < min_confidence:
            continue
        if alpha and fisher(c, a, b, n) > alpha / len(tests) / len(tests[len(x | y)]):
            continue
        if (alpha or productive) and not (
            all(earns_place(i, x, y) for i in x) and all(earns_place(i, y, x) for i in y)
        ):
            continue
        rules[x, y] = c, a, b
    return rules


def pareto(rules, single):
    """The rules that no other (with the same consequent, if `single`) dominates."""
    points = {
        rule: (rule[1] if single else None, c, Fraction(c, a), Fraction(c, a * b))
        for rule, (c, a, b) in rules.items()
    }
    distinct = set(points.values())
    best = {
        p
        for p in distinct
        if not any(
            q != p and q[0] == p[0] and all(q[k] >= p[k] for k in (1, 2, 3)) for q in distinct
        )
    }
    return {rule: rules[rule] for rule, point in points.items() if point in best}


def as_counts(table, n_rows):
    """A rule table in the form that `admitted` returns."""
    a, b = (
        np.rint(table[f"{side} support"] * n_rows).astype(int)
        for side in ("antecedent", "consequent")
    )
    sides = zip(table["antecedents"], table["consequents"], strict=True)
    return dict(zip(sides, zip(table["count"], a, b, strict=True), strict=True))


def holds(label, frame):
    """Which rows a table's item is on, by reading its label in plain pandas."""
    if found := re.fullmatch(r"(?:(\S+) < )?(.+?) (<=|>) (\S+)", label):
        low, name, sign, bound = found.groups()
        inside = frame[name] <= float(bound) if sign == "<=" else frame[name] > float(bound)
        return inside & (frame[name] > float(low)) if low else inside
    name, value = label.removeprefix("not ").split("=", 1)
    equal = frame[name] == (float(value) if frame[name].dtype.kind in "if" else value)
    return ~equal & frame[name].notna() if label.startswith("not ") else equal


def recount(rules, frame):
    def count(items):
        return np.all([holds(label, frame) for label in items], axis=0).sum()

    sides = zip(rules["antecedents"], rules["consequents"], strict=True)
    return {(x, y): (count(x | y), count(x), count(y)) for x, y in sides}


def pairs(rules):
    return [
        (set(x), set(y)) for x, y in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]
