"""The unit, such as a customer, that several rows may repeat."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data.columns.guessing import as_stored
from pymoo_sparrow.data.columns.types import Numbers, are_whole
from pymoo_sparrow.data.shapes.identifiers import words_of

_ID_WORDS = {"id", "uuid", "key"}
# These also end the names of counts and times, so they mark an identifier only for some things.
_NUMBER_WORDS, _NUMBERED = {"no", "nr", "number"}, {"order", "invoice", "receipt", "case"}
_PEOPLE = {"customer", "client", "user", "member", "patient", "subject", "participant", "person"}
_PEOPLE |= {"respondent", "student", "employee", "household", "account", "visitor", "cust"}
# An identifier of fewer things than this, such as four stores, is a category.
_LEAST_UNITS, _LEAST_PEOPLE = 21, 10


def unit_codes(name: str, values: Any) -> np.ndarray:
    """A number for each unit, in the order of their values; -1 where it is blank."""
    return as_stored(name, pd.Series(values), ("?",)).codes.astype(np.int64)


def with_blanks_apart(codes: np.ndarray) -> np.ndarray:
    """A row without a unit is a unit of its own. The numbers then have no gaps."""
    alone = codes.max() + 1 + np.arange(len(codes))
    return np.unique(np.where(codes < 0, alone, codes), return_inverse=True)[1].astype(np.int32)


def _repeated_identifier(frame: pd.DataFrame, barred: Collection[str]) -> Any:
    """The name of a column of identifiers that repeat, or None. People come first, then few."""
    found = []
    for name, series in frame.items():
        words = words_of(name)
        of_people = bool(_PEOPLE & set(words))
        is_named = bool(words) and (words[-1] in _ID_WORDS or words[0] == "id")
        is_named |= bool(_NUMBER_WORDS & set(words[-1:]) and (of_people or _NUMBERED & set(words)))
        if str(name) in barred or not (is_named or (of_people and words[1:] in ([], ["name"]))):
            continue
        column = as_stored(str(name), series, ("?",))
        is_label = not column.ordered or (
            isinstance(column.type, Numbers) and are_whole(column.levels)
        )
        least = _LEAST_PEOPLE if of_people else _LEAST_UNITS
        if is_label and least <= len(column.levels) < np.count_nonzero(column.codes >= 0):
            found.append((not of_people, len(column.levels), str(name), name))
    return min(found, key=lambda candidate: candidate[:3])[-1] if found else None


def without_unit(frame: pd.DataFrame, barred: Collection[str]) -> tuple[pd.DataFrame, Any]:
    """The frame less any column of identifiers that repeat; and those, its index's, or None."""
    if (name := _repeated_identifier(frame, barred)) is not None:
        return frame.drop(columns=name), frame[name]
    if frame.index.name is not None and not frame.index.is_unique:
        labels = frame.index.to_frame(index=False)
        if _repeated_identifier(labels, ()) is not None:
            return frame, labels.iloc[:, 0]
    return frame, None
