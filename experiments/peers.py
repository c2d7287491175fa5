"""The other rule miners, each as a function from data to (support, confidence, lift) rows."""

import heapq
import multiprocessing
import resource
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from experiments.common import timed, volume


def binned(table: pd.DataFrame) -> pd.DataFrame:
    """The paper's recipe in plain pandas, so that every tool gets the same items."""

    def cut(column: pd.Series) -> pd.Series:
        many = column.dtype.kind in "if" and column.nunique() > 20
        return (pd.cut(column, 10, labels=False) if many else column).astype(str)

    return table.apply(cut)


def as_baskets(table: pd.DataFrame) -> list[list[str]]:
    return [[f"{name}={cell}" for name, cell in row.items()] for row in table.to_dict("records")]


def one_hot(baskets: list[list[Any]]) -> pd.DataFrame:
    from mlxtend.preprocessing import TransactionEncoder

    encoder = TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)


def niaarm_rules(table: pd.DataFrame, evaluations: int, seed: int = 1) -> Any:
    import niaarm

    data, metrics = niaarm.Dataset(table.copy()), ("support", "confidence")
    rules, _ = niaarm.get_rules(
        data, "DifferentialEvolution", metrics, max_evals=evaluations, seed=seed
    )
    return [(rule.support, rule.confidence, rule.lift) for rule in rules]


def mlxtend_rules(flags: pd.DataFrame, support: float) -> pd.DataFrame:
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    itemsets = fpgrowth(flags, support, use_colnames=True)
    if itemsets.empty:
        return pd.DataFrame(columns=["support", "confidence", "lift"])
    return association_rules(itemsets, min_threshold=0)


def pyfim_rules(baskets: list[list[Any]], support: float) -> Any:
    import fim

    least = max(1, int(support * len(baskets)))
    return fim.arules(baskets, supp=-least, conf=0, zmin=2, report="scl", mode="o")


def desbordante_rules(table: pd.DataFrame, evaluations: int) -> Any:
    import desbordante

    miner = desbordante.nar.algorithms.DES()
    miner.load_data(table=table)
    miner.execute(minsup=0, minconf=0, population_size=100, max_fitness_evaluations=evaluations)
    return miner.get_nars()


def measures_of(rules: Any, data: Any) -> Any:
    """Each tool's answer as rows of three measures; this is no part of its time."""
    if isinstance(rules, pd.DataFrame) or len(rules) == 0:
        return rules
    if isinstance(rules[0], tuple):
        return [rule[-3:] for rule in rules]

    def matched(side: dict[int, Any]) -> np.ndarray:
        columns = [(data.iloc[:, k], span) for k, span in side.items()]
        inside = [
            column.isin(span.string)
            if hasattr(span, "string")
            else column.between(span.lower_bound, span.upper_bound)
            for column, span in columns
        ]
        return np.all(inside, axis=0)

    return [
        (r.support, r.confidence, r.confidence / matched(r.cons).mean()) for r in rules if r.support
    ]


def _attempt(pipe: Any, miner: Callable[..., Any], data: Any, setting: Any) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (12 * 2**30, 12 * 2**30))
    rules, seconds = timed(miner, data, setting)
    pipe.send(seconds)
    pipe.send(volume(measures_of(rules, data)))


def ladder(
    miner: Callable[..., Any], data: Any, settings: Iterable[Any], limit: float
) -> list[tuple[float, float]]:
    """(seconds, hypervolume) for ever costlier settings, until one takes over `limit` seconds."""
    settings, results = list(settings), []
    miner(data, settings[0])  # imports are no part of its time
    context = multiprocessing.get_context("fork")
    for setting in settings:
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_attempt, args=(theirs, miner, data, setting))
        process.start()
        theirs.close()
        try:
            if not ours.poll(limit):
                break
            results.append((ours.recv(), ours.recv()))
        except EOFError:  # out of memory
            break
        finally:
            process.kill()
            process.join()
    return results


def best_within(results: list[tuple[float, float]], seconds: float) -> float:
    """With hindsight: the best single run that fits, as if its threshold had been guessed right."""
    return max((reached for spent, reached in results if spent <= seconds), default=0.0)


def within_limits(miner: Callable[..., Any], *given: Any, limit: float = 10) -> tuple[Any, float]:
    """A miner's answer and its seconds; or no answer and infinity, past the limit."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(timed, (miner, *given)).get(limit)
        except multiprocessing.TimeoutError:
            return [], np.inf


def _numbered(table: pd.DataFrame) -> tuple[list[list[int]], list[str]]:
    flags = pd.get_dummies(table, prefix_sep="=")
    return [np.flatnonzero(row).tolist() for row in flags.to_numpy()], flags.columns.tolist()


def kingfisher_sides(
    table: pd.DataFrame, most: int, longest: int
) -> list[tuple[list[str], list[str]]]:
    """The rules with the least p-values, in that order."""
    import kingfisher_bnb

    rows, names = _numbered(table)
    rules = kingfisher_bnb.find_rules_from_data(
        data=rows,
        k=len(names) - 1,
        q=most,
        l_max=longest,
        t_type=1,
        m_threshold=1.0,
        measure_type=1,
    )
    rules.sort(key=lambda rule: rule.measure_value)
    return [([names[k] for k in rule.antecedent], [names[rule.consequent]]) for rule in rules]


def pyfim_sides(table: pd.DataFrame, most: int, longest: int) -> list[tuple[list[str], list[str]]]:
    """The rules on 1% of the rows with the highest lifts, in that order."""
    import fim

    rows, names = _numbered(table)
    rules = fim.arules(rows, supp=1, conf=50, zmin=2, zmax=longest, report="l", mode="o")
    best = heapq.nlargest(most, rules, key=lambda rule: rule[-1])
    return [([names[k] for k in left], [names[right]]) for right, left, _ in best]


def mean_subgroups(table: pd.DataFrame, target: str, most: int) -> list[Any]:
    """pysubgroup's beam search: half of its subgroups raise the mean, and half lower it."""
    import pysubgroup

    selectors, found = pysubgroup.create_selectors(table, ignore=[target]), []
    for sign in (1, -1):
        task = pysubgroup.SubgroupDiscoveryTask(
            table.assign(**{target: sign * table[target]}),
            pysubgroup.NumericTarget(target),
            selectors,
            pysubgroup.StandardQFNumeric(0.5),
            result_set_size=most // 2,
            depth=3,
        )
        found += [group for _, group in pysubgroup.BeamSearch(most).execute(task).to_descriptions()]
    return found


def subgroups(table: pd.DataFrame, target: str, most: int) -> list[Any]:
    """pysubgroup's beam search, with an equal share of the rules for each value of the target."""
    import pysubgroup

    values = table[target].unique()
    selectors, found = pysubgroup.create_selectors(table, ignore=[target]), []
    for value in values:
        task = pysubgroup.SubgroupDiscoveryTask(
            table,
            pysubgroup.BinaryTarget(target, value),
            selectors,
            pysubgroup.StandardQF(0.5),
            result_set_size=max(1, most // len(values)),
            depth=3,
        )
        found += [group for _, group in pysubgroup.BeamSearch(most).execute(task).to_descriptions()]
    return found
