"""Bounds that are written as text, against exact fractions."""

from fractions import Fraction

import numpy as np
import pytest

from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.items.bounds import greatest_float_upto, n_below

NUMBERS = {
    "float32": np.array([-1.5, 0, 0.1, 0.3, 7, 1e30], np.float32),
    "float64": np.array([-1.5, 0, 1e-300, 0.1, 0.3, 0.1 + 0.2, 7, 1e30]),
    "int8": np.array([-128, 0, 7, 127], np.int8),
    "int64": np.array([-(2**63), 7, 2**53, 2**53 + 1, 2**63 - 1]),
    "uint64": np.array([0, 2**63, 2**63 + 1, 2**64 - 1], np.uint64),
    "Python's": np.array([-(2**70), 7, 2**70, 2**70 + 1], object),
}
BOUNDS = [str(value) for levels in NUMBERS.values() for value in levels]
BOUNDS += ["0.09999999999", "0.10000000001", "6.5", f"{2**53}.5", "1e400", "-1e400", "1e-400"]


@pytest.mark.parametrize("kind", NUMBERS)
def test_a_number_is_compared_as_it_prints(kind):
    printed = [Fraction(str(level)) for level in NUMBERS[kind]]
    for bound in BOUNDS:
        assert n_below(NUMBERS[kind], bound, False) == sum(v < Fraction(bound) for v in printed)
        assert n_below(NUMBERS[kind], bound, True) == sum(v <= Fraction(bound) for v in printed)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize(
    ("bound", "below", "upto"),
    [
        ("1500-01-01", 0, 0),
        ("1969-12-31 23:59:59", 0, 1),
        ("2020", 1, 2),
        ("2020-01-01 00:00:00.000000001", 2, 2),
        ("2020-01-01 12:00", 2, 3),
        ("2300-01-01", 3, 3),
    ],
)
def test_a_date_is_compared_whatever_the_units_can_hold(unit, bound, below, upto):
    levels = np.array(["1969-12-31T23:59:59", "2020-01-01", "2020-01-01T12"], f"M8[{unit}]")
    assert (n_below(levels, bound, False), n_below(levels, bound, True)) == (below, upto)


def test_a_bound_of_another_kind_is_an_error():
    with pytest.raises(ValueError, match="'2020-01-01' is not a number"):
        n_below(np.array([1.5]), "2020-01-01", True)
    with pytest.raises(ValueError, match="'soon' is not a date"):
        n_below(np.array(["2020"], "M8[s]"), "soon", True)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_greatest_float_up_to_a_bound_prints_within_it_and_the_next_beyond(kind):
    rng = np.random.default_rng(0)
    drawn = [f"{rng.normal():.{rng.integers(1, 20)}f}e{rng.integers(-9, 9)}" for _ in range(300)]
    for bound in [*drawn, "0", "0.1", "7", "1e30", f"{2**53 + 1}"]:
        found = kind(greatest_float_upto(bound, np.dtype(kind)))
        following = np.nextafter(found, kind(np.inf))
        assert Fraction(value_text(found)) <= Fraction(bound) < Fraction(value_text(following))
    assert greatest_float_upto("1e400", np.dtype(kind)) == np.finfo(kind).max
    assert greatest_float_upto("-inf", np.dtype(kind)) == -np.inf
