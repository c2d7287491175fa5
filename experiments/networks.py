"""Rows from Bayesian networks, whose true links are known, and how well rules recover those."""

import gzip
import re
from collections.abc import Iterable
from graphlib import TopologicalSorter
from importlib.metadata import distribution
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2

_CLEAR_P = 1e-9
Sides = tuple[Iterable[str], Iterable[str]]


class Network(NamedTuple):
    table: pd.DataFrame
    edges: pd.DataFrame  # parent, child, and whether the edge is clear in these rows


def stored(folder: Path, name: str) -> Network:
    return Network(
        pd.read_csv(folder / f"{name}.csv.gz"), pd.read_csv(folder / f"{name}.edges.csv")
    )


def drawn(name: str, n_rows: int = 10_000, seed: int = 0) -> Network:
    """From one of the bnlearn repository's networks, of which pgmpy's package has copies."""
    path = distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{name}.bif.gz")
    text = gzip.decompress(path.read_bytes()).decode()  # type: ignore[attr-defined]
    declared = re.findall(r"variable (\S+) \{\s*type discrete \[ \d+ \] \{ (.*?) \}", text)
    states = {variable: values.split(", ") for variable, values in declared}
    parents, chances = {}, {}
    for child, given, body in re.findall(
        r"probability \( (\S+)(?: \| (.*?))? \) \{(.*?)\}", text, re.S
    ):
        parents[child] = given.split(", ") if given else []
        chances[child] = np.empty([len(states[one]) for one in [*parents[child], child]])
        for values, row in re.findall(r"(?:\((.*?)\)|table) (.*?);", body):
            named = zip(parents[child], values.split(", "), strict=False)
            chances[child][tuple(states[p].index(value) for p, value in named)] = row.split(", ")
    rng, codes = np.random.default_rng(seed), dict[str, np.ndarray]()
    for child in TopologicalSorter(parents).static_order():
        below = chances[child][tuple(codes[one] for one in parents[child])].cumsum(axis=-1)
        codes[child] = (rng.random((n_rows, 1)) > below[..., :-1]).sum(axis=1)
    table = pd.DataFrame(codes)
    edges = [
        (parent, child, _is_clear(table, parent, child, [p for p in own if p != parent]))
        for child, own in parents.items()
        for parent in own
    ]
    shuffled = table[rng.permutation(table.columns)].map("s{}".format)
    return Network(shuffled, pd.DataFrame(edges, columns=["parent", "child", "clear"]))


def _is_clear(table: pd.DataFrame, parent: str, child: str, others: list[str]) -> bool:
    """By the G-test, given the child's other parents."""
    g = freedom = 0.0
    for _, rows in table.groupby(others) if others else [(None, table)]:
        cells = rows.groupby([parent, child]).size().unstack(fill_value=0).to_numpy()
        expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / len(rows)
        g += 2 * (cells * np.log(np.where(cells > 0, cells / expected, 1))).sum()
        freedom += (cells.shape[0] - 1) * (cells.shape[1] - 1)
    return bool(freedom and chi2.sf(g, freedom) < _CLEAR_P)


def link_scores(rules: Iterable[Sides], edges: pd.DataFrame) -> dict[str, float]:
    """The shares of clear edges that are found, and of rules that are direct; and F."""
    true = set(map(frozenset, zip(edges["parent"], edges["child"], strict=True)))
    clear = edges[edges["clear"]]
    for _, parents in edges.groupby("child")["parent"]:
        true |= set(map(frozenset, combinations(parents, 2)))
    facing = [
        {frozenset((_column(a), _column(b))) for a in left for b in right} for left, right in rules
    ]
    told = set[frozenset[str]]().union(*facing)
    pairs = zip(clear["parent"], clear["child"], strict=True)
    found = float(np.mean([frozenset(pair) in told for pair in pairs]))
    direct = float(np.mean([links <= true for links in facing])) if facing else 0.0
    return {
        "found": found,
        "direct": direct,
        "F": 2 * found * direct / (found + direct or 1),
        "rules a link": len(facing) / len(clear),
    }


def _column(label: str) -> str:
    return label.partition("=")[0]
