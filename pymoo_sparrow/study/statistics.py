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


def _rank_sum(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """The chance that `first` beats `second`, and the p-value."""
    ranks, n = stats.rankdata(np.concatenate((second, first))), len(first)
    test = stats.mannwhitneyu(ranks[:n], ranks[n:])
    return test.statistic / n**2, test.pvalue if np.ptp(ranks) else 1.0


def verdicts(losses: pd.DataFrame, against: str, alpha: float, is_corrected: bool) -> pd.Series:
    """For each other algorithm: 1 if it is significantly better, -1 if worse, and else 0."""
    others = losses.columns.drop(against)
    a12, p_values = np.reshape([_rank_sum(losses[k], losses[against]) for k in others], (-1, 2)).T
    differs = (holm(p_values) if is_corrected else p_values) < alpha
    return pd.Series(np.sign(a12 - 0.5).astype(int) * differs, others)


def signed_ranks(losses: pd.DataFrame, against: str) -> pd.DataFrame:
    rows = []
    for other in losses.columns.drop(against):
        leads = (losses[other] - losses[against]).fillna(0).to_numpy()  # NaN if both are infinite
        ranks = stats.rankdata(np.abs(leads))
        r_plus = ranks[leads > 0].sum() + ranks[leads == 0].sum() / 2
        signed = np.sign(leads) * ranks
        p_value = stats.wilcoxon(signed, zero_method="zsplit").pvalue if leads.any() else 1.0
        rows.append((against, other, r_plus, ranks.sum() - r_plus, p_value))
    table = pd.DataFrame(rows, columns=["algorithm", "versus", "r_plus", "r_minus", "p_value"])
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))


def pairwise(losses: pd.DataFrame) -> pd.DataFrame:
    """Mann-Whitney tests, Holm-corrected, with Vargha and Delaney's A12."""
    rows = []
    for first, second in combinations(losses.columns, 2):
        rows.append((first, second, *_rank_sum(losses[first], losses[second])))
    table = pd.DataFrame(rows, columns=["algorithm", "versus", "a12", "p_value"])
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))
