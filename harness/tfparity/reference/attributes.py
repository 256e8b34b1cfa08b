"""Attribute values, marshalled for the setters of both modes.

The Python type picks the kind: bool, int and float are themselves, bytes is a string,
str is a dtype's name, a tuple is a shape and None one of unknown rank, an array is a
tensor, a Function is a func, and a list is a list of one of these.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import dtypes, tensor
from .errors import UsageError
from .function import Function
from .native import Api, c_array, c_name
from .shapes import c_partial_dims
from .signatures import ATTR_ARGUMENTS


def _int64(value: int) -> int:
    if not -(2**63) <= value < 2**63:
        raise UsageError(f"{value} does not fit an int attribute's 64 bits")
    return value


def _with_length(value: bytes) -> tuple[bytes, int]:
    return value, len(value)


# Each kind's Python types, and how a value becomes its `ATTR_ARGUMENTS`.
_KINDS: dict[str, tuple[Any, Callable[[Api, Any], tuple[Any, ...]]]] = {
    "Bool": (bool | np.bool_, lambda api, value: (int(value),)),  # before Int: a bool is an int
    "Int": (int | np.integer, lambda api, value: (_int64(int(value)),)),
    "Float": (float | np.floating, lambda api, value: (float(value),)),
    "String": (bytes, lambda api, value: _with_length(value)),
    "Type": (str, lambda api, value: (dtypes.number_of(api, value),)),
    "Shape": (tuple | None, lambda api, value: c_partial_dims(value)),
    "Tensor": (np.ndarray, lambda api, value: (tensor.copy(api, value).pointer,)),
    "Function": (Function, lambda api, value: _with_length(c_name(value.name))),
}


def marshal(api: Api, value: Any) -> tuple[str, tuple[Any, ...]]:
    """The kind that ends the setter's name, and the setter's arguments after the name."""
    values = value if isinstance(value, list) else [value]
    kinds = set(map(_kind_of, values)) or {"Int"}  # empty lists are all stored alike
    if len(kinds) > 1:
        raise UsageError(f"a list attribute holds one kind, got {' and '.join(sorted(kinds))}")
    [kind] = kinds
    _, to_arguments = _KINDS[kind]
    items = [to_arguments(api, item) for item in values]
    if isinstance(value, list):
        return f"{kind}List", (*_columns(kind, items), len(items))
    return kind, items[0]


def _kind_of(value: object) -> str:
    for kind, (python_types, _) in _KINDS.items():
        if isinstance(value, python_types):
            return kind
    raise UsageError(f"a {type(value).__name__} cannot be an attribute")


def _columns(kind: str, items: list[tuple[Any, ...]]) -> list[Any]:
    """A list setter takes an array for each argument of the single setter."""
    elements = ATTR_ARGUMENTS[kind]
    columns = [c_array(element, [item[n] for item in items]) for n, element in enumerate(elements)]
    columns[0].items = items  # an array of addresses does not keep what they point to
    return columns
