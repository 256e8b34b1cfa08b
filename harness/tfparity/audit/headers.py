"""The C API, as a folder of headers declares it."""

from collections.abc import Iterator
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, CursorKind, TypeKind

from ..errors import CannotRun
from ..user_files import read_bytes
from . import declarations as d
from .compiler import compile_headers, first_error

MAX_BYTES = 4 * 2**20
PREFIXES = ("TF_", "TFE_", "TSL_")
# The headers declare these for plugins to define.
_PLUGIN_ENTRIES = {"TF_InitGraph", "TF_InitKernel", "TF_InitPlugin", "TF_InitProfiler"}
_INTEGERS = {
    *(TypeKind.BOOL, TypeKind.CHAR_S, TypeKind.SCHAR, TypeKind.UCHAR, TypeKind.SHORT),
    *(TypeKind.USHORT, TypeKind.INT, TypeKind.UINT, TypeKind.LONG, TypeKind.ULONG),
    *(TypeKind.LONGLONG, TypeKind.ULONGLONG),
}


class Headers:
    def __init__(self, include: Path) -> None:
        self.include = include.absolute()
        public = sorted(self.include.glob("tensorflow/c/**/*.h"))
        public = [path for path in public if not path.stem.endswith("_internal")]
        self.c_api = list(filter(_is_c_api, public))
        self.helpers = [path for path in public if path not in self.c_api]  # mostly C++
        if not self.c_api:
            remedy = "Give --headers the folder that holds tensorflow/c/c_api.h."
            raise CannotRun(f"{include} holds no C API headers.", remedy)

        self.functions: dict[str, d.Function] = {}
        self.promised: set[str] = set()  # those marked for export
        self.mangled: dict[str, str] = {}  # the linker's names of those outside extern "C"
        self.enums: dict[str, d.Enum] = {}
        self.broken: dict[Path, d.Source] = {}
        self._types: dict[str, d.Type] = {}

        units = [compile_headers(self.include, self.c_api)]
        if first_error(units[0]):  # clang takes unknown types for int, so none of it is trusted
            alone = {path: compile_headers(self.include, [path]) for path in self.c_api}
            self.broken = {path: why for path in alone if (why := first_error(alone[path]))}
            units = [unit for path, unit in alone.items() if path not in self.broken]
        for unit in units:
            self._read(unit.cursor)

    def name(self, header: Path) -> str:
        inside = header.is_relative_to(self.include)
        return header.relative_to(self.include).as_posix() if inside else header.name

    def _read(self, scope: Cursor) -> None:
        for cursor in scope.get_children():
            if cursor.kind in (CursorKind.LINKAGE_SPEC, CursorKind.NAMESPACE):
                self._read(cursor)
            elif cursor.kind == CursorKind.ENUM_DECL:
                self._type(cursor.type)
            elif cursor.kind == CursorKind.TYPEDEF_DECL and cursor.spelling.startswith(PREFIXES):
                if isinstance(meaning := self._type(cursor.type), d.Integer) and meaning.enum:
                    self.enums[cursor.spelling] = meaning.enum
            elif cursor.kind == CursorKind.FUNCTION_DECL and _is_library_function(cursor):
                self._read_function(cursor)

    def _read_function(self, cursor: Cursor) -> None:
        name = cursor.spelling
        marked = any(child.kind == CursorKind.VISIBILITY_ATTR for child in cursor.get_children())
        if cursor.mangled_name != name:
            if not marked or (name in self.functions and name not in self.mangled):
                return  # a convenience for C++, such as the overload of TFE_NewTensorHandle
            self.mangled[name] = cursor.mangled_name
        arguments = (f"{a.type.spelling} {a.spelling}".strip() for a in cursor.get_arguments())
        text = f"{cursor.result_type.spelling} {name}({', '.join(arguments)})"
        source = _source(cursor, text.replace(" *", "*"))
        self.functions[name] = d.Function(name, self._signature(cursor.type), source)
        if marked:
            self.promised.add(name)

    def _signature(self, function: cindex.Type) -> d.Signature | d.Unknown:
        function = function.get_canonical()
        if function.is_function_variadic():
            return d.Unknown("it takes a variable number of arguments")
        arguments = tuple(map(self._type, function.argument_types()))
        return d.Signature(self._type(function.get_result()), arguments)

    def _type(self, written: cindex.Type) -> d.Type:
        canonical = written.get_canonical()
        if (key := canonical.spelling) not in self._types:
            self._types[key] = d.Opaque()  # what a struct that points to itself sees
            self._types[key] = self._translate(canonical)
        return self._types[key]

    def _translate(self, c: cindex.Type) -> d.Type:
        if c.kind == TypeKind.VOID:
            return d.Void()
        if c.kind in _INTEGERS:
            return d.Integer(c.get_size() * 8)
        if c.kind in (TypeKind.FLOAT, TypeKind.DOUBLE):
            return d.Float(c.get_size() * 8)
        if c.kind == TypeKind.ENUM:
            return d.Integer(c.get_size() * 8, self._enum(c.get_declaration()))
        if c.kind == TypeKind.POINTER:
            return d.Pointer(self._type(c.get_pointee()), c.get_pointee().is_const_qualified())
        if c.kind == TypeKind.FUNCTIONPROTO:
            return self._signature(c)
        if c.kind == TypeKind.RECORD and c.get_size() < 0:
            return d.Opaque()
        if c.kind == TypeKind.RECORD and c.get_declaration().kind == CursorKind.STRUCT_DECL:
            return d.Struct(c.get_size(), tuple(self._fields(c)))
        return d.Unknown(f"the header's {c.spelling} is of a kind that is not compared")

    def _fields(self, struct: cindex.Type) -> Iterator[tuple[int, d.Type]]:
        for member in struct.get_fields():
            yield from d.flattened(member.get_field_offsetof() // 8, self._type(member.type))

    def _enum(self, cursor: Cursor) -> d.Enum:
        constants = tuple(
            d.Constant(c.spelling, c.enum_value, _source(c, f"{c.spelling} = {c.enum_value}"))
            for c in cursor.get_children()
            if c.kind == CursorKind.ENUM_CONSTANT_DECL
        )
        return self.enums.setdefault(cursor.spelling, d.Enum(cursor.spelling, constants))


def _is_c_api(header: Path) -> bool:
    text = read_bytes(header, MAX_BYTES)
    return header.name == "c_api.h" or b"CAPI_EXPORT" in text or b'extern "C"' in text


def _is_library_function(cursor: Cursor) -> bool:
    return (
        cursor.spelling.startswith(PREFIXES)
        and cursor.spelling not in _PLUGIN_ENTRIES
        and cursor.linkage == cindex.LinkageKind.EXTERNAL
    )


def _source(cursor: Cursor, text: str) -> d.Source:
    place = cursor.location
    columns = place.column, place.column + len(cursor.spelling)
    return d.Source(Path(place.file.name), place.line, text, columns)
