"""Indicators that users bring: pymoo's, or functions of their own."""

import inspect
import math
from annotationlib import Format
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.indicator import Indicator
from pymoo.indicators.hv import Hypervolume

from pymoo_sparrow.study.indicators import Yardstick

_OFFERED = ("front", "X", "problem")


def _parameters(function: Any) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function, annotation_format=Format.STRING).parameters


class OwnIndicator(NamedTuple):
    indicator: Any
    is_maximised: bool

    @classmethod
    def of(cls, indicator: Any, higher_is_better: bool | None) -> OwnIndicator:
        if not callable(indicator):
            raise TypeError(f"indicator must be pymoo's, or a function of F; got {indicator!r}")
        kind = indicator if isinstance(indicator, type) else type(indicator)
        return cls(
            indicator,
            issubclass(kind, Hypervolume) if higher_is_better is None else bool(higher_is_better),
        )

    def bound(self, problem: str, yardstick: Yardstick) -> Callable[[np.ndarray, Any], float]:
        """A function of one result's F and X. X is None where it was not kept."""
        function, wanted = self.indicator, []
        if isinstance(function, type) and issubclass(function, Hypervolume):
            function = function(ref_point=yardstick.point)
        elif isinstance(function, type):
            pf = _parameters(function).get("pf")
            function = function(yardstick.front) if pf and pf.default is pf.empty else function()
        if not isinstance(function, Indicator | np.ufunc):
            wanted = [name for name in _parameters(function) if name in _OFFERED]

        def measure(F: np.ndarray, X: Any) -> float:
            if len(F) == 0:
                return -math.inf if self.is_maximised else math.inf
            if X is None and "X" in wanted:
                return math.nan
            offered = {"front": yardstick.front, "X": X, "problem": problem}
            value = function(F.copy(), **{name: offered[name] for name in wanted})
            if not isinstance(value, Real):
                raise TypeError(f"an indicator must return one number, got {value!r}")
            return float(value)

        return measure
