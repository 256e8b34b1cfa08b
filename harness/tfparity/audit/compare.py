"""A binding's signature against the header's. Nothing here knows the binding's language."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..results.findings import Severity
from .declarations import (
    Enum,
    Float,
    Integer,
    Opaque,
    Pointer,
    Signature,
    Struct,
    Type,
    Unknown,
    Void,
    Word,
)

# Declared const, yet its comment in the header tells the caller to free it.
_CALLER_FREES = {"TF_GraphDebugString"}


@dataclass(frozen=True)
class Discrepancy:
    kind: str
    message: str
    severity: Severity = "error"


@dataclass(frozen=True)
class EnumUse:
    """The binding passes this enum of its own where the header has that one."""

    ours: Enum
    theirs: Enum


Remarks = Iterator[Discrepancy | EnumUse | Unknown]


@dataclass(frozen=True)
class _Slot:
    """Where a value travels."""

    symbol: str
    name: str = ""
    received: bool = False  # by the binding
    in_memory: bool = False  # else in a register, whose spare bits forgive a value too wide
    in_array: bool = False
    in_callback: bool = False  # whose arguments the marshaller leaves to their owner

    def wrong(self, kind: str, what: str, may_work: bool = False) -> Discrepancy:
        return Discrepancy(kind, f"{self.name} {what}".strip(), "warning" if may_work else "error")


def compare(symbol: str, ours: Signature | Unknown, theirs: Signature | Unknown) -> Remarks:
    return _value(ours, theirs, _Slot(symbol))


def _signature(ours: Signature, theirs: Signature, slot: _Slot) -> Remarks:
    callback = bool(slot.name)  # in which everything travels the other way
    of = f" of the callback in {slot.name}" if callback else ""
    result = _Slot(slot.symbol, f"the result{of}", received=not callback)
    if isinstance(theirs.result, Void):
        if not isinstance(ours.result, Void):
            yield result.wrong("void-result", "does not exist: the header has void", callback)
    elif not isinstance(ours.result, Void):
        yield from _value(ours.result, theirs.result, result)
    elif callback:
        yield result.wrong("void-result", "is void, but the library reads one")
    elif isinstance(theirs.result, Struct) and theirs.result.size > 8:
        yield result.wrong("struct", "is void, but the library needs room to return a struct")

    given, wanted = len(ours.arguments), len(theirs.arguments)
    if given != wanted:  # and so there is no telling which belongs with which
        message = f"the number of arguments{of} is {given}; the header has {wanted}"
        yield Discrepancy("argument-count", message)
        return
    for number, (mine, other) in enumerate(zip(ours.arguments, theirs.arguments, strict=True), 1):
        place = _Slot(slot.symbol, f"argument {number}{of}", callback, in_callback=callback)
        yield from _value(mine, other, place)


def _value(ours: Type, theirs: Type, slot: _Slot) -> Remarks:
    ours, theirs = _unwrapped(ours), _unwrapped(theirs)
    match ours, theirs:
        case (Unknown(why), _) | (_, Unknown(why)):
            yield Unknown(f"{slot.name}: {why}" if slot.name else why)
        case Signature() as mine, Signature() as other:
            yield from _signature(mine, other, slot)
        case Pointer() as mine, Pointer() as other:
            yield from _pointer(mine, other, slot)
        case Struct() as mine, Struct() as other:
            yield from _struct(mine, other, slot)
        case Word(), Pointer() | Integer(64):
            pass
        case Integer(bits) as mine, Integer() as other if bits == other.bits:
            if mine.enum and other.enum:
                yield EnumUse(mine.enum, other.enum)
        case _ if ours != theirs:
            yield _difference(ours, theirs, slot)


def _difference(ours: Type, theirs: Type, slot: _Slot) -> Discrepancy:
    what = f"is {_words(ours)}; the header has {_words(theirs)}"
    spare_bits = not (slot.received or slot.in_memory)
    match ours, theirs:
        case Integer(is_bool=True), Integer(8):
            return slot.wrong("bool", what, may_work=not slot.in_array)
        case (Struct(), _) | (_, Struct()):
            return slot.wrong("width" if slot.in_array else "struct", what)
        case Integer(bits), Integer(wanted):
            return slot.wrong("width", what, may_work=spare_bits and bits > wanted)
        case Word(), Integer():
            return slot.wrong("width", what, may_work=spare_bits)
        case Integer(bits), Pointer() if not slot.in_memory:
            return slot.wrong("width", what, may_work=bits == 64)
        case (Pointer(), _) | (_, Pointer()):
            return slot.wrong("pointer-depth", what)
    return slot.wrong("width", what)


def _pointer(ours: Pointer, theirs: Pointer, slot: _Slot) -> Remarks:
    if ours.string and slot.received and not slot.in_callback:
        if theirs.const and slot.symbol not in _CALLER_FREES:
            yield slot.wrong("freed-string", "belongs to the library, and the marshaller frees it")
        else:
            what = "comes from malloc, which the marshaller's free matches except on Windows"
            yield slot.wrong("freed-string", what, may_work=True)
    target = _unwrapped(ours.target)
    if isinstance(target, Void) or isinstance(theirs.target, Void):
        return
    if isinstance(theirs.target, Opaque):
        # A plain pointer to some placeholder type is as good a name for a handle as any.
        if isinstance(ours.target, Pointer | Word) or (
            ours.managed and isinstance(target, Pointer | Word)
        ):
            yield slot.wrong("pointer-depth", "points to a handle; the header has the handle")
        elif isinstance(target, Unknown) and ours.managed:
            yield Unknown(f"{slot.name}: {target.why}")
        elif ours.string or ours.array or (ours.managed and not _is_placeholder(target)):
            yield slot.wrong("pointer-depth", "is the binding's own data; the header has a handle")
    elif isinstance(theirs.target, Signature) and isinstance(target, Signature):
        yield from _signature(target, theirs.target, slot)
    elif isinstance(theirs.target, Struct) and _is_placeholder(target) and not ours.string:
        if ours.array:
            yield Unknown(f"{slot.name}: it is bytes, where the header has a struct")
    else:
        written = ours.managed and not (theirs.const or ours.array)
        name = f"each element of {slot.name}" if ours.array else f"the target of {slot.name}"
        inner = replace(slot, name=name, received=written, in_memory=True, in_array=ours.array)
        yield from _value(target, theirs.target, inner)


def _struct(ours: Struct, theirs: Struct, slot: _Slot) -> Remarks:
    offsets = [[offset for offset, _ in struct.fields] for struct in (ours, theirs)]
    fields = [field for _, field in (*ours.fields, *theirs.fields)]
    if unknown := next((field for field in fields if isinstance(field, Unknown)), None):
        yield Unknown(f"{slot.name}: {unknown.why}")
    elif offsets[0] != offsets[1] or ours.size != theirs.size:
        layout = f"has fields at {offsets[0]} in {ours.size} bytes"
        yield slot.wrong("struct", f"{layout}; the header has {offsets[1]} in {theirs.size}")
    else:
        for remark in _fields(ours, theirs, slot):
            if isinstance(remark, Discrepancy) and remark.severity == "error":
                yield replace(remark, kind="struct")
                return
            yield remark


def _fields(ours: Struct, theirs: Struct, slot: _Slot) -> Remarks:
    for (offset, mine), (_, other) in zip(ours.fields, theirs.fields, strict=True):
        if not (mine == Integer(64) and isinstance(other, Pointer)):
            name = f"the field at byte {offset} of {slot.name}"
            yield from _value(mine, other, replace(slot, name=name, in_memory=True, in_array=False))


def _unwrapped(value: Type) -> Type:
    """A struct of one field travels as that field."""
    return value.fields[0][1] if isinstance(value, Struct) and len(value.fields) == 1 else value


def _is_placeholder(target: Type) -> bool:
    return target == Integer(8) or (isinstance(target, Struct) and not target.fields)


def _words(value: Type) -> str:
    match value:
        case Integer(bits, _, is_bool):
            return f"{'a bool' if is_bool else 'an integer'} of {bits} bits"
        case Float(bits):
            return f"a float of {bits} bits"
        case Struct(size):
            return f"a struct of {size} bytes"
        case Signature():
            return "a function"
        case Word():
            return "a pointer-sized value"
    return "a pointer"
