"""Calling an op's generated wrapper in TensorFlow's Python package, eagerly or in a graph."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from ...contract.values import Unsupported
from .closing import Closeable


class Function(Closeable):
    """A traced function, which is called like an op under the name that tracing gave it."""

    def __init__(self, traced: Any) -> None:
        super().__init__(traced)
        self.name = traced.name.decode()

    def function_def(self) -> bytes:
        return bytes(self.wrapped.function_def.SerializeToString())


class _Parameters(NamedTuple):
    inputs: list[str]  # in the OpDef's order
    attrs: dict[str, str]  # by the OpDef's names, without those that the wrapper infers


@functools.cache
def _parameters(op: str) -> _Parameters:
    """A wrapper takes inputs, then attributes without a default, then the rest; some renamed."""
    if not hasattr(tf.raw_ops, op):
        raise Unsupported(f"tf.raw_ops has no {op}")
    *taken, _ = inspect.signature(getattr(tf.raw_ops, op)).parameters  # the last is `name`
    op_def = op_def_registry.get(op)
    inputs = [argument.name for argument in op_def.input_arg]
    inferred = {n for a in op_def.input_arg for n in (a.type_attr, a.number_attr, a.type_list_attr)}
    ordered = sorted(op_def.attr, key=lambda attr: attr.HasField("default_value"))
    attrs = [attr.name for attr in ordered if attr.name not in inferred]
    return _Parameters(
        list(_renamed(inputs, taken[: len(inputs)]).values()), _renamed(attrs, taken[len(inputs) :])
    )


def _renamed(names: list[str], parameters: list[str]) -> dict[str, str]:
    new = (parameter for parameter in parameters if parameter not in names)
    return {name: name if name in parameters else next(new) for name in names}


def _attr(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_attr, value))
    if isinstance(value, str):
        return tf.as_dtype(value)
    if isinstance(value, tuple | None):
        return tf.TensorShape(value and [None if size < 0 else size for size in value])
    if isinstance(value, np.ndarray):
        if tf.executing_eagerly():
            raise Unsupported("eager ops take no tensor attribute")
        return tf.make_tensor_proto(value)
    return value.wrapped if isinstance(value, Function) else value


class Ops:
    """What a graph or the context can call by name: the wrappers, and the functions added to it."""

    def __init__(self) -> None:
        self._functions: dict[str, Any] = {}

    def add_function(self, function: Function) -> None:
        self._functions[function.name] = function.wrapped

    def apply(
        self, op: str, inputs: Sequence[Any], attrs: dict[str, Any], name: str | None = None
    ) -> list[Any]:
        """The tensors that the package returns. In a graph, an op with none gives its operation."""
        if op in self._functions:
            return list(self._functions[op](*inputs))
        parameters = _parameters(op)
        if unknown := attrs.keys() - parameters.attrs:
            raise Unsupported(f"tf.raw_ops.{op} takes no {min(unknown)}")
        if len(inputs) > len(parameters.inputs):
            raise Unsupported(f"tf.raw_ops.{op} has no keyword for a further input")
        keywords = {parameters.attrs[key]: _attr(value) for key, value in attrs.items()}
        keywords |= zip(parameters.inputs, inputs, strict=False)
        results = getattr(tf.raw_ops, op)(**keywords, name=name)
        if isinstance(results, tf.Tensor):  # nearly always, and quicker
            return [results]
        return [] if results is None else list(tf.nest.flatten(results))


def dense(gradient: Any) -> Any:
    """That of a gather is an IndexedSlices."""
    return None if gradient is None else tf.convert_to_tensor(gradient)
