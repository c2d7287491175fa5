"""Whether rows are lines of baskets, and which columns then name the basket and the item."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import setting, settings
from pymoo_sparrow.data.files.source import AmbiguousData
from pymoo_sparrow.data.names import find_columns, listed
from pymoo_sparrow.data.shapes.identifiers import (
    FEW_ROWS,
    is_named_like_basket,
    is_named_like_id,
    is_named_like_item,
)
from pymoo_sparrow.data.shapes.profiles import Profile, are_years, indexable
from pymoo_sparrow.options.data import Reading

# Lines that are looked at, and the columns of the widest export.
_MOST_LINES, _MOST_COLUMNS = 200_000, 100
_FEWEST_BASKETS, _LEAST_LINES_EACH = 10, 1.15
_SPARSEST_IDS = 10  # numbers that are further apart, and in no order, are measurements
_NARROW = 4  # columns: so few leave little else to mine
_MANY_ITEMS, _A_RANGE = 10, 100  # more than most categories have; and as many as a shop sells
# If each basket has such a share of all the items, it is a panel: each country has every year.
_PANEL = 0.7


class LongForm(NamedTuple):
    ids: list[Any]
    item: Any


def filled_down(ids: pd.Series) -> pd.Series:
    """A report names each basket only on its first line."""
    given = ids.notna()
    if given.all() or not given.iloc[0] or not ids[given].is_unique:
        return ids
    return ids.ffill()


class _Column:
    """A column's lines as numbers, with one more number for blanks."""

    def __init__(self, profile: Profile, lines: pd.Series) -> None:
        self.profile, self.name, self.lines = profile, profile.name, lines

    @cached_property
    def codes(self) -> np.ndarray:
        lines = indexable(self.lines)
        is_label = self.profile.has_codes or self.is_named or self.profile.is_whole
        return pd.factorize(filled_down(lines) if is_label else lines, use_na_sentinel=False)[0]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes)

    @property
    def is_named(self) -> bool:
        return is_named_like_basket(self.name) or is_named_like_id(self.name)

    @property
    def is_wordy(self) -> bool:
        return self.profile.is_text and not self.profile.has_codes

    @cached_property
    def is_together(self) -> bool:
        return int(np.count_nonzero(np.diff(self.codes))) < 1.05 * len(self.counts)

    @property
    def is_label(self) -> bool:
        return self.is_named or self.profile.has_codes or self.is_together

    @property
    def is_serial(self) -> bool:
        """Whether it numbers many groups of lines, one after another from the start."""
        if not self.profile.is_whole or len(self.counts) < 2 * FEW_ROWS:
            return False
        return self.lines.min() <= 1 and self.lines.max() <= len(self.counts)


def _n_pairs(first: _Column, second: np.ndarray) -> int:
    return len(pd.unique(first.codes * (int(second.max()) + 1) + second))


