"""The one call that hides rules before data is shared."""

import os
from pathlib import Path
from typing import Any

import moocore
import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow._files import check_target
from pymoo_sparrow.options.data import Reading
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.rules import Effort, Hiding
from pymoo_sparrow.rules.model.ruleset import confidence_of, lift_of
from pymoo_sparrow.rules.optimize.hiding.annealing import search
from pymoo_sparrow.rules.optimize.hiding.problem import HidingProblem
from pymoo_sparrow.rules.table.storage import SIDES

# Steps of the search in a unit of `max_work`; the least that is spent, and what each cell adds.
_STEPS_A_UNIT, _LEAST_WORK, _WORK_A_CELL = 3e8, 1.5, 6e-5


class Sanitised:
    """Data in which the sensitive rules are hidden, with what that cost.

    Share only `data`, or what `save` writes. The rest tells which rules were hidden.

    Attributes
    ----------
    data
        The data, in its own form and order. That of a file is a DataFrame or a list of baskets.
    sensitive
        The hidden rules, with their support, confidence and lift before and after.
    lost, ghosts
        The same for the other rules that no longer hold, and for those that newly do.
    deletions
        A row for each: the `row` (a position from 0, or the long shape's id), and the `item` of
        baskets or the column of a table.
    trade_offs
        The best choices found, by their numbers of `lost` rules, `ghosts` and `deletions`. The
        first has the fewest lost and ghost rules together.
    notes
        Sentences on how the data was read, and on what to check before sharing it.
    """

    def __init__(
        self, problem: HidingProblem, choices: list[np.ndarray], choice: int, rule_file: Any
    ) -> None:
        self._problem, self._choices, self._rule_file = problem, choices, rule_file
        stakes, data = problem.stakes, problem.transactions
        harms = [stakes.harm(stakes.after(cells)) for cells in choices]
        self.trade_offs = pd.DataFrame(harms, columns=["lost", "ghosts", "deletions"])
        state, deletions = stakes.after(choices[choice]), problem.places_of(choices[choice])
        self._edited = problem.edited(choices[choice])
        self.data, self._counts = self._edited.data, state.counts
        self.notes = [*data.notes, *self._edited.notes]
        self.sensitive = self._rules(stakes.sensitive, stakes.sensitive_itemsets)
        self.lost, self.ghosts = (
            self._rules(
                stakes.items.sides(stakes.watched.take(own)), stakes.rules.itemsets[own]
            ).sort_values("support", ascending=False, kind="stable", ignore_index=True)
            for own in stakes.changes(state)
        )
        rows = np.array([row for row, _ in deletions], int)
        self.deletions = pd.DataFrame(
            {
                "row": rows if data.row_names is None else data.row_names[rows].tolist(),
                "item": pd.Series([data.schema.name_of(k) for _, k in deletions], dtype=object),
            }
        )

    def _rules(self, sides: list[Any], itemsets: np.ndarray) -> pd.DataFrame:
        stakes = self._problem.stakes
        named = [tuple(map(stakes.items.named, pair)) for pair in sides]
        table = pd.DataFrame(named, columns=list(SIDES), dtype=object)
        for ending, counts in (("", stakes.ledger.counts), ("_after", self._counts)):
            both, left, right, n = counts[itemsets].T.astype(float)
            with np.errstate(invalid="ignore"):
                measures = (
                    both / stakes.items.data.n_rows,
                    confidence_of(both, left),
                    lift_of(both, left, right, n),
                )
            for name, values in zip(("support", "confidence", "lift"), measures, strict=True):
                table[name + ending] = values
        return table

    def choose(self, trade_off: int) -> Sanitised:
        """Return the result for another row of `trade_offs`."""
        _checks.whole("trade_off", trade_off, 0)
        _checks.number("trade_off", trade_off, 0, len(self._choices) - 1)
        return Sanitised(self._problem, self._choices, trade_off, self._rule_file)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the data to a new file. Text that came from a text file changes only where it must.

        The ending may be .csv, .tsv, .txt, .dat, .parquet, .xlsx, or that of the text file.
        """
        path = Path(path).expanduser()
        check_target(path, self._problem.original.source.path, self._rule_file)
        self._edited.save(path)

    def __repr__(self) -> str:
        counts = len(self.deletions), len(self.lost), len(self.ghosts)
        return "<Sanitised: {:,} deletions, {:,} rules lost, {:,} ghost rules>".format(*counts)


@takes(Hiding, Reading)
def hide_rules(
    data: Any,
    sensitive: Any,
    *,
    min_support: float | None = Hiding.min_support,
    min_confidence: float | None = Hiding.min_confidence,
    max_len: int = Hiding.max_len,
    max_work: float | str = "auto",
    seed: int = Effort.seed,
    shape: str | None = Reading.shape,
    id: Any = Reading.id,
    item: Any = Reading.item,
    split: Any = Reading.split,
    ignore: Any = Reading.ignore,
    keep: Any = Reading.keep,
    categorical: Any = Reading.categorical,
    sep: str | None = Reading.sep,
    decimal: str | None = Reading.decimal,
    header: bool | None = Reading.header,
    dayfirst: bool | None = Reading.dayfirst,
    encoding: str = Reading.encoding,
    sheet: str | None = Reading.sheet,
) -> Sanitised:
    """Delete a few items from the data, so that these rules cannot be mined from it.

    It loses and makes up as few other rules as it can. This is not anonymisation, and a rule that
    is hidden at one threshold shows at a lower one: see docs/hiding.md.

    Parameters
    ----------
    data
        Anything that `Transactions` takes. It is never changed.
    sensitive
        The rules to hide: anything that `score_rules` takes as rules.
    max_work
        The search's budget, in units of about a second. "auto" grows with the rows at stake.
    seed
        The seed of the search.
    {options}

    Examples
    --------
    >>> baskets = [["tea", "jam"], ["tea", "jam"], ["tea", "bun"]]
    >>> hide_rules(baskets, [({"tea"}, {"jam"})], min_support=0.5, min_confidence=0.5)
    <Sanitised: 1 deletions, 1 rules lost, 0 ghost rules>
    """
    given = dict(locals())
    _checks.whole("seed", seed, 0)
    if max_work != "auto":
        _checks.number("max_work", max_work, 0, above=True)
    problem = HidingProblem(data, sensitive, **Hiding.picked(given), **Reading.picked(given))
    units = _LEAST_WORK + _WORK_A_CELL * problem.n_var if max_work == "auto" else float(max_work)
    found = search(problem.stakes, units * _STEPS_A_UNIT, seed)
    harms = sorted(found, key=lambda harm: (harm[0] + harm[1], harm[2], harm))
    choices = [found[harms[k]] for k in np.flatnonzero(moocore.is_nondominated(harms))]
    rule_file = sensitive if isinstance(sensitive, str | os.PathLike) else None
    return Sanitised(problem, choices, 0, rule_file)
