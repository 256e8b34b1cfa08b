"""Building graphs. Operations go by their names, and their outputs by "name:index"."""

import functools
from collections.abc import Mapping, Sequence
from ctypes import c_char_p
from typing import Any

from . import attributes, loops, ports
from .errors import UsageError
from .function import Function
from .graph_import import Imported, import_into
from .graph_reader import GraphReader
from .native import c_array, c_name
from .session import Session, session_options
from .shapes import c_partial_dims
from .signatures import Port


class Graph(GraphReader):
    """A TF_Graph. Its sessions keep it alive."""

    @functools.cached_property
    def _loop_exits(self) -> list[set[str]]:
        return []

    def add(
        self,
        op: str,
        /,
        *inputs: str | Sequence[str],
        name: str,
        device: str = "",
        control_inputs: Sequence[str] = (),
        colocate_with: Sequence[str] = (),
        **attrs: Any,
    ) -> str:
        """Add an operation and return its name."""
        api, graph = self.api, self.pointer
        # Marshal everything first: a description can be finished, but not thrown away.
        steps: list[tuple[Any, ...]] = [(api.TF_SetDevice, c_name(device))]
        for value in inputs:
            if isinstance(value, str):
                steps.append((api.TF_AddInput, self._output(value)))
            else:
                steps.append((api.TF_AddInputList, *ports.outputs(api, graph, value)))
        for control in ports.operations(api, graph, control_inputs)[0]:
            steps.append((api.TF_AddControlInput, control))
        for neighbour in ports.operations(api, graph, colocate_with)[0]:
            steps.append((api.TF_ColocateWith, neighbour))
        steps += [self._set_attr(attr, value) for attr, value in attrs.items()]

        description = api.TF_NewOperation(graph, c_name(op), c_name(name))
        for step, *arguments in steps:
            step(description, *arguments)
        return ports.operation_name(api, api.TF_FinishOperation(description))

    def call(
        self, op: str, /, *inputs: str | Sequence[str], name: str, device: str = "", **attrs: Any
    ) -> dict[str, Any]:
        """As `add`, but gives the name as `operation`, beside its `outputs`."""
        name = self.add(op, *inputs, name=name, device=device, **attrs)
        return {"operation": name, "outputs": self.outputs(name)}

    def _set_attr(self, name: str, value: Any) -> tuple[Any, ...]:
        kind, arguments = attributes.marshal(self.api, value)
        if kind == "FunctionList":
            raise UsageError("the graph C API has no setter for a list of functions")
        setter = "TF_SetAttrFuncName" if kind == "Function" else f"TF_SetAttr{kind}"
        return getattr(self.api, setter), c_name(name), *arguments

    def set_shape(self, output: str, shape: Sequence[int] | None) -> None:
        """Merge `shape` into what is known."""
        self.api.TF_GraphSetTensorShape(self.pointer, self._output(output), *c_partial_dims(shape))

    def update_edge(self, source: str, input: str) -> None:
        """Connect an operation's input, "name:index", to another output."""
        self.api.TF_UpdateEdge(self.pointer, self._output(source), self._input(input))

    def import_graph_def(
        self,
        graph_def: bytes,
        prefix: str = "",
        input_map: Mapping[str, str] | None = None,
        control_inputs: Sequence[str] = (),
        control_map: Mapping[str, str] | None = None,
        return_outputs: Sequence[str] = (),
        return_operations: Sequence[str] = (),
    ) -> Imported:
        """Add a GraphDef's operations. The maps go from its names to this graph's."""
        api, options = self.api, self.api.own(self.api.TF_NewImportGraphDefOptions())
        api.TF_ImportGraphDefOptionsSetPrefix(options, c_name(prefix))
        for source, target in (input_map or {}).items():
            name, index = ports.split(source)
            api.TF_ImportGraphDefOptionsAddInputMapping(
                options, c_name(name), index, self._output(target)
            )
        for control in control_inputs:
            api.TF_ImportGraphDefOptionsAddControlDependency(options, self._operation(control))
        for source, target in (control_map or {}).items():
            api.TF_ImportGraphDefOptionsRemapControlDependency(
                options, c_name(source), self._operation(target)
            )
        for name, index in map(ports.split, return_outputs):
            api.TF_ImportGraphDefOptionsAddReturnOutput(options, c_name(name), index)
        for name in return_operations:
            api.TF_ImportGraphDefOptionsAddReturnOperation(options, c_name(name))
        return import_into(api, self.pointer, graph_def, options, has_mappings=bool(input_map))

    def while_loop(self, test: str, step: str, x: str, limit: str, by: str, name: str) -> list[str]:
        """Add `while test(x, limit): x = step(x, by)`. Gives the last x, limit and by."""
        api, graph = self.api, self.pointer
        variables, _ = ports.outputs(api, graph, [x, limit, by])
        results = loops.add_while(api, graph, test, step, variables, name)
        names = [ports.port_name(api, result) for result in results]
        self._loop_exits.append({*loops.owners(names)})
        return names

    def cond(self, predicate: str, then: str, otherwise: str, x: str, name: str) -> str:
        """Add `then(x) if predicate else otherwise(x)`."""
        switch = self.add("Switch", x, predicate, name=f"{name}/switch")
        branches = [
            self.add(op, f"{switch}:{index}", name=f"{name}/branch{index}")
            for index, op in enumerate([otherwise, then])
        ]
        return f"{self.add('Merge', branches, name=name)}:0"

    def gradients(
        self, ys: Sequence[str], xs: Sequence[str], seeds: Sequence[str] | None = None
    ) -> list[str | None]:
        """Add the derivative of the sum of `ys` by each of `xs`. `seeds` default to ones."""
        api, graph = self.api, self.pointer
        if seeds is not None and len(seeds) != len(ys):
            raise UsageError(f"{len(ys)} outputs cannot have {len(seeds)} seeds")
        loops.check_differentiable(self, self._loop_exits, ys, xs)
        weights = None if seeds is None else ports.outputs(api, graph, seeds)[0]
        results = (Port * len(xs))()
        api.TF_AddGradientsWithPrefix(
            graph,
            None,
            *ports.outputs(api, graph, ys),
            *ports.outputs(api, graph, xs),
            weights,
            results,
        )
        return [ports.port_name(api, port) if port.operation else None for port in results]

    def to_function(
        self,
        name: str,
        inputs: Sequence[str],
        outputs: Sequence[str],
        output_names: Sequence[str] | None = None,
    ) -> Function:
        """The whole graph as a function."""
        api, graph = self.api, self.pointer
        names = None
        if output_names is not None:
            if len(output_names) != len(outputs):
                raise UsageError(f"{len(outputs)} outputs cannot have {len(output_names)} names")
            names = c_array(c_char_p, [c_name(output_name) for output_name in output_names])
        arguments, argument_count = ports.outputs(api, graph, inputs)
        results, result_count = ports.outputs(api, graph, outputs)
        function = api.TF_GraphToFunction(
            graph,
            c_name(name),
            False,  # no hash after the name
            -1,  # every operation, so no list of them
            None,
            argument_count,
            arguments,
            result_count,
            results,
            names,
            None,
            None,
        )
        return Function(api, function)

    def add_function(self, function: Function) -> None:
        self.api.TF_GraphCopyFunction(self.pointer, Function.pointer_of(function), None)

    def session(self, config: bytes = b"") -> Session:
        """A session on this graph, configured by a serialized ConfigProto."""
        api, graph = self.api, self.pointer
        return Session(api, api.TF_NewSession(graph, session_options(api, config)), graph)
