"""The options that several algorithms share."""

from dataclasses import dataclass
from typing import Any

from pymoo_sparrow.options.declaring import Options, Values, number, option, whole


def _sampling(name: str, value: Any) -> None:
    if not (callable(value) or isinstance(value, list | dict) or hasattr(value, "shape")):
        raise TypeError(f"{name} must be a pymoo Sampling, an array or a Population, got {value!r}")


def _repair(name: str, value: Any) -> None:
    if not callable(value):
        raise TypeError(f"{name} must be a pymoo Repair or None, got {value!r}")


@dataclass(frozen=True, kw_only=True)
class Flock(Options):
    """What every swarm takes."""

    pop_size: int = option(
        30, whole(2), "Members of the flock. A warm start of two or more points overrides it."
    )
    sampling: Any = option(
        None,
        Values(_sampling),
        "A pymoo `Sampling`, an array of shape (n, n_var) or a `Population`. By default the "
        "problem's `default_sampling` if it has one, else uniform within the bounds.",
    )
    repair: Any = option(
        None, Values(_repair), "A pymoo `Repair`, applied to every point before it is evaluated."
    )
    archive_size: int = option(
        500, whole(1), "The most points in the result, on several objectives."
    )
    max_iter: int | None = option(
        None, whole(1), "The papers' T. By default it is read from the termination."
    )


@dataclass(frozen=True, kw_only=True)
class Sparrows(Options):
    """The sparrow search's own. The defaults are Xue & Shen's (2020)."""

    safety_threshold: float = option(
        0.8, number(0, 1), "ST: the chance that a generation's producers contract, and do not jump."
    )
    producer_share: float = option(
        0.2, number(0, 1, above=True), "PD: the producers' share of the flock, at least one bird."
    )
    scout_share: float = option(
        0.1, number(0, 1, above=True), "SD: the scouts' share of the flock, at least one bird."
    )
