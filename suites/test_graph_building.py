"""Adding operations to a graph, and running them."""

import numpy as np
import pytest

from tfparity.cases import HOST, Refused, capability, exactly, protos

from .helpers import attr_of, constant, evaluate, placeholder, unique_name
from .samples import DTYPE_NUMBERS, M, shape_id

pytestmark = capability("graph")
parametrize = pytest.mark.parametrize


def test_inputs_keep_their_order(graph, new_session):
    """Inputs are connected in the order in which they are given."""
    ten, three = constant(graph, "ten", 10), constant(graph, "three", 3)

    difference = graph.add("Sub", ten, three, name="difference")

    assert graph.inputs(difference) == ["ten:0", "three:0"]
    assert evaluate(new_session(graph), difference) == exactly(np.int32(7))


def test_input_list_and_single_input(graph, new_session):
    """A list fills one argument, and the input after it the next."""
    parts = [constant(graph, f"part{n}", np.int32([n, -n])) for n in (1, 2, 3)]

    joined = graph.add("ConcatV2", parts, constant(graph, "axis", 0), name="joined")

    assert graph.inputs(joined) == ["part1:0", "part2:0", "part3:0", "axis:0"]
    assert evaluate(new_session(graph), joined) == exactly(np.int32([1, -1, 2, -2, 3, -3]))


def test_input_from_a_later_output(graph, new_session):
    """An input can be any output of an operation, not just its first."""
    rows = graph.add("Unpack", constant(graph, "matrix", M), name="rows", num=2)

    negated = graph.add("Neg", "rows:1", name="negated")

    assert (graph.outputs(rows), graph.inputs(negated)) == (["rows:0", "rows:1"], ["rows:1"])
    assert evaluate(new_session(graph), negated) == exactly(-M[1])


def test_type_and_count_are_inferred(graph):
    """AddN gets T and N from its list of inputs."""
    total = graph.add("AddN", [placeholder(graph, "x", "int64")] * 3, name="total")

    assert attr_of(graph, total, "T") == protos.AttrValue(type=DTYPE_NUMBERS["int64"])
    assert attr_of(graph, total, "N") == protos.AttrValue(i=3)


def test_type_list_is_inferred(graph):
    """IdentityN gets the type of each of its inputs, in order."""
    dtypes = ["bool", "float64", "string"]

    same = graph.add("IdentityN", [placeholder(graph, d, d) for d in dtypes], name="same")

    assert list(attr_of(graph, same, "T").list.type) == [DTYPE_NUMBERS[d] for d in dtypes]
    assert [graph.dtype(output) for output in graph.outputs(same)] == dtypes


def test_defaults_are_filled_in(graph):
    """An attribute that is left out has its default, and one that is set does not."""
    x = placeholder(graph, "x", "float32")

    product = graph.add("MatMul", x, x, name="product", transpose_b=True)
    leaky = graph.add("LeakyRelu", x, name="leaky")

    assert attr_of(graph, product, "transpose_a") == protos.AttrValue(b=False)
    assert attr_of(graph, product, "transpose_b") == protos.AttrValue(b=True)
    assert attr_of(graph, leaky, "alpha") == protos.AttrValue(f=0.2)


def test_control_inputs_are_recorded(graph):
    """Control inputs are kept apart from data inputs."""
    x, first, second = (placeholder(graph, name) for name in ("x", "first", "second"))

    y = graph.add("Neg", x, name="y", control_inputs=[first, second])

    assert (graph.inputs(y), sorted(graph.control_inputs(y))) == (["x:0"], ["first", "second"])
    assert graph.control_inputs(x) == []


def test_control_input_runs_first(graph, new_session, device):
    """A read that is controlled by an assignment sees the value assigned."""
    variable = graph.add(
        "VarHandleOp",
        name="v",
        device=device,
        dtype="float32",
        shape=(2, 2),
        shared_name=unique_name(),
    )
    assign = graph.add("AssignVariableOp", variable, constant(graph, "m", M), name="assign")

    read = graph.add(
        "ReadVariableOp", variable, name="read", dtype="float32", control_inputs=[assign]
    )

    assert evaluate(new_session(graph), read) == exactly(M)


def test_device_is_recorded(graph, device):
    """An operation has the device that was asked for, or none."""
    x = placeholder(graph, "x")

    y = graph.add("Identity", x, name="y", device=device)

    assert (graph.device(x), graph.device(y)) == ("", device)


