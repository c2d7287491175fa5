"""Data too large to index whole: rules are sought in samples, then judged on all the rows."""

import math
from dataclasses import replace

import numpy as np

from pymoo_sparrow._jit import lean_kernel
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.data.counting.sampling import RARE_ROWS
from pymoo_sparrow.options.rules import Constraints
from pymoo_sparrow.rules.model.admission import MALFORMED, opened, violation
from pymoo_sparrow.rules.model.counter import Counter, count, fingerprint, new_counter
from pymoo_sparrow.rules.model.limits import Limits, n_bounds
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace

# The whole itemset and its item's side, each as it is, without the item, and without either bound.
_QUESTIONS_PER_ITEM = 8
# A rule on no more than this many of the sampled rows may rest on a rare value.
_RARE_RULE_ROWS = 3 * RARE_ROWS


@lean_kernel
def _list_questions(limits: Limits, rules: RuleSet, itemsets: np.ndarray, keys: np.ndarray) -> None:
    """Write out every itemset that `violation` might ask about."""
    at = 0
    for r in range(len(rules.n_left)):
        rule, n_left = rules.items[r], rules.n_left[r]
        size = length_of(rule)
        for k in range(size):
            for start, end in ((0, size), (0, n_left) if k < n_left else (n_left, size)):
                for change in range(4 if n_bounds(limits, rule[k]) == 2 else 2):
                    n = 0
                    for place in range(start, end):
                        if place != k or change != 1:
                            opens = place == k and change > 1
                            itemsets[at, n] = (
                                opened(limits, rule[k], change - 2) if opens else rule[place]
                            )
                            n += 1
                    keys[at] = fingerprint(itemsets[at][:n])
                    at += 1


@lean_kernel
def _judge(
    sets: RowSets, limits: Limits, counter: Counter, rules: RuleSet, violations: np.ndarray
) -> None:
    for r in range(len(rules.n_left)):
        rule, n_left = rules.items[r][: length_of(rules.items[r])], rules.n_left[r]
        if len(rule):
            for k, (start, end) in enumerate(((0, len(rule)), (0, n_left), (n_left, len(rule)))):
                rules.counts[r, k] = count(sets, counter, rule[start:end])
            counts = rules.counts[r, 0], rules.counts[r, 1], rules.counts[r, 2]
            violations[r] = violation(sets, limits, counter, rule, n_left, counts)


def recount(space: RuleSpace, found: RuleSet) -> tuple[RuleSet, np.ndarray]:
    """The rules with their exact counts, and their violations. It visits each part once."""
    data, limits = space.data, space.limits
    rules = found.widened(limits.max_len)._replace(counts=np.zeros_like(found.counts))
    itemsets = np.full((_QUESTIONS_PER_ITEM * int(rules.lengths().sum()), limits.max_len), -1)
    keys, violations = np.zeros(len(itemsets), np.int64), np.full(rules.size, MALFORMED)
    _list_questions(limits, rules, itemsets, keys)
    if rules.lengths().any():
        keys, firsts = np.unique(keys, return_index=True)
        counter = new_counter(data.sets, limits.max_len, memory_bits=0)
        known = np.array([keys, data.store.count_each(itemsets[firsts])])
        _judge(data.sets, limits, counter._replace(known=known), rules, violations)
    return rules, violations


def confirmed(space: RuleSpace, searched: RuleSpace, found: RuleSet) -> RuleSet:
    """Of the rules found in one of the `search_spaces`, those that pass on all the data."""
    if searched is space:
        return found
    # The sample may have misjudged which way round a rule is the more confident.
    rules, violations = recount(space, space.both_ways(found))
    rules = rules.take(violations == 0)
    return rules.take(space.without_mirrors(rules)) if space.classic else rules


def search_spaces(space: RuleSpace) -> list[RuleSpace]:
    """Where to look: in all the rows; or in the random ones, and then in those of rare values."""
    data, wanted = space.data, space.constraints
    if not data.samples:
        return [space]
    random, with_rare = data.samples
    min_count = max(1, math.floor(wanted.min_count * random.n_rows / data.n_rows))
    common = replace(wanted, min_count=min_count)
    spaces = [space.over(random, common)]
    if with_rare.n_rows > random.n_rows and wanted.min_support * random.n_rows < RARE_ROWS:
        most = min(1, _RARE_RULE_ROWS / with_rare.n_rows)
        spaces.append(space.over(with_rare, replace(common, min_support=0.0, max_support=most)))
    return spaces


def widest_sample(space: RuleSpace) -> RuleSpace:
    """All the rows; or the sample with the rare values, under thresholds loosened to suit it."""
    data, wanted = space.data, space.constraints
    if not data.samples:
        return space
    sample = data.samples[-1]
    min_count = max(1, math.floor(wanted.min_count * data.samples[0].n_rows / data.n_rows))
    most = min(1, max(wanted.max_support, _RARE_RULE_ROWS / sample.n_rows))
    least = wanted.min_support * data.samples[0].n_rows / sample.n_rows
    return space.over(
        sample, replace(wanted, min_count=min_count, min_support=least, max_support=most)
    )


def decoding_space(space: RuleSpace) -> RuleSpace:
    """Where vectors become rules: in all the rows, or in a sample with only a rule's form fixed."""
    if not space.data.samples:
        return space
    counted = ("min_count", "min_support", "max_support", "min_confidence", "min_lift", "alpha")
    form = replace(space.constraints, **{name: getattr(Constraints, name) for name in counted})
    return RuleSpace(space.data.samples[-1], form, space.objectives)
