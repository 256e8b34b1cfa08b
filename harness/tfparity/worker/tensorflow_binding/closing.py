"""The package has no way to close most of its objects."""

from typing import Any

from ...contract.values import Unsupported


class Closeable:
    """To close is to drop the reference, after which there is nothing left to call."""

    def __init__(self, wrapped: Any) -> None:
        self._wrapped = wrapped

    @property
    def wrapped(self) -> Any:
        if self._wrapped is None:
            raise Unsupported("a dropped object cannot be used")
        return self._wrapped

    def close(self) -> None:
        self._wrapped = None
