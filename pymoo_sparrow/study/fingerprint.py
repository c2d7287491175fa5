"""A hash of everything that decides a run's outcome, the same in every process.

`joblib.hash` will not do: it knows a function or class only by name, so an edited objective
would match the old runs, and it takes caches for settings.
"""

import dis
import hashlib
import logging
import sys
from collections.abc import Iterator
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import pairwise
from operator import itemgetter
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np

# Attributes that say how or where, not what: pymoo's cache and runner, and the data's origin.
_INCIDENTAL = {"cache", "elementwise_runner", "n_jobs", "threads", "notes", "path"}


def _is_installed(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(path).parts)


def _is_users(module: str | None) -> bool:
    """Code that is not the user's is known by its name and its package's version."""
    package = (module or "").partition(".")[0]
    if package in sys.stdlib_module_names or package in ("pymoo", "pymoo_sparrow"):
        return False
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    return package == "__main__" or not _is_installed(path)


def _named(module: str, *name: str) -> list[Any]:
    package = sys.modules.get(module.partition(".")[0])
    return [module, *name, str(vars(package).get("__version__")) if package else None]


def _imported_sources(code: CodeType) -> Iterator[bytes]:
    """A module that a function imports for itself may not be loaded yet."""
    for step in dis.get_instructions(code):
        if (
            step.opname == "IMPORT_NAME"
            and step.argval
            and step.argval not in sys.stdlib_module_names
        ):
            try:
                origin = getattr(find_spec(step.argval), "origin", None) or ""
            except ImportError, ValueError:
                continue
            if origin.endswith(".py") and not _is_installed(origin):
                yield Path(origin).read_bytes()


def _members(namespace: Any) -> dict[str, Any]:
    """Of a class or module, but for Python's own records and what its functions write to."""
    functions = [one for one in vars(namespace).values() if isinstance(one, FunctionType)]
    left_out = {"_abc_impl"} | {name for function in functions for name in _written(function)}
    return {
        name: value
        for name, value in vars(namespace).items()
        if isinstance(value, FunctionType) or not (name.startswith("__") or name in left_out)
    }


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _written(function: FunctionType) -> set[str]:
    """Outer names that a function assigns or appends to: counters and logs, not settings."""
    names = set()
    for code in _codes(function.__code__):
        for before, step in pairwise(dis.get_instructions(code)):
            if step.opname in ("STORE_GLOBAL", "STORE_DEREF"):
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
    sources = [source for code in codes for source in _imported_sources(code)]
    return [listing, function.__defaults__, function.__kwdefaults__, settings, sources]


def _parts(value: Any) -> Any:
    """What a compound value is made of."""
    if isinstance(value, ModuleType):
        # The main script holds results too, and whatever a problem uses of it is reached by name.
        is_read = _is_users(value.__name__) and value.__name__ != "__main__"
        return [value.__name__, _members(value)] if is_read else _named(value.__name__)
    if isinstance(value, type | FunctionType):
        if not _is_users(value.__module__):
            # A library's function may wrap one of the user's.
            closure = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
            wrapped = [one for one in closure if isinstance(one, FunctionType)]
            return [_named(value.__module__, value.__qualname__), wrapped]
        if isinstance(value, FunctionType):
            return _function_parts(value)
        return [value.__name__, value.__bases__, _members(value)]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    if isinstance(value, property):
        return value.fget
    if isinstance(value, cached_property):
        return value.func
    if isinstance(value, logging.Logger):
        return value.name
    for name in ("py_func", "__wrapped__"):  # compiled by Numba, or cached by functools
        if name in getattr(value, "__dict__", ()):
            return getattr(value, name)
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


def _digest(value: Any, seen: dict[int, tuple[Any, bytes]]) -> bytes:
    """`seen` holds on to each value, so that its id is not used again."""
    if value is None or isinstance(value, str | bytes | int | float | complex | np.generic):
        return repr(value).encode()
    if id(value) in seen:
        return seen[id(value)][1]
    seen[id(value)] = value, b"cycle"
    if isinstance(value, np.ndarray) and value.dtype != object:
        pieces = [f"{value.dtype}{value.shape}".encode(), hashlib.sha256(value.tobytes()).digest()]
    elif isinstance(value, list | tuple | np.ndarray):
        pieces = [_digest(part, seen) for part in (value.flat if hasattr(value, "flat") else value)]
    elif isinstance(value, dict):
        # Keys set the order of the walk, on which the digests of a cycle's members depend.
        pairs = sorted(
            ((_digest(key, seen), part) for key, part in value.items()), key=itemgetter(0)
        )
        pieces = [key + _digest(part, seen) for key, part in pairs]
    elif isinstance(value, set | frozenset):
        pieces = sorted(_digest(member, seen) for member in value)
    else:
        pieces = [_digest(_parts(value), seen)]
    digest = hashlib.sha256(b"".join(b"%d:%s" % (len(one), one) for one in pieces)).digest()
    seen[id(value)] = value, digest
    return digest


def fingerprint(*values: Any) -> str:
    return _digest(values, {}).hex()[:24]
