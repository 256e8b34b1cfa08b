"""The values that verbs take and return, and the ways in which a verb can decline."""

import functools
from typing import Annotated, Any, Literal, TypedDict

import numpy as np
from msgspec import Raw, Struct, field
from numpy.typing import NDArray

PROTOCOL = 1

Array = NDArray[Any]  # strings are bytes, in an array of objects

# In Python the type tells the kind: bool, int and float are themselves, bytes is a string,
# str is a dtype's name, a tuple is a shape and None one of unknown rank, an Array is a tensor,
# a Function is a func, and a list is a list of one of these. The wire names the kind.
Attr = Annotated[Any, "attribute"]

Policy = Literal["explicit", "warn", "silent", "silent_for_int32"]
ClosedKind = Literal["tensor", "context", "handle", "graph", "session", "function"]
OwnerKind = Literal["context", "session"]

# TF_Code counts from 0, in this order.
CODES = """OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS
    PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED
    INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED""".split()  # noqa: SIM905


class EmptyList(list[Any]):
    """An empty list attribute, which has no element to show its kind."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


def dtype_name(array: Array) -> str:
    return _name_of(array.dtype)


@functools.cache  # NumPy works a name out anew each time
def _name_of(dtype: np.dtype[Any]) -> str:
    return "string" if dtype.kind == "O" else dtype.name


def numpy_dtype(name: str) -> np.dtype[Any]:
    if name.startswith(("bfloat", "float8")):
        import ml_dtypes  # noqa: F401  (teaches NumPy these names, and takes long to)
    return np.dtype(object if name == "string" else name)


class Setup(Struct, frozen=True):
    """What a worker is started for."""

    protocol: int
    library: str  # the shared library to load
    config: bytes  # the ConfigProto that fixes the devices; contexts and sessions get it again
    plugin: str | None  # a PluggableDevice to load before the first context or session


class Identity(Struct, frozen=True, omit_defaults=True):
    """What a worker turned out to be."""

    protocol: int
    binding: str
    version: str
    library_version: str  # TF_Version(), as the binding sees it
    capabilities: list[str]
    pid: int | None = None  # of the process that loaded the library, if it has several
    must_close: list[ClosedKind] = []  # only `close` frees these, and never the collector
    closes_children: list[OwnerKind] = []  # closing one releases the objects that came from it


class View(Struct, frozen=True):
    """A window on a flat array. The offset and strides count elements."""

    shape: list[int]
    strides: list[int]
    offset: int
    byte_swapped: bool  # hold the same values in the other byte order


class Release(Struct, frozen=True):
    """One call of a deallocator."""

    offset: int  # of the pointer that it got, from the start of the memory
    length: int


class Imported(TypedDict):
    """What an import was asked to return, by the names in the importing graph."""

    outputs: list[str]
    operations: list[str]
    unused_mappings: list[str]  # keys of the input map that the GraphDef does not have


class Called(TypedDict):
    """What a wrapper added to a graph."""

    operation: str  # the name that it got
    outputs: list[str]  # those that the wrapper gave its caller, in its order, lists flattened


class TensorInfo(TypedDict):
    """An input or output of a signature."""

    name: str  # "name:index"
    dtype: str
    shape: tuple[int, ...] | None


class Signature(TypedDict):
    """One way to call a SavedModel. Inputs and outputs go by their keys."""

    inputs: dict[str, TensorInfo]
    outputs: dict[str, TensorInfo]
    method: str  # the SignatureDef's method_name


class Request(Struct):
    id: int
    verb: str
    on: int
    args: Raw


class Error(Struct, omit_defaults=True):
    message: str
    code: int | None = None


class Reply(Struct, omit_defaults=True):
    """Has one of the four fields after `id`."""

    id: int
    result: Raw = field(default_factory=lambda: Raw(b"null"))
    error: Error | None = None
    unsupported: str | None = None
    fault: str | None = None

    def essentials(self) -> tuple[object, ...]:
        """What two answers to one request must share. An error's wording may vary."""
        error = self.error and ("error", self.error.code)
        return self.id, bytes(self.result), error, self.unsupported, self.fault


class NoResult(Exception):
    """A request has ended in some other way than with its result."""

    request: Request | None = None  # the client fills it in

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    @property
    def verb(self) -> str:
        return self.request.verb if self.request else ""


class Refused(NoResult):
    """The binding reported an error, in the way that its users would see it."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code

    @property
    def code_name(self) -> str:
        return "" if self.code is None else dict(enumerate(CODES)).get(self.code, str(self.code))

    def __str__(self) -> str:
        return self.message if self.code is None else f"{self.code_name}: {self.message}"


class Unsupported(NoResult):
    """The binding has no such feature."""


class Fault(NoResult):
    """Something went wrong that is no answer at all, such as a missing symbol."""

    def __str__(self) -> str:
        return f"{self.verb} went wrong: {self.message}"
