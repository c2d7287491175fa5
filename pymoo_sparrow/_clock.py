"""Keeping compilation out of time limits, or a first run would spend its limit on that."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event


class _Stopwatch(event.Listener):
    def __init__(self, report: Callable[[float], None]) -> None:
        self.report, self.depth, self.start = report, 0, 0.0

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            self.start = time.perf_counter()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        if self.depth == 1:
            self.report(time.perf_counter() - self.start)
        self.depth = max(self.depth - 1, 0)


def refunding_compilation(refund: Callable[[float], None]) -> AbstractContextManager[Any]:
    """Within this, `refund` gets the seconds of each compilation, or loading from the cache."""
    return event.install_listener("numba:compiler_lock", _Stopwatch(refund))
