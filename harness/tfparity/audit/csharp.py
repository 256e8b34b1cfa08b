"""The front end for C#: each DllImport and LibraryImport, as declarations."""

from collections.abc import Sequence
from pathlib import Path

from .csharp_builds import Build
from .csharp_constants import value
from .csharp_names import Project, Sources
from .csharp_syntax import File, Syntax, argument, attribute_name, last_word
from .csharp_types import Marshaller
from .declarations import Declarations, Function, Source, Unknown

_IMPORTS = ("DllImport", "LibraryImport")
_GARBLED = "it has zero bytes, so it may not be text in a known encoding"
_METHODS = ("method_declaration", "local_function_statement")


def read(paths: Sequence[Path]) -> Declarations:
    """Reads the build with no conditional symbol, one with each, and one with them all."""
    sources, found = Sources(paths), Declarations()
    found.unread += [Source(path, None, _GARBLED) for path in sources.garbled]
    tested: set[str] = set()
    for defined in (builds := [frozenset[str]()]):
        _read_build(Project(sources, Build(defined, tested)), found)
        wanted = [*(frozenset([symbol]) for symbol in sorted(tested)), frozenset(tested)]
        builds += [choice for choice in dict.fromkeys(wanted) if choice not in builds]
    return found


def _read_build(project: Project, found: Declarations) -> None:
    for file in list(project.files.values()):
        for attribute in file.all("attribute"):
            if attribute_name(attribute) in _IMPORTS:
                try:
                    _read_import(attribute, project, found)
                except RecursionError:
                    found.unread.append(attribute.source("a name here is defined by itself"))
        found.unread += _syntax_errors(file)
    # An enum may be cast to an integer at each call, and so be in no signature.
    for enum in project.enums("TF"):
        try:
            found.enums.append(Marshaller(project).enum(enum))
        except RecursionError:
            found.unread.append(enum.source("a name here is defined by itself"))


def _read_import(attribute: Syntax, project: Project, found: Declarations) -> None:
    _, method, *_ = attribute.ancestors()
    if method.kind not in _METHODS or method.node.has_error:
        found.unread.append(attribute.source("this declaration could not be parsed"))
        return
    entry = argument(attribute, "EntryPoint")
    symbol = value(entry, project) if entry else method.name
    if not isinstance(symbol, str):
        found.unread.append(method.source(f"the EntryPoint of {method.name} is not resolved"))
        return
    strings = last_word(argument(attribute, "CharSet") or argument(attribute, "StringMarshalling"))
    marshaller = Marshaller(
        project,
        wide=strings in ("Unicode", "Utf16"),
        custom_strings=bool(argument(attribute, "StringMarshallingCustomType")),
    )
    signature = marshaller.signature(method)
    if last_word(argument(attribute, "PreserveSig")) == "false":
        signature = Unknown("PreserveSig = false rewrites the signature")
    library = str(value(argument(attribute), project) or "")
    result, parameters = method.field("returns") or method.field("type"), method.field("parameters")
    assert result
    assert parameters
    text = f"{result.text} {method.name}{parameters.text}"
    found.functions.append(Function(symbol, signature, method.source(text), library))


def _syntax_errors(file: File) -> list[Source]:
    """Those that may hide an import."""
    return [
        error.source("this could not be parsed, and may hold declarations")
        for error in file.all("error")
        if any(name in error.text for name in _IMPORTS)
    ]
