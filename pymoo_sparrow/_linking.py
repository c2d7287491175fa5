"""Compiling a helper only as far as its callers need.

Numba optimises each function with all that it calls, and makes machine code of that. A helper's is
never run, since each kernel gets a copy. This leans on Numba's internals.
"""

from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoEngine:
    """A code generator with which nothing is registered."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def set_env(self, *_: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)


class _ForLinking(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return _NoEngine(self._codegen)


class HelperCompiler(Compiler):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.library = _ForLinking(self.state.targetctx.codegen(), "helper")


def compile_once_for_constants(helper: Any) -> None:
    """Numba would compile the helper anew for each constant that a caller passes."""
    template = helper.get_call_template
    helper.get_call_template = lambda args, kws: template([types.unliteral(a) for a in args], kws)
