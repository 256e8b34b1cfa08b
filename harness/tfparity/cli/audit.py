"""`tfparity audit`."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from ..errors import CannotRun
from ..settings import Settings
from .options import taking

_EXTRA = ("clang", "elftools", "lief", "pycxxfilt", "tree_sitter", "tree_sitter_c_sharp")


@taking("library")
def audit(
    settings: Settings,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="C# sources, compiled bindings or plugins, or folders or archives of them. "
            "Without any, the library itself is audited.",
        ),
    ] = None,
    headers: Annotated[
        Path | None,
        typer.Option("--headers", metavar="DIR", help="The folder that holds tensorflow/c."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    sarif: Annotated[bool, typer.Option("--sarif", help="Print SARIF.")] = False,
    known_failures: Annotated[
        Path | None,
        typer.Option(
            "--known-failures", metavar="FILE", help="Accepted findings, as KIND::SYMBOL."
        ),
    ] = None,
) -> int:
    """Check a binding or a library against the C headers. Exit status: 1 on an error."""
    if json and sarif:
        raise CannotRun("--json and --sarif both print to standard output.", "Give one.")
    if absent := [name for name in _EXTRA if not importlib.util.find_spec(name)]:
        remedy = "Install tfparity with its audit extra: in a clone, pip install '.[audit]'"
        raise CannotRun(f"The audit needs {', '.join(absent)}.", remedy)
    from rich.console import Console

    from ..audit import output
    from ..audit.running import run_audit
    from ..audit.sarif import as_sarif

    found = run_audit(paths or [], settings.library, headers, known_failures)
    if json or sarif:
        print(output.as_json(found) if json else as_sarif(found))
    else:
        output.show(found, Console())
    return found.exit_status
