"""An adapter's manifest: how it is built, started and linted, and its defaults for options."""

import os
import shutil
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec

from .errors import CannotRun
from .user_files import read_text

NAME = "adapter.toml"
_MAX_BYTES = 2**20
_REMEDY = "docs/adapters.md lists the keys of a manifest."

Word = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]
Words = Annotated[list[Word], msgspec.Meta(min_length=1)]


class _Keys(msgspec.Struct, rename="kebab", forbid_unknown_fields=True):
    command: Words | None = None
    binding: str | None = None
    build: Words | None = None
    linters: list[Words] = []
    library: Word | None = None
    known_failures: Word | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.binding):
            raise ValueError("It needs either `command` or `binding`")


class Manifest:
    """Its commands run in its folder, and its paths start there."""

    def __init__(self, path: Path) -> None:
        try:
            keys = msgspec.convert(tomllib.loads(read_text(path, _MAX_BYTES)), _Keys)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise CannotRun(f"{path} is not a manifest: {error}.", _REMEDY) from None
        self.folder, self.binding = path.parent, keys.binding
        self.command, self.build = self._located(keys.command), self._located(keys.build)
        self.linters = list(map(self._located, keys.linters))
        self.library = self._path(keys.library) if keys.library else None
        self.options: dict[str, str] = {}  # as they would be typed
        if keys.known_failures:
            self.options["known_failures"] = str(self._path(keys.known_failures))
        if keys.timeout is not None:
            self.options["timeout"] = str(keys.timeout)

    def _path(self, text: str) -> Path:
        return self.folder / _at_home(text)

    def _located(self, words: list[str] | None) -> list[str]:
        """Windows would look for a program in the caller's folder, and not find `mvn.cmd`."""
        if not words:
            return []
        program, *arguments = words
        if "/" in program or os.sep in program:
            program = str(self._path(program).absolute())
        return [shutil.which(program) or program, *arguments]


def _at_home(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111  (pathlib raises for an unknown user)


def manifest_of(adapter: str | None) -> Manifest | None:
    """The manifest that `--adapter` names, by its file or its folder. None for a command."""
    if not adapter:
        return None
    named = _at_home(adapter)
    for path in [named / NAME, *([named] if named.suffix == ".toml" else [])]:
        if os.path.isfile(path):  # noqa: PTH113  (pathlib raises if a command is too long a name)
            return Manifest(path)
    if os.path.isdir(named) and not shutil.which(adapter):  # noqa: PTH112
        raise CannotRun(f"The folder {named} has no {NAME}.", "Add one, or give a command.")
    return None
