"""A hash of everything that decides a run's outcome, the same in every process.

`joblib.hash` will not do: it knows a function or class only by name, so an edited objective
would match the old runs, and it takes caches for settings.
"""

import dis
import hashlib
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np

# Code from these is known by name; `compare` adds the versions that matter.
_LIBRARIES = {"builtins", "numpy", "scipy", "pandas", "pymoo", "pymoo_sparrow", "numba", "sklearn"}
# Attributes that say how or where, not what: pymoo's cache and runner, and the data's origin.
_INCIDENTAL = {"cache", "elementwise_runner", "n_jobs", "threads", "notes", "path"}


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _written(function: FunctionType) -> set[str]:
    """Names that a function assigns or appends to: counters and logs, not settings."""
    names = set()
    for code in _codes(function.__code__):
        for before, step in pairwise(dis.get_instructions(code)):
            if step.opname in ("STORE_GLOBAL", "STORE_ATTR", "STORE_DEREF"):
                names.add(step.argval)
            elif step.argval == "append":
                names.add(before.argval)
    return names - set(function.__code__.co_cellvars)


def _function_parts(function: FunctionType) -> list[Any]:
    codes, written = list(_codes(function.__code__)), _written(function)
    used = {name for code in codes for name in code.co_names} & set(function.__globals__)
    outer = {name: function.__globals__[name] for name in used}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        outer[name] = cell.cell_contents
    listing = [
        (code.co_code, code.co_names, [c for c in code.co_consts if not isinstance(c, CodeType)])
        for code in codes
    ]
    settings = {name: value for name, value in outer.items() if name not in written}
    return [listing, function.__defaults__, function.__kwdefaults__, settings]


def _parts(value: Any) -> Any:
    """What a compound value is made of."""
    if isinstance(value, type | FunctionType):
        if (value.__module__ or "").partition(".")[0] in _LIBRARIES:
            return [value.__module__, value.__qualname__]
        if isinstance(value, FunctionType):
            return _function_parts(value)
        own = {k: v for k, v in vars(value).items() if isinstance(v, FunctionType) or k[0] != "_"}
        written = {
            name for v in own.values() if isinstance(v, FunctionType) for name in _written(v)
        }
        return [value.__name__, value.__bases__, {k: v for k, v in own.items() if k not in written}]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    if isinstance(value, property):
        return value.fget
    if hasattr(value, "py_func"):  # compiled by Numba
        return value.py_func
    library = type(value).__module__.partition(".")[0]
    if library not in ("pandas", "numpy") and getattr(value, "__dict__", None):
        state = {
            name: part
            for name, part in vars(value).items()
            if not isinstance(getattr(type(value), name, None), cached_property)
            and not (
                name in _INCIDENTAL and (library == "pymoo_sparrow" or hasattr(value, "n_obj"))
            )
        }
        return [type(value), state]
    try:
        return joblib.hash(value)
    except Exception:  # a lock, an open file, a handle into C: all that can be known is its text
        return [type(value), repr(value).partition(" at 0x")[0]]


def _digest(value: Any, within: tuple[int, ...]) -> bytes:
    if id(value) in within:
        return b"cycle"
    within = (*within, id(value))
    if value is None or isinstance(value, str | bytes | int | float | complex | np.generic):
        return repr(value).encode()
    if isinstance(value, ModuleType):
        return value.__name__.encode()
    if isinstance(value, np.ndarray) and value.dtype != object:
        pieces = [f"{value.dtype}{value.shape}".encode(), hashlib.sha256(value.tobytes()).digest()]
    elif isinstance(value, list | tuple | np.ndarray):
        pieces = [
            _digest(part, within) for part in (value.flat if hasattr(value, "flat") else value)
        ]
    elif isinstance(value, dict | set | frozenset):
        members = value.items() if isinstance(value, dict) else value
        pieces = sorted(_digest(member, within) for member in members)
    else:
        pieces = [_digest(_parts(value), within)]
    return hashlib.sha256(b"".join(b"%d:%s" % (len(piece), piece) for piece in pieces)).digest()


def fingerprint(*values: Any) -> str:
    return _digest(values, ()).hex()[:24]
