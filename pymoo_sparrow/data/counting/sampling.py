"""Data too large to index whole: a sample to search in, and exact counts from all the parts."""

from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.counting import keys
from pymoo_sparrow.data.counting.coded import RowsInParts
from pymoo_sparrow.data.counting.describing import size_in_words
from pymoo_sparrow.data.counting.partitions import Partitions, Slices
from pymoo_sparrow.data.counting.transactions import Mentioned, Transactions
from pymoo_sparrow.data.files.source import Source
from pymoo_sparrow.data.names import find_columns
from pymoo_sparrow.data.shapes.frames import is_dask, open_source
from pymoo_sparrow.data.shapes.profiles import indexable
from pymoo_sparrow.data.shapes.roles import Clues, find_shape
from pymoo_sparrow.options.data import DataOptions
from pymoo_sparrow.options.rules import Effort

SAMPLE_ROWS = 100_000
# A local table with more rows than this may be searched in a sample too.
TALL_ROWS = 500_000
# A value that a random sample would show fewer times than this gets about this many rows added.
RARE_ROWS = 100
# If such values are many they get fewer, but so many that hardly one in 10**8 is missed.
_FEWEST_RARE_ROWS = 20
# Rare values are sought in columns with no more values than this, unless they are measurements:
# numbers with more than a few values.
_MOST_VALUES, _FEW_NUMBERS = 20_000, 100
# Rows in which a tall table's quantities are sought.
_GLANCE_ROWS = 5000
_RANDOM, _RARE = range(2)


class Tall(Enum):
    """What becomes of a tall table in this process."""

    WHOLE = auto()
    QUANTITIES_SAMPLED = auto()  # categories count quickly, so only a table with quantities is
    SAMPLED = auto()


class _Draw(NamedTuple):
    share: float  # of the rows, for the random sample
    seed: int

    def is_drawn(self, frame: pd.DataFrame) -> np.ndarray:
        return keys.chances(frame.index, _RANDOM, self.seed) < self.share


def _length(frame: pd.DataFrame, _: int) -> int:
    return len(frame)


def _random_rows(frame: pd.DataFrame, _: int, draw: _Draw) -> pd.DataFrame:
    return frame[draw.is_drawn(frame)]


def _value_counts(frame: pd.DataFrame, _: int, columns: list[Any]) -> list[pd.Series]:
    return [indexable(frame[name]).value_counts() for name in columns]


def _rare_rows(
    frame: pd.DataFrame, _: int, draw: _Draw, chances: dict[Any, pd.Series]
) -> pd.DataFrame:
    """Rows outside the random sample, each by its rarest value's chance."""
    draws, wanted = keys.chances(frame.index, _RARE, draw.seed), np.zeros(len(frame), bool)
    for name, shared in chances.items():
        # An index builds its hash table on first use, which is not safe in several threads.
        by_value = shared.set_axis(shared.index.copy(deep=True))
        column = indexable(frame[name])
        rows = np.flatnonzero(column.isin(by_value.index))
        values = column.iloc[rows]
        lucky = draws[rows] < by_value.reindex(values.to_numpy()).to_numpy()
        wanted[rows[lucky]] = True
    return frame[wanted & ~draw.is_drawn(frame)]


