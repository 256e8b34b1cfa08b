"""The loaded library, from which every other object comes."""

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import dtypes, tensor
from .context import Context
from .graph import Graph
from .handle import Handle
from .native import Api, c_name, text
from .session import Session, load_saved_model
from .status import Status
from .tensor import OnRelease, Tensor

_plugins: set[Path] = set()  # the library aborts when it is given one twice


class Library:
    def __init__(self, api: Api) -> None:
        self.api = api

    @property
    def version(self) -> str:
        return text(self.api.TF_Version())

    def tensor(self, array: ArrayLike) -> Tensor:
        """A copy of `array`, whatever its strides and byte order."""
        return tensor.copy(self.api, array)

    def allocate(self, dtype: str, shape: Sequence[int]) -> Tensor:
        """A tensor of zeros or empty strings."""
        return tensor.zeros(self.api, dtype, shape)

    def borrow(
        self,
        array: NDArray[Any],
        shape: Sequence[int] | None = None,
        on_release: OnRelease | None = None,
    ) -> Tensor:
        """A tensor over the array's own memory, if that is aligned to 64 bytes; else a copy.

        The array is kept alive until the library lets go and `on_release` is called,
        which may happen on another thread.
        """
        return tensor.borrow(self.api, array, shape, on_release)

    def handle(self, tensor: Tensor) -> Handle:
        """A host handle that belongs to no context, and that any context accepts."""
        return Handle(self.api, self.api.TFE_NewTensorHandle(Tensor.pointer_of(tensor)), None)

    def context(
        self,
        config: bytes = b"",
        asynchronous: bool = False,
        soft_placement: bool | None = None,
        policy: str | None = None,
    ) -> Context:
        """An eager context. `config` is a serialized ConfigProto; None leaves the default."""
        return Context(self.api, config, asynchronous, soft_placement, policy)

    def graph(self) -> Graph:
        return Graph(self.api, self.api.TF_NewGraph())

    def load_saved_model(
        self, folder: str | os.PathLike[str], tags: Sequence[str] = ("serve",), config: bytes = b""
    ) -> Session:
        return load_saved_model(self.api, os.fspath(folder), tags, config)

    def model_graph(self, session: Session) -> Graph:
        """The graph that a session runs."""
        return Graph(self.api, Session.pointer_of(session).graph)

    def status(self) -> Status:
        return Status(self.api, self.api.TF_NewStatus())

    def dtype_size(self, dtype: str) -> int:
        """Bytes in an element; 0 where they vary."""
        return int(self.api.TF_DataTypeSize(dtypes.number_of(self.api, dtype)))

    def exports(self, symbol: str) -> bool:
        return self.api.exports(symbol)

    def op_list(self) -> bytes:
        """Every registered op, as a serialized OpList."""
        return self.api.read(self.api.own(self.api.TF_GetAllOpList()))

    def load_ops(self, path: str | os.PathLike[str]) -> None:
        """Load a library of custom ops for good."""
        self.api.share_symbols()
        self.api.TF_LoadLibrary(c_name(os.fspath(path)))

    def kernels(self, op: str) -> bytes:
        """The op's registered kernels, as a serialized KernelList."""
        return self.api.read(self.api.own(self.api.TF_GetRegisteredKernelsForOp(c_name(op))))

    def all_kernels(self) -> bytes:
        """Every registered kernel, as a serialized KernelList."""
        return self.api.read(self.api.own(self.api.TF_GetAllRegisteredKernels()))

    def load_plugin(self, path: str | os.PathLike[str]) -> None:
        """Load a PluggableDevice for good. It must come before the first context or session."""
        resolved = Path(path).resolve()
        if resolved not in _plugins:
            # A plugin that is written for the Python package finds the C API under that name, and
            # expects the rest to stay private: Intel's has an LLVM of its own.
            try:
                ctypes.CDLL("_pywrap_tensorflow_internal.so")
            except OSError:
                self.api.share_symbols()
            self.api.TF_LoadPluggableDeviceLibrary(c_name(str(resolved)))
            _plugins.add(resolved)