def test_values_cross_devices(binding, graph, new_session, device):
    """A session carries a value from the host to the device and back."""
    x = placeholder(graph, "x", "float32")
    there = graph.add("Identity", x, name="there", device=device)
    back = graph.add("Neg", there, name="back", device=HOST)

    results = new_session(graph).run([there, back], {x: binding.tensor(M)})

    assert [result.numpy() for result in results] == [exactly(M), exactly(-M)]


def test_session_lists_its_devices(graph, new_session, device, profile):
    """A session has the devices that its configuration asks for."""
    devices = new_session(graph).devices()

    assert (devices.get(HOST), devices.get(device)) == ("CPU", profile.device_type)


def test_duplicate_name_never_replaces(graph, new_session):
    """A second operation of one name is refused or renamed, and the first stays."""
    first = constant(graph, "twin", 1)

    try:
        second = constant(graph, "twin", 2)
    except Refused:
        second = None

    assert second != first
    assert evaluate(new_session(graph), first) == exactly(np.int32(1))


@capability("c-api")
def test_duplicate_name_is_refused(graph, refused):
    """The library itself refuses a name that is taken."""
    constant(graph, "twin", 1)

    with refused("graph.add", code="INVALID_ARGUMENT"):
        constant(graph, "twin", 2)

    assert graph.operations() == ["twin"]


@parametrize(
    ("op", "attrs", "dtype"),
    [
        ("Neg", {}, "float64"),
        ("IsNan", {}, "bool"),
        ("Shape", {}, "int32"),
        ("Cast", {"DstT": "uint16"}, "uint16"),
        ("AsString", {}, "string"),
    ],
    ids=["Neg", "IsNan", "Shape", "Cast", "AsString"],
)
def test_output_dtype_before_running(graph, op, attrs, dtype):
    """An operation knows its op and its output's dtype without running."""
    y = graph.add(op, placeholder(graph, "x", "float64"), name="y", **attrs)

    assert (graph.op_type(y), graph.dtype(y)) == (op, dtype)


@parametrize("shape", [None, (), (0,), (-1,), (2, -1, 3)], ids=shape_id)
def test_output_shape_before_running(graph, shape):
    """Unknown rank, scalar, empty and unknown sizes stay distinct through shape inference."""
    x = graph.add("Placeholder", name="x", dtype="float32", shape=shape)

    assert graph.shape(graph.add("Neg", x, name="y")) == shape


@parametrize(
    "value",
    [np.float32(2.5), M, np.int64([]), np.array([b"a\0", b""], object)],
    ids=["scalar", "matrix", "empty", "strings"],
)
def test_constant_evaluates_to_itself(graph, new_session, value):
    """Evaluating a constant gives its dtype, shape and values."""
    output = constant(graph, "value", value)

    assert evaluate(new_session(graph), output) == exactly(value)


def test_feeds_go_to_their_placeholders(binding, graph, new_session):
    """Each feed reaches its own placeholder, anew on every run."""
    x, y = placeholder(graph, "x"), placeholder(graph, "y")
    difference = graph.add("Sub", x, y, name="difference")
    session, (ten, three) = new_session(graph), map(binding.tensor, np.int32([10, 3]))

    assert evaluate(session, difference, {x: ten, y: three}) == exactly(np.int32(7))
    assert evaluate(session, difference, {y: ten, x: three}) == exactly(np.int32(-7))
    assert ten.numpy() == exactly(np.int32(10))


def test_feed_overrides_any_output(binding, graph, new_session):
    """Feeding an inner output cuts off whatever would have computed it."""
    rows = graph.add("Unpack", placeholder(graph, "never_fed"), name="rows", num=2)
    negated = graph.add("Neg", f"{rows}:1", name="negated")

    result = evaluate(new_session(graph), negated, {"rows:1": binding.tensor(np.int32(4))})

    assert result == exactly(np.int32(-4))


def test_missing_feed_is_an_error(binding, graph, new_session, fails_with):
    """A run without a needed feed is an error, and the next run works."""
    x = placeholder(graph, "x")
    y, session = graph.add("Neg", x, name="y"), new_session(graph)

    with fails_with("INVALID_ARGUMENT", "session.run"):
        session.run([y])

    assert evaluate(session, y, {x: binding.tensor(np.int32(1))}) == exactly(np.int32(-1))
