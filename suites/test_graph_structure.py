"""The native GraphTest, GraphBuildTest, SessionTest, colocation and attribute tests."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly, protos, upstream

from .helpers import attr_of, constant, evaluate, nodes_of, placeholder
from .library_side import from_proto
from .samples import shape_id

graphs, introspection, imports, c_api = map(
    capability, ["graph", "introspection", "import", "c-api"]
)
GRAPH_TEST = upstream("Native/GraphTest.Graph")
INT32 = protos.AttrValue(type=3)


@pytest.fixture
def added(graph):
    """Upstream's graph: add(feed, scalar), with the scalar 3."""
    graph.add("AddN", [placeholder(graph), constant(graph, "scalar", 3)], name="add")
    return graph


@introspection
@GRAPH_TEST
def test_placeholder(graph):
    """A placeholder has its name, op and one output, and no device or inputs."""
    feed = placeholder(graph)

    assert (feed, graph.op_type(feed), graph.device(feed)) == ("feed", "Placeholder", "")
    assert (graph.outputs(feed), graph.dtype(feed)) == (["feed:0"], "int32")
    assert (graph.inputs(feed), attr_of(graph, feed, "dtype")) == ([], INT32)


@introspection
@GRAPH_TEST
def test_lone_operation_has_no_edges(graph):
    """An operation on its own has no consumers, control inputs or control outputs."""
    feed = placeholder(graph)

    assert (graph.consumers(feed), graph.control_inputs(feed), graph.control_outputs(feed)) == (
        [],
        [],
        [],
    )


@introspection
@GRAPH_TEST
def test_edges_from_both_ends(added):
    """An operation knows its inputs, and each output its consumers."""
    assert (added.op_type("add"), added.dtype("add")) == ("AddN", "int32")
    assert (added.inputs("add"), added.consumers("add")) == (["feed:0", "scalar:0"], [])
    assert (added.consumers("feed"), added.consumers("scalar")) == (["add:0"], ["add:1"])
    assert (attr_of(added, "add", "T"), attr_of(added, "add", "N").i) == (INT32, 2)


@introspection
def test_every_consumer_and_control_output(graph):
    """Consumers are those of one output, however many; so are control outputs."""
    rows = graph.add("Unpack", placeholder(graph), name="rows", num=2)
    graph.add("AddN", ["rows:1", "rows:0", "rows:1"], name="add", control_inputs=["feed"])
    graph.add("Neg", "rows:1", name="neg", control_inputs=["feed"])

    assert sorted(graph.consumers(f"{rows}:1")) == ["add:0", "add:2", "neg:0"]
    assert sorted(graph.control_outputs("feed")) == ["add", "neg"]


@c_api
@GRAPH_TEST
def test_argument_lengths_and_input_types(added, refused):
    """Each argument has a length, each input a type, and an unknown argument is an error."""
    added.add("Unpack", "feed", name="three", num=3)
    added.add("Fill", "feed", placeholder(added, "value", "float64"), name="fill")

    assert (added.output_length("feed", "output"), added.output_length("add", "sum")) == (1, 1)
    assert (added.input_length("add", "inputs"), added.output_length("three", "output")) == (2, 3)
    assert [added.input_dtype(f"fill:{index}") for index in (0, 1)] == ["int32", "float64"]
    with refused("graph.output_length", code="INVALID_ARGUMENT"):
        added.output_length("feed", "bogus")


@c_api
@GRAPH_TEST
def test_missing_attribute_is_named(added, refused):
    """The error for a missing attribute names it and its operation."""
    with refused("graph.attr", code="INVALID_ARGUMENT") as error:
        added.attr("feed", "missing")

    assert error.message == "Operation 'feed' has no attr named 'missing'."


@imports
@GRAPH_TEST
def test_graph_def_has_each_node(added):
    """The GraphDef has exactly the graph's nodes, with their inputs and attributes."""
    feed, scalar, add = nodes = nodes_of(added)

    assert [(n.name, n.op) for n in nodes] == [
        ("feed", "Placeholder"),
        ("scalar", "Const"),
        ("add", "AddN"),
    ]
    assert (feed.attr["dtype"], "shape" in feed.attr) == (INT32, True)
    assert (scalar.attr["dtype"], from_proto(scalar.attr["value"].tensor)) == (
        INT32,
        exactly(np.int32(3)),
    )
    assert (list(add.input), add.attr["T"], add.attr["N"].i) == (["feed", "scalar"], INT32, 2)


@c_api
@GRAPH_TEST
def test_new_node_is_appended(added):
    """Adding an operation appends its NodeDef to the GraphDef, and changes nothing else."""
    before = nodes_of(added)

    neg = protos.NodeDef.FromString(added.node_def(added.add("Neg", "add", name="neg")))

    assert (neg.name, neg.op, list(neg.input)) == ("neg", "Neg", ["add"])
    assert nodes_of(added) == [*before, neg]


@introspection
@GRAPH_TEST
def test_iteration_and_lookup(added):
    """Iteration yields each operation once, and each is found again by its name."""
    added.add("Neg", "add", name="neg")

    found = sorted((name, added.op_type(name)) for name in added.operations())

    assert found == [("add", "AddN"), ("feed", "Placeholder"), ("neg", "Neg"), ("scalar", "Const")]


