"""The commands that start the workers of Python bindings."""

import sys

from ..errors import CannotRun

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
