"""Proposing rules for a table's column: a beam search for rows that its model gets wrong."""

import numpy as np

from pymoo_sparrow._jit import inner, int64, kernel
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.rules.findings.logistic import (
    Design,
    list_parameters,
    set_chances,
)
from pymoo_sparrow.rules.findings.prices import Prices
from pymoo_sparrow.rules.findings.proposing.entries import Entries
from pymoo_sparrow.rules.findings.proposing.proposals import Proposals, new_proposals, propose
from pymoo_sparrow.rules.findings.proposing.scanning import (
    HELD,
    NEW,
    READY,
    Question,
    extend,
    new_scan,
)
from pymoo_sparrow.rules.findings.stepwise import Scratch, tabulate
from pymoo_sparrow.rules.model.admission import opened
from pymoo_sparrow.rules.model.counter import fingerprint
from pymoo_sparrow.rules.model.limits import Limits, n_bounds

#: The stems that are grown at each depth, as a rule.
NARROW_BEAM = 3
# Items kept from a scan of all rows, and from one of a stem's.
_FROM_ROOT, _FROM_STEM = 8, 2
# An item that adds less deviance than this is not followed, but as the first of a wide search.
_NOTABLE, _NOTABLE_FIRST = 6.0, 0.1


@inner
def _revisit(
    limits: Limits,
    items: np.ndarray,
    conclusion: int,
    term: int,
    rest: np.ndarray,
    stems: Proposals,
    found: Proposals,
) -> None:
    """Have a held rule extended and its bounds moved, and propose it less an item or a bound."""
    propose(stems, items, conclusion, HELD, 0.0)
    size = len(items) - 1
    for k, item in enumerate(items):
        for place in range(size):
            rest[place] = items[place + (place >= k)]
        if size:
            propose(found, rest[:size], conclusion, READY, 0.0)
        if n_bounds(limits, item) == 1:
            propose(stems, rest[:size], conclusion, term, 0.0)
        for which in range(2 if n_bounds(limits, item) == 2 else 0):
            rest[size] = opened(limits, item, which)
            propose(stems, rest[: size + 1], conclusion, term, 0.0)
            propose(found, rest[: size + 1], conclusion, READY, 0.0)


@inner
def _follow_best(found: Proposals, start: int, longest: int, beam: int, stems: Proposals) -> None:
    """Make stems of the `beam` best rules from `start` on that have at most `longest` items."""
    for _ in range(beam):
        best, most = -1, 0.0
        for k in range(start, found.size[0]):
            if found.gains[k] > most and length_of(found.antecedents[k]) <= longest:
                best, most = k, found.gains[k]
        if best < 0:
            return
        items, key = found.antecedents[best], fingerprint(found.antecedents[best])
        propose(stems, items[: length_of(items)], found.conclusions[best], NEW, most)
        for k in range(start, found.size[0]):
            if fingerprint(found.antecedents[k]) == key:
                found.gains[k] = 0.0


@kernel
def grow(
    sets: RowSets,
    limits: Limits,
    prices: Prices,
    entries: Entries,
    question: Question,
    antecedents: np.ndarray,
    conclusions: np.ndarray,
    design: Design,
    weights: np.ndarray,
    hints: np.ndarray,
    beam: int,
    scratch: Scratch,
) -> Proposals:
    """Rules that might improve the model of these terms. `hints` are more stems to start from."""
    groups, numbers = tabulate(sets, question.rows, antecedents, scratch, design.work)
    group_of, n_classes = np.zeros(sets.n_rows, np.int32), groups.counts.shape[1]
    for k, g in enumerate(numbers):
        group_of[scratch.marked[k]] = g
    chances, acting = np.zeros(groups.counts.shape), np.empty(len(weights), np.int64)
    for g in range(len(chances)):
        n_acting = list_parameters(groups.terms[g], n_classes, acting)
        set_chances(design, weights, acting[:n_acting], 0, chances[g])
    width, n_conclusions, from_root = (
        antecedents.shape[1],
        len(question.favours),
        max(_FROM_ROOT, beam),
    )
    scan = new_scan(
        sets, group_of, len(chances), scratch.rows, new_proposals(from_root, width), design.work
    )

    # Stems wait in the same form as proposals, with their kind in place of a rank.
    depth = 2 * width  # an item may take two bounds
    n_stems = (1 + len(hints)) * n_conclusions + (1 + depth) * len(antecedents) + depth * beam
    stems, rest = new_proposals(n_stems, width), np.empty(width, np.int64)
    found = new_proposals(n_conclusions * from_root + (_FROM_STEM + 2) * n_stems, width)
    for conclusion in range(n_conclusions):
        if not 0 <= question.opposites[conclusion] < conclusion:  # one scan serves both
            propose(stems, rest[:0], conclusion, NEW, 0.0)
            for hint in hints:
                propose(stems, hint[: length_of(hint)], conclusion, NEW, 0.0)
    for term, conclusion in enumerate(conclusions):
        items = antecedents[term][: length_of(antecedents[term])]
        _revisit(limits, items, conclusion, term, rest, stems, found)
    n_done = n_followed = 0
    for level in range(depth + 1):
        for k in range(n_done, stems.size[0]):
            stem = stems.antecedents[k][: length_of(stems.antecedents[k])]
            kind, least_gain, before = (
                int64(stems.ranks[k]),
                stems.gains[k] + _NOTABLE,
                found.size[0],
            )
            is_root = len(stem) == 0 and kind == NEW
            if is_root and beam > NARROW_BEAM:
                least_gain = _NOTABLE_FIRST
            most = from_root if is_root else _FROM_STEM
            extend(
                sets,
                limits,
                prices,
                entries,
                question,
                groups,
                chances,
                weights,
                scan,
                scratch.words,
                stem,
                stems.conclusions[k],
                kind,
                least_gain,
                most,
                found,
            )
            for new in range(before, found.size[0] if kind != NEW else 0):
                found.gains[new] = 0.0  # it is not comparable, so it is grown no further
        n_done, longest = stems.size[0], width - (len(entries.quantities) == 0)
        _follow_best(found, n_followed, longest, beam * (level < depth), stems)
        n_followed = found.size[0]
    for k in range(found.size[0]):
        found.ranks[k] = found.ranks[k] - READY if found.ranks[k] > READY / 2 else -np.inf
    return found
