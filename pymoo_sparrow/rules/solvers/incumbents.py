"""The points of the front so far, as compiled code reads them: what a new rule has to beat."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.rules.model.counter import first_at_least
from pymoo_sparrow.rules.model.ruleset import confidence_of, lift_of

# Verdicts of `wanted_length`, apart from a length.
DOMINATED, NEW = 0, 2**31


@by_reference
class Incumbents(NamedTuple):
    """The front's distinct points as the searches read them; fixed during a round."""

    key: np.ndarray  # group * (n_rows + 1) + count, ascending
    confidence: np.ndarray
    lift: np.ndarray
    tie_length: np.ndarray  # the longest rule that is worth having on this very point
    prunes: bool  # False if dominated rules are wanted too


@inline
def rivals(incumbents: Incumbents, n_rows: int, group: int, c: int) -> tuple[int, int]:
    """The range of points in this group with a count of at least c."""
    base = group * (n_rows + 1)
    return first_at_least(incumbents.key, base + c), first_at_least(
        incumbents.key, base + n_rows + 1
    )


@inline
def wanted_length(
    incumbents: Incumbents, span: tuple[int, int], n_rows: int, c: int, a: int, b: int
) -> int:
    """How long a rule with these counts may be and still be worth having."""
    confidence, lift = confidence_of(c, a), lift_of(c, a, b, n_rows)
    for k in range(span[0], span[1]):
        if (incumbents.confidence[k] >= confidence) & (incumbents.lift[k] >= lift):
            ties = incumbents.confidence[k] == confidence and incumbents.lift[k] == lift
            return (
                incumbents.tie_length[k]
                if ties and incumbents.key[k] % (n_rows + 1) == c
                else DOMINATED
            )
    return NEW
