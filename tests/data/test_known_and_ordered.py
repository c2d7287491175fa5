"""Counting where columns are known, and putting data in its standard order."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import ARMProblem, Transactions
from pymoo_sparrow.data.counting import sampling
from pymoo_sparrow.data.counting.ordering import in_standard_order
from tests import plain
from tests.samples import linked_table


def with_blanks(n):
    table = linked_table(0, n).round(2)
    gaps = np.random.default_rng(1).random(table.shape) < [0.2, 0, 0.3, 0]
    return table.mask(gaps).assign(z=table["z"].map("z{}".format))


def some_items(data, rng):
    """The plain items, and some intervals of each quantity."""
    items = []
    for k, column in enumerate(data.schema.column_of.tolist()):
        if steps := data.intervals.by_base.get(k):
            ends = (rng.choice(len(steps.steps), 2, replace=False) for _ in range(3))
            items += [steps.item(*sorted(own.tolist())) for own in ends]
        elif column not in data.schema.steps:
            items.append(k)
    return items


@pytest.mark.parametrize("in_parts", [False, True], ids=["in memory", "in parts"])
def test_count_known_equals_counting_in_pandas(monkeypatch, in_parts):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 500)
    table, rng = with_blanks(3000), np.random.default_rng(0)
    with dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False}):
        source = dd.from_pandas(table, npartitions=3) if in_parts else table
        data = ARMProblem(source, recipe="analyst", numeric="intervals").space.data
        itemsets, among = rng.choice(some_items(data, rng), (2, 100, 2))
        for own in (itemsets, among):
            own[np.arange(2) >= rng.integers(0, 3, (100, 1))] = -1
        counts = data.store.count_known(itemsets, among)
        assert bool(data.samples) == in_parts and (counts < data.store.count_each(itemsets)).any()
    for items, others, count in zip(itemsets.tolist(), among.tolist(), counts, strict=True):
        names = [data.label(k).condition.column.name for k in others if k >= 0]
        held = [plain.holds(data.label(k), table) for k in items if k >= 0]
        assert count == np.all([table[names].notna().all(axis=1), *held], axis=0).sum()


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (with_blanks(400), {"recipe": "analyst", "numeric": "intervals"}),
        (with_blanks(400), {"recipe": "analyst", "numeric": "bins", "negate": True}),
        (pd.DataFrame(np.random.default_rng(0).random((400, 12)) < 0.3).add_prefix("i"), {}),
    ],
    ids=["intervals", "negations", "one-hot"],
)
def test_the_standard_order_is_one_for_any_shuffle_and_loses_nothing(frame, options):
    seen = []
    for seed in range(3):
        mixed = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        original = Transactions(mixed.reset_index(drop=True), **options)
        ordered = in_standard_order(original)
        items = some_items(ordered.data, np.random.default_rng(0))
        *old, padding = ordered.to_original(np.array([*items, -1])).tolist()
        labels = [ordered.data.label(k) for k in items]
        assert padding == -1 and labels == [original.label(k) for k in old]
        rows = np.array([ordered.data.holds([k]) for k in items]).T.tolist()
        assert sorted(rows) == sorted(np.array([original.holds([k]) for k in old]).T.tolist())
        seen.append((labels, rows, {k: own.tolist() for k, own in ordered.data.blanks.items()}))
    assert seen[0] == seen[1] == seen[2]
