"""The commands. Each returns its exit status, and imports what it needs only when it is called."""

import os
from typing import Annotated, Any

import typer

from .. import __version__
from ..errors import CannotRun
from ..settings import OPTIONS, Settings
from . import reports
from .audit import audit
from .bench import bench, history
from .doctor import doctor
from .options import Command, taking
from .schema import schema
from .watch import watch

_USAGE_ERROR: Any = typer.BadParameter.__base__  # Typer has no public name for it
_INTERRUPTED = 130  # what Typer makes of Ctrl-C


@taking(*OPTIONS)
def run(settings: Settings) -> int:
    """Run the cases and write the reports. Exit status: 0 as expected, 1 not, 2 could not run."""
    from ..plugin.launching import run_pytest
    from ..plugin.reporting import run_and_report

    return run_and_report(settings, run_pytest)


@taking("binding")
def serve(settings: Settings) -> None:
    """Be a Python binding's adapter: answer requests on standard input, one line each."""
    from ..machine.bindings import command_of

    command = command_of(settings.binding)
    os.execv(command[0], command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tfparity {__version__}")
        raise typer.Exit


def main(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Does this binding, on this libtensorflow, on this device, behave as it should?"""
    if not context.invoked_subcommand:
        print(context.get_help())
        raise typer.Exit(2)


def application() -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(main)
    app.command()(run)
    for command in (bench, watch):  # each passes further words on
        app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
            command
        )
    others: list[Command] = [audit, doctor, serve, *reports.COMMANDS, history, schema]
    for command in others:
        app.command()(command)
    return app


def dispatch() -> int:
    try:
        status: int = application()(standalone_mode=False) or 0
    except _USAGE_ERROR as error:
        raise _usage_error(error) from None
    if status == _INTERRUPTED:
        raise KeyboardInterrupt
    return status


def _usage_error(error: Any) -> CannotRun:
    command = error.ctx.command_path if getattr(error, "ctx", None) else "tfparity"
    cause = error.format_message()
    if type(error).__name__ == "NoSuchOption":
        cause = f"`{command}` does not understand {error.option_name}."
    return CannotRun(cause, f"See `{command} --help`.")
