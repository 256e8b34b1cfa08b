"""The audit of a library's package: its exports, its headers and its platform."""

import re
from pathlib import Path

from ..results.findings import Severity
from .binaries import Binary, format_of, read_binary
from .bindings import Exports
from .compiler import compile_headers, first_error, quoted_includes
from .declarations import Source
from .findings import Audit
from .headers import Headers

_FORMAT_BY_SUFFIX = {".so": "ELF", ".dylib": "Mach-O", ".dll": "PE"}
_LIBRARY_FILE = re.compile(
    r"libtensorflow(_cc|_framework)?(\.(so|dylib|dll|\d+))+"
    r"|(_pywrap_)?tensorflow(_cc|_framework|_common)?(\.\d+)*\.dll"
)


def is_tensorflow(path: Path) -> bool:
    return bool(_LIBRARY_FILE.fullmatch(path.name) and _FORMAT_BY_SUFFIX.keys() & path.suffixes)


def check_exports(headers: Headers, exports: Exports, audit: Audit) -> set[str]:
    """Returns the declared functions that are exported."""
    exported = set(filter(exports, headers.functions))
    audit.checked += len(headers.functions)
    for name, function in headers.functions.items():
        if name in exported:
            continue
        message = "the library does not export it"
        if name in headers.mangled and exports(headers.mangled[name]):
            message = 'it is declared outside extern "C", and exported under a C++ name only'
        elif name not in headers.promised:
            message += ", and the header does not mark it for export"
        severity: Severity = "error" if name in headers.promised else "warning"
        audit.report("missing-export", name, message, None, function.source, severity)
    return exported


def check_headers(headers: Headers, audit: Audit) -> None:
    for path in headers.c_api:
        error = first_error(compile_headers(headers.include, [path]))
        if error and _wants_system_header(error):
            audit.leave(headers.name(path), f"it needs a system header: {error.text}", error)
        elif error:
            place = Source(error.file, error.line)
            audit.report("broken-header", headers.name(path), error.text, header=place)
    # To compile these would take a C++ standard library, and minutes.
    for path in headers.helpers:
        for include in quoted_includes(path):
            if not any((root / include.text).exists() for root in (headers.include, path.parent)):
                message = f"it includes {include.text}, which is not in the package"
                place = Source(path, include.line)
                audit.report("broken-header", headers.name(path), message, header=place)


def _wants_system_header(error: Source) -> bool:
    return error.text.endswith("file not found") and all(
        include.line != error.line for include in quoted_includes(error.file)
    )


def check_platform(loaded: list[Binary], audit: Audit) -> None:
    library = loaded[0]
    beside = {path.resolve() for path in library.path.parent.iterdir() if is_tensorflow(path)}
    others = sorted(beside - {binary.path for binary in loaded})
    for binary in (*loaded, *(read_binary(p) for p in others if p.is_file() and format_of(p))):
        named = {_FORMAT_BY_SUFFIX.get(suffix) for suffix in binary.path.suffixes} - {None}
        if not binary.runs_with(library):
            message = f"it is {binary.platform}, and {library.path.name} is {library.platform}"
        elif is_tensorflow(binary.path) and binary.format not in named:
            message = f"it is {binary.platform}, which its name belies"
        else:
            continue
        audit.report("wrong-platform", binary.path.name, message, Source(binary.path))
