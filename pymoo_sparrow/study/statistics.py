"""Rank statistics on tables of losses: a row per block, a column per algorithm, lower is better."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[order.argsort()]


def friedman_p(losses: pd.DataFrame) -> float:
    ranks = losses.rank(axis=1).to_numpy()
    decided = np.count_nonzero(np.ptp(ranks, axis=1))
    if decided == 0:
        return 1.0
    if ranks.shape[1] == 2:  # where Friedman's test is the sign test
        return float(stats.binomtest(np.count_nonzero(ranks[:, 0] == 1), decided).pvalue)
    return float(stats.friedmanchisquare(*ranks.T).pvalue)


def critical_difference(n_blocks: int, n_algorithms: int, alpha: float) -> float:
    """Nemenyi's: mean ranks further apart than this differ at level alpha."""
    if n_algorithms < 2:
        return math.nan
    q = stats.studentized_range.ppf(1 - alpha, n_algorithms, np.inf) / math.sqrt(2)
    return float(q * math.sqrt(n_algorithms * (n_algorithms + 1) / (6 * n_blocks)))


def pairwise(losses: pd.DataFrame) -> pd.DataFrame:
    """Mann-Whitney tests, Holm-corrected, with Vargha and Delaney's A12."""
    rows = []
    for first, second in combinations(losses.columns, 2):
        ranks = stats.rankdata(np.concatenate((losses[second], losses[first])))
        test = stats.mannwhitneyu(ranks[: len(losses)], ranks[len(losses) :])
        p_value = test.pvalue if np.ptp(ranks) else 1.0
        rows.append((first, second, test.statistic / len(losses) ** 2, p_value))
    table = pd.DataFrame(rows, columns=["algorithm", "versus", "a12", "p_value"])
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))
