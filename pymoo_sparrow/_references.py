"""Named tuples that compiled code passes by reference.

Numba passes a tuple as all its numbers: nine for each matrix in it, and hundreds for a search's
state. Compiling those calls, and making them, would take longer than the work that they do.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")

    @property
    def key(self) -> Any:
        return self.target

    @property
    def mangling_args(self) -> tuple[str, tuple[Any]]:
        return "Reference", (self.target,)


def by_reference[Fields: type](cls: Fields) -> Fields:
    """For a `NamedTuple` that kernels take, and only read by name. None may make or return one."""

    @typeof_impl.register(cls)
    def _(value: Any, context: Any) -> Reference:
        return Reference(types.NamedTuple([typeof_impl(one, context) for one in value], cls))

    return cls


@register_model(Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@unbox(Reference)
def _unbox(kind: Reference, given: Any, c: Any) -> Any:
    """The tuple stays on the stack of the kernel's wrapper, until the kernel has returned."""
    for attribute in ("noinline", "optnone"):  # it is long, and only calls Python's own functions
        c.builder.function.attributes.add(attribute)
    native = c.unbox(kind.target, given)

    def clean_up() -> None:
        if native.cleanup is not None:
            native.cleanup()
        if c.context.enable_nrt:
            c.context.nrt.decref(c.builder, kind.target, c.builder.load(place))

    place = cgutils.alloca_once_value(c.builder, native.value)
    return NativeValue(place, is_error=native.is_error, cleanup=clean_up)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> Any:  # type: ignore[override]
        return dict(zip(kind.target.fields, kind.target, strict=True)).get(name)


def _loaded(builder: Any, place: Any) -> Any:
    """Number by number, each marked as unchanging, so that a loop need not load it again."""
    kind = place.type.pointee
    if not isinstance(kind, ir.Aggregate):
        value = builder.load(place)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    whole = ir.Constant(kind, ir.Undefined)
    for k in range(len(kind.elements)):
        part = _loaded(builder, cgutils.gep_inbounds(builder, place, 0, k))
        whole = builder.insert_value(whole, part, k)
    return whole


@lower_getattr_generic(Reference)
def _field(context: Any, builder: Any, kind: Reference, pointer: Any, name: str) -> Any:
    k = kind.target.fields.index(name)
    value = _loaded(builder, cgutils.gep_inbounds(builder, pointer, 0, k))
    return impl_ret_borrowed(context, builder, kind.target[k], value)
