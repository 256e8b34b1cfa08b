"""Graphs of TensorFlow's Python package."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from ...contract.values import Called, Imported, Unsupported
from .closing import Closeable
from .ops import Function, Ops, dense
from .session import Session, indexed


class Graph(Closeable, Ops):
    def __init__(self, graph: Any) -> None:
        Closeable.__init__(self, graph)
        Ops.__init__(self)

    def _operation(self, name: str) -> Any:
        return self.wrapped.get_operation_by_name(name)

    def _output(self, name: str | Sequence[Any]) -> Any:
        if isinstance(name, str):
            return self.wrapped.get_tensor_by_name(indexed(name))
        return list(map(self._output, name))

    def add(
        self,
        op: str,
        /,
        *inputs: str | Sequence[str],
        name: str,
        device: str,
        control_inputs: Sequence[str],
        colocate_with: Sequence[str],
        **attrs: Any,
    ) -> str:
        graph = self.wrapped
        with contextlib.ExitStack() as scopes:
            scopes.enter_context(graph.control_dependencies(map(self._operation, control_inputs)))
            for neighbour in colocate_with:
                scopes.enter_context(graph.colocate_with(self._operation(neighbour)))
            return self.call(op, *inputs, name=name, device=device, **attrs)["operation"]

    def call(
        self, op: str, /, *inputs: str | Sequence[str], name: str, device: str, **attrs: Any
    ) -> Called:
        graph = self.wrapped
        with graph.as_default(), graph.device(device):
            made = self.apply(op, self._output(inputs), attrs, name)
        if not made:  # its one output is an empty list
            return Called(operation=graph.get_operations()[-1].name, outputs=[])
        if isinstance(made[0], tf.Operation):
            return Called(operation=made[0].name, outputs=[])
        return Called(operation=made[0].op.name, outputs=_names(made))

    def operations(self) -> list[str]:
        return _names(self.wrapped.get_operations())

    def op_type(self, operation: str) -> str:
        return str(self._operation(operation).type)

    def device(self, operation: str) -> str:
        return str(self._operation(operation).device)

    def inputs(self, operation: str) -> list[str]:
        return _names(self._operation(operation).inputs)

    def outputs(self, operation: str) -> list[str]:
        return _names(self._operation(operation).outputs)

    def control_inputs(self, operation: str) -> list[str]:
        return _names(self._operation(operation).control_inputs)

    def attr(self, operation: str, name: str) -> bytes:
        return bytes(self._operation(operation).node_def.attr[name].SerializeToString())

    def get_attr(self, operation: str, name: str, kind: str) -> Any:
        return _plain(self._operation(operation).get_attr(name))

    def dtype(self, output: str) -> str:
        return str(self._output(output).dtype.name)

    def shape(self, output: str) -> tuple[int, ...] | None:
        return _dims(self._output(output).shape)

    def set_shape(self, output: str, shape: tuple[int, ...] | None) -> None:
        self._output(output).set_shape(shape and [None if size < 0 else size for size in shape])

    def graph_def(self) -> bytes:
        return bytes(self.wrapped.as_graph_def().SerializeToString())

    def import_graph_def(
        self,
        graph_def: bytes,
        prefix: str,
        input_map: Mapping[str, str] | None,
        control_inputs: Sequence[str],
        control_map: Mapping[str, str] | None,
        return_outputs: Sequence[str],
        return_operations: Sequence[str],
    ) -> Imported:
        if control_inputs or control_map:
            raise Unsupported("tf.import_graph_def takes no control inputs")
        mapped = {name: self._output(output) for name, output in (input_map or {}).items()}
        with self.wrapped.as_default():
            parsed, wanted = (
                tf.compat.v1.GraphDef.FromString(graph_def),
                [*return_outputs, *return_operations],
            )
            names = _names(tf.import_graph_def(parsed, mapped, wanted, prefix))
        count = len(return_outputs)
        return Imported(outputs=names[:count], operations=names[count:], unused_mappings=[])

    def while_loop(self, test: str, step: str, x: str, limit: str, by: str, name: str) -> list[str]:
        with self.wrapped.as_default():
            results = tf.while_loop(
                lambda x, limit, by: self.apply(test, [x, limit], {})[0],
                lambda x, limit, by: [*self.apply(step, [x, by], {}), limit, by],
                self._output([x, limit, by]),
                name=name,
            )
        return _names(results)

    def cond(self, predicate: str, then: str, otherwise: str, x: str, name: str) -> str:
        def branch(op: str) -> Callable[[], Any]:
            return lambda: self.apply(op, [self._output(x)], {})[0]

        with self.wrapped.as_default():
            result = tf.cond(self._output(predicate), branch(then), branch(otherwise), name)
        return str(result.name)

    def gradients(
        self, ys: Sequence[str], xs: Sequence[str], seeds: Sequence[str] | None
    ) -> list[str | None]:
        with self.wrapped.as_default():
            found = tf.gradients(self._output(ys), self._output(xs), seeds and self._output(seeds))
            return [None if gradient is None else dense(gradient).name for gradient in found]

    def to_function(
        self,
        name: str,
        inputs: Sequence[str],
        outputs: Sequence[str],
        output_names: Sequence[str] | None,
    ) -> Function:
        """The package's recipe for a GraphDef: trace its import, and prune."""
        if output_names is not None:
            raise Unsupported("a traced function names its own outputs")
        graph_def = self.wrapped.as_graph_def()
        whole = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
        feeds, fetches = (Graph(whole.graph)._output(names) for names in (inputs, outputs))
        return Function(whole.prune(feeds, fetches, name))

    def session(self, config: bytes) -> Session:
        return Session(self.wrapped, config)


def _names(items: Any) -> list[str]:
    return [item.name for item in items]


def _dims(shape: Any) -> tuple[int, ...] | None:
    return None if shape.rank is None else tuple(-1 if n is None else n for n in shape)


def _plain(value: Any) -> Any:
    """`get_attr` gives shapes and tensors as protos."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, tf.DType):
        return value.name
    if hasattr(value, "unknown_rank"):
        return _dims(tf.TensorShape(value))
    return tf.make_ndarray(value) if hasattr(value, "tensor_content") else value
