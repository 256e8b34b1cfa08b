"""The binding under test: building its adapter, and the command that starts its workers."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from .. import system
from ..errors import CannotRun
from ..manifest import manifest_of
from ..settings import Settings
from .library import find_library
from .prefix import prefix_environment

REFERENCE = [sys.executable, "-P", "-m", "tfparity.worker"]


def command_of(binding: str | None) -> list[str]:
    if binding in (None, "reference"):
        return REFERENCE
    from importlib.metadata import entry_points

    installed = {entry.name: entry.value for entry in entry_points(group="tfparity.bindings")}
    if binding not in installed:
        remedy = f"Choose from {', '.join(['reference', *installed])}, or use --adapter."
        raise CannotRun(f"There is no binding called {binding}.", remedy)
    return [*REFERENCE, installed[binding]]


def adapter_command(settings: Settings) -> tuple[list[str], Path | None]:
    """With the folder to run it in."""
    if manifest := manifest_of(settings.adapter):
        return manifest.command or command_of(manifest.binding), manifest.folder
    adapter = settings.adapter
    return system.split_command(adapter) if adapter else command_of(settings.binding), None


def library_for(settings: Settings) -> Path:
    manifest = manifest_of(settings.adapter)
    return find_library(settings.library or (manifest.library if manifest else None))


def build_adapter(settings: Settings) -> None:
    """Runs the manifest's `build`, if there is one. Its output goes to standard error."""
    if not ((manifest := manifest_of(settings.adapter)) and manifest.build):
        return
    environment = {}
    if settings.library or not manifest.library:  # otherwise the build may be what fetches it
        library = library_for(settings)
        environment = prefix_environment(library) | {"TFPARITY_LIBRARY": str(library)}
    try:
        status = subprocess.call(
            manifest.build,
            cwd=manifest.folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=2,
        )
        problem = status and system.describe_exit(status)
    except OSError as error:
        problem = f"cannot be run: {error.strerror}"
    if problem:
        remedy = f"Run it in {manifest.folder} to see what it needs."
        raise CannotRun(f"The adapter's build, `{shlex.join(manifest.build)}`, {problem}.", remedy)
