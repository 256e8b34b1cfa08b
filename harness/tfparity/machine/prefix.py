"""The library laid out as an installed libtensorflow, for bindings that link or load it by name.

A wheel has no libtensorflow.so and no pkg-config file, and a lone symlink does not load.
"""

import os
from pathlib import Path

from .. import system
from .cache import cached
from .library import find_frameworks, find_headers

PYTHONS_LIBRARY = "_pywrap_tensorflow_internal.so"


def prefix_environment(library: Path) -> dict[str, str]:
    """Variables that make loaders, linkers, pkg-config and cgo find this library first."""
    headers = find_headers(library)
    frameworks = find_frameworks(library)
    flags = "-ltensorflow -ltensorflow_framework" if frameworks else "-ltensorflow"

    def lay_out(draft: Path, prefix: Path) -> None:
        (draft / "lib/pkgconfig").mkdir(parents=True)
        (draft / f"lib/libtensorflow{system.SHARED_SUFFIX}").symlink_to(library)
        for framework in frameworks:
            (draft / f"lib/libtensorflow_framework{system.SHARED_SUFFIX}").symlink_to(framework)
        if headers:
            (draft / "include").symlink_to(headers.resolve())
        (draft / "lib/pkgconfig/tensorflow.pc").write_text(
            "Name: TensorFlow\nDescription: The library under test\nVersion: 2\n"
            f'Libs: "-L{prefix}/lib" {flags}\nCflags: "-I{prefix}/include"\n'
        )

    prefix = cached("prefix-{}", repr([library, headers, frameworks]).encode(), lay_out)
    paths = {
        system.LOADER_PATH: [prefix / "lib", library.parent],  # the second has what it needs
        "LIBRARY_PATH": [prefix / "lib"],
        "CPATH": [prefix / "include"],
        "PKG_CONFIG_PATH": [prefix / "lib/pkgconfig"],
    }
    environment = {
        name: os.pathsep.join(filter(None, [*map(str, first), os.environ.get(name)]))
        for name, first in paths.items()
    }
    cgo_flags = f"{os.environ.get('CGO_LDFLAGS', '')} {flags}".strip()
    return {**environment, "CGO_LDFLAGS": cgo_flags, "TFPARITY_PREFIX": str(prefix)}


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
