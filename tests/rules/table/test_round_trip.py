"""For any data and any kind of rule, scoring the mined rules gives the mined figures.

`ROUND_TRIPS=500 pytest tests/rules/table/test_round_trip.py` tries more seeds.
"""

import os
import pickle

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import ARMProblem, Transactions, load_rules, mine_rules, save_rules, score_rules
from tests import awkward

SEEDS = range(int(os.environ.get("ROUND_TRIPS", 3)))
TABLE_KINDS = {
    "bins": {"recipe": "analyst", "numeric": "bins"},
    "the paper's bins": {"recipe": "paper"},
    "intervals": {"recipe": "analyst", "numeric": "intervals"},
    "the paper's intervals": {"recipe": "paper", "numeric": "intervals"},
    "fuzzy": {"recipe": "analyst", "numeric": "fuzzy"},
    "negations": {"recipe": "analyst", "numeric": "bins", "negate": True},
    "the paper's negations": {"recipe": "paper", "negate": True},
}
pytestmark = pytest.mark.filterwarnings(
    "ignore::pymoo_sparrow.NoRulesWarning", "error::RuntimeWarning"
)


def as_baskets(baskets, rng):
    return baskets, {}


def as_amounts(baskets, rng):
    return [{item: rng.integers(1, 9) for item in basket} for basket in baskets], {"utility": True}


def as_one_hot(baskets, rng):
    items = {str(item): item for basket in baskets for item in basket}.values()
    return pd.DataFrame({item: [item in basket for basket in baskets] for item in items}), {}


def as_lines(baskets, rng):
    lines = [(k, item, rng.integers(1, 9)) for k, basket in enumerate(baskets) for item in basket]
    frame = pd.DataFrame(lines, columns=["order", "thing", "amount"])
    return frame, {"id": "order", "item": "thing", "utility": "amount"}


def drawn_data(draw, kind):
    """Data is refused, and so drawn again, if two of its items would print alike."""
    while True:
        data, shared = draw()
        try:
            return data, shared, Transactions(data, **kind, **shared)
        except ValueError as error:
            assert "two items are both called" in str(error)


def drawn_worth(rng, known):
    """Weights, times or prices, or nothing."""
    prices = {item: int(rng.integers(1, 9)) for item in known.items}
    choices = [{}, {}, {"weights": rng.random(len(known))}]
    choices += [{"time": rng.random(len(known)), "half_life": 0.5}]
    choices += [{"utility": prices}] * (not known.intervals)
    return choices[rng.integers(len(choices))]


def assert_figures_survive(rng, folder, draw, kind):
    """`kind` are options for mining only; `draw` gives data, and those for scoring too."""
    data, shared, known = drawn_data(draw, kind)
    shared = drawn_worth(rng, known) | shared
    problem = ARMProblem(data, max_len=3, **kind, **shared)
    targets = known.column_names or known.items[: known.schema.n_plain]
    aim = [{}, {"target": [targets[rng.integers(len(targets))]]}][rng.integers(2)]
    # A front uses few of the items; random vectors reach the others.
    tables = [
        mine_rules(data, alpha=None, max_work=0.01, measures="all", **aim, **kind, **shared),
        problem.rules(rng.normal(-1, 2, (40, problem.n_var)), measures="all"),
    ]
    assert len(tables[1])
    for rules in tables:
        copies = {"as mined": rules, "pickled": pickle.loads(pickle.dumps(rules))}
        for suffix in (".json", ".parquet", ".csv", ".xlsx"):
            save_rules(rules, folder / f"rules{suffix}")
            copies[suffix] = load_rules(folder / f"rules{suffix}")
        for how, copy in copies.items():
            scored = score_rules(copy, data, measures="all", **shared)
            for table in (copy, scored):
                pd.testing.assert_frame_equal(table, rules, check_like=True, rtol=1e-9, obj=how)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", TABLE_KINDS)
def test_a_tables_rules_score_as_mined(tmp_path, kind, seed):
    rng = np.random.default_rng([seed, list(TABLE_KINDS).index(kind)])
    options = {**TABLE_KINDS[kind], "shape": "table"}
    assert_figures_survive(rng, tmp_path, lambda: (awkward.table(rng), {}), options)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shaped", [as_baskets, as_amounts, as_one_hot, as_lines])
def test_baskets_rules_score_as_mined(tmp_path, shaped, seed):
    rng = np.random.default_rng([seed, len(shaped.__name__)])
    options = {"negate": seed % 2 == 1}
    assert_figures_survive(rng, tmp_path, lambda: shaped(awkward.baskets(rng), rng), options)
