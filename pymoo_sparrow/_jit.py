"""The ways in which this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types

Function = TypeVar("Function", bound=Callable[..., Any])
njit: Any = numba.njit  # its stubs lack some of the options used here
#: Widens an index in compiled code, so that a helper is compiled for one type only.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
_COMMON: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile an entry point: cached on disk, and run without the GIL."""
    return njit(cache=True, nogil=True, **_COMMON)(function)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so needs no reference counting."""
    return njit(cache=True, nogil=True, _nrt=False, **_COMMON)(function)


def _helper(function: Function, forceinline: bool) -> Function:
    helper: Any = njit(no_cpython_wrapper=True, _nrt=False, forceinline=forceinline, **_COMMON)(
        function
    )
    # Numba would compile the helper anew for each constant that a caller passes.
    template = helper.get_call_template
    helper.get_call_template = lambda args, kws: template([types.unliteral(a) for a in args], kws)
    return helper


def inner(function: Function) -> Function:
    """Compile a helper that only compiled code calls and that allocates nothing.

    Without reference counting, passing it a tuple of arrays costs no atomic operations.
    """
    return _helper(function, forceinline=False)


def inline(function: Function) -> Function:
    """An `inner` helper so small that the call would cost more than the body."""
    return _helper(function, forceinline=True)


def pasted(function: Function) -> Function:
    """A helper that Numba pastes into its caller.

    Only such a helper may return part of an array; and a large one with one caller compiles sooner.
    """
    return njit(inline="always")(function)