class _Pair:
    def __init__(self, basket: _Column, item: _Column, n_columns: int) -> None:
        self.basket, self.item, self.n_columns = basket, item, n_columns
        self.n_lines, self.n_baskets = len(basket.codes), len(basket.counts)

    @cached_property
    def n_repeats(self) -> int:
        return self.n_lines - _n_pairs(self.basket, self.item.codes)

    @cached_property
    def avoids_repeats(self) -> bool:
        """Whether a basket repeats an item far less often than it would by chance."""
        if 4 * self.n_repeats > self.n_lines:
            return False
        shuffled = np.random.default_rng(0).permutation(np.sort(self.item.codes))
        return self.n_lines - _n_pairs(self.basket, shuffled) >= 8 + 3 * self.n_repeats

    @cached_property
    def counts_lines(self) -> bool:
        """Whether the items are each basket's first, second, and so on, or steps in time."""
        if not self.item.profile.is_whole:  # then the n-th line always has the same item
            place = pd.Series(self.basket.codes).groupby(self.basket.codes).cumcount().to_numpy()
            return _n_pairs(self.item, place) <= 1.2 * len(self.item.counts) < self.n_baskets
        values = self.item.lines.to_numpy(float, na_value=np.nan)
        order = np.lexsort((values, self.basket.codes))
        steps = np.diff(values[order])[np.diff(self.basket.codes[order]) == 0]
        return len(steps) > 3 and int(np.unique_counts(steps).counts.max()) > 0.6 * len(steps)

    @property
    def is_named(self) -> bool:
        return is_named_like_basket(self.basket.name) and is_named_like_item(self.item.name)

    @property
    def is_clear(self) -> bool:
        """Whether the two could not have each other's parts."""
        return self.is_named or (self.item.is_wordy and not self.basket.is_wordy)

    @property
    def _repeat_share(self) -> float:
        """Of the lines after their basket's first."""
        return self.n_repeats / max(self.n_lines - self.n_baskets, 1)

    def _is_another_design(self) -> bool:
        """A panel has every year for each country, and a team's players are on no other team."""
        basket, item, n_items = self.basket, self.item, len(self.item.counts)
        if n_items < 3 or self.n_lines - self.n_repeats > _PANEL * self.n_baskets * n_items:
            return True
        is_nested = 2 * n_items > self.n_lines or (item.is_together and self.n_baskets < _A_RANGE)
        is_invoice = basket.is_together and (is_named_like_basket(basket.name) or basket.is_serial)
        is_invoice |= basket.profile.has_codes and self.n_columns <= _NARROW and item.is_wordy
        return is_nested and not is_invoice and self.n_baskets >= _FEWEST_BASKETS

    def _numbers_are_items(self) -> bool:
        basket, n_items = self.basket, len(self.item.counts)
        could_be_codes = basket.is_label and n_items >= (
            _MANY_ITEMS if self.n_columns <= 3 else _A_RANGE
        )
        if not (could_be_codes or self.item.profile.has_codes) or basket.is_wordy:
            return False
        has_proof = self.avoids_repeats or (self.n_columns == 2 and basket.is_together)
        return has_proof and self._repeat_share < 1 / 5

    def _words_are_items(self) -> bool:
        basket, n_items, is_narrow = self.basket, len(self.item.counts), self.n_columns <= _NARROW
        if basket.is_wordy and not (is_narrow or basket.is_named):
            return False
        is_id = basket.is_named or basket.profile.has_codes or basket.is_serial
        is_likely = (is_id and (basket.is_together or n_items >= _A_RANGE)) or (
            basket.is_label and is_narrow
        )
        seldom_repeats = n_items >= _MANY_ITEMS and self._repeat_share < 1 / 4
        return (is_likely and seldom_repeats) or self.avoids_repeats

    def fits(self) -> bool:
        is_pair, item = self.n_columns == 2, self.item
        if self.is_named and (is_pair or self.n_baskets > FEW_ROWS):
            return is_pair or (self._repeat_share < 0.95 and not self.counts_lines)
        if self._is_another_design():
            return False
        if self.n_baskets < _FEWEST_BASKETS:
            return is_pair and self.is_clear and self.basket.is_label and self.n_repeats == 0
        are_words = item.profile.is_text or is_named_like_item(item.name)
        are_items = self._words_are_items() if are_words else self._numbers_are_items()
        return are_items and not self.counts_lines

    def standing(self) -> tuple[bool, ...]:
        """How well the one column suits as the basket's."""
        basket = self.basket
        return (
            self.is_named,
            not basket.is_wordy,
            not is_named_like_item(basket.name),
            basket.is_label,
        )

    def merit(self) -> tuple[Any, ...]:
        sizes = self.n_baskets, len(self.item.counts)
        return *self.standing(), self.item.is_wordy, self.basket.is_together, *sizes


def _may_name_baskets(column: _Column, n_columns: int) -> bool:
    profile = column.profile
    has_times = profile.is_date and any(":" in text for text in profile.texts[:FEW_ROWS])
    if not (profile.is_text or profile.is_whole or (has_times and n_columns <= _NARROW)):
        return False
    if n_columns > 2 and len(profile.counts) < _FEWEST_BASKETS:
        return False
    if profile.is_whole and not (column.is_together or column.is_named):
        low, high = float(column.lines.min()), float(column.lines.max())
        if are_years(low, high) or high - low > _SPARSEST_IDS * len(column.counts):
            return False
    least = 1 if n_columns == 2 and column.is_named else _LEAST_LINES_EACH
    return len(column.codes) > least * len(column.counts) and len(column.counts) > 1


