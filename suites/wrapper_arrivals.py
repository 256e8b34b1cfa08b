"""What reached the library when a wrapper was called, beside what should have."""

import numpy as np

from tfparity.cases import protos

from .library_side import from_proto, shape_proto, to_proto
from .wrapper_calls import NUMBERS, Func, value_of


class Summary(str):
    """Some aspects of a call, as a check shows them."""

    def __new__(cls, call, aspects):
        return super().__new__(cls, "; ".join(f"{aspect}: {call[aspect]}" for aspect in aspects))

    __repr__ = str.__str__


def expected(call, inputs, functions):
    """Each aspect of the call, as text. `functions` has the names that the binding gave them."""
    aspects = {"op": call.op.name, "inputs": inputs, "outputs": [*range(len(call.outputs))]}
    return aspects | {f"attr {n}": _text(value, functions) for n, value in call.values.items()}


def arrived(call, op, inputs, attrs, outputs):
    """An attribute that is absent has its default, and one that the op lacks does no harm."""
    aspects = {"op": op, "inputs": inputs, "outputs": outputs}
    for attr in call.op.attr:
        if attr.name in attrs:
            text = _text(value_of(attrs[attr.name]), {})
        elif attr.HasField("default_value"):
            text = _text(value_of(attr.default_value), {})
        else:
            text = "absent"
        aspects[f"attr {attr.name}"] = text
    return aspects


def _text(value, functions):
    """Text tells 1 from 1.0 and from True, and finds a NaN equal to itself."""
    if isinstance(value, list):
        return f"[{', '.join(_text(item, functions) for item in value)}]"
    if isinstance(value, Func):
        return f"function {functions.get(value.name, value.name)}"
    if isinstance(value, protos.TensorProto):
        value = from_proto(value)
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.tolist()}"
    return value if isinstance(value, str) else repr(value)


def in_graph(call, called, graph_def):
    nodes = {node.name: node for node in protos.GraphDef.FromString(graph_def).node}

    def source(output, unless=None):
        """An Identity on the way changes nothing."""
        name, _, index = output.partition(":")
        if name != unless and name in nodes and nodes[name].op == "Identity":
            return source(nodes[name].input[0], unless)
        return name, int(index or 0)

    name = called["operation"]
    if call.op.name != "Identity" and source(name)[0] != "inputs":
        name, _ = source(name)
    node = nodes.get(name) or protos.NodeDef(op=f"no operation called {name}")
    inputs = ["{}:{}".format(*source(each)) for each in node.input if each[0] != "^"]
    ports = [source(output, name) for output in called["outputs"]]
    outputs = [index if of == name else f"{of}:{index}" for of, index in ports]
    return arrived(call, node.op, inputs, node.attr, outputs)


def attr_value(value, kind):
    """The AttrValue of a value that the sweep has chosen."""
    field, convert = {
        "string": ("s", bytes),
        "int": ("i", int),
        "float": ("f", float),
        "bool": ("b", bool),
        "type": ("type", NUMBERS.get),
        "shape": ("shape", shape_proto),
        "tensor": ("tensor", to_proto),
        "func": ("func", lambda func: {"name": func.name}),
    }[kind.removeprefix("list(").removesuffix(")")]
    if isinstance(value, list):
        return protos.AttrValue(list={field: [*map(convert, value)]})
    return protos.AttrValue(**{field: convert(value)})
