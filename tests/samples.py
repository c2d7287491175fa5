"""Data that several test modules use."""

import numpy as np
import pandas as pd

MARKUP = [
    "=1+2",
    "<b>x</b>",
    "$a_1^$",
    "</script><script>document.title='x'</script>",
    "[red]\x1b[2J",
]
ODD = [
    ["salt, coarse", 'say "hi"'],
    [7, "7"],
    [2.5, "crème"],
    [("a", 1), "-x"],
    MARKUP[:2],
    MARKUP[2:],
]


def linked_table(seed, n=400):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    kind = np.where(x + rng.normal(size=n) > 0, "p", "q")
    return pd.DataFrame(
        {"x": x, "y": x + rng.normal(size=n), "kind": kind, "z": rng.integers(0, 4, n)}
    )