def _may_name_items(profile: Profile, n_columns: int) -> bool:
    is_named = is_named_like_item(profile.name)
    if profile.is_whole:
        return (
            is_named
            or profile.has_codes
            or n_columns <= (2 * _NARROW if len(profile.counts) >= _A_RANGE else 3)
        )
    return profile.is_text and (is_named or len(profile.counts) > 2)


class _Readings:
    """The ways in which a frame could be lines of baskets, the likeliest first."""

    def __init__(self, frame: pd.DataFrame, profiles: Sequence[Profile]) -> None:
        lines, n_columns = frame.iloc[:_MOST_LINES], frame.shape[1]
        able = profiles if len(profiles) <= _MOST_COLUMNS else []
        self.columns = [_Column(one, lines[one.name]) for one in able if not one.holds_lists]
        items = [one for one in self.columns if _may_name_items(one.profile, n_columns)]
        baskets = [one for one in self.columns if items and _may_name_baskets(one, n_columns)]
        pairs = (
            _Pair(one, item, n_columns) for one in baskets for item in items if one is not item
        )
        self.pairs = sorted(filter(_Pair.fits, pairs), key=_Pair.merit, reverse=True)

    def advice(self) -> str:
        best = self.pairs[0]
        others: list[Any] = [
            pair.basket.name
            for pair in self.pairs[1:]
            if pair.item is best.item
            and pair.standing() == best.standing()
            and not _Pair(best.basket, pair.basket, 0).counts_lines
        ]
        for date in (one for one in self.columns if one.profile.is_date):
            n_visits = _n_pairs(best.basket, date.codes)
            if 1.3 * best.n_baskets < n_visits < best.n_lines / _LEAST_LINES_EACH:
                others.insert(0, [best.basket.name, date.name])
        told = settings(id=best.basket.name, item=best.item.name)
        ways = " or ".join(setting("id", one) for one in others[:2])
        return f"{told} (or, for other baskets, {ways})" if others else told


def find_long_form(frame: pd.DataFrame, profiles: Sequence[Profile]) -> LongForm | None:
    """None for a table. Where it could be either, or other columns could be meant, it asks."""
    readings = _Readings(frame, profiles)
    if not readings.pairs:
        return None
    best = readings.pairs[0]
    if frame.shape[1] == 2 and best.is_clear:
        return LongForm([best.basket.name], best.item.name)
    raise AmbiguousData(
        "the rows look like lines of baskets: name the column(s) that identify a basket and the "
        f"item column, as in {readings.advice()}; or say {setting('shape', 'table')}. "
        f"The columns are {listed(frame.columns)}"
    )


def named_long_form(frame: pd.DataFrame, profiles: Sequence[Profile], reading: Reading) -> LongForm:
    """As the options say; where they leave a column open, it is the only one that could be."""
    ids = find_columns("id", reading.id, frame.columns)
    item = find_columns("item", reading.item, frame.columns)
    rest = [name for name in frame.columns if name not in ids + item]
    if len(rest) == 1 and (ids or item):
        ids, item = ids or rest, item or rest
    if ids and len(item) == 1 and item[0] not in ids:
        return LongForm(ids, item[0])
    readings = _Readings(frame, profiles)
    if len(rest) == frame.shape[1] == 2:
        pair = [(one.basket.name, one.item.name) for one in readings.pairs] or [tuple(rest)]
        return LongForm([pair[0][0]], pair[0][1])
    example = f", as in {readings.advice()}" if readings.pairs else ""
    raise ValueError(
        f"the long shape needs {setting('id')} (one or more columns) and {setting('item')} "
        f"(one other column){example}; the columns are {listed(frame.columns)}"
    )
