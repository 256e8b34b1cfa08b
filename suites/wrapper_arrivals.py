"""What reached the library when a wrapper was called, beside what should have."""

import contextlib

import numpy as np

from tfparity.cases import Aspect, protos

from .library_side import from_proto, shape_proto, to_proto
from .wrapper_calls import NUMBERS, Func, value_of


class Summary(Aspect):
    """Some aspects of a call, as a check shows them. The first one names the cause."""

    def __new__(cls, verb, call, aspects):
        summary = super().__new__(cls, "; ".join(f"{aspect}: {call[aspect]}" for aspect in aspects))
        first = "attributes" if aspects[0].startswith("attr ") else aspects[0]
        summary.verb = verb
        summary.term = "the op that it calls" if first == "op" else f"the op's {first}"
        return summary

    __repr__ = str.__str__


def expected(call, inputs, functions):
    """Each aspect of the call, as text. `functions` has the names that the binding gave them."""
    aspects = {"op": call.op.name, "inputs": inputs, "outputs": [*range(len(call.outputs))]}
    return aspects | {f"attr {n}": _text(value, functions) for n, value in call.values.items()}


def misinferred(call):
    """What TFE_OpAddInputList infers: it takes a list's place among the arguments for its start."""
    flat, aspects = [dtype for _, dtypes in call.inputs for dtype in dtypes], {}
    for start, (arg, dtypes) in enumerate(call.inputs):
        if arg.type_list_attr:
            aspects[f"attr {arg.type_list_attr}"] = _text(flat[start : start + len(dtypes)], {})
        elif arg.number_attr and arg.type_attr and start < len(flat):
            aspects[f"attr {arg.type_attr}"] = flat[start]
    return aspects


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
        # A default may be of a dtype, or in a field, that the suites do not read.
        with contextlib.suppress(StopIteration, ValueError):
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
    return arrived(call, node.op, inputs, node.attr, outputs) | {"device": node.device or "none"}


def executed(call, executions, shapes):
    """`shapes` are those of the wrapper's results, or None if it gave an error."""
    own = [each for each in executions if each.op == call.op.name]
    if len(own) != 1 and not (own and call.op.name == "Identity"):
        return {"op": ", ".join(each.op for each in executions) or "none"}
    copies = {
        result: each.inputs[0]
        for each in executions
        if each.op == "Identity" and each is not own[0] and each.inputs
        for result in each.results
    }

    def source(number):
        return source(copies[number]) if number in copies else number

    op, inputs, attrs, room, results = own[0]
    numbers = [source(shape[0]) if shape[1:] == (0,) else 0 for shape in shapes or ()]
    outputs = [results.index(number) if number in results else "another" for number in numbers]
    attrs = protos.NameAttrList.FromString(attrs).attr
    aspects = arrived(call, op, [*map(source, inputs)], attrs, outputs)
    if room < len(call.outputs):
        aspects["outputs"] = f"room for {room}"
    elif shapes is None:
        del aspects["outputs"]
    return aspects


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
