"""From the command's arguments to a finished audit."""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import CannotRun
from ..machine.library import HOW_TO_GET_ONE, find_headers, find_library
from ..results.known_failures import Entry, accept, read_entries
from . import csharp, package
from .binaries import Binary, read_binary, with_dependencies
from .bindings import Exports, check_declarations
from .declarations import Declarations, Source
from .files import files_to_audit
from .findings import Audit, Coverage, shown
from .headers import Headers
from .imports import check_imports
from .version import version_of

FRONT_ENDS: dict[str, Callable[[Sequence[Path]], Declarations]] = {".cs": csharp.read}
_NAME_HEADERS = "Name the folder that holds tensorflow/c/c_api.h with --headers."


def run_audit(
    paths: Sequence[Path], library: Path | None, include: Path | None, known: Path | None
) -> Audit:
    """Audits the paths against the library; with no paths, the library itself."""
    entries = read_entries(known) if known else []
    passed_over: list[Source] = []
    files = {path: files_to_audit(path, FRONT_ENDS, passed_over) for path in paths}
    library = find_library(library)
    loaded = with_dependencies(read_binary(library))
    exports = functools.cache(lambda name: any(binary.exports(name) for binary in loaded))
    include = include or _find_include(library, borrow=bool(paths))
    headers = Headers(include) if include else None
    if not any(map(exports, ["TF_Version", *(headers.functions if headers else ())])):
        raise CannotRun(f"{shown(library)} exports none of TensorFlow's C API.", HOW_TO_GET_ONE)

    audit = Audit(
        library=shown(library),
        version=version_of(loaded),
        headers=shown(include) if include else "",
        paths=list(map(shown, paths)),
    )
    for place in passed_over:
        audit.leave(place.file.name, place.text, place)
    if paths:
        covered = _audit_binding(files, loaded, headers, exports, audit)
    elif headers:
        covered = package.check_exports(headers, exports, audit)
        package.check_headers(headers, audit)
        package.check_platform(loaded, audit)
    else:
        what = f"{audit.library}, TensorFlow {audit.version or 'of unknown version'},"
        raise CannotRun(f"{what} comes with no headers to hold it to.", _NAME_HEADERS)
    audit.coverage = _coverage(headers, covered) if headers else []
    _accept(entries, audit)
    return audit


def _find_include(library: Path, borrow: bool) -> Path | None:
    """A binding may be held to the installed wheel's headers, but a library only to its own."""
    found = find_headers(library)
    return found if found and (borrow or found.parent in library.parents[:2]) else None


def _audit_binding(
    files: dict[Path, list[Path]],
    loaded: list[Binary],
    headers: Headers | None,
    exports: Exports,
    audit: Audit,
) -> set[str]:
    unique = {file.resolve(): file for found in files.values() for file in found}.values()
    used: dict[Path, set[str]] = {}  # by each file
    for suffix, read in FRONT_ENDS.items():
        if sources := [file for file in unique if file.suffix.lower() == suffix]:
            used |= check_declarations(read(sources), _usable(headers, audit), exports, audit)
    for file in unique:
        if not _is_source(file):
            try:
                used[file] = check_imports(read_binary(file), loaded, headers, audit)
            except CannotRun as error:
                if file in files:
                    raise
                audit.leave(file.name, error.cause, Source(file))  # only met on the way
    useful = {file.resolve() for file in used if used[file]}
    # A folder of types alone is a fair path to give beside the folder that imports.
    idle = [
        path
        for path, found in files.items()
        if not any(f.resolve() in useful or (useful and _is_source(f)) for f in found)
    ]
    if idle:
        unread = [f"{left.file}: {left.message}" for left in audit.unresolved[:3]]
        remedy = "Give C# sources that import from TensorFlow, or native code that links to it."
        raise CannotRun("\n".join([f"{idle[0]} holds nothing to audit.", *unread]), remedy)
    return set().union(*used.values())


def _is_source(file: Path) -> bool:
    return file.suffix.lower() in FRONT_ENDS


def _usable(headers: Headers | None, audit: Audit) -> Headers:
    if not headers:
        raise CannotRun("No C API headers were found.", _NAME_HEADERS)
    for path, error in headers.broken.items():
        why = f"it does not compile: {error.text}"
        if path.name == "c_api.h" and path.parent.name == "c":
            raise CannotRun(f"{path} is of no use, as {why}.", _NAME_HEADERS)
        audit.leave(headers.name(path), why, error)
    return headers


def _coverage(headers: Headers, covered: set[str]) -> list[Coverage]:
    homes = {name: headers.name(f.source.file) for name, f in headers.functions.items()}
    counts = Counter(homes[name] for name in covered & homes.keys())
    return [Coverage(home, counts[home], n) for home, n in sorted(Counter(homes.values()).items())]


def _accept(entries: list[Entry], audit: Audit) -> None:
    for entry in entries:
        if entry.devices:
            raise CannotRun(f"The entry {entry.scope} names a device.", "An audit uses none.")
        if entry.library and not audit.version:
            cause = f"The entry {entry.scope} has a range, but the library's version is not known."
            raise CannotRun(cause, "Drop the range, or audit the library in its package.")
    audit.stale = accept(entries, audit.findings, "", audit.version)
