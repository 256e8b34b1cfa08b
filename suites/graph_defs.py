"""GraphDefs written by hand, so that no mistake of the binding's goes into them."""

from typing import NamedTuple

import numpy as np

from tfparity.cases import dtype_name, protos

from .library_side import shape_proto, to_proto
from .samples import DTYPE_NUMBERS

PRODUCER = 1000  # a GraphDef version that every supported library accepts


class Func(NamedTuple):
    """A func attribute."""

    name: str


# As in the contract, the Python type tells the kind. A bool is an int, and a Func a tuple.
_FIELDS = {
    bool: ("b", bool),
    int: ("i", int),
    float: ("f", float),
    bytes: ("s", bytes),
    str: ("type", DTYPE_NUMBERS.get),
    Func: ("func", Func._asdict),
    tuple | None: ("shape", shape_proto),
    np.ndarray | np.generic: ("tensor", to_proto),
}


def _attr_value(value):
    if isinstance(value, list) and not value:
        return protos.AttrValue(list={})
    sample = value[0] if isinstance(value, list) else value
    field, convert = next(how for kind, how in _FIELDS.items() if isinstance(sample, kind))
    if isinstance(value, list):
        return protos.AttrValue(list={field: list(map(convert, value))})
    return protos.AttrValue(**{field: convert(value)})


def node(name, op, /, *inputs, device="", **attrs):
    values = {key: _attr_value(value) for key, value in attrs.items()}
    return protos.NodeDef(name=name, op=op, input=inputs, device=device, attr=values)


def const(name, array, *controls):
    return node(name, "Const", *controls, dtype=dtype_name(array), value=array)


def function(name, inputs, outputs, *nodes, effects=()):
    """`inputs` are dtypes by name, `outputs` by the "node:argument:index" that each returns."""

    def arguments(dtypes):
        return [{"name": key, "type": DTYPE_NUMBERS[dtype]} for key, dtype in dtypes]

    results = [f"result{index}" for index in range(len(outputs))]
    signature = protos.OpDef(
        name=name,
        input_arg=arguments(inputs.items()),
        output_arg=arguments(zip(results, outputs.values(), strict=True)),
        is_stateful="resource" in inputs.values(),
        control_output=effects,
    )
    return protos.FunctionDef(
        signature=signature,
        node_def=nodes,
        ret=dict(zip(results, outputs, strict=True)),
        control_ret={effect: effect for effect in effects},
    )


def graph_def(*parts):
    """Of nodes and functions."""
    return protos.GraphDef(
        node=[part for part in parts if isinstance(part, protos.NodeDef)],
        library={"function": [part for part in parts if isinstance(part, protos.FunctionDef)]},
        versions={"producer": PRODUCER},
    )


def imported(graph, *parts, **options):
    graph.import_graph_def(graph_def(*parts).SerializeToString(), **options)
    return graph
