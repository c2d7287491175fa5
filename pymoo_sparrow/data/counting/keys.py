"""Random numbers for a table's rows that follow from what they hold, not from where they stand."""

import numpy as np
import pandas as pd
from pandas.util import hash_array, hash_pandas_object

from pymoo_sparrow.data.columns.types import indexable

# Rows that repeat this seldom within a part hardly repeat across the parts either.
_FEW_REPEATS = 0.01
_ODD = np.uint64(0x9E3779B97F4A7C15)  # any large odd number spreads small ones over 64 bits


def hash_rows(frame: pd.DataFrame, _: int = 0) -> np.ndarray:
    hashes = np.zeros(len(frame), np.uint64)
    for name in sorted(frame.columns, key=str):
        hashes = hashes * _ODD + hash_pandas_object(indexable(frame[name]), index=False).to_numpy()
    return hashes


def told_apart(hashes: np.ndarray) -> tuple[np.ndarray, float]:
    """Keys that differ for equal rows too, and the share of rows that repeat an earlier one."""
    in_order = np.sort(hashes)
    is_first = np.append(True, in_order[1:] != in_order[:-1])[: len(hashes)]
    if is_first.all():
        return hashes, 0.0
    places = np.arange(len(hashes))
    copy_number = np.empty(len(hashes), np.uint64)
    copy_number[hashes.argsort()] = places - np.maximum.accumulate(places * is_first)
    return hashes + copy_number * _ODD, 1 - is_first.mean()


def keyed(frame: pd.DataFrame, part: int) -> pd.DataFrame:
    """One of several parts that cannot see each other, with keys for its index.

    Where rows often repeat, equal ones in two parts must not be drawn together.
    """

    keys, repeats = told_apart(hash_rows(frame))
    if repeats > _FEW_REPEATS:
        keys = hash_array(keys) + np.uint64(part)
    return frame.set_axis(keys)


def chances(keys: pd.Index, purpose: int, seed: int) -> np.ndarray:
    """A draw from [0, 1) for each key."""
    salt = np.random.default_rng([purpose, seed]).integers(2**64, dtype=np.uint64)
    return (hash_array(keys.to_numpy(np.uint64) ^ salt) >> np.uint64(11)) / 2.0**53
