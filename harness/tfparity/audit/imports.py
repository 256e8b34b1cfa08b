"""The audit of a compiled binding or plugin: each import that TensorFlow is meant to supply."""

import contextlib
import re
from collections.abc import Iterator
from mmap import ACCESS_READ, mmap
from pathlib import Path

from pycxxfilt import demangle

from ..errors import CannotRun
from .binaries import Binary, Import, find_needed, read_binary, with_dependencies
from .bindings import MISSING
from .declarations import Source
from .findings import Audit
from .headers import PREFIXES, Headers

_TENSORFLOW = re.compile(
    r"(lib)?(_pywrap_)?tensorflow(_cc|_framework|_common|_internal)?\..*", re.I
)
_OWN = re.compile(r"(tensorflow|tsl|xla|stream_executor)::")
# TensorFlow exports these too, but a system may have its own. The group is in that file's name.
_BUNDLED = re.compile(r"(?:google::)?(absl|protobuf|Eigen|grpc|llvm|mlir|re2)::|(Absl)[A-Z]")
# Those of C++, the loader and the hosts of bindings, which often come with no library's name.
_RUNTIME = re.compile(
    r"std::|operator|_(?!Z)|dl(open|sym|close|error|addr)$|shm_|Py|napi_|uv_|JNI_"
)


def check_imports(
    binary: Binary, loaded: list[Binary], headers: Headers | None, audit: Audit
) -> set[str]:
    """Returns the symbols that the binary takes from TensorFlow."""
    place, imports = Source(binary.path), binary.imports()
    if binary.is_assembly and _holds(binary, rb"\0TFE?_"):
        why = "it is a .NET assembly, whose declarations are read only from C# sources"
        audit.leave(binary.path.name, why, place)
    needs = [name for need in binary.needs if _TENSORFLOW.fullmatch(name := Path(need).name)]
    if not (needs or any(n.startswith(PREFIXES) or _OWN.match(_plain(n)) for n in imports)):
        if not binary.is_assembly and _holds(binary, rb"TFE?_(New|Delete)[A-Z]"):
            why = "it names the C API but imports none of it, so it may look it up at run time"
            audit.leave(binary.path.name, why, place)
        return set()
    if binary.runs_with(loaded[0]):
        loaded = [*loaded, *_also_loaded(binary, needs, loaded, audit)]
    else:  # where C++ names are spelled in another way
        why = f"it is {binary.platform} and the library {loaded[0].platform}"
        audit.leave(binary.path.name, f"{why}, so only the C API was compared", place)
        imports = {name: how for name, how in imports.items() if name.startswith(PREFIXES)}

    companions, absent = _companions(binary)
    ours, strays = set(), []
    for name, how in sorted(imports.items()):
        if how.library and not (_is_tensorflow(how) or name.startswith(PREFIXES)):
            continue
        if any(library.exports(name) for library in loaded):
            ours.add(name)
        elif not _is_tensorflow(how) and any(other.exports(name) for other in companions):
            continue
        elif _is_tensorflow(how) or _is_named_as_tensorflows(name, absent):
            ours.add(name)
            _report(name, how, binary, headers, audit)
        elif not (how.weak or _RUNTIME.match(_plain(name))):
            strays.append(_plain(name))
    if strays:
        names = ", ".join(dict.fromkeys(strays))
        why = f"neither TensorFlow nor a file beside it exports {names}, which may be the system's"
        audit.leave(binary.path.name, why, place)
    audit.checked += len(ours)
    return ours


def _holds(binary: Binary, pattern: bytes) -> bool:
    with binary.path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        return bool(re.search(pattern, content))


def _is_tensorflow(how: Import) -> bool:
    return bool(_TENSORFLOW.fullmatch(Path(how.library).name))


def _is_named_as_tensorflows(name: str, absent: list[str]) -> bool:
    if bundled := _BUNDLED.match(_plain(name)):
        return not any((bundled[1] or bundled[2]).lower() in need.lower() for need in absent)
    return name.startswith(PREFIXES) or bool(_OWN.match(_plain(name)))


def _also_loaded(
    binary: Binary, needs: list[str], loaded: list[Binary], audit: Audit
) -> Iterator[Binary]:
    """The other libraries of TensorFlow's package that it links to, such as Python's."""
    library, known = loaded[0].path, {binary.path for binary in loaded}
    for name in needs:
        places = (folder / name for folder in (library.parent, library.parent / "python"))
        if not (found := next(filter(Path.is_file, places), None)):
            why = f"it loads {name}, and was held to {library.name} in its place"
            audit.leave(binary.path.name, why, Source(binary.path))
        elif found.resolve() not in known:
            yield from with_dependencies(read_binary(found.resolve()))


def _companions(binary: Binary) -> tuple[list[Binary], list[str]]:
    """The libraries that it came with and loads, other than TensorFlow's; and those not found."""
    seen, absent = {binary.path.resolve()}, []
    for loader in (found := [binary]):
        for name in (Path(need).name for need in loader.needs):
            if _TENSORFLOW.fullmatch(name):
                continue
            if not (path := find_needed(loader, name)):
                absent.append(name)
            elif path not in seen:
                seen.add(path)
                with contextlib.suppress(CannotRun):  # what it would supply is then listed
                    found.append(read_binary(path))
    return found[1:], absent


def _report(name: str, how: Import, binary: Binary, headers: Headers | None, audit: Audit) -> None:
    if name.startswith("_ZTH"):  # a thread-local's initializer, which exists only if it needs one
        return
    declared = headers.functions.get(name) if headers else None
    readable = _demangled(name)
    message = MISSING if readable == name else f"{MISSING} as {name}"
    audit.report(
        "missing-symbol",
        _plain(name),
        f"{message}; the import is weak, so only a call fails" if how.weak else message,
        Source(binary.path, None, "" if readable == name else readable),
        declared.source if declared else None,
        "warning" if how.weak else "error",
    )


def _demangled(name: str) -> str:
    with contextlib.suppress(ValueError):
        return (name.startswith(("_Z", "?")) and demangle(name)) or name
    return name


def _plain(name: str) -> str:
    """The qualified name alone. With no types it has no spaces, and fits a known-failures entry."""
    text = _demangled(name)
    if text == name and name.startswith("_ZN"):  # LLVM fails on a conversion to std::string
        text = _demangled(re.sub("cvNSt.*", "cviEv", name))
    text = re.sub(r"\boperator\b.*", "operator", text)
    while (shorter := re.sub(r"<[^<>]*>|\[abi:\w+\]", "", text)) != text:
        text = shorter
    return text.partition("(")[0].rstrip().rpartition(" ")[2].lstrip("*&")
