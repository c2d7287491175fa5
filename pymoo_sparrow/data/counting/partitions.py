"""A table in parts that stay where they are: slices of a tall frame, or Dask partitions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

import pandas as pd

from pymoo_sparrow._threads import Threads

_SLICE_ROWS = 250_000


class Slices:
    """Parts in this process."""

    def __init__(self, parts: list[Any], n_jobs: int) -> None:
        self.parts, self.n_jobs = parts, n_jobs

    @classmethod
    def of(cls, frame: pd.DataFrame, n_jobs: int) -> Slices:
        starts = range(0, len(frame), _SLICE_ROWS)
        return cls([frame.iloc[start : start + _SLICE_ROWS] for start in starts], n_jobs)

    def gather(self, function: Callable[..., Any], *shared: Any) -> list[Any]:
        """`function(part, its position, *shared)` for each part."""
        return Threads(self.n_jobs).map(
            lambda k: function(self.parts[k], k, *shared), len(self.parts)
        )

    def derive(self, function: Callable[..., Any], *shared: Any) -> Slices:
        """The same, but with the results as new parts."""
        return Slices(self.gather(function, *shared), self.n_jobs)


def _apply(function: Callable[..., Any], shared: tuple[Any, ...], part: Any, k: int) -> Any:
    return function(part, k, *shared)


class Partitions(Slices):
    """Parts on Dask's workers. They keep their lineage, so a lost one is made again."""

    @classmethod
    def of(cls, frame: Any, n_jobs: int) -> Partitions:
        return cls(frame.persist().to_delayed(), n_jobs)

    def _tasks(self, function: Callable[..., Any], shared: Sequence[Any]) -> list[Any]:
        from dask import delayed

        # Inside the task, not beside it: Dask might move a partition to where a dependency is.
        task = delayed(
            partial(_apply, function, tuple(shared)), name=function.__name__ + uuid4().hex
        )
        return [task(part, k) for k, part in enumerate(self.parts)]

    def gather(self, function: Callable[..., Any], *shared: Any) -> list[Any]:
        from dask import compute

        return list(compute(*self._tasks(function, shared)))

    def derive(self, function: Callable[..., Any], *shared: Any) -> Partitions:
        from dask import persist

        return Partitions(list(persist(*self._tasks(function, shared))), self.n_jobs)
