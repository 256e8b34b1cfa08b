"""Every op of the library, through the binding's own wrapper. No kernel runs.

The OpDef says what must arrive. docs/wrappers.md has the details.
"""

import contextlib
import itertools

import pytest

from tfparity.cases import Refused, Unsupported, Variant, capability, each, protos

from . import wrapper_arrivals as arrivals
from .helpers import unary_function
from .wrapper_calls import (
    NUMBERS,
    Func,
    calls_of,
    calls_with_zeros,
    optional_values,
    plain_call,
    public_ops,
    why_not_swept,
)

pytestmark = capability("wrappers")

SOURCE = "Unstage"  # it takes nothing, and has an output of unknown shape for each of `dtypes`
DEVICE = "/device:CPU:1"

# inter_op_parallelism_threads: 1. Starting threads is most of what a context costs.
ONE_THREAD = b"\x28\x01"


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

    def check(call, device=""):
        graph = binding.graph()
        inputs = add_inputs(graph, call)
        functions = Functions(binding, graph)
        attrs = functions.put_in(call.given)
        try:
            called = graph.call(
                call.op.name, *call.arguments(inputs), name="swept", device=device, **attrs
            )
        except Refused:
            skip_without_a_setter(call, "list(func)")
            skip_if_the_library_refuses(binding, graph, call, inputs)
            raise
        arrived = arrivals.in_graph(call, called, graph.graph_def())
        expected = arrivals.expected(call, inputs, functions.names)
        if device and not is_on_the_device(arrived["device"]) and honours_devices(binding):
            expected["device"] = device
        else:
            del arrived["device"]
        compare("graph.call", arrived, expected)

    op, changes = variant
    # An op that takes a reference belongs on that reference's device.
    is_placed = changes and not any(arg.is_ref for arg in op.input_arg)
    sweep(op, changes, check, device=DEVICE if is_placed else "")


@capability("eager")
@each(swept_in("eager"))
def test_eager(interceptor, binding, profile, variant, library_fault):
    """The wrapper executes its op as it was called, and returns its results."""
    context = binding.context(profile.config() + ONE_THREAD)
    functions = Functions(binding, context)

    def check(call):
        handles, numbers = stand_ins(interceptor, context, call)
        attrs = functions.put_in(call.given)
        expected = arrivals.expected(call, numbers, functions.names)
        excused = arrivals.misinferred(call) if library_fault else {}
        interceptor.await_op(call.op.name, [NUMBERS[dtype] for dtype in call.outputs])
        try:
            results = context.call(
                call.op.name, *call.arguments(handles), outputs=len(call.outputs), **attrs
            )
        except Refused:
            skip_without_a_setter(call, "list(tensor)")
            if executions := interceptor.executions():  # what they show says more than the error
                arrived = arrivals.executed(call, executions, None)
                compare("context.call", arrived, expected, excused)
            raise
        shapes = [result.shape for result in results]
        arrived = arrivals.executed(call, interceptor.executions(), shapes)
        compare("context.call", arrived, expected, excused)

    sweep(*variant, check)


def sweep(op, changes, check, **placement):
    calls = calls_of(op, changes)
    zeros = calls_with_zeros(op) if changes else []

    def check_all(**placement):
        for call in calls:
            check(call, **placement)
        for call in zeros:
            check_if_valid(check, call)

    try:
        check_all(**placement)
    except Unsupported as lack:
        if not (changes and lack.verb.endswith(".call")):
            raise
        check_what_is_taken([*calls, *zeros], check, lack)
        check_all()  # it takes each attribute, so it may lack only a way to give a device


def check_if_valid(check, call):
    """For a call that the table's hints do not vouch for. The library may well refuse it."""
    with contextlib.suppress(pytest.skip.Exception):
        check(call)


