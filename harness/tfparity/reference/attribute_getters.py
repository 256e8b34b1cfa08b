"""Reading an operation's attributes, as the Python values that `attributes` marshals."""

from collections.abc import Callable
from ctypes import c_char, c_int, c_int64, c_size_t, c_void_p
from typing import Any

from . import dtypes
from .errors import UsageError
from .memory import bytes_at
from .native import Api, Pointer
from .shapes import UNKNOWN
from .signatures import ATTR_ARGUMENTS, Dims
from .tensor import Tensor

Place = tuple[Pointer, bytes]  # an operation, and an attribute's name

# TF_AttrType
_KINDS = ("string", "int", "float", "bool", "type", "shape", "tensor", "placeholder", "func")
# For the kinds that are one C value, what it becomes.
_CONVERSIONS: dict[str, Callable[[Api, Any], Any]] = {
    "int": lambda api, value: value,
    "float": lambda api, value: value,
    "bool": lambda api, value: bool(value),
    "type": lambda api, value: dtypes.name_of(value),
    "tensor": Tensor,
}


def metadata(api: Api, place: Place) -> tuple[bool, int, str, int]:
    found = api.TF_OperationGetAttrMetadata(*place)
    # An empty list gets its kind from the OpDef. For one that is not in it, the field is not set.
    is_unset = found.list_size == 0 and place[1].startswith(b"_")
    kind = "int" if is_unset else _KINDS[found.type]
    return bool(found.is_list), found.list_size, kind, found.total_size


def value(api: Api, place: Place) -> Any:
    is_list, count, kind, size = metadata(api, place)
    if kind == "string":
        return _strings(api, place, count, size) if is_list else _string(api, place, size)
    if kind == "shape":
        return _shapes(api, place, count, size) if is_list else _shape(api, place, size)
    if kind not in _CONVERSIONS:
        raise UsageError(f"the C API has no getter for a {kind} attribute")
    [element] = ATTR_ARGUMENTS[kind.title()]
    slots = (element * (count if is_list else 1))()
    if is_list:
        getattr(api, f"TF_OperationGetAttr{kind.title()}List")(*place, slots, count)
    else:
        getattr(api, f"TF_OperationGetAttr{kind.title()}")(*place, slots)
    values = [_CONVERSIONS[kind](api, slot) for slot in slots]
    if kind == "tensor":  # only now, when each has an owner, since reading one may fail
        values = [tensor.numpy() for tensor in values]
    return values if is_list else values[0]


def _string(api: Api, place: Place, size: int) -> bytes:
    storage = (c_char * size)()
    api.TF_OperationGetAttrString(*place, storage, size)
    return storage.raw


def _strings(api: Api, place: Place, count: int, size: int) -> list[bytes]:
    storage = (c_char * max(size, 0))()
    starts, lengths = (c_void_p * count)(), (c_size_t * count)()
    api.TF_OperationGetAttrStringList(*place, starts, lengths, count, storage, len(storage))
    return list(map(bytes_at, starts, lengths))


def _shape(api: Api, place: Place, rank: int) -> tuple[int, ...] | None:
    dims = (c_int64 * max(rank, 0))()
    api.TF_OperationGetAttrShape(*place, dims, len(dims))
    return None if rank == UNKNOWN else tuple(dims)


def _shapes(api: Api, place: Place, count: int, size: int) -> list[tuple[int, ...] | None]:
    storage = (c_int64 * max(size, 0))()
    starts, ranks = (Dims * count)(), (c_int * count)()
    api.TF_OperationGetAttrShapeList(*place, starts, ranks, count, storage, len(storage))
    return [
        None if rank == UNKNOWN else tuple(start[:rank])
        for start, rank in zip(starts, ranks, strict=True)
    ]
