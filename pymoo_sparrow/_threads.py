"""Running independent pieces of compiled work on several threads."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

# Below this, handing pieces to threads costs more than it saves.
_WORTH_SHARING_SECONDS = 0.002


@cache
def _pool(n_threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(n_threads, "pymoo-sparrow")


if hasattr(os, "register_at_fork"):  # a child has none of its parent's threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


@cache
def _n_cores() -> int:
    from joblib import cpu_count  # it knows of affinity masks and of a container's quota

    return cpu_count()


class Threads:
    """Maps a function over pieces, in parallel if the last map was long enough to gain by it."""

    def __init__(self, n_jobs: int) -> None:
        self.size = n_jobs if n_jobs > 0 else max(1, _n_cores() + 1 + n_jobs)
        self._last_seconds = 1.0

    @property
    def worthwhile(self) -> bool:
        return self.size > 1 and self._last_seconds > _WORTH_SHARING_SECONDS

    def map[Result](self, function: Callable[[int], Result], n_pieces: int) -> list[Result]:
        shared, start = self.worthwhile and n_pieces > 1, time.perf_counter()
        results = list((_pool(self.size).map if shared else map)(function, range(n_pieces)))
        self._last_seconds = time.perf_counter() - start
        return results
