"""Finding libtensorflow and its headers."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path

from .. import system
from ..errors import CannotRun
from .archives import is_archive
from .search import search_for_library

HOW_TO_GET_ONE = (
    "Install tfparity with its cpu extra, or name a libtensorflow with --library "
    "(a file, or a folder that holds one)."
)

# Where the C API is in archives, conda prefixes, unpacked wheels and virtual environments.
_FOLDERS = [
    ".",
    "lib",
    "lib64",
    "tensorflow",
    "lib/python*/site-packages/tensorflow",
    "python",
    "tensorflow/python",
    "Lib/site-packages/tensorflow/python",
]


def find_library(given: Path | None) -> Path:
    """The library at or under `given`; by default, that of the installed wheel."""
    place = given or _installed_wheel()
    if place is None:
        raise CannotRun("No TensorFlow library was found.", HOW_TO_GET_ONE)
    if not place.exists():
        raise CannotRun(f"The library {place} does not exist.", HOW_TO_GET_ONE)
    if not (place.is_dir() or is_archive(place)):
        return place.resolve()
    for folder in _FOLDERS:
        for name in system.LIBRARY_FILES:
            for found in sorted(place.glob(f"{folder}/{name}")):
                if found.is_file():
                    return found.resolve()
    if deeper := search_for_library(place):
        return deeper
    raise CannotRun(f"{place} holds no libtensorflow.", HOW_TO_GET_ONE)


def find_frameworks(library: Path) -> list[Path]:
    """The second library that holds part of the C API, if this build has one."""
    if library.suffix in (".dll", ".pyd"):
        return []
    ending = "*dylib" if library.suffix == ".dylib" else "so*"
    return sorted(library.parent.glob(f"libtensorflow_framework.{ending}"))[:1]


def find_headers(library: Path, header: str = "tensorflow/c/c_api.h") -> Path | None:
    """The include folder with `header`: the library's own, or else the installed wheel's."""
    return next(
        (folder for folder in _include_folders(library) if (folder / header).exists()), None
    )


def _include_folders(library: Path) -> Iterator[Path]:
    yield library.parent / "include"
    yield library.parent.parent / "include"
    if wheel := _installed_wheel():
        yield wheel / "include"


def _installed_wheel() -> Path | None:
    spec = importlib.util.find_spec("tensorflow")  # finds it without importing it
    return Path(spec.origin).parent if spec and spec.origin else None
