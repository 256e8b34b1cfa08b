"""Every op of the library, through the binding's own wrapper. No kernel runs.

The OpDef says what must arrive. docs/wrappers.md has the details.
"""

import itertools

import pytest

from tfparity.cases import Refused, Variant, capability, each, protos

from . import wrapper_arrivals as arrivals
from .helpers import unary_function
from .wrapper_calls import Func, calls_of, public_ops, why_not_swept

pytestmark = capability("wrappers")

SOURCE = "Unstage"  # it takes nothing, and has an output of unknown shape for each of `dtypes`


def swept_in(mode):
    def variants(registry):
        for op in public_ops(registry):
            if not why_not_swept(op, mode):
                yield Variant(f"{op.name}-defaults", (op, False))
                if any(attr.HasField("default_value") for attr in op.attr):
                    yield Variant(f"{op.name}-changed", (op, True))

    return variants


@capability("graph")
@each(swept_in("graph"))
def test_graph(binding, variant):
    """The wrapper adds its op as it was called, and returns its outputs."""
    for call in calls_of(*variant):
        graph = binding.graph()
        inputs = add_inputs(graph, call)
        attrs, functions = with_functions(binding, graph, call.given)
        try:
            called = graph.call(call.op.name, *call.arguments(inputs), name="swept", **attrs)
        except Refused:
            skip_if_the_library_refuses(binding, graph, call, inputs)
            raise
        arrived = arrivals.in_graph(call, called, graph.graph_def())
        compare(arrived, arrivals.expected(call, inputs, functions))


def compare(arrived, expected):
    """One short check, which shows the op and whatever differs."""
    differing = [aspect for aspect in expected if arrived[aspect] != expected[aspect]]
    aspects = ["op"] if "op" in differing or not differing else differing
    assert arrivals.Summary(arrived, aspects) == arrivals.Summary(expected, aspects)


def add_inputs(graph, call):
    """An output of its own for each input. One operation gives all that need nothing special."""
    wanted = [(arg, dtype) for arg, dtypes in call.inputs for dtype in dtypes]
    special = [add_special(graph, f"input{n}", *each, call.hints) for n, each in enumerate(wanted)]
    plain = [dtype for (_, dtype), name in zip(wanted, special, strict=True) if not name]
    source, indexes = plain and graph.add(SOURCE, name="inputs", dtypes=plain), itertools.count()
    return [f"{name}:0" if name else f"{source}:{next(indexes)}" for name in special]


def add_special(graph, name, arg, dtype, hints):
    """A reference, or an input whose shape the table gives."""
    shape = hints.get(arg.name)
    if arg.is_ref:
        return graph.add("VariableV2", name=name, dtype=dtype, shape=shape)
    if shape is None:
        return None
    if dtype == "resource":
        return graph.add("VarHandleOp", name=name, dtype="int64", shape=shape)
    if dtype != "variant":
        return graph.add("Placeholder", name=name, dtype=dtype, shape=shape)
    dense = graph.add("Placeholder", name=f"{name}_dense", dtype="float32", shape=shape)
    indices = graph.add("Placeholder", name=f"{name}_indices", dtype="int64", shape=(-1, 2))
    return graph.add("DenseToCSRSparseMatrix", dense, indices, name=name)


def with_functions(binding, owner, attrs):
    """The attributes with a real function for each Func, and the names that those got."""
    names = {}

    def real(value):
        if isinstance(value, list) and value:
            return [real(item) for item in value]
        if not isinstance(value, Func):
            return value
        function = unary_function(binding, "Neg", value.name)
        owner.add_function(function)
        names[value.name] = function.name
        return function

    return {name: real(value) for name, value in attrs.items()}, names


def skip_if_the_library_refuses(binding, graph, call, inputs):
    """An op may ask more of its arguments than its OpDef says. That is no fault of a wrapper's."""
    built = protos.GraphDef.FromString(graph.graph_def())
    nodes = [node for node in built.node if node.name.startswith("input")]
    kinds = {attr.name: attr.type for attr in call.op.attr}
    stated = call.given | {name: call.values[name] for name in call.inferred}
    attrs = {name: arrivals.attr_value(value, kinds[name]) for name, value in stated.items()}
    node = protos.NodeDef(name="as_meant", op=call.op.name, input=inputs, attr=attrs)

    def refusal(nodes):
        graph_def = protos.GraphDef(node=nodes, library=built.library, versions=built.versions)
        try:
            binding.graph().import_graph_def(graph_def.SerializeToString())
        except Refused as error:
            return error.message

    if (why := refusal([*nodes, node])) and not refusal(nodes):
        pytest.skip(f"the library refuses the sweep's arguments: {why}")