def check_what_is_taken(calls, check, lack):
    """A wrapper that is older than one attribute must still get the others right.

    Returns only if the wrapper takes every attribute.
    """
    plain, lacked = plain_call(calls[0].op), []
    try:
        check(plain)  # with no wrapper, the case ends here
    except (Refused, pytest.skip.Exception):  # the case of the defaults reports that
        raise lack from None
    for name, value in optional_values(calls).items():
        try:
            check_if_valid(check, plain.giving({name: value}))
        except Unsupported:
            lacked.append(name)
    if lacked:
        for call in calls:  # some attributes are valid only together
            with contextlib.suppress(Unsupported):
                check_if_valid(check, call.without(lacked))
        named = Unsupported(f"the wrapper does not take {', '.join(lacked)}: {lack}")
        named.request = lack.request
        raise named


def is_on_the_device(device):
    """A binding may spell a device's name in its own way."""
    return device.upper().endswith(DEVICE.removeprefix("/device:"))


def honours_devices(binding):
    """If `graph.add` does not, other cases say so once, and no wrapper is to blame."""
    graph = binding.graph()
    try:
        graph.add("NoOp", name="placed", device=DEVICE)
    except (Refused, Unsupported):
        return False
    nodes = protos.GraphDef.FromString(graph.graph_def()).node
    return any(is_on_the_device(node.device) for node in nodes)


def stand_ins(interceptor, context, call):
    """A handle for each input, and its number. No array could give a resource or a variant."""
    if not (dtypes := [dtype for _, dtypes in call.inputs for dtype in dtypes]):
        return [], []

    def made(dtypes):
        interceptor.await_op(SOURCE, [NUMBERS[dtype] for dtype in dtypes])
        handles = context.execute(SOURCE, outputs=len(dtypes), dtypes=dtypes)
        return list(zip(handles, interceptor.executions()[0].results, strict=True))

    try:
        pairs = made(dtypes)
    except (Refused, ValueError):  # a fault with lists of outputs is for their own ops' cases
        pairs = [pair for dtype in dtypes for pair in made([dtype])]
    return [handle for handle, _ in pairs], [number for _, number in pairs]


def compare(verb, arrived, *allowed):
    """One short check, which shows the op and whatever differs."""
    differing = [a for a, seen in arrived.items() if all(seen != one.get(a) for one in allowed)]
    aspects = ["op"] if "op" in differing or not differing else differing
    assert arrivals.Summary(verb, arrived, aspects) == arrivals.Summary(verb, allowed[0], aspects)


def add_inputs(graph, call):
    """An output of its own for each input. One operation gives all that need nothing special."""
    wanted = [(arg, dtype) for arg, dtypes in call.inputs for dtype in dtypes]
    special = [add_special(graph, f"input{n}", *each, call.hints) for n, each in enumerate(wanted)]
    plain = [dtype for (_, dtype), name in zip(wanted, special, strict=True) if not name]
    source, indexes = plain and graph.add(SOURCE, name="inputs", dtypes=plain), itertools.count()
    return [f"{name}:0" if name else f"{source}:{next(indexes)}" for name in special]


def add_special(graph, name, arg, dtype, hints):
    """A reference, or an input whose shape the table gives."""
    # The handle of a queue, a table or a reader is a container and a name.
    shape = hints.get(arg.name, (2,) if arg.is_ref and arg.type == NUMBERS["string"] else None)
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


class Functions:
    """Makes a real function for each Func, and adds it to a graph or a context."""

    def __init__(self, binding, owner):
        self._binding, self._owner, self._made = binding, owner, {}
        self.names = {}  # those that the binding gave them

    def put_in(self, attrs):
        return {name: self._real(value) for name, value in attrs.items()}

    def _real(self, value):
        if isinstance(value, list) and value:
            return [self._real(item) for item in value]
        if not isinstance(value, Func):
            return value
        if value not in self._made:
            function = self._made[value] = unary_function(self._binding, "Neg", value.name)
            self._owner.add_function(function)
            self.names[value.name] = function.name
        return self._made[value]


def skip_without_a_setter(call, kind):
    if any(attr.type == kind and attr.name in call.given for attr in call.op.attr):
        pytest.skip(f"in this mode the C API has no setter for a {kind}")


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
