"""Searching a folder or an archive, for a library and for what the audit reads."""

import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .. import system
from ..errors import CannotRun
from .archives import COMPILED, as_named, is_archive, unpacked

Skip = Callable[[Path, str], None]  # told of what is passed over, and why
_SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")
_TENSORFLOWS = re.compile("tensorflow|tf_nightly", re.I)  # the archives that are worth unpacking
_X86 = re.compile("x86|x64|amd64")
_ARM = re.compile("aarch64|arm64")


def _ignore(*_: object) -> None:
    pass


def files_under(
    place: Path, skip: Skip = _ignore, on_hidden: Callable[[Path], None] = _ignore
) -> Iterator[Path]:
    """All the files in an archive; or a folder's, through links but outside hidden folders."""
    root = unpacked(place) if is_archive(place) else place
    folders, seen, above = [root], {root.resolve()}, root.resolve().parents
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                names = sorted(entry.name for entry in listing)
            entries = {folder / name: (folder / name).is_dir() for name in names}
        except OSError as error:
            cause = f"{folder} cannot be read: {error.strerror}."
            raise CannotRun(cause, "Give access to it, or name the folders beside it.") from None
        for path, is_folder in entries.items():
            if not is_folder:
                if path.is_file():
                    yield path
                elif not path.exists():
                    skip(path, "it is a link that leads nowhere")
            elif path.name.startswith(".") and root == place:
                on_hidden(path)
            elif (real := path.resolve()) in seen:
                continue
            elif real in above:
                skip(path, "it is a link to a folder above the one given")
            else:
                seen.add(real)
                folders.append(path)


def search_for_library(place: Path) -> Path | None:
    """The one libtensorflow at any depth of an archive or a folder, or in a folder's archives."""
    files = list(files_under(place))
    archives = [f for f in files if _TENSORFLOWS.search(f.name) and is_archive(f)]
    found = _libraries(files) or _libraries(f for a in archives for f in files_under(a))
    # A NuGet package holds one for each platform, and Maven keeps a jar for each in one folder.
    found = [file for file in found if _SUFFIX in file.suffixes] or found
    foreign = _X86 if _ARM.search(platform.machine().lower()) else _ARM
    names = {file: str(as_named(file)) for file in found}
    found = [f for f in found if not foreign.search(names[f].removeprefix(str(place)))] or found
    if len({file.resolve() for file in found}) > 1:
        listing = [f"  {names[file]}" for file in sorted(found, key=names.__getitem__)]
        remedy = "Name one of them, or a folder or an archive that holds only one."
        raise CannotRun("\n".join([f"{place} holds several libraries:", *listing]), remedy)
    return found[0].resolve() if found else None


def _libraries(files: Iterable[Path]) -> list[Path]:
    """One for each folder, in which the others are copies of it or links to it."""
    compiled = [file for file in files if COMPILED.fullmatch(file.name)]
    found: dict[Path, Path] = {}
    for pattern in system.LIBRARY_FILES:
        for file in compiled:
            if file.match(pattern):
                found.setdefault(file.parent, file)
    return list(found.values())
