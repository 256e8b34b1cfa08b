"""The reference binding's adapter. The binding fits the contract; this adds instruments."""

from collections.abc import Sequence

from .. import __version__
from ..contract.capabilities import CAPABILITIES
from ..contract.values import Array, Refused, Release, Setup, Signature
from ..reference import LoadError, StatusError, UsageError, dtypes
from ..reference.library import Library
from ..reference.native import open_api
from ..reference.session import Session
from ..reference.tensor import Tensor, aligned_bytes
from .adapter import Adapter
from .meta_graphs import signatures_of


class ReferenceAdapter(Library, Adapter):
    binding_name = "reference"
    binding_version = __version__
    capabilities = CAPABILITIES

    def __init__(self, setup: Setup) -> None:
        try:
            super().__init__(open_api(setup.library))
        except LoadError as error:
            raise Refused(str(error)) from None
        self.library_version = self.version
        if setup.plugin:
            self.load_plugin(setup.plugin)

    @staticmethod
    def refusal(error: Exception) -> Refused | None:
        if isinstance(error, StatusError):
            return Refused(error.message, error.code)
        return Refused(str(error)) if isinstance(error, UsageError) else None

    def signatures(self, session: Session) -> dict[str, Signature]:
        from ..contract import protos

        return signatures_of(protos.MetaGraphDef.FromString(session.meta_graph()), dtypes.name_of)

    def signature_outputs(self, session: Session, signature: str) -> dict[str, str]:
        outputs = self.signatures(session)[signature]["outputs"]
        return {key: output["name"] for key, output in outputs.items()}

    def memory(self, array: Array, misalignment: int = 0) -> "Memory":
        return Memory(self, array, misalignment)


class Memory:
    def __init__(self, library: Library, array: Array, misalignment: int) -> None:
        self._library = library
        storage = aligned_bytes(misalignment + array.nbytes)[misalignment:]
        self._array = storage.view(array.dtype).reshape(array.shape)
        self.releases: list[Release] = []
        self.overwrite(array)

    def lend(self, shape: Sequence[int] | None = None, watched: bool = True) -> Tensor:
        return self._library.borrow(self._array, shape, self._record if watched else None)

    def overwrite(self, array: Array) -> None:
        self._array[...] = array

    def _record(self, address: int, length: int) -> None:
        self.releases.append(Release(address - self._array.ctypes.data, length))
