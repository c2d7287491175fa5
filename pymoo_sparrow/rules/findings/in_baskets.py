"""Explaining each item of baskets."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pymoo_sparrow.rules.findings.explaining import Explainer, Hints, Proposed
from pymoo_sparrow.rules.findings.models import Model, Terms
from pymoo_sparrow.rules.findings.outcomes import Outcome
from pymoo_sparrow.rules.findings.proposing import partners
from pymoo_sparrow.rules.findings.proposing.hints import as_array
from pymoo_sparrow.rules.findings.proposing.proposals import best_first
from pymoo_sparrow.rules.findings.stepwise import Rows
from pymoo_sparrow.rules.testing.sizes import new_tally

# A step takes this many pieces of so many items, and a piece ends after so many nanoseconds. These
# are fixed, so that threads cannot change the result.
_PIECES, _ITEMS_A_PIECE, _PIECE_WORK = 8, 128, 30_000_000
# A basket's offset is finite: no stratum is taken to be surer than this either way.
_SUREST = 1e-3


class BasketExplainer(Explainer):
    """Each item's model chooses once among its likeliest partners. Common items go first."""

    def steps(self, hints: Hints) -> Iterator[float]:
        sizes = self.screen.sizes
        strata = sizes.stratum_of[np.maximum(sizes.of_row - np.arange(2)[:, None], 0)]
        flat = np.zeros((1, self.data.n_rows), np.int8)
        waiting = sorted(self.outcomes, key=lambda one: -self.data.sets.sizes[one.conclusions[0]])
        while waiting:
            batch, waiting = (
                waiting[: _PIECES * _ITEMS_A_PIECE],
                waiting[_PIECES * _ITEMS_A_PIECE :],
            )
            pieces = [batch[k::_PIECES] for k in range(min(_PIECES, len(batch)))]
            results = self.threads.map(
                partial(self._propose, pieces, as_array(list(hints), self.width + 1)), len(pieces)
            )
            waiting = [one for _, left, _ in results for one in left] + waiting
            self._work += sum(work for _, _, work in results)
            if asked := [pair for pairs, _, _ in results for pair in pairs]:
                outcomes, proposed = zip(*asked, strict=True)
                tasks = list(zip(outcomes, self._screened(outcomes, proposed), strict=True))
                for models in self.threads.map(partial(self._choose, tasks, strata, flat), _PIECES):
                    self.models += models
                    self._charge(models)
            yield 1 - len(waiting) / len(self.outcomes)

    def _propose(
        self, pieces: list[list[Outcome]], hints: np.ndarray, k: int
    ) -> tuple[list[tuple[Outcome, Proposed]], list[Outcome], int]:
        """The proposals for a piece's outcomes, those that it had no time for, and its work."""
        outcomes, tally = pieces[k], new_tally(self.data.sets)
        items = np.concatenate([one.conclusions for one in outcomes])
        found, n_done = partners.find_partners(
            self.data.sets,
            self.space.limits,
            self.prices,
            self.screen.sizes,
            tally,
            items,
            outcomes[0].price,
            hints[np.isin(hints[:, 0], items)],
            self.screen.grows,
            _PIECE_WORK,
        )
        which, starts = np.unique(found.conclusions[: found.size[0]], return_index=True)
        found.conclusions[:] = 0  # each has just the one
        ends = np.append(starts, found.size[0])[1:]
        asked = [
            (outcomes[one], best_first(found, np.arange(start, end), []))
            for one, start, end in zip(which.tolist(), starts, ends, strict=True)
        ]
        return asked, outcomes[n_done:], int(tally.work[0])

    def _choose(
        self, tasks: list[tuple[Outcome, Terms]], strata: np.ndarray, flat: np.ndarray, k: int
    ) -> list[Model]:
        data, models = self.data, []
        classes, tally = np.zeros(data.n_rows, np.int8), new_tally(data.sets)
        for outcome, proposed in tasks[k::_PIECES]:
            if len(proposed.prices) == 0:
                continue
            held = data.store.rows_with(outcome.conclusions.tolist())
            totals = np.array([data.n_rows - len(held), len(held)], float)
            rows, offsets, classes[held] = Rows(classes, flat, totals[None]), None, 1
            if self.screen.grows[outcome.conclusions[0]]:
                hits, sizes, rates = partners.rates_by_size(
                    data.sets, self.screen.sizes, tally, outcome.conclusions
                )
                rates = rates.clip(_SUREST * len(held) / data.n_rows, 1 - _SUREST)
                rows, offsets = (
                    Rows(classes, strata, np.column_stack((sizes - hits, hits))),
                    np.log(rates / (1 - rates)),
                )
            models.append(Model(outcome, self.width, totals, offsets))
            models[-1].improve(data.sets, rows, proposed, self._scratch)
            classes[held] = 0
        return models
