"""`tfparity watch`."""

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import CannotRun
from ..settings import Settings
from .options import taking

if TYPE_CHECKING:
    from ..results.watch import Watch

_DEVICES = ("cpu", "emulated-gpu")
_MAX_PAUSE = 10_000
_USAGE = "Write: tfparity watch [OPTIONS] -- COMMAND..."
_NO_CALL = (
    "No call of the C API was seen.\nCheck that the command runs the program, rather than using "
    "a cached result, and that the program loads TensorFlow as a shared library."
)


@taking("library", "known_failures", "out")
def watch(
    settings: Settings,
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- COMMAND...", help="A binding's tests, or any program."),
    ] = None,
    device: Annotated[
        str,
        typer.Option("--device", metavar="PROFILE", help="emulated-gpu gives the program a GPU."),
    ] = "cpu",
    pause: Annotated[
        str,
        typer.Option(
            "--pause",
            metavar="MILLISECONDS",
            help="Stay this long in each call that uses an object, so that a collector which "
            "takes objects too early is caught.",
        ),
    ] = "0",
) -> int:
    """Run a command under the monitor. Exit status: 1 on a finding, or if the command fails."""
    from rich.console import Console

    from ..render.terminal import complain
    from ..render.watch import publish_watch, show
    from ..results.watch import Watch

    command = command or []
    result = Watch(command=[os.fsencode(word).decode(errors="replace") for word in command])
    out = settings.out
    publish_watch(result, out)  # if this process is killed, that stays
    try:
        _watch(result, command, settings.library, device, _seconds(pause), settings.known_failures)
    except CannotRun as error:
        result.complete = False
        result.problems.append(str(error))
    publish_watch(result, out)
    if result.status is not None:
        show(result, out, Console(stderr=True))  # standard output is the command's
    if result.problems:
        complain("\n".join(result.problems))
    return result.exit_status


def _seconds(milliseconds: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(milliseconds) <= _MAX_PAUSE:
            return float(milliseconds) / 1000
    remedy = f"Give milliseconds, from 0 to {_MAX_PAUSE}."
    raise CannotRun(f"--pause cannot be {milliseconds!r}.", remedy)


def _watch(
    result: "Watch",
    command: list[str],
    given: Path | None,
    device: str,
    pause: float,
    known_failures: Path | None,
) -> None:
    from ..machine.emulator import build_emulator
    from ..machine.library import find_library
    from ..machine.prefix import prefix_environment
    from ..monitor import Recording
    from ..monitor.watching import run_watched
    from ..results.known_failures import accept, read_entries

    if not command:
        raise CannotRun("There is no command to watch.", _USAGE)
    if command[0].startswith("-"):
        raise CannotRun(f"There is no option {command[0]}.", _USAGE)
    if device not in _DEVICES:
        raise CannotRun(f"watch has no device {device!r}.", "Give emulated-gpu, or no --device.")
    result.device = device
    entries = read_entries(known_failures, {"device": _DEVICES}) if known_failures else []
    library = find_library(given) if given or device != "cpu" else _installed_library()
    plugin = None
    if library and device != "cpu":
        from ..testbed.starting import registry_of

        plugin = build_emulator(library, lambda: registry_of(library))
    environment = {**os.environ, **(prefix_environment(library) if library else {})}

    with Recording(library, find_leaks=True) as recording:
        recording.pause(pause)
        run_watched(result, command, recording, environment | recording.environment(plugin))

    version = next((process.version for process in result.processes if process.version), "")
    stale = accept(entries, result.findings, device, version)
    result.stale = stale if result.complete and result.calls and not result.status else []
    if result.complete and not result.calls:
        result.problems.append(_NO_CALL)
    if given and library:
        _confirm_library(result, library)


def _installed_library() -> Path | None:
    """Without one, the program finds its own."""
    from ..machine.library import find_library

    with contextlib.suppress(CannotRun):
        return find_library(None)
    return None


def _confirm_library(result: "Watch", library: Path) -> None:
    loaded = {Path(process.library) for process in result.processes if process.library}
    if others := loaded - {library}:
        raise CannotRun(
            f"The command loaded {min(others)}, not {library}.",
            "Have it load libtensorflow.so by that name, or leave --library out.",
        )
