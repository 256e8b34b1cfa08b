"""Reading a graph."""

from ctypes import byref, c_int64, c_size_t
from typing import Any

from . import attribute_getters, dtypes, ports, signatures
from .errors import UsageError
from .native import Pointer, Resource, agree, c_name, text
from .shapes import UNKNOWN
from .signatures import Port


class GraphReader(Resource):
    """The half of a Graph that changes nothing."""

    def _operation(self, name: str) -> Pointer:
        return ports.operation(self.api, self.pointer, name)

    def _output(self, name: str) -> Port:
        return ports.output(self.api, self.pointer, name)

    def _input(self, name: str) -> Port:
        return ports.input_(self.api, self.pointer, name)

    def graph_def(self) -> bytes:
        return self.api.serialize(self.api.TF_GraphToGraphDef, self.pointer)

    def node_def(self, operation: str) -> bytes:
        return self.api.serialize(self.api.TF_OperationToNodeDef, self._operation(operation))

    def operations(self) -> list[str]:
        graph, position, names = self.pointer, c_size_t(), []
        while operation := self.api.TF_GraphNextOperation(graph, byref(position)):
            names.append(ports.operation_name(self.api, operation))
        return names

    def op_type(self, operation: str) -> str:
        return text(self.api.TF_OperationOpType(self._operation(operation)))

    def device(self, operation: str) -> str:
        return text(self.api.TF_OperationDevice(self._operation(operation)))

    def inputs(self, operation: str) -> list[str]:
        api, found = self.api, self._operation(operation)
        return [
            ports.port_name(api, api.TF_OperationInput(Port(found, index)))
            for index in range(api.TF_OperationNumInputs(found))
        ]

    def outputs(self, operation: str) -> list[str]:
        count = self.api.TF_OperationNumOutputs(self._operation(operation))
        return [f"{operation}:{index}" for index in range(count)]

    def consumers(self, output: str) -> list[str]:
        """The inputs, as "name:index", that an output feeds."""
        api, port = self.api, self._output(output)
        slots = (Port * api.TF_OperationOutputNumConsumers(port))()
        agree(len(slots), api.TF_OperationOutputConsumers(port, slots, len(slots)))
        return [ports.port_name(api, consumer) for consumer in slots]

    def control_inputs(self, operation: str) -> list[str]:
        api = self.api
        return self._related(
            operation, api.TF_OperationNumControlInputs, api.TF_OperationGetControlInputs
        )

    def control_outputs(self, operation: str) -> list[str]:
        api = self.api
        return self._related(
            operation, api.TF_OperationNumControlOutputs, api.TF_OperationGetControlOutputs
        )

    def _related(self, operation: str, count: Any, fill: Any) -> list[str]:
        found = self._operation(operation)
        slots = (signatures.Operation * count(found))()
        agree(len(slots), fill(found, slots, len(slots)))
        return [ports.operation_name(self.api, related) for related in slots]

    def input_length(self, operation: str, argument: str) -> int:
        found = self._operation(operation)
        return int(self.api.TF_OperationInputListLength(found, c_name(argument)))

    def output_length(self, operation: str, argument: str) -> int:
        found = self._operation(operation)
        return int(self.api.TF_OperationOutputListLength(found, c_name(argument)))

    def input_dtype(self, input: str) -> str:
        return dtypes.name_of(self.api.TF_OperationInputType(self._input(input)))

    def attr(self, operation: str, name: str) -> bytes:
        """An attribute, as a serialized AttrValue."""
        write = self.api.TF_OperationGetAttrValueProto
        return self.api.serialize(write, self._operation(operation), c_name(name))

    def attr_metadata(self, operation: str, name: str) -> tuple[bool, int, str, int]:
        """TF_AttrMetadata: is_list, list_size, type and total_size."""
        return attribute_getters.metadata(self.api, (self._operation(operation), c_name(name)))

    def attr_value(self, operation: str, name: str) -> Any:
        """An attribute of any kind but func, as `add` takes it."""
        return attribute_getters.value(self.api, (self._operation(operation), c_name(name)))

    def get_attr(self, operation: str, name: str, kind: str) -> Any:
        """As `attr_value`, for an attribute that must have this kind, such as "list(int)"."""
        is_list, _, element, _ = self.attr_metadata(operation, name)
        if kind != (actual := f"list({element})" if is_list else element):
            raise UsageError(f"the attribute {name} has the kind {actual}, not {kind}")
        return self.attr_value(operation, name)

    def dtype(self, output: str) -> str:
        return dtypes.name_of(self.api.TF_OperationOutputType(self._output(output)))

    def shape(self, output: str) -> tuple[int, ...] | None:
        """What is known before running: -1 for an unknown size, None for an unknown rank."""
        rank = self.api.TF_GraphGetTensorNumDims(self.pointer, self._output(output))
        return None if rank == UNKNOWN else self.dims(output, rank)

    def dims(self, output: str, rank: int) -> tuple[int, ...]:
        """The shape of an output that must have this rank."""
        dims = (c_int64 * rank)()
        self.api.TF_GraphGetTensorShape(self.pointer, self._output(output), dims, rank)
        return tuple(dims)
