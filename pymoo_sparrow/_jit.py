"""The ways in which this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])
_COMMON: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile an entry point: cached on disk, and run without the GIL."""
    return njit(cache=True, nogil=True, **_COMMON)(function)


def inner(function: Function) -> Function:
    """Compile a helper that only compiled code calls and that allocates nothing.

    Without reference counting, passing it a tuple of arrays costs no atomic operations.
    """
    return njit(no_cpython_wrapper=True, _nrt=False, **_COMMON)(function)


def inline(function: Function) -> Function:
    """An `inner` helper so small that the call would cost more than the body."""
    return njit(no_cpython_wrapper=True, _nrt=False, forceinline=True, **_COMMON)(function)


def view(function: Function) -> Function:
    """A helper that returns part of an array, which Numba forbids an `inner` one to do."""
    return njit(inline="always")(function)
