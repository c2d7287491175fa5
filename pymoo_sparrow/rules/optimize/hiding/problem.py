"""Hiding sensitive rules as a pymoo problem."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

from pymoo_sparrow.data.counting.transactions import Mentioned, Transactions
from pymoo_sparrow.data.editing.edited import Edited
from pymoo_sparrow.data.editing.original import Original
from pymoo_sparrow.data.names import as_names
from pymoo_sparrow.options.data import DataOptions, Itemising, Reading, Weighting
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.rules import ANALYST, Effort, Hiding
from pymoo_sparrow.rules.findings.finding import find
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.optimize.hiding.items import Items
from pymoo_sparrow.rules.optimize.hiding.posing import Stakes
from pymoo_sparrow.rules.table.applying import as_rule_table
from pymoo_sparrow.rules.table.building import rule_table
from pymoo_sparrow.rules.table.storage import SIDES

_FEW_VALUES = 20


def _read(original: Original, sensitive: pd.DataFrame, hiding: Hiding) -> Transactions:
    """Other miners know nothing of copies or constants, so with thresholds those columns count."""
    reading, source = replace(original.reading, unit=False), original.mined()
    if hiding.min_support and isinstance(frame := source.content, pd.DataFrame):
        few = [
            name for name, own in frame[:1000].items() if own.astype(str).nunique() <= _FEW_VALUES
        ]
        reading = replace(reading, keep=[*as_names(reading.keep), *few])
    itemising = Itemising(recipe="analyst", numeric="bins" if hiding.min_support else "intervals")
    labels = [item for side in SIDES for items in sensitive[side] for item in items]
    return Transactions.read(
        source, DataOptions(reading, itemising, Weighting()), Mentioned(labels)
    )


def _findings(data: Transactions, max_len: int) -> pd.DataFrame:
    space = RuleSpace(data, replace(ANALYST, max_len=max_len), None, non_redundant=True)
    if (found := find(space, Effort())).interrupted:
        raise KeyboardInterrupt
    return rule_table(space, found.rules, {})


@takes(Hiding, Reading)
class HidingProblem(Problem):
    """Hide rules by deleting items, and minimise F = (rules lost, ghost rules, items deleted).

    There is a variable in [0, 1] for each item that could be deleted from a row. A repair deletes
    them from the highest down, passing over those that would not help, until every sensitive rule
    is hidden. So any vector, of reals or of bits, meets the constraint. See docs/hiding.md.

    Parameters
    ----------
    data
        Anything that `Transactions` takes. It is never changed.
    sensitive
        The rules to hide: anything that `score_rules` takes as rules.
    {options}

    Examples
    --------
    >>> baskets = [["tea", "jam"], ["tea", "jam", "bun"], ["tea"]]
    >>> problem = HidingProblem(baskets, [({"tea"}, {"jam"})], min_support=0.5)
    >>> problem.apply(np.zeros(problem.n_var))
    [['tea'], ['tea', 'jam', 'bun'], ['tea']]
    """

    def __init__(
        self,
        data: Any,
        sensitive: Any,
        *,
        min_support: float | None = Hiding.min_support,
        min_confidence: float | None = Hiding.min_confidence,
        max_len: int = Hiding.max_len,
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
    ) -> None:
        given = dict(locals())
        hiding, reading, rules = Hiding.among(given), Reading.among(given), as_rule_table(sensitive)
        self.original = Original(data, reading)
        self.transactions = _read(self.original, rules, hiding)
        items = Items(self.transactions, self.original.source.content, reading)
        items.numbered(rules)  # an unknown item is refused before any mining
        findings = None if hiding.min_support else _findings(self.transactions, max_len)
        self.stakes = stakes = Stakes(items, rules, hiding, findings)
        if not stakes.repaired(np.zeros(len(stakes.ledger.pool)))[2]:
            raise ValueError("these rules cannot all be hidden without leaving some rows empty")
        n_var = max(len(stakes.ledger.cell_row), 1)
        super().__init__(n_var=n_var, n_obj=3, n_ieq_constr=1, xl=0.0, xu=1.0)

    def study_frame(self) -> dict[str, Any]:
        return {"front": None, "labels": ["rules lost", "ghost rules", "items deleted"]}

    def _repaired(self, x: Any) -> tuple[np.ndarray, Any, bool]:
        x = np.asarray(x, float)
        if x.shape != (self.n_var,):
            raise ValueError(f"x must be one solution, of shape ({self.n_var},), got {x.shape}")
        return self.stakes.repaired(x[self.stakes.ledger.pool])

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        results = [(*self.stakes.harm(state), not ok) for _, state, ok in map(self._repaired, X)]
        out["F"], out["G"] = np.split(np.array(results, float), [3], axis=1)

    def edited(self, cells: np.ndarray) -> Edited:
        items = self.stakes.items
        secrets = [[items.labels[k] for k in right + left] for left, right in self.stakes.sensitive]
        return Edited(self.original, self.transactions, self.places_of(cells), secrets)

    def places_of(self, cells: np.ndarray) -> list[tuple[int, int]]:
        """Each cell's row, and its column in the schema."""
        stakes = self.stakes
        rows, slots = stakes.ledger.cell_row[cells], stakes.ledger.cell_slot[cells]
        return list(zip(stakes.rows[rows].tolist(), stakes.slots[slots].tolist(), strict=True))

    def apply(self, x: Any) -> Any:
        """Return the data after a solution's deletions, in the form in which it came."""
        cells, _, is_hidden = self._repaired(x)
        if not is_hidden:
            raise ValueError("this solution does not hide every rule")
        return self.edited(cells).data
