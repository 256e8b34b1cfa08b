"""Where the fields of a C# struct lie."""

from collections.abc import Iterator, Sequence

from . import declarations as d
from .csharp_constants import choice, value
from .csharp_names import Project
from .csharp_syntax import Syntax, argument, attribute


def fields_of(struct: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    """Each member that takes room, with its type."""
    members = struct.inside("parameter_list", "parameter")
    if struct.kind != "record_declaration":
        members = []
    members += [
        member for body in struct.children("declaration_list") for member in body.children()
    ]
    for member in members:
        if member.modifiers & {"static", "const"}:
            continue
        for group in member.children("variable_declaration"):
            yield from (
                (member, group.children()[0]) for _ in group.children("variable_declarator")
            )
        accessors = member.inside("accessor_list", "accessor_declaration")
        automatic = accessors and not any(accessor.field("body") for accessor in accessors)
        if (automatic or member.kind == "parameter") and (written := member.field("type")):
            yield member, written


def lay_out(
    parts: Sequence[Syntax], members: list[tuple[Syntax, d.Type]], project: Project
) -> d.Type:
    layout = next(filter(None, (attribute(part, "StructLayout") for part in parts)), None)
    pack = value(argument(layout, "Pack"), project) if argument(layout, "Pack") else 0
    size = value(argument(layout, "Size"), project) if argument(layout, "Size") else 0
    unknown = d.Unknown(f"the layout of {parts[0].name} could not be worked out")
    order = choice(argument(layout), project) or "Sequential"
    if order not in ("Sequential", "Explicit"):
        return unknown
    if not (isinstance(pack, int) and isinstance(size, int)) or _is_irregular(parts):
        return unknown
    fields: list[tuple[int, d.Type]] = []
    end, widest = 0, 1
    for owner, member in members:
        if isinstance(member, d.Unknown):
            return member
        alignment = min(_alignment(member), pack or 8)
        offset: int | str | None = end + -end % alignment
        if order == "Explicit":
            offset = value(argument(attribute(owner, "FieldOffset")), project)
        if not isinstance(offset, int) or offset < end or "fixed" in owner.modifiers:
            return unknown
        fields += d.flattened(offset, member)
        end, widest = offset + _size(member), max(widest, alignment)
    return d.Struct(max(end + -end % widest, size), tuple(fields))


def _is_irregular(parts: Sequence[Syntax]) -> bool:
    """The fields depend on the order of files, or on what the methods capture."""
    return sum(any(fields_of(part)) for part in parts) > 1 or any(
        attribute(part, "InlineArray")
        or (part.kind != "record_declaration" and part.children("parameter_list"))
        for part in parts
    )


def _size(member: d.Type) -> int:
    if isinstance(member, d.Struct):
        return member.size
    return member.bits // 8 if isinstance(member, d.Integer | d.Float) else 8


def _alignment(member: d.Type) -> int:
    return max((_size(leaf) for _, leaf in d.flattened(0, member)), default=1)
