"""Explaining each column of a table."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from pymoo_sparrow.data.counting.packing import is_interval, plain_item
from pymoo_sparrow.rules.findings.columns import Columns
from pymoo_sparrow.rules.findings.explaining import Explainer, Hints, Proposed
from pymoo_sparrow.rules.findings.models import Model, Terms
from pymoo_sparrow.rules.findings.outcomes import Outcome
from pymoo_sparrow.rules.findings.proposing import growing, scanning
from pymoo_sparrow.rules.findings.proposing.entries import Entries, entries_of
from pymoo_sparrow.rules.findings.proposing.hints import as_array
from pymoo_sparrow.rules.findings.proposing.proposals import best_first
from pymoo_sparrow.rules.findings.stepwise import Rows
from pymoo_sparrow.rules.model.limits import barred_beside

_MODELS_A_STEP = 16  # fixed, so that threads cannot change the result
# When a model stalls, the beam widens: up to this many stems, as far as each outcome's share of
# this many nanoseconds allows.
_WIDEST_BEAM, _WIDENING_WORK = 48, 1e8
# The rounds in which hints are followed: at once, and when the plainer rules are in.
_HINTED_ROUNDS = (0, 2)
# Without a target, a round with no new column must add this share to a model's gain to go on.
_LEAST_REFINEMENT = 0.03
_NEARLY = 1 - 1e-9


@dataclass
class _Task:
    model: Model
    question: scanning.Question
    hints: np.ndarray
    beam: int = growing.NARROW_BEAM
    n_rounds: int = 0


class TableExplainer(Explainer):
    """In rounds, each model is offered the rules that fit what it still gets wrong."""

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.data)

    def _questions(self) -> Iterator[tuple[Outcome, np.ndarray, bool]]:
        """Each outcome with the columns that it may not use, and whether the others define it."""
        numbers = np.arange(self.data.schema.n_columns)
        usable = self.data.schema.column_of[self.space.limits.role > 0]
        explains_all = set(usable.tolist()) <= {outcome.column for outcome in self.outcomes}
        for outcome in self.outcomes:
            own = numbers == outcome.column
            if self.space.constraints.target is not None:
                yield outcome, own, False
                continue
            # A definition would leave nothing to explain, so it gets a model of its own.
            defining, defined = (
                self.columns.defines[:, outcome.column],
                self.columns.defines[outcome.column],
            )
            # Without its city, a state's model would take all that the city drives for a finding.
            # Its links show from their other ends, if those are explained.
            is_coarser = (
                defining & (~defined | (numbers < outcome.column))
            ).any()  # or a later twin
            if not (is_coarser and explains_all):
                yield outcome, own | defining | defined, False
            if defining.any():
                yield outcome, ~defining, True

    def _start(
        self, outcome: Outcome, barred: np.ndarray, is_definition: bool, hints: Hints
    ) -> _Task:
        classes, column_of = np.zeros(self.data.n_rows, np.int8), self.data.schema.column_of
        outcome.mark_classes(self.data, classes)
        totals = np.bincount(classes[classes >= 0], minlength=outcome.n_classes).astype(float)
        rows = Rows(classes, np.zeros((1, len(classes)), np.int8), totals[None])
        rates = (
            (outcome.favours[:, None] >> np.arange(len(totals)) & 1) @ totals / max(totals.sum(), 1)
        )
        least = _NEARLY * self.space.limits.thresholds.min_lift * rates
        barred = barred | barred_beside(self.space.limits, outcome.column, len(barred))
        question = scanning.Question(
            rows, outcome.favours, outcome.opposites(), outcome.price, barred, least
        )
        stems = [stem for stem in hints if not barred[column_of[plain_item(np.array(stem))]].any()]
        self.models.append(Model(outcome, self.width, totals, is_definition=is_definition))
        return _Task(self.models[-1], question, as_array(stems, self.width))

    def _all_pairs(self, entries: Entries, question: scanning.Question) -> np.ndarray:
        """Every two values as a stem, if that is affordable: two in a row say nothing yet."""
        column_of, allowed = self.data.schema.column_of, _WIDENING_WORK / len(self.outcomes)
        values = entries.values[~question.barred[column_of[entries.values]]]
        columns = column_of[values]
        work = scanning.work_of_pairs(entries, len(values), len(np.unique(columns)))
        if (
            self.width < 3
            or work * np.count_nonzero(question.opposites < np.arange(len(question.opposites)))
            > allowed
        ):
            return np.empty((0, self.width), np.int64)
        pairs = values[np.argwhere(columns[:, None] < columns)]
        pairs = pairs[(pairs < self.data.schema.n_plain).any(axis=1)]  # one negation at most
        return np.pad(pairs, ((0, 0), (0, self.width - 2)), constant_values=-1)

    def _boxes(self, task: _Task) -> Proposed:
        """A model's single bounds as one rule. Apart, they fit a box too, and so hide it."""
        terms, boxes = task.model.terms, dict[int, tuple[int, ...]]()
        alone = ((terms.antecedents >= 0).sum(axis=1) == 1) & is_interval(terms.antecedents[:, 0])
        held = list(
            zip(terms.antecedents[alone, 0].tolist(), terms.conclusions[alone], strict=True)
        )
        for wanted, opposite in enumerate(task.question.opposites if len(held) > 1 else ()):
            ranges: dict[int, tuple[int, int]] = {}
            for item, conclusion in held:
                column = self.data.intervals.of(item)
                (low, high), end = column.range_of(item), len(column.steps)
                if conclusion == opposite and (low == 0 or high == end):
                    low, high = (high, end) if low == 0 else (0, low)
                elif conclusion != wanted:
                    continue
                least, most = ranges.get(column.base, (0, end))
                ranges[column.base] = max(low, least), min(high, most)
            if 1 < len(ranges) <= self.width and all(low < high for low, high in ranges.values()):
                items = (self.data.intervals.of(base).item(*own) for base, own in ranges.items())
                boxes[wanted] = tuple(sorted(items))
        return as_array(list(boxes.values()), self.width), np.array(list(boxes), np.int64)

    def _propose(self, entries: Entries, tasks: list[_Task], k: int) -> Proposed:
        task, model = tasks[k], tasks[k].model
        hints = task.hints if task.n_rounds in _HINTED_ROUNDS else task.hints[:0]
        if task.beam > growing.NARROW_BEAM:
            hints = np.vstack((hints, self._all_pairs(entries, task.question)))
        found = growing.grow(
            self.data.sets,
            self.space.limits,
            self.prices,
            entries,
            task.question,
            model.terms.antecedents,
            model.terms.conclusions,
            model.design(model.terms),
            model.weights,
            hints,
            task.beam,
            self._scratch,
        )
        antecedents, conclusions = best_first(found, np.arange(found.size[0]), model.terms.keys())
        boxes, concluded = self._boxes(task)
        return np.vstack((boxes, antecedents)), np.append(concluded, conclusions)

    def _columns_in(self, model: Model) -> set[int]:
        items = model.terms.antecedents
        return set(self.data.schema.column_of[plain_item(items[items >= 0])].tolist())

    def _start_afresh(self, task: _Task, proposed: Terms) -> bool:
        """Choose anew among the same rules: no single step leads from four bounds to their box."""
        model, rows = task.model, task.question.rows
        rival = Model(model.outcome, self.width, rows.totals[0])
        rival.work = model.work
        pool = Terms(*map(np.concatenate, zip(proposed.take(slice(2)), model.terms, strict=True)))
        rival.improve(self.data.sets, rows, pool, self._scratch)
        if is_better := rival.profit > model.profit + 1:
            model.terms, model.weights, model.gains = rival.terms, rival.weights, rival.gains
        return is_better

    def _improve(self, tasks: list[_Task], proposed: list[Terms], k: int) -> bool:
        """Tell whether the model is worth another round."""
        task, searching = tasks[k], int(tasks[k].model.work[0])
        columns, gain = self._columns_in(task.model), task.model.gains.sum()
        changed = task.model.improve(self.data.sets, task.question.rows, proposed[k], self._scratch)
        if not changed and len(self._boxes(task)[1]):
            changed = self._start_afresh(task, proposed[k])
        only_refines = changed and self._columns_in(task.model) <= columns
        if only_refines and self.space.constraints.target is None:  # each link is told but once
            changed = bool(task.model.gains.sum() > (1 + _LEAST_REFINEMENT) * gain)
        affordable = int(task.beam * _WIDENING_WORK / len(self.outcomes) / max(searching, 1))
        widens = not changed and task.beam == growing.NARROW_BEAM and affordable >= 2 * task.beam
        task.beam = min(affordable, _WIDEST_BEAM) if widens else growing.NARROW_BEAM
        task.n_rounds += 1
        return changed or widens

    def steps(self, hints: Hints) -> Iterator[float]:
        entries, stems = entries_of(self.space), dict[int, list[tuple[int, ...]]]()
        for item, *stem in hints:
            stems.setdefault(self.data.schema.column_of[plain_item(item)], []).append(tuple(stem))
        unstarted, waiting = deque(self._questions()), deque[_Task]()
        n_models = len(unstarted)
        while unstarted or waiting:
            tasks: list[_Task] = []
            while unstarted and len(tasks) < _MODELS_A_STEP:
                asked = unstarted.popleft()
                tasks.append(self._start(*asked, stems.get(asked[0].column, [])))
            while waiting and len(tasks) < _MODELS_A_STEP:
                tasks.append(waiting.popleft())
            models = [task.model for task in tasks]
            offered = self.threads.map(partial(self._propose, entries, tasks), len(tasks))
            proposed = self._screened([model.outcome for model in models], offered)
            go_on = self.threads.map(partial(self._improve, tasks, proposed), len(tasks))
            waiting.extend(task for task, goes_on in zip(tasks, go_on, strict=True) if goes_on)
            self._charge(models)
            yield 1 - (len(unstarted) + len(waiting)) / n_models
