"""Loops, through the library's own builder."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from ctypes import byref
from typing import Any

from . import dtypes, ports
from .errors import UsageError
from .graph_reader import GraphReader
from .native import Api, Pointer, c_name
from .signatures import Port


def add_while(
    api: Api, graph: Pointer, test: str, step: str, variables: Any, name: str
) -> list[Port]:
    """`variables` is a TF_Output array of x, limit and by. Gives what the loop leaves of each."""
    label, results = c_name(name), (Port * len(variables))()
    loop = api.TF_NewWhile(graph, variables, len(variables))
    try:
        x, limit, _ = loop.cond_inputs[:3]
        loop.cond_output = _add(api, loop.cond_graph, test, x, limit)
        # The library would find this out only when half of the loop is in the graph.
        if (dtype := dtypes.name_of(api.TF_OperationOutputType(loop.cond_output))) != "bool":
            raise UsageError(f"a loop's test must give bool, but {test} gives {dtype}")
        x, limit, by = loop.body_inputs[:3]
        for index, port in enumerate([_add(api, loop.body_graph, step, x, by), limit, by]):
            loop.body_outputs[index] = port
    except BaseException:
        api.TF_AbortWhile(byref(loop))
        raise
    loop.name = label
    api.TF_FinishWhile(byref(loop), results)
    return list(results)


def check_differentiable(
    graph: GraphReader, loops: Sequence[set[str]], ys: Sequence[str], xs: Sequence[str]
) -> None:
    """`loops` has the exits of each that `add_while` built. The library aborts on what fails."""
    consumers: dict[str, list[str]] = defaultdict(list)

    def sources(operation: str) -> list[str]:
        found = owners(graph.inputs(operation))
        for source in found:
            consumers[source].append(operation)
        return found

    needed = _reached(owners(ys), sources)
    after_xs = [consumer for x in owners(xs) for consumer in consumers[x]]
    for operation in sorted(_reached(after_xs, consumers.__getitem__)):
        if graph.op_type(operation) in ("Exit", "RefExit"):
            exits = next((exits for exits in loops if operation in exits), None)
            if exits is None:
                raise UsageError(f"{operation} ends a loop that while_loop did not build")
            if unused := exits - needed:
                raise UsageError(f"a gradient needs every result of a loop, even {min(unused)}")


def owners(outputs: Sequence[str]) -> list[str]:
    return [ports.split(output)[0] for output in ports.listed(outputs)]


def _reached(starts: Iterable[str], neighbours: Callable[[str], list[str]]) -> set[str]:
    reached, waiting = set(), list(starts)
    while waiting:
        if (operation := waiting.pop()) not in reached:
            reached.add(operation)
            waiting += neighbours(operation)
    return reached


def _add(api: Api, graph: Pointer, op: str, *inputs: Port) -> Port:
    description = api.TF_NewOperation(graph, c_name(op), c_name(op))
    for port in inputs:
        api.TF_AddInput(description, port)
    operation = api.TF_FinishOperation(description)
    if not api.TF_OperationNumOutputs(operation):
        raise UsageError(f"a loop needs a result of {op}, which has none")
    return Port(operation, 0)
