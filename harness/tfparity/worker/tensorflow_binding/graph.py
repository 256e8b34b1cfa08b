"""Graphs and sessions of TensorFlow's Python package."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from ...contract.values import Imported, Unsupported
from .eager import Closeable, Tensor
from .ops import apply


class Session:
    def __init__(self, graph: Any, config: bytes) -> None:
        self.wrapped = tf.compat.v1.Session(
            graph=graph, config=tf.compat.v1.ConfigProto.FromString(config)
        )
        self.close: Callable[[], None] = self.wrapped.close
        self.loaded: Any = None

    def run(
        self, fetches: Sequence[str], feeds: Mapping[str, Tensor] | None, targets: Sequence[str]
    ) -> list[Tensor]:
        fed = {_indexed(name): tensor.numpy() for name, tensor in (feeds or {}).items()}
        arrays, _ = self.wrapped.run([list(map(_indexed, fetches)), targets], fed)
        return [Tensor(tf.constant(array)) for array in arrays]

    def run_twice(self, fetches: Sequence[str], feeds: Mapping[str, Tensor]) -> None:
        for _ in range(2):
            self.run(fetches, feeds, ())

    def devices(self) -> dict[str, str]:
        return {device.name: device.device_type for device in self.wrapped.list_devices()}


def _indexed(output: str) -> str:
    return output if ":" in output else f"{output}:0"


class Graph(Closeable):
    def _operation(self, name: str) -> Any:
        return self.wrapped.get_operation_by_name(name)

    def _output(self, name: str | Sequence[str]) -> Any:
        if isinstance(name, str):
            return self.wrapped.get_tensor_by_name(_indexed(name))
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
        if colocate_with:
            raise Unsupported("the adapter does not colocate")
        controls = list(map(self._operation, control_inputs))
        with graph.as_default(), graph.device(device), graph.control_dependencies(controls):
            [made, *_] = tf.nest.flatten(apply(op, self._output(inputs), attrs, name))  # type: ignore[arg-type]
        return str((made if isinstance(made, tf.Operation) else made.op).name)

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

    def dtype(self, output: str) -> str:
        return str(self._output(output).dtype.name)

    def shape(self, output: str) -> tuple[int, ...] | None:
        shape = self._output(output).shape
        return None if shape.rank is None else tuple(-1 if n is None else n for n in shape)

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

    def gradients(
        self, ys: Sequence[str], xs: Sequence[str], seeds: Sequence[str] | None
    ) -> list[str]:
        with self.wrapped.as_default():
            return _names(
                tf.gradients(self._output(ys), self._output(xs), seeds and self._output(seeds))
            )

    def session(self, config: bytes) -> Session:
        return Session(self.wrapped, config)


def _names(items: Any) -> list[str]:
    return [item.name for item in items]
