"""The values of C#'s constant expressions: libraries, entry points and enum members."""

import contextlib
import operator
from collections.abc import Callable, Iterator
from typing import Any

from .csharp_names import Project
from .csharp_syntax import Syntax, last_word

_INTEROP_ENUMS = ("CharSet", "LayoutKind", "StringMarshalling", "UnmanagedType")
_UNARY: dict[str, Callable[[Any], int]] = {"-": operator.neg, "+": operator.pos, "~": operator.inv}
_BINARY: dict[str, Callable[[Any, Any], int | str]] = {
    "+": operator.add,
    "-": operator.sub,
    "|": operator.or_,
    "&": operator.and_,
    "<<": lambda value, count: value << (count & 63),
}


def value(expression: Syntax | None, project: Project) -> int | str | None:
    """None where it cannot be worked out."""
    if expression is None:
        return None
    parts, text = expression.children(), expression.text
    with contextlib.suppress(KeyError, TypeError, ValueError):
        match expression.kind:
            case "string_literal" | "verbatim_string_literal":
                return text.lstrip("@").strip('"')
            case "integer_literal":
                digits = text.lower().rstrip("ul")
                return int(digits, 0 if digits.startswith(("0x", "0b")) else 10)
            case "parenthesized_expression" | "cast_expression":
                return value(parts[-1], project)
            case "invocation_expression" if parts[0].text == "nameof":
                return last_word(parts[1].children()[0])
            case "prefix_unary_expression":
                return _UNARY[text[0]](value(parts[0], project))
            case "binary_expression":
                combine = _BINARY[last_word(expression.field("operator"))]
                return combine(*(value(part, project) for part in parts))
            case "boolean_literal":
                return text
            case "member_access_expression" if last_word(parts[0]) in _INTEROP_ENUMS:
                return last_word(expression)
            case "identifier" | "member_access_expression":
                return _named(text.removeprefix("global::"), expression, project)
    return None


def choice(expression: Syntax | None, project: Project) -> str:
    """The member of one of .NET's enums, or the boolean, that an attribute is given."""
    found = value(expression, project)
    return found if isinstance(found, str) else last_word(expression)


def member_value(member: Syntax, project: Project) -> int | None:
    """An enum's member counts on from the last one that was given a value."""
    members = next(member.ancestors()).children("enum_member_declaration")
    for steps, earlier in enumerate(reversed(members[: members.index(member) + 1])):
        if given := earlier.field("value"):
            start = value(given, project)
            return start + steps if isinstance(start, int) else None
    return steps


def _named(path: str, place: Syntax, project: Project) -> int | str | None:
    for prefixes in project.scopes(place):
        found: set[int | str | None] = set()
        for prefix in prefixes:
            owner, _, name = (prefix + path).rpartition(".")
            for part in project.declared(owner):
                found.update(_members(part, name, project))
        if found:
            return found.pop() if len(found) == 1 else None
    return None


def _members(owner: Syntax, name: str, project: Project) -> Iterator[int | str | None]:
    for member in owner.inside("enum_member_declaration_list", "enum_member_declaration"):
        if member.name == name:
            yield member_value(member, project)
    for field in owner.inside("declaration_list", "field_declaration"):
        for variable in field.inside("variable_declaration", "variable_declarator"):
            if variable.name == name:
                yield from (value(initial, project) for initial in variable.children()[1:])
