"""Other libraries' frames are read like pandas', and any other type is refused."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pymoo_sparrow import (
    ARMProblem,
    RuleClassifier,
    Transactions,
    exact_front,
    mine_rules,
    recommend,
    score_rules,
)
from tests.samples import linked_table

FRAMES = {
    "Polars": pl.from_arrow,
    "lazy Polars": lambda table: pl.from_arrow(table).lazy(),
    "Arrow table": lambda table: table,
    "Arrow batch": lambda table: table.to_batches()[0],
}
SERIES = {"Polars": pl.from_arrow, "Arrow": pa.chunked_array, "Arrow array": lambda array: array}
BASKETS = [["tea", "jam"]] * 30 + [["tea"]] * 10 + [["bun"]] * 50 + [["jam"], []]
TABLE = linked_table(0, 200).assign(kind=lambda table: table["kind"].mask(table.index % 9 == 0))
SHAPES = {
    "table": TABLE,
    "one-hot": pd.DataFrame(
        [{i: i in basket for i in ("tea", "jam", "bun")} for basket in BASKETS]
    ),
    "long": pd.DataFrame(
        [(k, item) for k, basket in enumerate(BASKETS) for item in basket],
        columns=["order", "item"],
    ),
    "lists": pd.DataFrame({"basket": BASKETS}),
    "numbered lists": pd.DataFrame({"order": range(len(BASKETS)), "basket": BASKETS}),
}


def in_arrow(frame):
    return pa.Table.from_pandas(frame).replace_schema_metadata()


def results(data):
    rules = mine_rules(data, max_work=0.05)
    front = exact_front(ARMProblem(data, max_len=2))
    return rules, front, score_rules(rules, data, rows=True), recommend(rules, data)


def assert_same_results(data, usual):
    for found, expected in zip(results(data), results(usual), strict=True):
        assert len(expected)
        pd.testing.assert_frame_equal(found, expected)
        assert found.attrs == expected.attrs


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("library", FRAMES)
def test_a_frame_of_any_shape_gives_what_pandas_gives(library, shape):
    assert_same_results(FRAMES[library](in_arrow(SHAPES[shape])), SHAPES[shape])


@pytest.mark.parametrize("library", SERIES)
@pytest.mark.parametrize("items", [{"tea": "tea", "jam": "jam"}, {"tea": 1, "jam": 2**53 + 1}])
def test_a_series_of_lists_is_baskets(library, items):
    baskets = [[items.get(item, 2 * items["tea"]) for item in basket] for basket in BASKETS]
    array = pa.array(baskets)
    assert_same_results(SERIES[library]([array] if library == "Arrow" else array), baskets)


@pytest.mark.parametrize("library", SERIES)
def test_weights_may_be_another_librarys_series(library):
    weights = np.linspace(1, 3, len(BASKETS))
    series = SERIES[library]([weights] if library == "Arrow" else pa.array(weights))
    pd.testing.assert_frame_equal(
        mine_rules(BASKETS, weights=series), mine_rules(BASKETS, weights=weights)
    )


@pytest.mark.parametrize("library", FRAMES)
def test_arrows_types_keep_their_values_beside_a_gap(library):
    columns = {
        "large": pa.array([2**53, 2**53 + 1, None]),
        "unsigned": pa.array([2**63, 2**63 + 1, None], pa.uint64()),
        "small": pa.array([1, 2, None], pa.int8()),
        "single": pa.array([0.1, 0.2, None], pa.float32()),
        "decimal": pa.array([Decimal("0.10"), Decimal("0.25"), None]),
        "flag": pa.array([False, True, None]),
        "day": pa.array([datetime.date(2020, 1, 1), datetime.date(2300, 1, 1), None]),
        "coded": pa.array(["a", "b", None]).dictionary_encode(),
    }
    data = Transactions(FRAMES[library](pa.table(columns)))
    assert data.items == (
        *(f"large={2**53}", f"large={2**53 + 1}", f"unsigned={2**63}", f"unsigned={2**63 + 1}"),
        *("small=1", "small=2", "single=0.1", "single=0.2", "decimal=0.1", "decimal=0.25"),
        *("flag=False", "flag=True", "day=2020-01-01", "day=2300-01-01", "coded=a", "coded=b"),
    )
    assert [data.rows([item]).tolist() for item in data.items] == [[0], [1]] * len(columns)


@pytest.mark.parametrize("library", FRAMES)
def test_the_classifier_takes_them_too(library):
    X, y = TABLE.drop(columns="y"), TABLE["y"] > 0
    foreign = FRAMES[library](in_arrow(X))
    usual = RuleClassifier(max_work=0.02).fit(X, y)
    model = RuleClassifier(max_work=0.02).fit(foreign, pl.Series(y.to_numpy()))
    assert len(usual.rules_) > 1 and model.feature_names_in_.tolist() == list(X)
    pd.testing.assert_frame_equal(model.rules_, usual.rules_)
    np.testing.assert_array_equal(usual.predict(foreign), usual.predict(X))


class UnknownFrame:
    """Like Polars' frames, it iterates over its columns."""

    def __iter__(self):
        return iter([["x", "y"], ["p", "q"]])

    def __len__(self):
        return 2


@pytest.mark.parametrize(
    "data",
    [UnknownFrame(), {"a": ["x"], "b": ["p"]}, TABLE.groupby("z"), pl.col("a"), b"a,b", 7, None],
    ids=lambda data: type(data).__name__,
)
def test_any_other_type_is_refused_by_name(data):
    rules = mine_rules(BASKETS)
    for use in (Transactions, mine_rules, ARMProblem):
        with pytest.raises(TypeError, match=f"must be a DataFrame.*got {type(data).__name__}"):
            use(data)
    for use in (score_rules, recommend):
        with pytest.raises(TypeError, match=f"must be a DataFrame.*got {type(data).__name__}"):
            use(rules, data)
