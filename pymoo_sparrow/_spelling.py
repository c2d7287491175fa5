"""Options as the caller spells them: keywords in Python, flags on the command line.

Every message that names an option asks here, so no message is ever rewritten.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any


class Keywords:
    """Python's spelling. Another interface overrides all of it."""

    between = ", "  # two settings

    def option(self, name: str) -> str:
        return name

    def setting(self, name: str, value: Any) -> str:
        return f"{name}=" if value is ... else f"{name}={value!r}"


_PYTHON = Keywords()
_current = ContextVar("spelling", default=_PYTHON)


def option(name: str) -> str:
    """`max_len`, or `--max-len`."""
    return _current.get().option(name)


def setting(name: str, value: Any = ...) -> str:
    """`max_len=None`, or `--max-len none`. Without a value: `max_len=`, or `--max-len`."""
    return _current.get().setting(name, value)


def settings(**values: Any) -> str:
    """Several, ready to paste: `id='order', item='name'`, or `--id order --item name`."""
    return _current.get().between.join(setting(name, value) for name, value in values.items())


class Advised(str):
    """A note that names options. A reader of a report gets only its `fact`."""

    fact: str


def with_fact(text: str, fact: str) -> str:
    note = Advised(text)
    note.fact = fact
    return note


def advised(fact: str, advice: str) -> str:
    return with_fact(f"{fact}; {advice}.", f"{fact}.")


def fact_of(note: str) -> str:
    return note.fact if isinstance(note, Advised) else note


@contextmanager
def spelled_by(spelling: Keywords) -> Iterator[None]:
    token = _current.set(spelling)
    try:
        yield
    finally:
        _current.reset(token)
