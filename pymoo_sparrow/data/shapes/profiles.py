"""What a column holds, as far as a sample of its rows shows."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pymoo_sparrow.data.files.cells import is_gap, looks_like_date, value_text

# A sample has this many cells, but no fewer or more rows than these.
_SAMPLE_CELLS, _FEWEST_ROWS, _MOST_ROWS = 1_000_000, 200, 5000
_GLANCE = 100  # distinct texts, from which their kind is judged
_TIME = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?", re.IGNORECASE)


def indexable(series: pd.Series) -> pd.Series:
    """The same values, in a dtype that pandas can make an index of."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    return series.astype(np.float32) if series.dtype == np.float16 else series


def are_years(low: float, high: float) -> bool:
    return 1500 <= low <= high <= 2100


def is_numeric(series: pd.Series) -> bool:
    return types.is_numeric_dtype(series.dtype) and series.dtype.kind != "c"


def distinct_cells(series: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each row's place among the distinct values (-1 if missing), and those values."""
    if isinstance(cells := series.array, pd.Categorical):  # pandas would build two more indexes
        used = pd.unique(cells.codes[cells.codes >= 0])
        place = np.full(len(cells.categories) + 1, -1)
        place[used] = np.arange(len(used))
        categories = cells.categories.tolist()
        return place[cells.codes], [categories[k] for k in used.tolist()]
    codes, found = pd.factorize(indexable(series))
    return codes, found.tolist()


class Profile:
    def __init__(self, name: Any, sample: pd.Series) -> None:
        self.name, self.sample, self.n_rows = name, sample, len(sample)

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The cells with NaN for blanks, if they are stored as numbers or truth values."""
        return self.sample.to_numpy(float, na_value=np.nan) if is_numeric(self.sample) else None

    @cached_property
    def holds_lists(self) -> bool:
        """Whether its cells are themselves collections."""
        if self.sample.dtype.kind != "O" or isinstance(self.sample.dtype, pd.CategoricalDtype):
            return False
        return any(map(types.is_list_like, self.sample.dropna()[:_GLANCE].tolist()))

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, list[Any]]:
        try:
            return distinct_cells(self.sample)
        except TypeError, NotImplementedError:  # containers
            return np.full(self.n_rows, -1), []

    @property
    def codes(self) -> np.ndarray:
        return self._distinct[0]

    @cached_property
    def texts(self) -> list[str]:
        """The distinct cells, in the order of `codes`."""
        return list(map(value_text, self._distinct[1]))

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self._distinct[1]) + 1)[1:]

    @cached_property
    def is_whole(self) -> bool:
        if self.numbers is None or self.sample.dtype.kind == "b":
            return False
        return not (np.trunc(self.numbers) != self.numbers)[~np.isnan(self.numbers)].any()

    @cached_property
    def is_date(self) -> bool:
        if self.numbers is not None or self.sample.dtype.kind in "Mm":
            return self.numbers is None
        return self._are_most(_is_date)

    @cached_property
    def is_text(self) -> bool:
        return self.numbers is None and not self.is_date and bool(self.texts)

    @cached_property
    def has_codes(self) -> bool:
        """Whether it holds the likes of "T1001", or numbers that are too large for counts."""
        if self.numbers is None:
            return self.is_text and self._are_most(_is_code)
        low, high = (np.fmin.reduce(self.numbers), np.fmax.reduce(self.numbers))
        return self.is_whole and low >= 1000 and not are_years(low, high)

    def _are_most(self, test: Any) -> bool:
        texts = [text for text in self.texts[:_GLANCE] if not is_gap(text)]
        return sum(bool(test(text)) for text in texts) > 0.9 * len(texts)


def _is_date(text: str) -> bool:
    is_list = text.replace(" ", "").isdecimal()
    return bool(_TIME.fullmatch(text)) or (looks_like_date(text) and not is_list)


def _is_code(text: str) -> bool:
    return " " not in text and ("@" in text or any(map(str.isdigit, text)))


def profiles_of(frame: pd.DataFrame) -> list[Profile]:
    """Of rows that are spread evenly over the frame."""
    n_rows = min(max(_SAMPLE_CELLS // frame.shape[1], _FEWEST_ROWS), _MOST_ROWS)
    sample = frame.iloc[:: -(-len(frame) // n_rows)] if len(frame) > n_rows else frame
    return [Profile(name, series) for name, series in sample.items()]
