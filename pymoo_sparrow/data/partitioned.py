"""Data too large to index whole: a sample to search in, and exact counts from all the parts."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.data import bins, counting, partitions, shapes, text
from pymoo_sparrow.data.files import is_file
from pymoo_sparrow.data.load import open_source
from pymoo_sparrow.data.matching import parse_label
from pymoo_sparrow.data.partitions import Coder, Partitions, Slices
from pymoo_sparrow.data.reading import READING_OPTIONS, Reading, find_columns
from pymoo_sparrow.data.transactions import Transactions
from pymoo_sparrow.data.weighing import WORTH_OPTIONS

SAMPLE_ROWS = 100_000
# A local table of quantities with more rows than this is searched in a sample too.
TALL_ROWS = 500_000
# A value that a random sample would show fewer times than this gets about this many rows added.
RARE_ROWS = 100
_MOST_VALUES = 20_000


def _length(frame: pd.DataFrame, _: int) -> int:
    return len(frame)


def _drawn(frame: pd.DataFrame, k: int, share: float) -> np.ndarray:
    return np.random.default_rng(k).random(len(frame)) < share


def _random_rows(frame: pd.DataFrame, k: int, share: float) -> pd.DataFrame:
    return frame[_drawn(frame, k, share)]


def _value_counts(frame: pd.DataFrame, _: int, columns: list[Any]) -> list[pd.Series]:
    return [frame[name].value_counts() for name in columns]


def _rare_rows(
    frame: pd.DataFrame, k: int, share: float, chances: dict[Any, pd.Series]
) -> pd.DataFrame:
    """Rows outside the random sample, each by its rarest value's chance; and every value once."""
    draws, wanted = np.random.default_rng([k, 1]).random(len(frame)), np.zeros(len(frame), bool)
    for name, by_value in chances.items():
        rows = np.flatnonzero(frame[name].isin(by_value.index))
        values = frame[name].iloc[rows]
        lucky = draws[rows] < by_value.reindex(values.to_numpy()).to_numpy()
        wanted[rows[lucky | ~values.duplicated().to_numpy()]] = True
    return frame[wanted & ~_drawn(frame, k, share)]


