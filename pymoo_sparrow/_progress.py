"""Showing long work on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# Quicker work shows nothing, and does not pay for loading the display.
_QUIET_SECONDS = 1.0


def _new_display() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    # Asked for where there is no terminal to redraw, it leaves its last state behind.
    console = Console(stderr=True)
    return Progress(console=console, transient=console.is_terminal, redirect_stdout=False)


@contextmanager
def progress_bar(shown: bool | None) -> Iterator[Callable[[str, float], None]]:
    """Yield a function of what is being done and the share that is done. None: on a terminal."""
    if shown is None:
        shown = sys.stderr is not None and sys.stderr.isatty()
    start, display = time.perf_counter(), None

    def report(doing: str, share: float) -> None:
        nonlocal display
        if display is None and shown and time.perf_counter() - start > _QUIET_SECONDS:
            display = stack.enter_context(_new_display())
            display.add_task(doing, total=1)
        if display is not None:
            display.update(display.task_ids[0], description=doing, completed=share)

    with ExitStack() as stack:
        yield report
