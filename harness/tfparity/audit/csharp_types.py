"""What .NET's marshaller makes of a C# type."""

import functools
from dataclasses import dataclass, replace

from . import declarations as d
from .csharp_constants import choice, member_value
from .csharp_layout import fields_of, lay_out
from .csharp_names import Project
from .csharp_syntax import Syntax, argument, attribute

_NAMES: dict[d.Type, str] = {
    d.Void(): "void",
    d.Integer(8): "byte sbyte Byte SByte",
    d.Integer(16): "short ushort Int16 UInt16",
    d.Integer(32): "int uint Int32 UInt32",
    d.Integer(64): "long ulong Int64 UInt64",
    d.Float(32): "float Single",
    d.Float(64): "double Double",
    d.Word(): "nint nuint IntPtr UIntPtr",
    d.Pointer(): "HandleRef SafeHandle SafeBuffer SafeHandleZeroOrMinusOneIsInvalid"
    " SafeHandleMinusOneIsInvalid CriticalHandle CriticalHandleZeroOrMinusOneIsInvalid"
    " CriticalHandleMinusOneIsInvalid Delegate",
}
_BUILT_IN = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}
_BOOL_BITS = {"I1": 8, "U1": 8, "VariantBool": 16, "I2": 16, "U2": 16}
_NARROW_TEXT = ("LPStr", "LPUTF8Str", "AnsiBStr", "I1", "U1")
_WIDE_TEXT = ("LPWStr", "LPTStr", "BStr", "TBStr", "HString", "I2", "U2")
_NARROW_SETS = ("", "None", "Ansi", "Utf8")
_WIDE_SETS = ("Unicode", "Auto", "Utf16")  # Auto is UTF-16 on Windows
NUMBER_FORMS: dict[d.Type, tuple[str, ...]] = {
    **{d.Integer(8 * size): (f"I{size}", f"U{size}") for size in (1, 2, 4, 8)},
    **{d.Float(8 * size): (f"R{size}",) for size in (4, 8)},
    d.Word(): ("SysInt", "SysUInt"),
    d.Integer(32, is_bool=True): ("I1", "U1", "Bool", "VariantBool"),
}
FORMS = {"LPArray", "LPStruct", "Struct", "FunctionPtr", *_NARROW_TEXT, *_WIDE_TEXT}.union(
    *NUMBER_FORMS.values()
)


