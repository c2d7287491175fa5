"""ARMProblem: the paper's encoding, its repair, and the paper's five sets."""

import copy
import pickle
from itertools import product

import moocore
import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from scipy import sparse

from problems import get_problem, load_table
from problems.datasets import as_in_paper
from pymoo_sparrow import (
    AWSSA,
    ARMProblem,
    RowSampling,
    RuleSSA,
    Transactions,
    UnprovenFrontWarning,
    exact_front,
    score_rules,
)
from tests import plain
from tests.algorithms.seeds import SEEDS, RandomSearch, median_of

PAPER = {"iris": 43, "australian": 98, "flag": 340, "abalone": 83, "wine": 117}
BASKETS = plain.random_baskets(4, n_items=9)
FROM_ROWS = [AWSSA(), NSGA2(30, sampling=RowSampling())]


@pytest.mark.parametrize("repair", [True, False])
def test_the_papers_table_4(repair):
    problem = ARMProblem([[0, 1, 2, 3, 4], [3, 4], [0]], repair=repair)
    x = np.array([-1, 0.1, 1.1, 1.2, 2, -2, -0.2, -3, 4.1, 3])
    rule = problem.rules(x).iloc[0]
    assert (rule["antecedents"], rule["consequents"]) == ({3, 4}, {1, 2})
    assert problem.evaluate(x, return_values_of=["F"]).tolist() == [-1 / 3, -0.5, -1.5]


def plainly_repaired(x, items, baskets):
    presence, side = (dict(zip(items, half, strict=True)) for half in np.split(x, 2))
    chosen = set()
    for item in sorted(items, key=lambda item: -presence[item]):
        fits = any(chosen | {item} <= basket and len(basket) > 1 for basket in baskets)
        if fits and (presence[item] > 0 or len(chosen) < 2):
            chosen.add(item)
    left = {item for item in chosen if side[item] > 0} or {max(chosen, key=side.get)}
    left -= {min(chosen, key=side.get)}
    return left, chosen - left


def test_the_repair_equals_a_plain_one_and_always_gives_a_rule():
    for seed in range(8):
        baskets = [*plain.random_baskets(seed, n_items=9), {"lonely"}]
        problem = ARMProblem(baskets)
        for x in np.random.default_rng(seed).normal(-0.3, 1, (25, problem.n_var)):
            rule = problem.rules(x).iloc[0]
            expected = plainly_repaired(x, problem.transactions.items, baskets)
            assert (rule["antecedents"], rule["consequents"]) == expected


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        *product(FROM_ROWS, [{}, {"repair": False}, {"alpha": 0.05, "target": "b"}]),
        # From blind vectors a short run seldom meets a significant rule.
        *product([NSGA2(30)], [{}, {"repair": False}, {"min_count": 3}]),
    ],
)
def test_any_algorithm_returns_only_valid_rules(algorithm, options):
    baskets = BASKETS + [{"a", "b"}, {"c"}] * 100  # so that some rule is significant
    problem = ARMProblem(baskets, **options)
    runs = [minimize(problem, algorithm, ("n_gen", 15), seed=seed) for seed in SEEDS]
    solved = [res for res in runs if res.X is not None]
    assert len(solved) >= 3 and all((res.F < 0).all() for res in solved)
    X = np.vstack([res.X for res in solved])
    assert all(len(problem.rules(x)) == 1 for x in np.unique(X, axis=0)[:50])
    table = problem.rules(np.vstack([X, X]))
    assert not table.duplicated(["antecedents", "consequents"]).any()
    pd.testing.assert_frame_equal(score_rules(table, baskets), table)


def test_every_form_of_the_same_data_gives_the_same_front():
    items = sorted(set().union(*BASKETS))
    one_hot = pd.DataFrame(
        [[item in basket for item in items] for basket in BASKETS], columns=items
    )
    expected = exact_front(ARMProblem(BASKETS))
    forms = [one_hot, one_hot.astype(int), one_hot.astype(pd.SparseDtype(bool, False))]
    forms += [one_hot.astype("boolean"), Transactions(BASKETS), iter(BASKETS), pd.Series(BASKETS)]
    for form in forms:
        pd.testing.assert_frame_equal(exact_front(ARMProblem(form)), expected)
    numbered = exact_front(ARMProblem(sparse.csc_matrix(one_hot.to_numpy())))
    assert [{items[k] for k in side} for side in numbered["antecedents"]] == expected[
        "antecedents"
    ].tolist()


