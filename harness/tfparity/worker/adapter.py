"""What a Python binding supplies in order to be served."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..contract.values import Array, ClosedKind, OwnerKind, Refused, Setup, View


class Held:
    def __init__(self, make_tensor: Callable[[Array], Any], array: Array) -> None:
        self.tensor = functools.partial(make_tensor, array)


class Adapter:
    """Also answers the `binding` verbs. Any verb that an object lacks is unsupported."""

    binding_name: str
    binding_version: str
    library_version: str
    capabilities: Iterable[str]
    must_close: Iterable[ClosedKind] = ()
    closes_children: Iterable[OwnerKind] = ()
    binding_package = ""  # a built-in exception that has not passed through it is a fault

    def __init__(self, setup: Setup) -> None:
        """Load the library, and the plugin if there is one."""

    @staticmethod
    def refusal(error: Exception) -> Refused | None:
        """`error` as the binding's way of saying no, or None if it is an accident."""
        return None

    def reset(self) -> None:
        """Undo whatever a case may have changed of the binding's global state."""

    # The verbs below need nothing but the binding's `tensor` and its tensors' `numpy`.

    def tensor(self, array: Array) -> Any:
        raise NotImplementedError

    def tensor_from_view(self, flat: Array, view: View) -> Any:
        if view.byte_swapped:
            flat = flat.astype(flat.dtype.newbyteorder())
        strides = [stride * flat.itemsize for stride in view.strides]
        return self.tensor(
            np.lib.stride_tricks.as_strided(flat[view.offset :], view.shape, strides)
        )

    def tensor_after_zeros(self, zeros: int, tail: Array) -> Any:
        array = np.zeros(zeros + tail.size, tail.dtype)
        array[zeros:] = tail
        return self.tensor(array)

    def read_from(self, tensor: Any, start: int) -> Any:
        return tensor.numpy()[start:]

    def hold(self, vector: Array, copies: int) -> Held:
        return Held(self.tensor, np.tile(vector, copies))

    def read(self, tensor: Any) -> int:
        return len(tensor.numpy())