def _rare_chances(parts: Slices, random: pd.DataFrame, share: float) -> dict[Any, pd.Series]:
    """For each rare value of the columns that have few, the chance to take one of its rows."""
    few = [name for name, values in random.items() if values.nunique() <= _MOST_VALUES // 4]
    rare = {}
    for name, tallies in zip(few, zip(*parts.gather(_value_counts, few), strict=True), strict=True):
        counts = pd.concat(tallies).groupby(level=0, observed=True).sum()
        finely_measured = random[name].dtype.kind in "iuf" and random[name].nunique() > 100
        if len(counts) <= _MOST_VALUES and not finely_measured:
            rare[name] = counts[(counts > 0) & (counts * share < RARE_ROWS)]
    wanted = sum(np.minimum(counts, RARE_ROWS).sum() for counts in rare.values())
    each = RARE_ROWS * min(1, SAMPLE_ROWS / max(wanted, 1))
    return {name: each / counts for name, counts in rare.items() if len(counts)}


def _coders(sample: Transactions, columns: list[Any]) -> tuple[list[Coder], list[int]]:
    """Each column's coder, from the sample's items; and how many codes it has."""
    if not sample.column_names:
        return [Coder(item) for item in sample.items], [1] * sample.n_items
    coders, sizes, by_name = [], [], {str(name): name for name in columns}
    for k, name in enumerate(sample.column_names):
        numbers = np.flatnonzero(sample.column_of == k)
        labels = [str(sample.items[number]) for number in numbers]
        if len(numbers) and (scale := sample.scales.by_base.get(numbers[0])):
            least, greatest = scale.ends
            cuts = [
                bins.cut_text(low, high) for low, high in zip(greatest, least[1:], strict=False)
            ]
        elif all(label.startswith(f"{name}=") for label in labels):
            values = {
                text.spelling_key(label[len(name) + 1 :]): n for n, label in enumerate(labels)
            }
            coders.append(Coder(by_name[name], values=values))
            sizes.append(len(labels))
            continue
        else:
            cuts = [
                parsed[1][-1][1] for label in labels[:-1] if (parsed := parse_label(label, [name]))
            ]
        dates = text.number(cuts[0], ".") is None
        edges = np.array(
            [cut.replace(" ", "T") for cut in cuts], "datetime64[ns]" if dates else float
        )
        coders.append(Coder(by_name[name], cuts=edges))
        sizes.append(len(cuts) + 1)
    return coders, sizes


class Partitioned(Transactions):
    """The items of `sample`, with the sizes that they have in all the parts.

    Its `sets` give sizes only: rows are counted by `count_all`.

    Attributes
    ----------
    random_sample, sample
        Random rows; and those followed by rows of the rare values. Both number items alike.
    """

    random_sample: Transactions
    sample: Transactions
    _codes: Slices

    def __init__(
        self, parts: Slices, n_rows: int, notes: list[str], options: Mapping[str, Any]
    ) -> None:
        share, reading = SAMPLE_ROWS / n_rows, Reading(**_checks.among(options, READING_OPTIONS))
        random = pd.concat(parts.gather(_random_rows, share), ignore_index=True)
        shape = shapes.find_shape(
            random.drop(columns=find_columns("ignore", reading.ignore, random.columns)), reading
        )
        if shape not in ("table", "onehot"):
            raise ValueError(
                f"a large Dask DataFrame must be a table or one-hot, not of shape {shape!r}"
            )
        rare = parts.gather(_rare_rows, share, _rare_chances(parts, random, share))
        sample = Transactions(
            pd.concat([random, *rare], ignore_index=True), **{**options, "shape": shape}
        )
        coders, n_codes = _coders(sample, list(random.columns))
        missing = ("", "?") if options.get("recipe") == "analyst" else ("",)
        codes = parts.derive(partitions.code_part, coders, reading, missing)

        below = np.append(0, np.sum(codes.gather(partitions.tally_part, n_codes), axis=0).cumsum())
        column_starts = np.append(0, np.cumsum(n_codes))
        self.__dict__.update(
            vars(sample), sample=sample, random_sample=_head(sample, len(random)), _codes=codes
        )
        column, low, high = self._ranges(sample.scales.alias).T
        prefix_sizes = sample.sets.prefix_sizes.copy()
        for scale in sample.scales.by_base.values():
            own = below[column_starts[sample.column_of[scale.base]] :][: scale.n_steps + 1]
            prefix_sizes[scale.first : scale.first + len(own)] = own - own[0]
        sizes = below[column_starts[column] + high] - below[column_starts[column] + low]
        told = f"{n_rows:,} rows in {len(parts.parts):,} part(s). Searched in a sample of "
        self.__dict__.update(
            sets=sample.sets._replace(n_rows=n_rows, sizes=sizes, prefix_sizes=prefix_sizes),
            notes=(*notes, *sample.notes[:-1], f"{told}{sample.notes[-1]} Counts are of all rows."),
        )

    def _ranges(self, items: np.ndarray) -> np.ndarray:
        """Each item's column, and its range of that column's codes."""
        base = items & counting.BASE_MASK
        column, first = self.column_of[base], self.scales.spans[base, 0]
        low, high = items >> counting.LOW_SHIFT & counting.ROW_MASK, items >> counting.HIGH_SHIFT
        own = base - self.column_of.searchsorted(column)
        plain = items == base
        return np.column_stack(
            (column, np.where(plain, own, low - first), np.where(plain, own + 1, high - first))
        )

    def count_all(self, itemsets: np.ndarray) -> np.ndarray:
        """The exact counts of the rows of `itemsets`, which are padded with -1 at the end."""
        items = np.unique(itemsets[itemsets >= 0])
        numbered = np.where(itemsets >= 0, items.searchsorted(itemsets), -1)
        return np.sum(
            self._codes.gather(partitions.count_part, self._ranges(items), numbered), axis=0
        )

    def count(self, itemset: Iterable[Hashable]) -> int:
        numbers = [self.number_of.get(item, -1) for item in itemset]
        return 0 if -1 in numbers else int(self.count_all(self.scales.alias[numbers][None])[0])

    def rows(self, itemset: Iterable[Hashable]) -> NoReturn:
        raise TypeError("the rows of partitioned data cannot be listed")


def _head(data: Transactions, n_rows: int) -> Transactions:
    """The first rows, with the same items and steps."""
    whole, part = data.sets, copy.copy(data)
    row_start = whole.row_start[: n_rows + 1]
    sets = counting.row_sets(
        row_start, whole.row_items[: row_start[-1]], data.n_items, len(whole.prefix_sizes)
    )
    vars(part).update(sets=sets, scales=data.scales.head(sets))
    return part


def _cannot_be_partitioned(options: Mapping[str, Any]) -> list[str]:
    given = [
        name for name in (*sorted(WORTH_OPTIONS), "id", "item") if options.get(name) is not None
    ]
    return (
        given
        + ["negate"] * bool(options.get("negate"))
        + ["numeric='fuzzy'"] * (options.get("numeric") == "fuzzy")
    )


def open_data(data: Any, options: Mapping[str, Any], n_jobs: int, may_sample: bool) -> Transactions:
    """`Transactions`, or `Partitioned` for a large Dask DataFrame or a tall table of quantities."""
    if partitions.is_dask(data):
        parts = Partitions.of(data, n_jobs)
        n_rows = sum(parts.gather(_length))
        if n_rows <= SAMPLE_ROWS:  # the sample would be all of it
            return Transactions(data.compute(), **options)
        if barred := _cannot_be_partitioned(options):
            raise ValueError(
                f"{barred[0]} does not work on a Dask DataFrame of over {SAMPLE_ROWS:,} rows"
            )
        return Partitioned(parts, n_rows, [], options)
    if (
        may_sample
        and not _cannot_be_partitioned(options)
        and (is_file(data) or isinstance(data, pd.DataFrame))
    ):
        reading = Reading(**_checks.among(options, READING_OPTIONS))
        data, options = open_source(data, reading), {**options, "ignore": ()}
        if isinstance(frame := data.content, pd.DataFrame) and len(frame) > TALL_ROWS:
            glance = frame.iloc[:: len(frame) // 5000]
            has_quantities = any(
                v.dtype.kind in "iufM" and v.nunique() > 100 for _, v in glance.items()
            )
            if has_quantities and shapes.find_shape(glance, reading) == "table":
                tall = Partitioned(Slices.of(frame, n_jobs), len(frame), data.notes, options)
                vars(tall)["path"] = data.path
                return tall
    return Transactions(data, **options)
