"""A least lift, and columns that may not face each other."""

import itertools

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from pymoo_sparrow import ARMProblem, exact_front, load_rules, mine_rules
from pymoo_sparrow.cli import main
from tests.plain import pairs, random_baskets

pytestmark = pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")


def plain_front(baskets, min_lift, apart):
    items, points = sorted(set().union(*baskets)), set()
    for sides in itertools.product(range(3), repeat=len(items)):
        left, right = (
            {x for x, side in zip(items, sides, strict=True) if side == k} for k in (1, 2)
        )
        c, a, b = (sum(own <= one for one in baskets) for own in (left | right, left, right))
        is_barred = left & apart and right & apart
        if left and right and c and not is_barred and c * len(baskets) / (a * b) >= min_lift:
            points.add((c / len(baskets), c / a, c * len(baskets) / (a * b)))
    return {p for p in points if not any(q != p and min(np.subtract(q, p)) >= 0 for q in points)}


@pytest.mark.parametrize("seed", range(12))
def test_the_front_is_that_of_the_rules_that_are_allowed(seed):
    baskets, min_lift, apart = random_baskets(seed), [0, 1.25][seed % 2], set("abcd"[seed % 3 :])
    front = exact_front(ARMProblem(baskets, min_lift=min_lift, apart=sorted(apart)))
    found = set(front[["support", "confidence", "lift"]].itertuples(index=False, name=None))
    assert found == plain_front(baskets, min_lift, apart)


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    tall = rng.random(4000) < 0.5
    heavy = rng.random(4000) < np.where(tall, 0.7, 0.3)
    plays = rng.random(4000) < np.where(tall & heavy, 0.8, 0.1)
    return pd.DataFrame({"tall": tall, "heavy": heavy, "plays": plays})


@pytest.mark.parametrize("shape", ["table", "onehot"])
def test_columns_that_stay_apart_may_share_a_side(people, shape):
    def names(side):
        return {item.partition("=")[0] for item in side}

    def sides(**options):
        rules = mine_rules(people, shape=shape, apart=["tall", "heavy"], **options)
        return [(names(left), names(right)) for left, right in pairs(rules)]

    assert ({"tall", "heavy"}, {"plays"}) in sides(target="plays")
    assert sides() and all({"plays"} in both for both in sides())


@pytest.mark.parametrize("shape", ["table", "onehot"])
def test_findings_keep_to_a_least_lift(people, shape):
    lifts = mine_rules(people, shape=shape, min_lift=2)["lift"]
    assert len(lifts) and lifts.min() >= 2


def test_the_command_takes_groups(people, tmp_path):
    people.to_csv(tmp_path / "d.csv", index=False)
    line = f"mine {tmp_path}/d.csv --apart tall,plays --apart heavy,plays -o {tmp_path}/r.json"
    CliRunner().invoke(main, line, catch_exceptions=False)
    assert {right for _, (right,) in pairs(load_rules(tmp_path / "r.json"))} <= {"tall", "heavy"}
    with pytest.raises(ValueError, match="apart must be groups of two or more names"):
        mine_rules(people, apart="tall")
