"""How data is read, made into items, and weighed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from pymoo_sparrow import _spelling
from pymoo_sparrow._spelling import setting
from pymoo_sparrow.options.declaring import (
    COLUMN,
    COLUMNS,
    COLUMNS_OR_ITEMS,
    FLAG,
    Options,
    Values,
    number,
    one_of,
    option,
    whole,
)

#: The numbers of fuzzy sets that have names.
FUZZY_SETS = range(2, 6)


def _one_character(name: str, value: Any) -> None:
    if not isinstance(value, str) or len(value) != 1:
        raise ValueError(f"{_spelling.option(name)} must be one character, got {value!r}")


def _text(name: str, value: Any) -> None:
    if not isinstance(value, str):
        raise TypeError(f"{_spelling.option(name)} must be text, got {value!r}")


def _column_or_values(name: str, value: Any) -> None:
    if value is True:
        raise TypeError(
            f"{_spelling.option(name)} must name a column, or give a value for each row"
        )


def _unit(text: str) -> str | bool:
    return False if text.lower() in ("none", "false") else text


def _separator(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """From a file or a frame to a table or baskets. None means: work it out."""

    shape: str | None = option(
        None, one_of("table", "onehot", "baskets", "long"), "How the data is laid out."
    )
    id: Any = option(None, COLUMNS, "In the long shape, the columns that identify a basket.")
    item: Any = option(None, COLUMN, "In the long shape, the column of items.")
    split: Any = option((), COLUMNS, "Columns in which a cell lists several items.")
    ignore: Any = option((), COLUMNS, "Columns to leave out.")
    keep: Any = option((), COLUMNS, "Columns to use, though they look like identifiers or copies.")
    categorical: Any = option((), COLUMNS, "Columns whose numbers are codes, not quantities.")
    unit: Any = option(
        None,
        Values(_column_or_values, _unit, metavar="COLUMN|none"),
        "The column of customers, patients or the like that rows repeat, so that the tests count "
        "those and not rows. By default, an identifier that repeats in a table. False, or none "
        "as a flag, counts rows.",
    )
    sep: str | None = option(
        None,
        Values(_one_character, _separator, metavar="CHARACTER|tab"),
        "The character that separates a text file's cells.",
    )
    decimal: str | None = option(None, one_of(".", ","), "The decimal mark.")
    header: bool | None = option(None, FLAG, "Whether a file's first row names its columns.")
    dayfirst: bool | None = option(
        None, FLAG, "Whether 01/02/2024 is in February.", flags=("--dayfirst/--monthfirst",)
    )
    encoding: str = option("utf-8-sig", Values(_text), "A text file's encoding, such as cp1252.")
    sheet: str | None = option(None, Values(), "The sheet of a workbook; by default the largest.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shape not in (None, "long") and not (self.id is None and self.item is None):
            raise ValueError(
                f"{setting('id')} and {setting('item')} describe the long shape, "
                f"not {setting('shape', self.shape)}"
            )


@dataclass(frozen=True, kw_only=True)
class Itemising(Options):
    """From a table's cells to items. None means: as the recipe says."""

    recipe: str | None = option(
        None,
        one_of("analyst", "paper"),
        "The defaults for tidying and cutting a table: the analyst's for mining, and otherwise "
        "the paper's.",
    )
    numeric: str | None = option(
        None,
        one_of("intervals", "bins", "fuzzy"),
        "What numbers become: learned intervals, fixed bins or fuzzy sets. Mining learns intervals "
        "unless another option asks for bins.",
    )
    binning: str | None = option(
        None, one_of("quantile", "width"), "Whether bins hold equal shares or are equally wide."
    )
    bins: int | None = option(None, whole(2), "The number of bins or fuzzy sets for a column.")
    max_levels: int | None = option(
        None, whole(0), "A numeric column with no more values than this gives an item for each."
    )
    membership_threshold: float = option(
        0.3, number(0, 0.999), "A fuzzy membership at or below this counts as zero."
    )
    negate: Any = option(
        False,
        COLUMNS_OR_ITEMS,
        "Add 'not X' for these items and categorical columns. In Python, True picks the common "
        "items, as the command's --negative does.",
    )
    hierarchy: Any = option(
        None,
        COLUMNS,
        "The items' categories: in the long shape, their columns, the narrowest first. In Python, "
        "it may also be a mapping from item to category, or a table of items and categories; the "
        "command has --categories for that.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.numeric == "fuzzy" and self.bins not in (None, *FUZZY_SETS):
            raise ValueError(
                f"{_spelling.option('bins')}, the number of fuzzy sets, must be from "
                f"{FUZZY_SETS[0]} to {FUZZY_SETS[-1]}, got {self.bins!r}"
            )


@dataclass(frozen=True, kw_only=True)
class Weighting(Options):
    """What rows and items are worth."""

    weights: Any = option(
        None, COLUMN, "The column of each row's weight. In Python, an array of them will also do."
    )
    time: Any = option(
        None,
        COLUMN,
        "The column of each row's time, so that recent rows weigh more. In Python, an array of "
        "numbers or dates will also do.",
    )
    half_life: float | None = option(
        None, number(0, above=True), "The age, in days for dates, that halves a row's weight."
    )
    decay: float | None = option(
        None, number(0), "In place of a half-life, the rate: a weight is exp(-decay * age)."
    )
    now: Any = option(None, Values(), "The time of full weight; by default the latest.")
    utility: Any = option(
        None,
        COLUMNS,
        "What items are worth: in the long shape, the product of these columns. In Python, it may "
        "also be a mapping from item to price, or True for the data's own amounts; the command has "
        "--prices and --amounts for those.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("half_life", "decay", "now"):
            if getattr(self, name) is not None and self.time is None:
                raise ValueError(f"{setting(name)} needs {setting('time')}, each row's time")
        if self.time is not None and (self.half_life is None) == (self.decay is None):
            raise ValueError(
                f"{setting('time')} needs either {setting('half_life')} or {setting('decay')}; "
                "for dates the unit is days"
            )

    @property
    def prices(self) -> dict[Any, float] | None:
        """Each item's value, if `utility` is a mapping or a Series."""
        return dict(self.utility.items()) if hasattr(self.utility, "items") else None

    @property
    def utility_columns(self) -> Any:
        named = self.utility is not True and not hasattr(self.utility, "items")
        return self.utility if named else None


class DataOptions(NamedTuple):
    """All that decides how data becomes `Transactions`."""

    reading: Reading = Reading()
    itemising: Itemising = Itemising()
    weighting: Weighting = Weighting()

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        return cls(Reading.among(arguments), Itemising.among(arguments), Weighting.among(arguments))

    def refuse_for_transactions(self) -> None:
        reading = replace(self.reading, unit=None) if self.reading.unit is False else self.reading
        if given := [*reading.given(), *self.itemising.given(), *self.weighting.given()]:
            raise ValueError(f"{setting(given[0])} cannot apply: the data is already Transactions")
