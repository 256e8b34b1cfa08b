"""Compiling the emulated GPU, once, into the user's cache folder."""

import platform
from importlib import resources
from pathlib import Path

from ..errors import CannotRun
from .cache import cached, sha256_of
from .compiler import compile_shared
from .library import find_frameworks, find_headers

PLUGIN_HEADER = "tensorflow/c/experimental/stream_executor/stream_executor.h"


def build_emulator(library: Path) -> Path:
    headers = find_headers(library, PLUGIN_HEADER)
    if headers is None:
        raise CannotRun(
            "The library came without the PluggableDevice header.",
            "Install tfparity's cpu extra, whose headers serve other builds too.",
        )
    source = Path(str(resources.files("tfparity.fixtures") / "emulated_gpu.c"))
    # Linked to by its soname, so that the plugin finds the C API however that was loaded.
    linked = find_frameworks(library)
    builds = "".join(map(sha256_of, linked)).encode()  # their symbols' versions differ
    inputs = source.read_bytes() + (headers / PLUGIN_HEADER).read_bytes() + builds
    name = f"emulated-gpu-{platform.machine()}-{{}}.so"
    arguments: list[str | Path] = [f"-I{headers}", source, *linked]
    return cached(name, inputs, lambda draft, _: compile_shared("it", arguments, draft))
