"""What crosses the boundary on a 64-bit platform, in terms of no particular language.

The headers and each language's front end are both translated into these.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A declaration as it is written, and where."""

    file: Path
    line: int | None = None
    text: str = ""
    columns: tuple[int, int] | None = None  # of its name: the first, from 1, and the one after it


@dataclass(frozen=True)
class Constant:
    name: str
    value: int | None  # None: it could not be worked out
    source: Source


@dataclass(frozen=True)
class Enum:
    name: str
    constants: tuple[Constant, ...]


@dataclass(frozen=True)
class Void:
    pass


@dataclass(frozen=True)
class Integer:
    bits: int
    enum: Enum | None = None
    is_bool: bool = False


@dataclass(frozen=True)
class Float:
    bits: int


@dataclass(frozen=True)
class Word:
    """As wide as a pointer, and used for addresses and integers alike."""


@dataclass(frozen=True)
class Pointer:
    target: Type = Void()  # Void: to anything
    const: bool = False
    managed: bool = False  # to the binding's own memory: an array, or a variable by reference
    array: bool = False
    string: bool = False  # the marshaller converts it, and frees one that it receives


@dataclass(frozen=True)
class Opaque:
    """A struct that only the library can see into."""


@dataclass(frozen=True)
class Struct:
    size: int
    fields: tuple[tuple[int, Type], ...]  # each with its offset; nested ones are flattened


@dataclass(frozen=True)
class Signature:
    result: Type
    arguments: tuple[Type, ...]


@dataclass(frozen=True)
class Unknown:
    why: str


Type = Void | Integer | Float | Word | Pointer | Opaque | Struct | Signature | Unknown


@dataclass(frozen=True)
class Function:
    symbol: str
    signature: Signature | Unknown
    source: Source
    library: str = ""  # the name that a binding loads it by, if that is known
    refusals: tuple[str, ...] = ()  # why its language's runtime would not make the call


@dataclass
class Declarations:
    """A front end's result. A declaration is here once for each build that has it."""

    functions: list[Function] = field(default_factory=list)
    enums: list[Enum] = field(default_factory=list)
    unread: list[Source] = field(default_factory=list)  # the text says why


def flattened(offset: int, member: Type) -> list[tuple[int, Type]]:
    """A member of a struct, as entries of `Struct.fields`."""
    if isinstance(member, Struct):
        return [(offset + inner, leaf) for inner, leaf in member.fields]
    return [(offset, member)]
