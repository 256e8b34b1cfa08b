"""Tensors and the one eager context of TensorFlow's Python package."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ...contract.values import Array, Unsupported
from .closing import Closeable
from .ops import Ops, dense


class Tensor(Closeable):
    """An eager tensor, which is both a tensor and a handle."""

    dtype = property(lambda self: self.wrapped.dtype.name)
    shape = property(lambda self: tuple(self.wrapped.shape))
    rank = property(lambda self: self.wrapped.ndim)
    size = property(lambda self: self.wrapped.shape.num_elements())
    byte_size = property(lambda self: self.size * self.wrapped.dtype.size)
    device = property(lambda self: self.wrapped.device)
    backing_device = property(lambda self: self.wrapped.backing_device)

    def dim(self, axis: int) -> int:
        return int(self.wrapped.shape[axis])

    def numpy(self) -> Array:
        return np.asarray(self.wrapped.numpy(), self.wrapped.dtype.as_numpy_dtype)

    def resolve(self) -> "Tensor":
        return Tensor(self.wrapped)


def constant(array: Array) -> Tensor:
    return Tensor(tf.constant(array, tf.string if array.dtype == object else None))


class Tape:
    def __init__(self, watched: Sequence[Tensor], recording: contextlib.ExitStack) -> None:
        self._block = recording.enter_context(contextlib.ExitStack())
        self._tape = self._block.enter_context(tf.GradientTape())
        self._tape.watch(_unwrapped(watched))

    def gradients(
        self, ys: Sequence[Tensor], xs: Sequence[Tensor], seeds: Sequence[Tensor] | None
    ) -> list[Tensor | None]:
        self._block.close()
        found = self._tape.gradient(_unwrapped(ys), _unwrapped(xs), seeds and _unwrapped(seeds))
        return [None if gradient is None else Tensor(dense(gradient)) for gradient in found]


def _unwrapped(value: Tensor | Sequence[Any]) -> Any:
    return value.wrapped if isinstance(value, Tensor) else list(map(_unwrapped, value))


class Context(Ops):
    """There is only one, so making another changes the settings of that one."""

    wrap = staticmethod(Tensor.resolve)

    def __init__(
        self, asynchronous: bool, soft_placement: bool, recording: contextlib.ExitStack
    ) -> None:
        super().__init__()
        self._recording = recording
        tf.config.experimental.set_synchronous_execution(not asynchronous)
        tf.config.set_soft_device_placement(soft_placement)

    def handle(self, array: Array) -> Tensor:
        with tf.device("CPU:0"):
            return constant(array)

    def devices(self) -> dict[str, str]:
        listed = tf.config.list_logical_devices()
        return {f"/job:localhost/replica:0/task:0{one.name}": one.device_type for one in listed}

    def execute(
        self, op: str, /, *inputs: Any, device: str, outputs: int, **attrs: Any
    ) -> list[Tensor]:
        with tf.device(device) if device else contextlib.nullcontext():
            return list(map(Tensor, self.apply(op, _unwrapped(inputs), attrs)))

    call = execute

    def tape(self, watched: Sequence[Tensor]) -> Tape:
        return Tape(watched, self._recording)

    def wait(self) -> None:
        with tf.experimental.async_scope():  # waits on its way out
            pass

    def close(self) -> None:
        raise Unsupported("the one context cannot be closed")
