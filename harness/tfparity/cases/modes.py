"""One way to write ops that runs eagerly or through a graph."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from ..contract.values import Array, Attr, NoResult, dtype_name
from ..contract.verbs import Binding, Function, Tensor
from ..judging.checks import Mismatch, of_no_result
from ..machine.profiles import HOST

Value = Any  # a handle, or the name of an output


class Mode(ABC):
    """Inputs are arrays, values from earlier ops, or lists of those."""

    has_handles = False  # whether its values are handles
    verbs: tuple[str, ...]  # those that may refuse an op

    def __init__(self, device: str, by_wrapper: bool) -> None:
        self.device, self._by_wrapper = device, by_wrapper

    def pack(self, values: list[Value]) -> Value:
        """Several results as one. By name, so that a fault in Pack's wrapper does not hide them."""
        return self._apply("Pack", [values], 1, HOST, {}, by_wrapper=False)[0]

    def op(
        self, op: str, /, *inputs: Any, outputs: int = 1, device: str = "", **attrs: Attr
    ) -> Any:
        """The op's one value, or a list of its `outputs`. An op with none runs at once."""
        values = self._apply(
            op, self._values(inputs), outputs, device or self.device, attrs, self._by_wrapper
        )
        return values[0] if outputs == len(values) == 1 else values

    def run(self, op: str, /, *inputs: Any, **keywords: Any) -> Any:
        """As `op`, but gives arrays."""
        values = self.op(op, *inputs, **keywords)
        return self.read_all(values) if isinstance(values, list) else self.read(values)

    @abstractmethod
    def effect(self, op: str, /, *values: Value) -> Callable[[], object]:
        """A function that runs an op with no outputs, with the same requests each time."""

    @abstractmethod
    def add_function(self, function: Function) -> None: ...

    @abstractmethod
    def watch(self, xs: list[Value]) -> None:
        """Comes before the ops that `gradients` is to differentiate."""

    @abstractmethod
    def gradients(self, ys: list[Value], xs: list[Value], seeds: Any) -> list[Value | None]: ...

    def read(self, value: Value) -> Array:
        [array] = self.read_all([value])
        return array

    def _values(self, inputs: Any) -> Any:
        if isinstance(inputs, list | tuple):
            return [self._values(item) for item in inputs]
        if isinstance(inputs, bytes):
            return self.input(np.array(inputs, object))
        is_array = isinstance(inputs, np.ndarray | np.generic)
        return self.input(np.asarray(inputs)) if is_array else inputs

    @abstractmethod
    def input(self, array: Array, shaped: bool = False) -> Value:
        """`shaped`: a graph knows its shape before it runs."""

    @abstractmethod
    def constant(self, array: Array) -> Value:
        """A graph knows its values before it runs."""

    @abstractmethod
    def wrap(self, tensor: Tensor) -> Value: ...

    @abstractmethod
    def tensors(self, values: list[Value]) -> list[Tensor]: ...

    @abstractmethod
    def read_all(self, values: list[Value]) -> list[Array]: ...

    @abstractmethod
    def _apply(
        self,
        op: str,
        inputs: list[Any],
        outputs: int,
        device: str,
        attrs: dict[str, Attr],
        by_wrapper: bool,
    ) -> list[Value]: ...


