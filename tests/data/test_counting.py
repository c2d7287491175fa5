"""The counting kernels, bins and Fisher's test against plain versions."""

import platform

import numba
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from pymoo_sparrow import Transactions
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.packing import n_set, pack_rows
from pymoo_sparrow.data.shapes.item_rows import from_sparse, pick_items
from pymoo_sparrow.rules.model.fisher import log_p_values


@pytest.mark.parametrize("n_rows", [1, 63, 64, 65, 700, 6000])
def test_counts_of_common_and_rare_items_equal_plain_counts(n_rows):
    rng = np.random.default_rng(n_rows)
    held = rng.random((n_rows, 12)) < np.geomspace(0.9, 0.001, 12)
    held[:2] = True
    data = Transactions(sparse.csr_array(held))
    assert n_rows < 6000 or 0 < (data.sets.slot < 0).sum() < 12
    for size in range(1, 5):
        itemsets = np.array([rng.choice(12, size, replace=False) for _ in range(40)])
        expected = [np.flatnonzero(held[:, items].all(axis=1)).tolist() for items in itemsets]
        assert [data.rows(items.tolist()).tolist() for items in itemsets] == expected
        counts = data.store.count_each(itemsets)
        assert counts.tolist() == list(map(len, expected))


@pytest.mark.parametrize("n_rows", [0, 1, 7, 63, 64, 65, 200])
def test_row_r_is_packed_as_bit_r(n_rows):
    held = np.random.default_rng(n_rows).random((n_rows, 3)).T < 0.5
    expected = [
        [sum(1 << int(r) for r in np.flatnonzero(own[k : k + 64])) for k in range(0, n_rows, 64)]
        for own in held
    ]
    assert pack_rows(held).tolist() == expected and pack_rows(held[0]).tolist() == expected[0]
    assert n_set(pack_rows(held)).tolist() == held.sum(axis=1).tolist()


@pytest.mark.parametrize("amounts", [False, True])
@pytest.mark.parametrize(
    ("held", "lacked"), [([], []), ([4, 0, 0, -1], []), ([], [-1, 2]), ([3, -1, 1], [1, 1, -1, 4])]
)
def test_picked_items_are_those_columns_of_the_matrix(held, lacked, amounts):
    matrix = np.random.default_rng(0).integers(0, 3, (40, 6))
    matrix[:, -1] = 0  # what -1 picks
    rows = from_sparse(sparse.csr_array(matrix[:, :-1]), amounts)
    names = list(range(len(held + lacked)))
    picked = pick_items(rows, names, np.array(held, int), np.array(lacked, int))
    present = np.hstack([matrix[:, held] > 0, matrix[:, lacked] == 0])
    found = np.split(picked.row_items, picked.row_start[1:-1])
    assert [own.tolist() for own in found] == [np.flatnonzero(row).tolist() for row in present]
    worth = np.hstack([matrix[:, held], 0 * matrix[:, lacked]])[present]
    assert picked.values.tolist() == worth.tolist() if amounts else picked.values is None


def test_counting_compiles_to_vector_popcount_where_the_processor_has_it():
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    if not (features.get("avx2") or platform.machine() in ("aarch64", "arm64")):
        pytest.skip("no vector instructions to look for")
    compiled = numba.njit(row_sets.count_both.py_func)
    assert compiled(np.array([7, 1], np.uint64), np.array([5, 1], np.uint64)) == 3
    signature = compiled.signatures[0]
    assert "llvm.ctpop.v" in compiled.inspect_llvm(signature)
    if features.get("avx512vpopcntdq"):
        assert "vpopcntq" in compiled.inspect_asm(signature)


def test_fishers_test_equals_scipys():
    rng = np.random.default_rng(0)
    for n in (1, 5, 40, 3000, 2_000_000):
        a, b = rng.integers(0, n + 1, (2, 200))
        near = a * b / n + rng.normal(0, 3, 200) * np.sqrt(a * b / n)
        both = near.clip(np.maximum(0, a + b - n), np.minimum(a, b)).astype(int)
        expected = stats.hypergeom.sf(both - 1, n, a, b)
        logs = log_p_values(np.column_stack((both, a, b, np.full(200, n))))
        np.testing.assert_allclose(np.exp(logs), expected, rtol=1e-6, atol=1e-300)


COLUMNS = {
    "decimals": lambda rng: rng.normal(5, 2, 300).round(1),
    "tiny": lambda rng: rng.normal(0, 1e-9, 300),
    "close": lambda rng: 1e6 + rng.random(300) / 100,
    "whole": lambda rng: rng.integers(-50, 5000, 300),
    "float32": lambda rng: rng.normal(5, 2, 300).round(1).astype(np.float32),
    "mostly zero": lambda rng: rng.exponential(900, 300).round() * (rng.random(300) < 0.2),
    "gaps": lambda rng: np.where(rng.random(300) < 0.2, np.nan, rng.lognormal(0, 2, 300)),
}


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize(
    "options", [{}, {"binning": "quantile"}, {"numeric": "intervals"}], ids=str
)
def test_a_label_selects_exactly_its_rows(kind, options):
    for seed in range(5):
        frame = pd.DataFrame({"v": COLUMNS[kind](np.random.default_rng(seed))})
        data = Transactions(frame, shape="table", **options)
        assert sum(data.count([item]) for item in data.items) == frame["v"].count()
        for label in data.items:
            bounds = [part for part in label.split() if part[-1].isdigit()]
            assert all(len(bound) <= 15 for bound in bounds)
            held = eval(label.replace(" v <=", " v) & (v <=").join("()"), {"v": frame["v"]})
            assert data.rows([label]).tolist() == np.flatnonzero(held).tolist()


def test_equal_width_bins_are_those_of_pandas_cut():
    values = pd.Series(np.random.default_rng(0).lognormal(0, 1, 500).round(1))
    data = Transactions(pd.DataFrame({"v": values}))
    assert [data.count([item]) for item in data.items] == pd.cut(values, 10).value_counts(
        sort=False
    ).tolist()


def test_quantile_bins_still_split_a_column_that_is_mostly_zeros():
    values = np.r_[np.zeros(920), np.arange(1, 81)]
    data = Transactions(pd.DataFrame({"v": values}), recipe="analyst", shape="table")
    assert [data.count([item]) for item in data.items] == [920, 20, 20, 20, 20]


def test_infinite_values_fall_in_the_outer_bins():
    data = Transactions(pd.DataFrame({"v": [-np.inf, *np.linspace(0, 1, 30), np.inf]}))
    assert data.rows([data.items[0]])[0] == 0 and data.rows([data.items[-1]])[-1] == 31
