"""The library laid out as an installed libtensorflow, for bindings that link or load it by name.

A wheel has no libtensorflow.so and no pkg-config file, and a lone symlink does not load.
"""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .. import system
from ..errors import CannotRun
from .cache import cached
from .library import find_frameworks, find_headers

PYTHONS_LIBRARY = "_pywrap_tensorflow_internal.so"


def prefix_environment(library: Path) -> dict[str, str]:
    """Variables that make loaders, linkers, pkg-config and cgo find this library first."""
    headers = find_headers(library)
    frameworks = find_frameworks(library)
    flags = "-ltensorflow -ltensorflow_framework" if frameworks else "-ltensorflow"
    files = {system.SHARED_NAME.format("tensorflow"): library}
    files |= {system.SHARED_NAME.format("tensorflow_framework"): file for file in frameworks}
    if import_library := _import_library(library):
        files["tensorflow.lib"] = import_library

    def lay_out(draft: Path, prefix: Path, place: Callable[[Path, Path], None]) -> None:
        (draft / "lib/pkgconfig").mkdir(parents=True)
        for name, file in files.items():
            place(draft / "lib" / name, file)
        if headers and place is Path.symlink_to:  # a wheel has too many to copy
            place(draft / "include", headers.resolve())
        include = headers or prefix / "include"
        description = (
            "Name: TensorFlow\nDescription: The library under test\nVersion: 2\n"
            f'Libs: "-L{prefix.as_posix()}/lib" {flags}\nCflags: "-I{include.as_posix()}"\n'
        )
        # Not as text: Windows' own encoding cannot spell every path.
        (draft / "lib/pkgconfig/tensorflow.pc").write_bytes(os.fsencode(description))

    inputs = repr([library, headers, frameworks])
    try:
        prefix = cached("prefix-{}", inputs.encode(), partial(lay_out, place=Path.symlink_to))
    except CannotRun:  # a symlink takes a privilege on Windows, and some file systems have none
        inputs += repr([(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, files.values())])
        prefix = cached("prefix-{}", inputs.encode(), partial(lay_out, place=_duplicate))
    paths = {
        system.LOADER_PATH: [prefix / "lib", library.parent],  # the second has what it needs
        "LIBRARY_PATH": [prefix / "lib"],
        "CPATH": [headers or prefix / "include"],
        "PKG_CONFIG_PATH": [prefix / "lib/pkgconfig"],
    }
    if import_library:  # for Microsoft's tools
        paths |= {"LIB": paths["LIBRARY_PATH"], "INCLUDE": paths["CPATH"]}
    environment = {
        name: os.pathsep.join(filter(None, [*map(str, first), os.environ.get(name)]))
        for name, first in paths.items()
    }
    if library.name.startswith("_pywrap"):  # a Windows wheel's, which needs Python's own DLL
        environment[system.LOADER_PATH] += os.pathsep + sys.base_prefix
    cgo_flags = f"{os.environ.get('CGO_LDFLAGS', '')} {flags}".strip()
    return {**environment, "CGO_LDFLAGS": cgo_flags, "TFPARITY_PREFIX": str(prefix)}


def _import_library(library: Path) -> Path | None:
    """What a program on Windows links to in place of the library."""
    names = [library.with_suffix(".lib"), library.with_name(f"{library.name}.if.lib")]
    return next(filter(Path.is_file, names), None)


def _duplicate(name: Path, file: Path) -> None:
    try:
        name.hardlink_to(file)
    except OSError:  # as on another drive
        shutil.copy(file, name)


def as_pythons_library(library: Path, base: dict[str, str]) -> dict[str, str]:
    """What to add to `base` for a plugin that links to the Python package's library.

    That one needs its own version of Python, and has the C API from this library anyway.
    """

    def lay_out(draft: Path, _: Path) -> None:
        draft.mkdir()
        (draft / PYTHONS_LIBRARY).symlink_to(library)

    folder = cached("as-python-{}", os.fsencode(library), lay_out)
    others = {**os.environ, **base}.get(system.LOADER_PATH)
    return {system.LOADER_PATH: os.pathsep.join(filter(None, [str(folder), others]))}