@introspection
@upstream("Native/TensorTest.SetShape")
def test_shape_is_only_ever_refined(graph, refused):
    """Setting a shape merges it with what is known; a conflict is an error."""
    feed, seen = placeholder(graph), []

    for shape in (None, (2, -1), (2, 3), None, (-1, -1)):
        graph.set_shape(feed, shape)
        seen.append(graph.shape(feed))

    assert seen == [None, (2, -1), (2, 3), (2, 3), (2, 3)]
    with refused("graph.set_shape"):
        graph.set_shape(feed, (-1, 5))
    assert (graph.shape(feed), graph.shape(constant(graph, "scalar", 3))) == ((2, 3), ())


@c_api
@upstream("Native/TensorTest.SetShape")
def test_shape_is_read_at_its_own_rank(graph, refused):
    """Reading a shape with any rank but its own is an error."""
    feed = graph.add("Placeholder", name="feed", dtype="int32", shape=(2, 3))

    for rank in (5, 0):
        with refused("graph.dims", code="INVALID_ARGUMENT"):
            graph.dims(feed, rank)

    assert (graph.dims(feed, 2), graph.dims(constant(graph, "scalar", 3), 0)) == ((2, 3), ())


@c_api
@upstream("Native/GraphBuildTest.UpdateEdge")
def test_update_edge(graph, new_session):
    """An input can be moved to another output, which then feeds it."""
    add = graph.add("AddN", [constant(graph, "one", 1), constant(graph, "two", 2)], name="add")
    neg = graph.add("Neg", add, name="neg")
    assert (graph.consumers("one"), graph.inputs(neg)) == (["add:0"], ["add:0"])

    graph.update_edge("one:0", "neg:0")

    assert (sorted(graph.consumers("one")), graph.consumers(add)) == (["add:0", "neg:0"], [])
    assert list(protos.NodeDef.FromString(graph.node_def(neg)).input) == ["one:0"]
    assert evaluate(new_session(graph), neg) == exactly(np.int32(-1))


@graphs
@upstream("Native/SessionTest.Session")
def test_session_sees_later_operations(binding, graph, new_session, closes_children):
    """A session runs what is added to its graph after it was opened, and then closes."""
    feed = placeholder(graph)
    add = graph.add("AddN", [feed, constant(graph, "scalar", 2)], name="add")
    session = new_session(graph)
    assert evaluate(session, add, {feed: binding.tensor(np.int32(3))}) == exactly(np.int32(5))

    neg = graph.add("Neg", add, name="neg")
    [result] = session.run([neg], {feed: binding.tensor(np.int32(7))})
    if not closes_children(session):
        session.close()

    assert (result.numpy(), result.byte_size) == (exactly(np.int32(-9)), 4)


@c_api
@upstream("Native/SessionTest.Session")
def test_closed_session_refuses_to_run(graph, new_session, refused):
    """After TF_CloseSession, a session runs nothing."""
    scalar, session = constant(graph, "scalar", 2), new_session(graph)
    session.run([scalar])

    session.shut()

    with refused("session.run", code="CANCELLED"):
        session.run([scalar])


COLOCATIONS = [
    pytest.param(
        {"colocate_with": ["feed1"]},
        id="call",
        marks=upstream("Native/CApiColocationTest.ColocateWith"),
    ),
    pytest.param(
        {"_class": [b"loc:@feed1"]},
        id="attribute",
        marks=upstream("Native/CApiColocationTest.StringList"),
    ),
]


@c_api
@pytest.mark.parametrize("colocation", COLOCATIONS)
def test_colocation(graph, colocation, refused):
    """Colocation is the attribute _class, which other operations do not have."""
    feed1, _ = placeholder(graph, "feed1"), placeholder(graph, "feed2")

    add = graph.add("AddN", [feed1, constant(graph, "ten", 10)], name="add", **colocation)

    assert graph.attr_metadata(add, "_class") == (True, 1, "string", 10)
    assert graph.attr_value(add, "_class") == [b"loc:@feed1"]
    with refused("graph.attr_metadata", code="INVALID_ARGUMENT"):
        graph.attr_metadata("feed2", "_class")


@c_api
@upstream("Native/AttributesTestcs.String")
def test_string_attribute_getter(graph):
    """A string attribute has its length in the metadata, and reads back whole."""
    checked = graph.add(
        "CheckNumerics", constant(graph, "x", np.float32(1)), name="name0", message=b"bunny"
    )

    assert graph.attr_metadata(checked, "message") == (False, -1, "string", 5)
    assert graph.attr_value(checked, "message") == b"bunny"


@c_api
def test_string_list_attribute_getter(graph):
    """Each string of a list reads back with its own bytes and length."""
    words = [b"a\0b", b"", "é".encode() * 200]

    node = graph.add("NoOp", name="node", _words=words)

    assert graph.attr_metadata(node, "_words") == (True, 3, "string", 403)
    assert graph.attr_value(node, "_words") == words


@c_api
@upstream("Native/AttributesTestcs.GetAttributesTest")
@pytest.mark.parametrize("shape", [(1, 2, 3), (2**33, -1), (), None], ids=shape_id)
def test_shape_attribute_getter(graph, shape):
    """A shape attribute has its rank in the metadata, and reads back whole."""
    node = graph.add("Placeholder", name="node", dtype="float32", shape=shape)

    assert graph.attr_metadata(node, "shape") == (
        False,
        -1,
        "shape",
        -1 if shape is None else len(shape),
    )
    assert graph.attr_value(node, "shape") == shape
