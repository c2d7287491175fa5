"""Tall and Dask tables are searched in a sample, but counted as the whole frame is."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import ARMProblem, mine_rules, score_rules
from pymoo_sparrow.data.columns.guessing import as_stored
from pymoo_sparrow.data.counting import coded, partitions, sampling
from pymoo_sparrow.data.items.bins import between, cut_text
from pymoo_sparrow.options.data import Reading
from tests import awkward

N_ROWS = 6000
COLUMNS = awkward.QUANTITIES | awkward.OTHERS


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(sampling, "TALL_ROWS", 5000)
    monkeypatch.setattr(partitions, "_SLICE_ROWS", N_ROWS // 3)
    with dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False}):
        yield


def in_dask(frame):
    return dd.from_pandas(frame, npartitions=3)


@pytest.fixture(params=[in_dask, lambda frame: frame], ids=["Dask", "tall"])
def in_parts(request):
    return request.param


def with_noise(**columns):
    """Only a table with a measurement counts as tall."""
    return pd.DataFrame({**columns, "noise": np.random.default_rng(0).random(N_ROWS)})


@pytest.mark.parametrize("kind", COLUMNS)
def test_every_dtype_is_counted_as_in_the_whole_frame(in_parts, kind):
    rng = np.random.default_rng(0)
    ranks = np.sort(rng.integers(0, 100, N_ROWS))  # so that no part looks like another
    gaps = rng.random(N_ROWS) < 0.05
    frame = with_noise(v=awkward.with_gaps(COLUMNS[kind](ranks), gaps), y=ranks // 20 % 2 == 0)
    for numeric in ("intervals", "bins"):
        rules = mine_rules(
            in_parts(frame), target="y", antecedents="v", numeric=numeric, alpha=None, max_work=0.02
        )
        assert len(rules) and "6,000 rows in 3 part(s)" in rules.attrs["notes"][-1]
        pd.testing.assert_frame_equal(rules, score_rules(rules, frame))
        if kind in awkward.QUANTITIES and numeric == "intervals":
            assert rules["confidence"].max() == 1


@pytest.mark.parametrize("kind", awkward.QUANTITIES)
def test_a_cut_between_any_two_values_parts_just_those(kind):
    rng = np.random.default_rng(0)
    ranks = rng.permutation(100)
    series = awkward.with_gaps(awkward.QUANTITIES[kind](ranks), ranks == 50)
    column = as_stored("v", series)
    cuts = tuple(map(cut_text, column.levels[:-1], column.levels[1:], strict=True))
    expected = np.where(series.isna(), -1, ranks - (series.isna().any() & (ranks > 50)))
    np.testing.assert_array_equal(
        coded.ByCuts(column.type, cuts).codes(series, Reading()), expected
    )
    for k, ends in enumerate(zip([None, *cuts], [*cuts, None], strict=True)):
        assert between(column.type, *ends).places(column).tolist() == [k]


@pytest.mark.parametrize("n_cuts", [1, 2, 3, 4, 7, 8, 9, 1023])
def test_the_search_without_branches_equals_numpys(n_cuts):
    cuts = np.sort(np.random.default_rng(n_cuts).normal(size=n_cuts))
    values = np.r_[cuts, np.nextafter(cuts, 9), np.nextafter(cuts, -9), -np.inf, np.inf]
    found = coded._cuts_below(np.append(values, np.nan), cuts)
    assert found.tolist() == [*cuts.searchsorted(values), -1]


@pytest.mark.parametrize(
    ("first", "others", "value"),
    [
        ([f"1.{k}" for k in range(10, 40)] + ["1.1"], ["1.10", "beta"], "1.10"),
        ([f"{k}" for k in range(1, 30)], ["01", "1", "beta"], "1"),
        ([f"2020-01-{k:02}" for k in range(1, 9)], ["2020-01-01", "soon"], "2020-01-01"),
        (["RED", "blue"], ["red", "red", "Blue"], "red"),
    ],
)
def test_a_part_that_looks_like_another_type_is_read_as_the_whole_is(
    in_parts, first, others, value
):
    texts = pd.Series([*np.resize(first, N_ROWS // 3), *np.resize(others, 2 * N_ROWS // 3)])
    frame = with_noise(v=texts, y=texts.str.lower() == value)
    rules = mine_rules(in_parts(frame), target="y=True", max_work=0.02)
    assert "3 part(s)" in rules.attrs["notes"][-1]
    assert rules[["antecedents", "count", "confidence"]].to_numpy().tolist() == [
        [{f"v={value}"}, frame["y"].sum(), 1]
    ]


def test_dates_keep_their_order_in_a_part_that_could_be_read_either_way(in_parts):
    days = np.sort(np.random.default_rng(0).integers(1, 28, N_ROWS))
    frame = with_noise(v=[f"{day:02}/03/2021" for day in days], y=days <= 5)
    rules = mine_rules(in_parts(frame), target="y=True", max_work=0.02)
    assert rules[["antecedents", "count"]].to_numpy().tolist() == [
        [{"v < 2021-03-06"}, frame["y"].sum()]
    ]


def test_the_seed_chooses_the_sample(in_parts):
    frame = with_noise().assign(y=lambda frame: frame["noise"] > 0.5)

    def cuts(seed):
        return tuple(mine_rules(in_parts(frame), numeric="bins", seed=seed)["antecedents"])

    assert len({cuts(seed) for seed in range(4)}) == 4
    assert cuts(3) == cuts(3)


def test_a_problem_on_dask_counts_any_vector_as_the_whole_frame_does():
    rng = np.random.default_rng(0)
    ranks = rng.integers(0, 100, (len(awkward.QUANTITIES), N_ROWS))
    pairs = zip(awkward.QUANTITIES.items(), ranks, strict=True)
    frame = pd.DataFrame({name: make(own) for (name, make), own in pairs})
    problem = ARMProblem(in_dask(frame), max_len=3, shape="table")
    rules = problem.rules(rng.normal(size=(200, problem.n_var)))
    assert len(rules) > 100
    pd.testing.assert_frame_equal(rules, score_rules(rules, frame))
