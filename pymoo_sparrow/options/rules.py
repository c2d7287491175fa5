"""Which rules are wanted, and how hard to look for them."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from pymoo_sparrow import _checks
from pymoo_sparrow._spelling import option as spelled
from pymoo_sparrow.options.declaring import (
    COLUMN,
    COLUMNS_OR_ITEMS,
    FLAG,
    Options,
    Values,
    number,
    one_of,
    option,
    whole,
)

_MEASURES = Values(metavar="NAME", several=True)


def as_groups(groups: Any) -> list[list[Any]]:
    """One group of names, or several."""
    members = list(groups or ())
    is_nested = any(isinstance(one, list | tuple | set | frozenset) for one in members)
    return [list(one) for one in members] if is_nested else [members] * bool(members)


def _groups(name: str, value: Any) -> None:
    are_lists = isinstance(value, Collection) and not isinstance(value, str)
    if not are_lists or any(len(group) < 2 for group in as_groups(value)):
        raise ValueError(f"{spelled(name)} must be groups of two or more names, got {value!r}")


def _names(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


@dataclass(frozen=True, kw_only=True)
class Constraints(Options):
    """What a rule must satisfy. The defaults bar nothing."""

    target: Any = option(
        None,
        COLUMNS_OR_ITEMS,
        "Columns, items or conditions such as 'age >= 65' to conclude on. A consequent is then one "
        "such item. For a quantity, findings are the rules that shift its mean.",
        flags=("--target", "-t"),
    )
    per_consequent: bool = option(False, FLAG, "Give every one-item consequent a front of its own.")
    antecedents: Any = option(None, COLUMNS_OR_ITEMS, "The only columns or items on the left.")
    consequents: Any = option(None, COLUMNS_OR_ITEMS, "The only columns or items on the right.")
    not_antecedents: Any = option(None, COLUMNS_OR_ITEMS, "Columns or items barred from the left.")
    not_consequents: Any = option(None, COLUMNS_OR_ITEMS, "Columns or items barred from the right.")
    apart: Any = option(
        None,
        Values(_groups, _names, metavar="A,B,...", several=True),
        "Groups of columns or items, of which no two may face each other across the arrow.",
    )
    alpha: float | None = option(
        None,
        number(0, 1, above=True),
        "The chance of any false discovery, over all rules that could have been reported. None "
        "drops the tests.",
    )
    max_len: int | None = option(
        None, whole(2), "The most items in a rule, both sides together. None is no limit."
    )
    min_count: int = option(1, whole(1), "The fewest rows that a rule must match.")
    min_support: float = option(0.0, number(0, 1), "The least share of rows that a rule matches.")
    max_support: float = option(1.0, number(0, 1), "The greatest such share, to find rare rules.")
    min_confidence: float = option(0.0, number(0, 1), "The least confidence, from 0 to 1.")
    min_lift: float = option(0.0, number(0), "The least lift.")

    def __post_init__(self) -> None:
        super().__post_init__()
        _checks.number("max_support", self.max_support, self.min_support, 1)

    @property
    def single(self) -> bool:
        """Whether consequents are single items, each with a front of its own."""
        return self.target is not None or bool(self.per_consequent)


#: The defaults for mining: short rules that are no coincidence.
ANALYST = Constraints(alpha=0.05, max_len=4, min_count=2)


@dataclass(frozen=True, kw_only=True)
class Answer(Options):
    """Which of the admitted rules are reported, and with what."""

    select: str | None = option(
        None,
        one_of("findings", "front"),
        "The few rules that each tell something new, or the Pareto front. By default findings, "
        "unless another option makes sense only for a front.",
    )
    objectives: Any = option(
        None,
        _MEASURES,
        "The measures to maximise; by default support (or utility), confidence and lift.",
        flags=("--objective",),
    )
    fronts: int = option(
        1, whole(1), "How many Pareto fronts to report. Above 1, a column numbers them."
    )
    max_rules: int | None = option(
        None,
        whole(1),
        "Keep only this many rules: the first findings, or those of each front that add most "
        "hypervolume.",
    )
    measures: Any = option(
        (),
        _MEASURES,
        "Measures to add as columns; 'mlxtend' and 'all' stand for many.",
        flags=("--measure",),
    )


@dataclass(frozen=True, kw_only=True)
class Effort(Options):
    """What a search may spend, and how it runs."""

    max_work: float | str | None = option(
        "auto",
        number(0, above=True),
        "The budget, in units of about a second of one core. It is counted, not timed, so the same "
        "input gives the same rules. 'auto' is 20, or 2 to 6 for a front of learned intervals. "
        "None is no limit.",
        words=("auto", None),
    )
    time_limit: float | None = option(None, number(0, above=True), "A limit in seconds.")
    seed: int = option(0, whole(0), "The seed of the search, and of a tall table's sample.")
    progress: bool | None = option(
        None, FLAG, "Whether to show progress; by default, if standard error is a terminal."
    )
    n_jobs: int = option(
        -1,
        Values(_checks.jobs, int),
        "The number of threads, or -1 for all cores. The rules do not depend on it.",
        flags=("--n-jobs", "-j"),
    )


@dataclass(frozen=True, kw_only=True)
class Grouping(Options):
    """The groups of rows that are contrasted."""

    by: Any = option(
        None,
        COLUMN,
        "The column of each row's group or date. In Python, an array of them will also do.",
    )
    period: str | None = option(
        None,
        one_of("hour", "day", "week", "month", "quarter", "year"),
        "The periods into which dates fall; by default the shortest that gives at most 16.",
    )


@dataclass(frozen=True, kw_only=True)
class Hiding(Options):
    """The rules that count when some are hidden."""

    min_support: float | None = option(
        None,
        number(0, 1, above=True),
        "The least support at which the data will be mined. Without it, a sensitive rule's lift is "
        "made insignificant, and the rules to preserve are the findings.",
    )
    min_confidence: float | None = option(None, number(0, 1), "The least confidence, likewise.")
    max_len: int = option(4, whole(2), "The most items in a rule to preserve.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_confidence is not None and self.min_support is None:
            raise ValueError(f"{spelled('min_confidence')} needs {spelled('min_support')} too")


@dataclass(frozen=True, kw_only=True)
class Applying(Options):
    """What scoring and recommending give."""

    rows: bool = option(
        False,
        FLAG,
        "Add the columns 'rows', which match the whole rule, and 'exceptions', which match only "
        "its antecedent. They list positions from 0, or the long shape's ids.",
    )
    top: int = option(5, whole(1), "The most items to recommend for a basket.")