def _rare_chances(parts: Slices, random: pd.DataFrame, share: float) -> dict[Any, pd.Series]:
    """For each rare value of the columns that have few, the chance to take one of its rows."""
    few = [name for name, values in random.items() if values.nunique() <= _MOST_VALUES // 4]
    rare = {}
    for name, tallies in zip(few, zip(*parts.gather(_value_counts, few), strict=True), strict=True):
        counts = pd.concat(tallies).groupby(level=0, observed=True, sort=False).sum()
        finely_measured = random[name].dtype.kind in "iuf" and random[name].nunique() > _FEW_NUMBERS
        if len(counts) <= _MOST_VALUES and not finely_measured:
            rare[name] = counts[(counts > 0) & (counts * share < RARE_ROWS)]
    wanted = sum(np.minimum(counts, RARE_ROWS).sum() for counts in rare.values())
    each = max(RARE_ROWS * min(1, SAMPLE_ROWS / max(wanted, 1)), _FEWEST_RARE_ROWS)
    return {name: each / counts for name, counts in rare.items() if len(counts)}


def _read_in_parts(
    source: Source, n_rows: int, options: DataOptions, mentioned: Mentioned, seed: int
) -> Transactions:
    """The schema is learned from a sample, and then applied to each of the source's parts.

    The parts' index holds their rows' keys.
    """
    parts, reading, draw = source.content, options.reading, _Draw(SAMPLE_ROWS / n_rows, seed)
    random = pd.concat(parts.gather(_random_rows, draw), ignore_index=True)
    ignored = find_columns("ignore", reading.ignore, random.columns)
    shape = find_shape(random.drop(columns=ignored), reading, Clues()).name
    if shape not in ("table", "onehot"):
        raise ValueError(
            f"a large Dask DataFrame must be a table or one-hot, not of shape {shape!r}; "
            f"{setting('shape', 'table')} takes each cell for one value"
        )
    rare = parts.gather(_rare_rows, draw, _rare_chances(parts, random, draw.share))
    if shape == "table":  # rows of rare values must not tip it into another
        options = options._replace(reading=replace(reading, shape=shape))
    sample = Transactions.read(pd.concat([random, *rare], ignore_index=True), options, mentioned)
    store = RowsInParts(parts, n_rows, sample, random.columns, reading)
    sets = store.with_true_sizes(sample.sets)._replace(n_rows=n_rows)
    told = f"{n_rows:,} rows in {len(parts.parts):,} part(s). Searched in a sample of"
    how = [*sample.notes[1:], *source.notes, f"{told} {sample.n_rows:,}. Counts are of all rows."]
    notes = [size_in_words(sample.schema, sets), *how]
    return sample.replaced(
        store=store,
        sets=sets,
        samples=(sample.take(np.arange(len(random))), sample),
        origin=sample.origin._replace(notes=notes, path=source.path),
    )


def _needing_all_rows(options: DataOptions) -> list[str]:
    """The given options that a sample cannot serve."""
    reading, itemising, weighting = options
    names = [*weighting.given(), *reading.given(), *itemising.given()]
    barred = [
        option(name)
        for name in names
        if name in ("id", "item", "negate", "hierarchy", *weighting.given())
    ]
    barred += [f"an array for {option('unit')}"] * (not isinstance(reading.unit, str | bool | None))
    return barred + [setting("numeric", "fuzzy")] * (itemising.numeric == "fuzzy")


def _is_worth_sampling(source: Source, options: DataOptions, tall: Tall) -> bool:
    content = source.content
    if (
        not isinstance(content, pd.DataFrame)
        or len(content) <= TALL_ROWS
        or source.weights is not None
    ):
        return False
    glance = content.iloc[:: len(content) // _GLANCE_ROWS]
    quantities = (v.dtype.kind in "iufM" and v.nunique() > _FEW_NUMBERS for _, v in glance.items())
    is_costly = tall is Tall.SAMPLED or any(quantities)
    return (
        is_costly and find_shape(content, options.reading, Clues(source.nameless)).name == "table"
    )


def open_data(
    data: Any, options: DataOptions, mentioned: Mentioned, effort: Effort, tall: Tall
) -> Transactions:
    """A large Dask DataFrame stays in its parts; so may a tall table."""
    barred = _needing_all_rows(options)
    if is_dask(data):
        parts = Partitions.of(data, effort.n_jobs)
        n_rows = sum(parts.gather(_length))
        if n_rows <= SAMPLE_ROWS:  # the sample would be all of it
            return Transactions.read(data.compute(), options, mentioned)
        if barred:
            raise ValueError(
                f"{barred[0]} does not work on a Dask DataFrame of over {SAMPLE_ROWS:,} rows"
            )
        return _read_in_parts(
            Source(parts.derive(keys.keyed), []), n_rows, options, mentioned, effort.seed
        )
    if barred or tall is Tall.WHOLE:
        return Transactions.read(data, options, mentioned)
    source = open_source(data, options.reading)
    options = options._replace(reading=replace(options.reading, ignore=()))  # they are gone
    if not _is_worth_sampling(source, options, tall):
        return Transactions.read(source, options, mentioned)
    hashes = np.concatenate(Slices.of(source.content, effort.n_jobs).gather(keys.hash_rows))
    keyed = source.content.set_axis(keys.told_apart(hashes)[0])
    sliced = source._replace(content=Slices.of(keyed, effort.n_jobs))
    return _read_in_parts(sliced, len(source.content), options, mentioned, effort.seed)