class EagerMode(Mode):
    has_handles = True
    verbs = ("context.execute", "context.call")

    def __init__(self, binding: Binding, config: bytes, device: str, by_wrapper: bool) -> None:
        super().__init__(device, by_wrapper)
        self.context = binding.context(config)

    def input(self, array: Array, shaped: bool = False) -> Value:
        return self.context.handle(array)

    def constant(self, array: Array) -> Value:
        return self.context.handle(array)

    def effect(self, op: str, /, *values: Value) -> Callable[[], object]:
        return lambda: self.op(op, *values, outputs=0)

    def add_function(self, function: Function) -> None:
        self.context.add_function(function)

    def watch(self, xs: list[Value]) -> None:
        self._tape = self.context.tape(xs)

    def gradients(self, ys: list[Value], xs: list[Value], seeds: Any) -> list[Value | None]:
        return self._tape.gradients(ys, xs, seeds)

    def read_all(self, values: list[Value]) -> list[Array]:
        return [value.numpy() for value in values]

    def wrap(self, tensor: Tensor) -> Value:
        return self.context.wrap(tensor)

    def tensors(self, values: list[Value]) -> list[Tensor]:
        return [value.resolve() for value in values]

    def _apply(
        self,
        op: str,
        inputs: list[Any],
        outputs: int,
        device: str,
        attrs: dict[str, Attr],
        by_wrapper: bool,
    ) -> list[Value]:
        run = self.context.call if by_wrapper else self.context.execute
        return run(op, *inputs, device=device, outputs=outputs, **attrs)


class GraphMode(Mode):
    verbs = ("graph.add", "graph.call", "session.run")

    def __init__(self, binding: Binding, config: bytes, device: str, by_wrapper: bool) -> None:
        super().__init__(device, by_wrapper)
        self._binding = binding
        self.graph = binding.graph()
        self._session = self.graph.session(config)
        self._feeds: dict[str, Tensor] = {}
        self._numbers = itertools.count()

    def input(self, array: Array, shaped: bool = False) -> Value:
        attrs = {"shape": array.shape} if shaped else {}
        return self._feed(self._binding.tensor(array), dtype_name(array), **attrs)

    def batch(self, array: Array) -> Value:
        """An input of which the graph knows every dimension but the first."""
        shape = (-1, *array.shape[1:])
        return self._feed(self._binding.tensor(array), dtype_name(array), shape=shape)

    def constant(self, array: Array) -> Value:
        return self._source("Const", value=array, dtype=dtype_name(array))

    def wrap(self, tensor: Tensor) -> Value:
        return self._feed(tensor, tensor.dtype)

    def _feed(self, tensor: Tensor, dtype: str, **attrs: Attr) -> Value:
        """A placeholder: a constant would be folded, and the kernel under test never run."""
        output = self._source("Placeholder", dtype=dtype, **attrs)
        self._feeds[output] = tensor
        return output

    def _source(self, op: str, **attrs: Attr) -> str:
        try:
            return f"{self.graph.add(op, name=self._new_name(), device=HOST, **attrs)}:0"
        except NoResult as error:  # the op under test may be added by the same verb
            raise Mismatch(of_no_result(error)) from None

    def _new_name(self) -> str:
        return f"n{next(self._numbers)}"

    def effect(self, op: str, /, *values: Value) -> Callable[[], object]:
        name = self.graph.add(op, *values, name=self._new_name(), device=self.device)
        return lambda: self._session.run(feeds=self._feeds, targets=[name])

    def add_function(self, function: Function) -> None:
        self.graph.add_function(function)

    def watch(self, xs: list[Value]) -> None:
        """A graph is its own record."""

    def gradients(self, ys: list[Value], xs: list[Value], seeds: Any) -> list[Value | None]:
        return self.graph.gradients(ys, xs, seeds)

    def read_all(self, values: list[Value]) -> list[Array]:
        return [tensor.numpy() for tensor in self.tensors(values)]

    def tensors(self, values: list[Value]) -> list[Tensor]:
        return self._session.run(values, self._feeds)

    def _apply(
        self,
        op: str,
        inputs: list[Any],
        outputs: int,
        device: str,
        attrs: dict[str, Attr],
        by_wrapper: bool,
    ) -> list[Value]:
        if by_wrapper:
            called = self.graph.call(op, *inputs, name=self._new_name(), device=device, **attrs)
            name, values = called["operation"], called["outputs"]
        else:
            name = self.graph.add(op, *inputs, name=self._new_name(), device=device, **attrs)
            values = [f"{name}:{index}" for index in range(outputs)]
        if not outputs:
            self._session.run(feeds=self._feeds, targets=[name])
        return values
