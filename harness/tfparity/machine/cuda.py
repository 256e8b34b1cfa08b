"""What a CUDA build of the library needs around it."""

import contextlib
import importlib.util
import os
import tempfile
from pathlib import Path

import platformdirs
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError

from .. import system
from ..user_files import replace
from .cache import sha256_of

_DATA_FLAG = "--xla_gpu_cuda_data_dir"


def cuda_environment(library: Path, base: dict[str, str]) -> dict[str, str]:
    """What to add to `base` for a worker on the GPU. The user's own settings come first."""
    base = {**os.environ, **base}
    # TensorFloat-32 keeps 10 bits of a float32, and the C API cannot turn it off.
    added = {"NVIDIA_TF32_OVERRIDE": base.get("NVIDIA_TF32_OVERRIDE", "0")}
    packages = _pips_packages(library)
    # The RUNPATH of 2.21.0's framework library, which opens them, misses cuSOLVER.
    if folders := [str(package / "lib") for package in packages if (package / "lib").is_dir()]:
        paths = filter(None, [base.get(system.LOADER_PATH), *folders])
        added[system.LOADER_PATH] = os.pathsep.join(paths)
    toolkits = [package for package in packages if (package / "nvvm/libdevice").is_dir()]
    if toolkits and _DATA_FLAG not in (flags := base.get("XLA_FLAGS", "")):
        added["XLA_FLAGS"] = f'{flags} {_DATA_FLAG}="{toolkits[0]}"'.strip()
    return added


def _pips_packages(library: Path) -> list[Path]:
    """NVIDIA's, beside the library's wheel or else beside the harness."""
    if any(library.parent.glob("libcudart.so*")):  # a conda prefix has a CUDA of its own
        return []
    spec = importlib.util.find_spec("nvidia")
    installed = map(Path, spec.submodule_search_locations or ()) if spec else ()
    folder = next(filter(Path.is_dir, [library.parent.parent / "nvidia", *installed]), None)
    return sorted(folder.iterdir()) if folder else []


class CompiledKernels:
    """A folder for TF_JIT_CACHE_DIR, without which each context compiles its kernels again.

    The library aborts on a file there that is half written, and does not tell cards apart. So each
    worker has a folder of its own, and only whole files are kept, by library and card.
    """

    def __init__(self, library: Path, card: str) -> None:
        name = f"gpu-kernels-{sha256_of(library)[:16]}-{card}"
        self._kept = platformdirs.user_cache_path("tfparity") / name
        self._scratch = tempfile.TemporaryDirectory(prefix="tfparity-kernels-")
        self.folder = Path(self._scratch.name)
        for file in filter(_is_whole, self._kept.glob("[0-9]*")):
            (self.folder / file.name).symlink_to(file)

    def close(self) -> None:
        with self._scratch, contextlib.suppress(OSError):  # the next run then compiles them again
            for file in self.folder.iterdir():
                if not file.is_symlink() and _is_whole(file):
                    self._kept.mkdir(parents=True, exist_ok=True)
                    replace(self._kept / file.name, file.read_bytes())


def _is_whole(file: Path) -> bool:
    try:
        Empty.FromString(file.read_bytes())  # it is a message, whose fields state their lengths
    except (DecodeError, OSError):
        return False
    return True
