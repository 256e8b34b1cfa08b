"""Loops, through the library's own builder."""

from ctypes import byref
from typing import Any

from .errors import UsageError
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
        x, limit, by = loop.body_inputs[:3]
        for index, port in enumerate([_add(api, loop.body_graph, step, x, by), limit, by]):
            loop.body_outputs[index] = port
    except BaseException:
        api.TF_AbortWhile(byref(loop))
        raise
    loop.name = label
    api.TF_FinishWhile(byref(loop), results)
    return list(results)


def _add(api: Api, graph: Pointer, op: str, *inputs: Port) -> Port:
    description = api.TF_NewOperation(graph, c_name(op), c_name(op))
    for port in inputs:
        api.TF_AddInput(description, port)
    operation = api.TF_FinishOperation(description)
    if not api.TF_OperationNumOutputs(operation):
        raise UsageError(f"a loop needs a result of {op}, which has none")
    return Port(operation, 0)
