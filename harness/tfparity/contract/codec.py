"""Values to and from their wire form, as a type hint directs."""

import functools
import math
import operator
import re
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Protocol, get_args, get_origin

import msgspec
import numpy as np

from . import verbs
from .values import Array, Attr, EmptyList, dtype_name, numpy_dtype


class Objects(Protocol):
    """One side's table of objects, which cross the wire as numbers."""

    def number_of(self, value: Any, kind: str) -> int: ...
    def object_at(self, number: int, kind: str) -> Any: ...


class Codec(NamedTuple):
    wire: Any  # the type that msgspec checks
    pack: Callable[[Any, Objects], Any]
    unpack: Callable[[Any, Objects], Any]


def _unchanged(value: Any, _: Objects) -> Any:
    return value


class WireArray(msgspec.Struct, omit_defaults=True):
    """Row-major. Numbers are little-endian in `data`; strings are in `strings`."""

    dtype: str
    shape: list[Annotated[int, msgspec.Meta(ge=0)]]
    data: bytes = b""
    strings: list[bytes] = []


def _pack_array(value: Array, _: Objects) -> WireArray:
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    dtype, shape = dtype_name(array), list(array.shape)
    if dtype == "string":
        return WireArray(dtype, shape, strings=list(array.flat))
    return WireArray(dtype, shape, data=array.astype(dtype, copy=False).tobytes())


def _unpack_array(wire: WireArray, _: Objects) -> Array:
    if wire.dtype == "string":
        return np.array(wire.strings, object).reshape(wire.shape)
    return np.frombuffer(wire.data, numpy_dtype(wire.dtype)).reshape(wire.shape)


# JSON has no numbers for these three.
_FLOAT = Codec(
    float | Literal["inf", "-inf", "nan"],
    lambda value, _: value if math.isfinite(value) else str(value),
    lambda wire, _: float(wire),
)
_KIND_NAMES = {kind: name for name, kind in verbs.KINDS.items()}


@functools.cache
def codec_for(hint: Any) -> Codec:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint == Array:
        return Codec(WireArray, _pack_array, _unpack_array)
    if hint == Attr:
        return _attr()
    if hint is float:
        return _FLOAT
    if hint in _KIND_NAMES:
        return _object(_KIND_NAMES[hint])
    if origin in (list, Sequence):
        return _list(codec_for(arguments[0]))
    if origin in (dict, Mapping):
        return _dict(codec_for(arguments[1]))
    if origin in (types.UnionType, typing.Union):
        return _union(*arguments)
    return Codec(hint, _unchanged, _unchanged)


def _object(kind: str) -> Codec:
    return Codec(
        int,
        lambda value, objects: objects.number_of(value, kind),
        lambda number, objects: objects.object_at(number, kind),
    )


def _list(item: Codec) -> Codec:
    return Codec(
        list[item.wire],  # type: ignore[name-defined]
        lambda values, objects: [item.pack(value, objects) for value in values],
        lambda wires, objects: [item.unpack(wire, objects) for wire in wires],
    )


def _dict(item: Codec) -> Codec:
    return Codec(
        dict[str, item.wire],  # type: ignore[name-defined]
        lambda values, objects: {key: item.pack(value, objects) for key, value in values.items()},
        lambda wires, objects: {key: item.unpack(wire, objects) for key, wire in wires.items()},
    )


def _union(usual_hint: Any, other_hint: Any) -> Codec:
    """The contract has two forms: `T | None` and `T | Sequence[T]`."""
    usual, other = codec_for(usual_hint), codec_for(other_hint)
    other_type = other_hint if other_hint is type(None) else list | tuple

    def choose(value: Any) -> Codec:
        return other if isinstance(value, other_type) else usual

    return Codec(
        usual.wire | other.wire,
        lambda value, objects: choose(value).pack(value, objects),
        lambda wire, objects: choose(wire).unpack(wire, objects),
    )


# By the names that an OpDef gives them: the hint for each kind, and its values' Python types.
_ATTR_KINDS: dict[str, tuple[Any, Any]] = {
    "bool": (bool, bool),  # before int, since a bool is an int
    "int": (int, int),
    "float": (float, float),
    "string": (bytes, bytes),
    "type": (str, str),
    "shape": (tuple[int, ...] | None, tuple | None),
    "tensor": (Array, np.ndarray),
    "func": (verbs.Function, ()),
}


def _plain(value: Any) -> Any:
    """An attribute with Python's own scalars in place of NumPy's, which msgspec does not take."""
    if isinstance(value, list):
        return [_plain(item) for item in value] or value  # an EmptyList stays one
    if isinstance(value, tuple):
        return tuple(map(operator.index, value))
    if isinstance(value, np.bytes_):
        return value[:]  # `item` would drop trailing NULs
    if isinstance(value, np.floating):
        return float(value)  # `item` would keep a long double
    if isinstance(value, np.generic) and not isinstance(
        value, np.datetime64 | np.timedelta64 | np.void
    ):
        return value.item()
    return value


def _attr_kind(value: Any) -> str:
    if not isinstance(value, list):
        return _single_kind(value)
    # The library stores all empty lists alike, so any kind will do for a plain one.
    kinds = set(map(_single_kind, value)) or {value.kind if isinstance(value, EmptyList) else "int"}
    if len(kinds) > 1:
        raise TypeError(f"a list attribute holds one kind, got {' and '.join(sorted(kinds))}")
    return f"list({kinds.pop()})"


def _single_kind(value: Any) -> str:
    for kind, (_, python_types) in _ATTR_KINDS.items():
        if isinstance(value, python_types):
            return kind
    if hasattr(value, "function_def"):  # each side has its own class for a Function
        return "func"
    raise TypeError(f"an attribute cannot hold a {type(value).__name__}")


def _attr() -> Codec:
    codecs = {kind: codec_for(hint) for kind, (hint, _) in _ATTR_KINDS.items()}
    codecs |= {f"list({kind})": _list(codec) for kind, codec in codecs.items()}
    structs = {
        kind: msgspec.defstruct(
            f"{re.sub('[()]', '_', kind).strip('_')}_attr",
            [("value", codec.wire)],
            tag=kind,
            tag_field="kind",
        )
        for kind, codec in codecs.items()
    }

    def pack(value: Any, objects: Objects) -> Any:
        value = _plain(value)
        kind = _attr_kind(value)
        return structs[kind](codecs[kind].pack(value, objects))

    def unpack(wire: Any, objects: Objects) -> Any:
        kind = wire.__struct_config__.tag
        if wire.value == []:
            return EmptyList(kind.removeprefix("list(").removesuffix(")"))
        return codecs[kind].unpack(wire.value, objects)

    return Codec(functools.reduce(operator.or_, structs.values()), pack, unpack)
