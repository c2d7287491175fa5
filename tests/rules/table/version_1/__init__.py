"""Rule files as release 0.1.0 (commit ec86232) wrote them, and the data that they came from.

Each is `mine_rules(data, max_len=3, **options)` of one of the cases. Never write them anew.
"""

import numpy as np
import pandas as pd

# No random numbers, so that no new NumPy can change the data.
_K = np.arange(120)
_X = (_K * 37 % 120) / 10 - 3
TABLE = pd.DataFrame(
    {
        "x": np.where(_K % 17 == 0, np.nan, _X),
        "n": (_X * 2).astype(int) + _K % 7,
        "kind": np.select([_K % 13 == 0, _X < 0, _X < 5], [None, "p", "q"], "r"),
        "shade": np.where((_X > 0) ^ (_K % 11 == 0), "dark", "light"),
    }
)
DATES = pd.DataFrame(
    {
        "day": pd.Timestamp("2021") + pd.to_timedelta(_K * 37 % 120 * 3, "D"),
        "moment": pd.Timestamp("2021") + pd.to_timedelta(_K * 37 % 120 + _K % 23, "min"),
        "shade": TABLE["shade"],
    }
)
BASKETS = [["tea", "jam"], ["tea"], ["coffee"], ["coffee", "bun"], ["jam"], ["not bad", "bun"]] * 20
ODD = [
    ["salt, coarse", 'say "hi"'],
    [7, "7"],
    [2.5, "crème"],
    [("a", 1), "-x"],
    ["=1+2", "\x1b[2J"],
    ["not bad", "a=b"],
    ["x > 3", "x is low"],
    ["Red", "x"],
    ["red", "y"],
] * 20
CASES = {
    "intervals": (TABLE, {"max_rules": 8}),
    "bins": (TABLE, {"recipe": "paper", "measures": "conviction", "fronts": 2}),
    "dates": (DATES, {"max_rules": 8}),
    "fuzzy": (TABLE, {"numeric": "fuzzy", "per_consequent": True, "max_rules": 1}),
    "table_negations": (TABLE, {"numeric": "bins", "negate": True, "target": "kind"}),
    "basket_negations": (BASKETS, {"negate": True, "per_consequent": True, "max_rules": 1}),
    "odd_items": (ODD, {"per_consequent": True}),
}
