"""Data whose true relations are known."""

import numpy as np
import pandas as pd

from tests.plain import pairs


def copied(rng, source, share, values):
    """Equal to `source` on about this share of the rows, and random on the others."""
    return np.where(rng.random(len(source)) < share, source, rng.choice(values, len(source)))


def chain_of_categories(seed, n=2000):
    """a drives b, b drives c, and d is noise."""
    rng, values = np.random.default_rng(seed), list("pqr")
    a, d = rng.choice(values, (2, n))
    b = copied(rng, a, 0.7, values)
    return pd.DataFrame({"a": a, "b": b, "c": copied(rng, b, 0.7, values), "d": d})


def chain_of_quantities(seed, n=2000):
    steps = np.random.default_rng(seed).normal(size=(n, 4))
    steps[:, :3] = steps[:, :3].cumsum(axis=1)
    return pd.DataFrame(steps, columns=list("abcd")).round(2)


def shop(seed, n=3000):
    """One-hot. a brings b, c brings d, e with f brings g, and h keeps i away."""
    rng = np.random.default_rng(seed)
    held = pd.DataFrame(rng.random((n, 12)) < 0.15, columns=list("abcdefghijkl"))
    held["b"] |= held["a"] & (rng.random(n) < 0.8)
    held["d"] |= held["c"] & (rng.random(n) < 0.4)
    held["g"] |= held["e"] & held["f"]
    held["i"] = ~held["h"] & (rng.random(n) < 0.5)
    return held


def as_baskets(held):
    return [held.columns[row].tolist() for row in held.to_numpy()]


def columns_of(side):
    return {item.condition.column.name for item in side}


def links(rules):
    """The pairs of columns that face each other in some rule, each as its names in order."""
    return {
        "".join(sorted((x, y)))
        for left, right in pairs(rules)
        for x in columns_of(left)
        for y in columns_of(right)
    }


def itemsets(rules):
    return [left | right for left, right in pairs(rules)]
