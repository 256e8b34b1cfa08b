"""The `tfparity` command."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from .. import __version__
from . import reports
from .audit import audit
from .bench import bench, history
from .doctor import doctor
from .run import run
from .schema import schema
from .watch import watch

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
# These turn unknown options down themselves, so that they can replace an earlier result first.
_LENIENT = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=_LENIENT)(run)
app.command(context_settings=_LENIENT)(bench)
app.command(context_settings=_LENIENT)(watch)
command: Callable[..., None]
for command in (
    audit,
    doctor,
    reports.diff,
    reports.matrix,
    reports.merge,
    reports.repair,
    history,
    schema,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tfparity {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Does this binding, on this libtensorflow, on this device, behave as it should?"""
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, printing is no error
        sys.stdout.reconfigure(errors="backslashreplace")
