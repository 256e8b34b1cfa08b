"""Eager tensors."""

from typing import Any

from numpy.typing import NDArray

from . import dtypes
from .errors import UsageError
from .native import Api, Pointer, Resource, c_name, text
from .shapes import checked_axis
from .tensor import Tensor


class Handle(Resource):
    """A TFE_TensorHandle: a tensor that may be on a device, or not computed yet."""

    def __init__(self, api: Api, pointer: Pointer, context: Pointer) -> None:
        super().__init__(api, pointer, context)
        pointer.context = context

    @property
    def dtype(self) -> str:
        return dtypes.name_of(self.api.TFE_TensorHandleDataType(self.pointer))

    @property
    def rank(self) -> int:
        return int(self.api.TFE_TensorHandleNumDims(self.pointer))

    def dim(self, axis: int) -> int:
        return int(self.api.TFE_TensorHandleDim(self.pointer, checked_axis(axis, self.rank)))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.api.TFE_TensorHandleDim(self.pointer, axis) for axis in range(self.rank))

    @property
    def device(self) -> str:
        """The device of the op that made this handle."""
        return text(self.api.TFE_TensorHandleDeviceName(self.pointer))

    @property
    def backing_device(self) -> str:
        """The device whose memory holds the values."""
        return text(self.api.TFE_TensorHandleBackingDeviceName(self.pointer))

    def resolve(self) -> Tensor:
        return Tensor(self.api, self.api.TFE_TensorHandleResolve(self.pointer))

    def numpy(self) -> NDArray[Any]:
        return self.resolve().numpy()

    def copy_to(self, device: str) -> "Handle":
        pointer = self.pointer
        if pointer.context is None:
            raise UsageError("a handle made without a context cannot be copied to a device")
        copy = self.api.TFE_TensorHandleCopyToDevice(pointer, pointer.context, c_name(device))
        return Handle(self.api, copy, pointer.context)
