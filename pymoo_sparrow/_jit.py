"""The ways in which this package compiles a function."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, register_jitable

from pymoo_sparrow._cache import own_cache
from pymoo_sparrow._linking import HelperCompiler, compile_once_for_constants

njit: Any = numba.njit  # its stubs lack some of the options used here
_config: Any = numba.config
#: Widens an index in compiled code, so that a helper is compiled for one type only.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
_COMMON: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def _entry_point[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    if _config.DISABLE_JIT:  # compiled code wraps around, and divides by zero, without a word
        return np.errstate(all="ignore")(function)
    with own_cache() as is_cached:
        return njit(cache=is_cached, nogil=True, **options, **_COMMON)(function)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point: cached on disk, and run without the GIL."""
    return _entry_point(function)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` that allocates nothing, and so needs no reference counting."""
    return _entry_point(function, _nrt=False)


def _helper[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    if _config.DISABLE_JIT:
        return function
    options |= {"no_cpython_wrapper": True, "pipeline_class": HelperCompiler}
    compile_once_for_constants(helper := njit(**options, **_COMMON)(function))
    return helper


def allocating[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that only compiled code calls, and that makes arrays."""
    return _helper(function, _nrt=True)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper that only compiled code calls and that allocates nothing.

    Without reference counting, passing it a tuple of arrays costs no atomic operations.
    """
    return _helper(function, _nrt=False)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """An `inner` helper so small that the call would cost more than the body."""
    return _helper(function, _nrt=False, forceinline=True)


def formula[Function: Callable[..., Any]](function: Function) -> Function:
    """Arithmetic that compiled code inlines, and that Python also calls, on numbers or arrays."""
    compile_too: Any = register_jitable
    return compile_too(_nrt=False, forceinline=True, **_COMMON)(function)


def macro[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper whose source Numba expands in its caller.

    Only such a helper may return part of an array; and a large one with one caller compiles sooner.
    """
    return njit(inline="always")(function)


def _ctpop(typing_context: Any, word: Any) -> Any:
    """LLVM's ctpop, which it vectorises where the processor allows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


#: The number of bits set in a 64-bit word.
popcount: Any = (lambda word: int(word).bit_count()) if _config.DISABLE_JIT else intrinsic(_ctpop)
