"""Compiling the C that the harness ships."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .. import system
from ..errors import CannotRun


def find_compiler() -> list[str] | None:
    command = system.split_command(os.environ.get("CC") or "cc")
    return command if command and shutil.which(command[0]) else None


def compile_shared(what: str, arguments: Sequence[str | Path], output: Path) -> None:
    """`what` is how an error refers to the library."""
    remedy = "Install a C compiler such as gcc, or name one in CC."
    compiler = find_compiler()
    if compiler is None:
        raise CannotRun(f"There is no C compiler to build {what} with.", remedy)
    command = [*compiler, "-shared", "-fPIC", "-O2", *arguments, "-o", output]
    build = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if build.returncode:
        said = build.stderr.strip()[-500:] or f"exit status {build.returncode}"
        raise CannotRun(f"{compiler[0]} could not build {what}: {said}", remedy)