@dataclass(frozen=True)
class Marshaller:
    project: Project
    char_set: str = ""  # or the StringMarshalling
    raw: bool = False  # behind an unsafe pointer, where nothing is converted
    field: bool = False  # whose pointers are not followed: a struct may point to itself
    form: str = ""  # the UnmanagedType of a MarshalAs
    element_form: str = ""

    def signature(self, method: Syntax) -> d.Signature | d.Unknown:
        parameters = method.field("parameters")
        if not parameters or parameters.children() != parameters.children("parameter"):
            return d.Unknown("it has params or __arglist")
        result = self.slot(method, method.field("returns") or method.field("type"), "return")
        return d.Signature(
            result, tuple(self.slot(p, p.field("type")) for p in parameters.children())
        )

    def slot(self, owner: Syntax, written: Syntax | None, target: str = "") -> d.Type:
        """A parameter, result or field, under its own attributes."""
        given = attribute(owner, "MarshalAs", target=target)
        form, element = (choice(argument(given, n), self.project) for n in ("", "ArraySubType"))
        if form == "CustomMarshaler" or attribute(owner, "MarshalUsing", target=target):
            return d.Unknown("it has a custom marshaller")
        if not written or not {form, element} <= {"", *FORMS}:
            return d.Unknown(f"{(given or owner).text} is not understood")
        inner = replace(self, form=form, element_form=element).type(written)
        if form == "LPStruct" or (not target and owner.modifiers & {"ref", "out", "in"}):
            return d.Pointer(inner, managed=True)
        return inner

    def type(self, written: Syntax) -> d.Type:
        parts, elements = written.children(), replace(self, form=self.element_form)
        match written.kind:
            case "pointer_type" | "function_pointer_type" if self.field:
                return d.Pointer()
            case "pointer_type" | "ref_type":
                return d.Pointer(replace(self, raw=True).type(parts[0]))
            case "array_type":
                return d.Pointer(elements.type(parts[0]), managed=True, array=True)
            case "generic_name" if parts[0].text in ("Span", "ReadOnlySpan"):
                return d.Pointer(elements.type(parts[1].children()[0]), managed=True, array=True)
            case "nullable_type" if isinstance(inner := self.type(parts[0]), d.Pointer):
                return inner
            case "function_pointer_type":
                given = [p.field("type") for p in written.children("function_pointer_parameter")]
                *arguments, result = map(
                    replace(self, raw=True).type, filter(None, [*given, parts[-1]])
                )
                return d.Pointer(d.Signature(result, tuple(arguments)))
        return self._named(written.text.removeprefix("global::").lstrip("@"), written)

    def enum(self, declared: Syntax) -> d.Enum:
        members = declared.inside("enum_member_declaration_list", "enum_member_declaration")
        constants = (
            d.Constant(m.name, member_value(m, self.project), m.source(m.text)) for m in members
        )
        return d.Enum(declared.name, tuple(constants))

    def _named(self, name: str, place: Syntax) -> d.Type:
        if place.kind != "predefined_type":
            if alias := self.project.alias(name, place):
                return self.type(alias)
            if parts := self.project.lookup(name, place):
                return _declared(
                    tuple(parts), Marshaller(self.project, raw=self.raw, field=self.field)
                )
        if name.startswith(("System.", "Microsoft.")):
            name = name.rpartition(".")[2]
        if name in ("bool", "Boolean"):
            return d.Integer(8 if self.raw else _BOOL_BITS.get(self.form, 32), is_bool=True)
        if name in ("char", "Char"):
            return d.Integer(16) if self.raw else self._character()
        if name in ("string", "String", "StringBuilder"):
            unit = self._character()
            return unit if isinstance(unit, d.Unknown) else d.Pointer(unit, string=True)
        return _BUILT_IN.get(name, d.Unknown(f"the type {name} is not in these sources"))

    def _character(self) -> d.Integer | d.Unknown:
        given = self.form or self.char_set
        if given in (*_NARROW_TEXT, *_NARROW_SETS):
            return d.Integer(8)
        if given in (*_WIDE_TEXT, *_WIDE_SETS):
            return d.Integer(16)
        return d.Unknown(f"its text is marshalled as {given}, which is not understood")


@functools.cache
def _declared(parts: tuple[Syntax, ...], plain: Marshaller) -> d.Type:
    first = parts[0]
    if parts[1:] and not all("partial" in p.modifiers and p.scope == first.scope for p in parts):
        return d.Unknown(f"{first.name} is declared more than once")
    if any(attribute(part, "NativeMarshalling") for part in parts):
        return d.Unknown(f"{first.name} has a custom marshaller")
    bases = [b.children()[0] for part in parts for b in part.children("base_list")]
    if first.kind == "enum_declaration":
        base = plain.type(bases[0]) if bases else d.Integer(32)
        return replace(base, enum=plain.enum(first)) if isinstance(base, d.Integer) else base
    if first.kind == "delegate_declaration":
        char_set = argument(attribute(first, "UnmanagedFunctionPointer"), "CharSet")
        inner = Marshaller(plain.project, choice(char_set, plain.project))
        return d.Pointer() if plain.field else d.Pointer(inner.signature(first))
    if any(child.type == "struct" for child in first.node.children):
        return _struct(parts, plain)
    if any(plain.type(base) == d.Pointer() for base in bases):
        return d.Pointer()  # a SafeHandle, however far removed
    if not (bases or plain.field) and any(attribute(part, "StructLayout") for part in parts):
        return d.Pointer(_struct(parts, plain), managed=True)
    return d.Unknown(f"the class {first.name} is not known to be a SafeHandle")


def _struct(parts: tuple[Syntax, ...], plain: Marshaller) -> d.Type:
    inner = replace(plain, field=True)
    members = [(owner, inner.slot(owner, t)) for part in parts for owner, t in fields_of(part)]
    return lay_out(parts, members, plain.project)
