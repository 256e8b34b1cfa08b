"""The front end for C#: each DllImport and LibraryImport, as declarations."""

import functools
from collections.abc import Sequence
from pathlib import Path

from .csharp_builds import Build
from .csharp_constants import choice, value
from .csharp_names import Project, Sources
from .csharp_refusals import refusals
from .csharp_syntax import File, Syntax, argument, attribute_name
from .csharp_types import Marshaller
from .declarations import Declarations, Function, Source, Unknown

_IMPORTS = ("DllImport", "LibraryImport")
_NOT_IMPORTS = {"MarshalAs", "Obsolete", "SuppressGCTransition", "SuppressUnmanagedCodeSecurity"}
_STRING_OPTIONS = ("CharSet", "StringMarshalling", "StringMarshallingCustomType")
_METHODS = ("method_declaration", "local_function_statement")


def read(paths: Sequence[Path]) -> Declarations:
    """Reads the build with no conditional symbol, one with each, and one with them all."""
    sources, found = Sources(paths), Declarations()
    tested: set[str] = set()
    for defined in (builds := [frozenset[str]()]):
        _read_build(Project(sources, Build(defined, tested)), found)
        wanted = [*(frozenset([symbol]) for symbol in sorted(tested)), frozenset(tested)]
        builds += [build for build in dict.fromkeys(wanted) if build not in builds]
    found.unread += sources.unread()
    return found


def _read_build(project: Project, found: Declarations) -> None:
    files = list(project.files.values())
    defaults = {
        _project_folder(file.path.absolute().parent): choice(argument(attribute), project)
        for file in files
        for attribute in file.all("attribute")
        if attribute_name(attribute) == "DefaultCharSet"
    }
    for file in files:
        strings = defaults.get(_project_folder(file.path.absolute().parent), "") if defaults else ""
        for modifier in file.all("extern"):
            _read_extern(next(modifier.ancestors()), found)
        for attribute in file.all("attribute"):
            if attribute_name(attribute) in _IMPORTS:
                try:
                    _read_import(attribute, strings, project, found)
                except RecursionError:
                    found.unread.append(attribute.source("a name here is defined by itself"))
        found.unread += _syntax_errors(file)
    # An enum may be cast to an integer at each call, and so be in no signature.
    for enum in project.enums("TF"):
        try:
            found.enums.append(Marshaller(project).enum(enum))
        except RecursionError:
            found.unread.append(enum.source("a name here is defined by itself"))


@functools.cache
def _project_folder(folder: Path) -> Path | None:
    """The nearest with a project file. A module's attributes reach no further."""
    return next((f for f in (folder, *folder.parents) if any(f.glob("*.csproj"))), None)


def _read_extern(method: Syntax, found: Declarations) -> None:
    """One with no import attribute is only a warning to the compiler."""
    names = set(map(attribute_name, method.inside("attribute_list", "attribute")))
    if method.kind not in _METHODS or names & {*_IMPORTS}:
        return
    if method.node.has_error:
        found.unread.append(method.source("this declaration could not be parsed"))
    elif unknown := names - _NOT_IMPORTS:  # it may be an alias, or belong to a code generator
        why = f"it is extern, and it is not known whether {min(unknown)} imports it"
        found.unread.append(method.source(why))
    else:
        why = "it is extern, but has no DllImport attribute"
        signature = Unknown("nothing says how it is marshalled")
        found.functions.append(Function(method.name, signature, _source(method), "", (why,)))


def _read_import(
    attribute: Syntax, default_strings: str, project: Project, found: Declarations
) -> None:
    _, method, *_ = attribute.ancestors()
    if method.kind not in _METHODS or method.node.has_error:
        found.unread.append(attribute.source("this declaration could not be parsed"))
        return
    entry = argument(attribute, "EntryPoint")
    symbol = value(entry, project) if entry else method.name
    if not isinstance(symbol, str):
        found.unread.append(method.source(f"the EntryPoint of {method.name} is not resolved"))
        return
    given = (argument(attribute, name) for name in _STRING_OPTIONS)
    strings = choice(next(filter(None, given), None), project)
    at_run_time = attribute_name(attribute) == "DllImport"  # else the compiler writes the call
    marshaller = Marshaller(project, strings or (default_strings if at_run_time else ""))
    signature = marshaller.signature(method)
    if choice(argument(attribute, "PreserveSig"), project) not in ("", "true"):
        signature = Unknown("PreserveSig = false rewrites the signature")
    library = str(value(argument(attribute), project) or "")
    refused = tuple(refusals(method, project)) if at_run_time else ()
    found.functions.append(Function(symbol, signature, _source(method), library, refused))


def _source(method: Syntax) -> Source:
    result, parameters = method.field("returns") or method.field("type"), method.field("parameters")
    assert result
    assert parameters
    return method.source(f"{result.text} {method.name}{parameters.text}")


def _syntax_errors(file: File) -> list[Source]:
    """Those that may hide an import."""
    return [
        error.source("this could not be parsed, and may hold declarations")
        for error in file.all("error")
        if any(name in error.text for name in (*_IMPORTS, "extern "))
    ]