def test_history_holds_one_copy_of_the_data():
    problem = ARMProblem(BASKETS)
    for algorithm in (AWSSA(), RuleSSA(), NSGA2(10)):
        history = minimize(problem, algorithm, ("n_gen", 4), seed=1, save_history=True).history
        assert all(past.problem.transactions is problem.transactions for past in history)
    assert copy.deepcopy(problem.transactions) is problem.transactions
    assert pickle.loads(pickle.dumps(problem)).transactions.items == problem.transactions.items
    with pytest.raises(AttributeError, match="immutable"):
        problem.transactions.items = ()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "empty"),
        ([[], []], {}, "empty"),
        (pd.DataFrame(), {}, "empty"),
        ([["a"], ["a"]], {}, "single item"),
        ([["a"], ["b"]], {}, "no row holds two items"),
        (["tea,jam", "tea"], {}, "not a list of items"),
        (7, {}, "data must be a DataFrame"),
        ([[["a"], "b"]], {}, "hashable"),
        (BASKETS, {"min_suport": 0.1}, "Did you mean 'min_support'"),
        (BASKETS, {"min_support": 5}, r"min_support must be a number in \[0, 1\], got 5"),
        (BASKETS, {"max_len": 1}, "max_len must be a whole number of at least 2"),
        (BASKETS, {"bins": 1}, "bins must be"),
        (BASKETS, {"numeric": "exact"}, "numeric must be one of"),
        (BASKETS, {"target": "zzz"}, "no column or item 'zzz'"),
        (BASKETS, {"target": "a", "not_consequents": "a"}, "no item that may be in the consequent"),
        (BASKETS, {"objectives": ["lifts"]}, "Did you mean 'lift'"),
        (Transactions(BASKETS), {"bins": 3}, "already Transactions"),
        (sparse.coo_array((2**31, 2)), {}, "the limit is"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(data, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ARMProblem(data, **options)


@pytest.mark.parametrize("text", ["cp1252", "latin-1", "mac_roman"])
def test_encoding_names_the_files_or_the_vectors_or_both(tmp_path, text):
    (path := tmp_path / "t.csv").write_text("a,b\n" + "é,p\nx,q\n" * 20, text)
    for encoding in ({}, {"encoding": "bits"}):
        with pytest.raises(ValueError, match="such as encoding='cp1252'"):
            ARMProblem(path, **encoding)
    for encoding, vtype in [(text, float), (("bits", text), bool), ([text, "real"], float)]:
        problem = ARMProblem(path, encoding=encoding)
        assert "a=é" in problem.transactions.items and problem.vtype is vtype
    for encoding in ("bit", ("bits", "real"), (text, "utf-8"), 7):
        with pytest.raises(ValueError, match=r"encoding must be one of 'real', 'bits' or a text"):
            ARMProblem(path, encoding=encoding)


def test_a_value_exactly_on_a_threshold_passes():
    baskets = [["a", "b"]] * 7 + [["a"]] * 3 + [["b"]] * 15 + [["c"]] * 75
    on = {"min_support": 0.07, "max_support": 0.07, "min_confidence": 0.7, "min_count": 7}
    assert len(exact_front(ARMProblem(baskets, **on))) == 1
    assert exact_front(ARMProblem(baskets, min_confidence=0.7000001)).empty


@pytest.mark.parametrize("limit", [{"max_work": 0.01}, {"time_limit": 0.05}])
def test_under_a_limit_the_front_is_the_best_found_and_says_so(limit):
    dense = np.random.default_rng(0).random((400, 45)) < 0.6
    with pytest.warns(UnprovenFrontWarning, match="unproven"):
        table = exact_front(ARMProblem(dense), **limit)
    assert len(table) and not table.attrs["proven"]


def test_ucis_wines_are_cut_to_the_white_ones():
    served = pd.DataFrame({"quality": [5, 6], "color": ["red", "white"]})
    assert as_in_paper("wine", served).to_dict("list") == {"quality": [6]}


def reference(shared, name):
    return pd.read_csv(shared / "fronts" / f"{name}.csv").to_numpy()


def share(F, counts, n):
    c, a, b = counts.T
    exact = -np.column_stack((c / n, c / a, c * n / (a * b)))
    return moocore.hypervolume(F, ref=[0, 0, 0]) / moocore.hypervolume(exact, ref=[0, 0, 0])


def test_the_papers_run_reaches_its_share_and_survives_a_recount(shared):
    shares = []
    for name, n_items in PAPER.items():
        frame = load_table(name, shared / "data" / "paper")
        problem = get_problem(name, data_dir=shared / "data" / "paper")
        assert problem.n_var == 2 * n_items
        ours, blind = (
            [minimize(problem, algorithm(pop_size=30), ("n_gen", 100), seed=k) for k in SEEDS]
            for algorithm in (AWSSA, RandomSearch)
        )
        exact = reference(shared, name)
        shares += [
            [share(res.F, exact, len(frame)) for res in pair]
            for pair in zip(ours, blind, strict=True)
        ]
        rules = problem.rules(np.vstack([res.X for res in ours]))
        assert plain.as_counts(rules, len(frame)) == plain.recount(rules, frame)
    # The repair alone gives much of the front, so blind sampling must be beaten too.
    of_ours, of_blind = np.mean(shares, axis=0)
    assert of_ours >= max(0.5, of_blind + 0.01)


OTHERS = {"groceries": "groceries.csv"}  # experiments.fronts also checks Mushroom and Sonar


@pytest.mark.parametrize("name", [*PAPER, *OTHERS])
def test_the_reference_fronts_are_reproduced_and_nearly_reached_by_search(shared, name):
    folder = shared / "data"
    problem = ARMProblem(
        folder / "real" / OTHERS[name] if name in OTHERS else folder / "paper" / f"{name}.csv"
    )
    n, expected = problem.transactions.n_rows, reference(shared, name)
    front = exact_front(problem)
    assert sorted(plain.as_counts(front, n).values()) == sorted(map(tuple, expected))
    assert front.attrs["summary"].endswith("is better.")
    assert median_of(lambda F: share(F, expected, n), problem, RuleSSA(), ("n_gen", 150)) >= 0.99
