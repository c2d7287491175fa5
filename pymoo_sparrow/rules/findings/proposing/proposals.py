"""Rules that are put forward for a model."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import allocating, inner
from pymoo_sparrow.rules.model.ruleset import copy_sorted


class Proposals(NamedTuple):
    antecedents: np.ndarray  # (room, width), ascending, padded with -1
    conclusions: np.ndarray  # positions among the outcome's
    ranks: np.ndarray  # the higher the more promising; -inf if it is not to be proposed
    gains: np.ndarray  # estimated deviances
    size: np.ndarray  # (1,) how many there are


@allocating
def new_proposals(room: int, width: int) -> Proposals:
    conclusions, size = np.zeros(room, np.int64), np.zeros(1, np.int64)
    return Proposals(np.full((room, width), -1), conclusions, np.zeros(room), np.zeros(room), size)


@inner
def propose(
    proposals: Proposals, items: np.ndarray, conclusion: int, rank: float, gain: float
) -> None:
    at = proposals.size[0]
    own = proposals.antecedents[at]
    for k in range(len(own)):
        own[k] = -1
    copy_sorted(items, own)
    proposals.conclusions[at], proposals.ranks[at], proposals.gains[at] = conclusion, rank, gain
    proposals.size[0] += 1


def best_first(
    found: Proposals, rows: np.ndarray, held: list[tuple[int, ...]]
) -> tuple[np.ndarray, np.ndarray]:
    """The antecedents and conclusions in these rows: each once, and none that is `held` already."""
    rows = rows[found.ranks[rows] > -np.inf]
    rows = rows[np.argsort(-found.ranks[rows], kind="stable")]
    keys = map(tuple, np.column_stack((found.conclusions[rows], found.antecedents[rows])).tolist())
    first = dict.fromkeys(held, -1)
    for row, key in zip(rows.tolist(), keys, strict=True):
        first.setdefault(key, row)
    rows = np.array(list(first.values())[len(held) :], np.int64)
    return found.antecedents[rows], found.conclusions[rows]
