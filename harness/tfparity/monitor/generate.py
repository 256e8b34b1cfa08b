"""The generated half of the C: its structs, its numbers and a wrapper for each function."""

import ctypes
from collections.abc import Iterator
from typing import Any

from . import layout
from .table import KINDS, PORTS, STRING, Clause, Function, call_names, functions

_SCALARS = {ctypes.c_char: "char"} | {
    getattr(ctypes, f"c_{sign}int{bits}"): f"{sign}int{bits}_t"
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
}
# Each is a function of calls.c. {0} is the target as written, {1} its address, {2} its kind.
_BEFORE = {
    "uses": "use(&call, {1}, {2});",
    "fails": "use(&call, {1}, {2});",
    "sets": "use(&call, {1}, {2});",
    "reads": "use(&call, {1}, {2}); read_status({0});",
    "runs": "use(&call, {1}, {2});",
    "feeds": "use(&call, {1}, {2}); find_strings({0});",
    "ends": "end(&call, {1}, {2});",
    "drops": "drop({1});",
    "names": "name_op({0});",
    "sizes": "size(&call, dtype, dims, num_dims, {0});",
    "lends": "lend(&call, {0}, &deallocator, &deallocator_arg);",
}
_AFTER = {
    "fails": "outcome(&call, {0}, true);",
    "sets": "outcome(&call, {0}, false);",
    "makes": "make(&call, {1}, {2});",
    "finds": "find(&call, {1});",
    "forgets": "disown({1});",
    "passes": "",
}


def header() -> str:
    numbers = ("FRAMES", "TRACE", "MODULE_SHIFT")
    lines = [
        *(f"#define {name} {getattr(layout, name)}" for name in numbers),
        *map(_struct, layout.STRUCTS),
        f"enum {{ {', '.join(f'KIND_{kind.name}' for kind in KINDS)}, NO_KIND }};",
        f"enum {{ {', '.join(f'CALL_{name}' for name in call_names())} }};",
        f"#define FUNCTIONS {len(functions())}",
        *(f"EXPORT {function.prototype()};" for function in functions()),
    ]
    return "\n".join(lines) + "\n"


def wrappers() -> str:
    kinds = (
        f"{{{f'KIND_{k.owner}' if k.owner else 'NO_KIND'}, {k.pins_owner:d}, {k.counted:d}, "
        f"{k.leaks:d}}}"
        for k in KINDS
    )
    exports = (f'{{"{function.name}", {function.name}}}' for function in functions())
    lines = [
        '#include "monitor.h"',
        f"const Kind kinds[] = {{{', '.join(kinds)}}};",
        f"const Export exports[] = {{{', '.join(exports)}}};",
        *(line for function in functions() for line in _wrapper(function)),
    ]
    return "\n".join(lines) + "\n"


def _struct(struct: type[ctypes.Structure]) -> str:
    members = "".join(f"  {_member(field[0], field[1])};\n" for field in struct._fields_)
    return f"typedef struct {{\n{members}}} {struct.__name__};"


def _member(name: str, type_: Any) -> str:
    if issubclass(type_, ctypes.Array):
        return _member(f"{name}[{type_._length_}]", type_._type_)
    return f"{_SCALARS.get(type_, type_.__name__)} {name}"


def _wrapper(function: Function) -> Iterator[str]:
    name, arguments = function.name, ", ".join(function.parameters)
    returns = function.result != "void"
    real = "execute" if any(c.verb == "runs" for c in function.clauses) else f"REAL({name})"
    yield f"NOINLINE static {function.prototype(f'watch_{name}')} {{"
    yield f"  Call call; enter(&call, CALL_{name});"
    yield from _statements(function, _BEFORE)
    yield "  hand_over(&call);"
    yield f"  {f'{function.result} returned = ' * returns}{real}({arguments});"
    yield "  take_back(&call);"
    yield from _statements(function, _AFTER)
    yield f"  leave(&call);{' return returned;' * returns}\n}}"
    # Both are tail calls, so that a library which wraps the real one sees who called it.
    yield f"{function.prototype()} {{"
    yield f"  if (is_watched(CALL_{name}, CALLER)) return watch_{name}({arguments});"
    yield f"  return {real}({arguments});\n}}"


def _statements(function: Function, forms: dict[str, str]) -> Iterator[str]:
    for clause in function.clauses:
        if not (form := forms.get(clause.verb)):
            assert clause.verb in _BEFORE | _AFTER, clause
        elif clause.count:
            # A call that failed has not filled its arrays.
            loop = (
                f"if (!call.failed && {clause.target}) for (int i = 0; i < ({clause.count}); i++)"
            )
            yield f"  {loop} {{ {_statement(form, clause, f'({clause.target})[i]')} }}"
        else:
            yield f"  {_statement(form, clause, clause.target)}"


def _statement(form: str, clause: Clause, value: str) -> str:
    if clause.type in PORTS:
        return form.format(value, f"{value}.oper", "KIND_TF_Operation")
    address = f"heap_part({value})" if clause.type == STRING.name else value
    return form.format(value, address, f"KIND_{clause.type}")
