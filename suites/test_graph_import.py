"""Importing a GraphDef."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly, upstream

from .helpers import constant, evaluate, placeholder

pytestmark = capability("import")
IMPORT_TEST = upstream("Native/GraphTest.ImportGraphDef")
NAMES = ["feed", "neg", "scalar"]


@pytest.fixture
def graph_def(binding):
    """Upstream's graph: feed, the scalar 3, and neg(scalar)."""
    source = binding.graph()
    placeholder(source)
    source.add("Neg", constant(source, "scalar", 3), name="neg")
    return source.graph_def()


@IMPORT_TEST
def test_prefix(graph, graph_def):
    """Imported operations get the prefix, and keep their inputs."""
    graph.import_graph_def(graph_def, "imported")

    names = sorted(graph.operations())
    assert names == [f"imported/{name}" for name in NAMES]
    assert [graph.inputs(name) for name in names] == [[], ["imported/scalar:0"], []]


@IMPORT_TEST
def test_no_control_edges_are_added(graph, graph_def):
    """Imported operations have no control inputs or outputs."""
    graph.import_graph_def(graph_def)

    assert [graph.control_inputs(name) + graph.control_outputs(name) for name in NAMES] == [[]] * 3


@IMPORT_TEST
def test_imported_operations_can_be_built_on(binding, graph, graph_def, new_session):
    """Imported operations run, and serve as inputs of new ones."""
    graph.import_graph_def(graph_def, "imported")

    add = graph.add("AddN", ["imported/feed", "imported/neg"], name="add")

    feeds = {"imported/feed": binding.tensor(np.int32(10))}
    assert evaluate(new_session(graph), add, feeds) == exactly(np.int32(7))


@IMPORT_TEST
def test_input_map(graph, graph_def, new_session):
    """A mapped input comes from the importing graph, at the index that is given."""
    graph.add("Unpack", constant(graph, "pair", np.int32([5, 8])), name="items", num=2)

    graph.import_graph_def(graph_def, "imported", input_map={"scalar:0": "items:1"})

    assert evaluate(new_session(graph), "imported/neg") == exactly(np.int32(-8))


@IMPORT_TEST
def test_results_follow_the_input_map(graph, graph_def):
    """A returned output that was mapped is the one that it was mapped to."""
    graph.import_graph_def(graph_def, "imported")

    results = graph.import_graph_def(
        graph_def,
        "imported2",
        input_map={"scalar:0": "imported/scalar:0"},
        return_outputs=["feed:0", "scalar:0"],
        return_operations=["scalar"],
    )

    assert results["outputs"] == ["imported2/feed:0", "imported/scalar:0"]
    assert results["operations"] == ["imported2/scalar"]
    assert graph.inputs("imported2/neg") == ["imported/scalar:0"]


def test_several_operations_are_returned(graph, graph_def):
    """Returned operations come in the order in which they were asked for."""
    results = graph.import_graph_def(graph_def, "p", return_operations=["scalar", "neg", "feed"])

    assert results["operations"] == ["p/scalar", "p/neg", "p/feed"]


@IMPORT_TEST
def test_control_inputs_and_their_remapping(graph, graph_def):
    """Control inputs go to the imported operations without inputs, and can be remapped later."""
    feeds = ["imported/feed", "imported2/feed"]
    for prefix in ("imported", "imported2"):
        graph.import_graph_def(graph_def, prefix)

    graph.import_graph_def(graph_def, "imported3", control_inputs=feeds)
    assert [sorted(graph.control_inputs(f"imported3/{n}")) for n in NAMES] == [feeds, [], feeds]

    graph.import_graph_def(graph.graph_def(), "imported4", control_map={feeds[0]: feeds[0]})
    remapped = sorted(graph.control_inputs("imported4/imported3/scalar"))
    assert remapped == ["imported/feed", "imported4/imported2/feed"]


@upstream("Native/GraphTest.ImportGraphDef_WithReturnOutputs")
def test_return_outputs(graph, graph_def):
    """The outputs that are asked for come back, in order, as the new graph's."""
    results = graph.import_graph_def(graph_def, return_outputs=["feed:0", "scalar:0"])

    assert (results["outputs"], sorted(graph.operations())) == (["feed:0", "scalar:0"], NAMES)


def test_later_outputs_are_mapped_and_returned(binding, graph):
    """An import tells an operation's outputs apart by their index."""
    source = binding.graph()
    source.add("Unpack", placeholder(source), name="rows", num=3)
    constant(graph, "other", 1)

    plain = graph.import_graph_def(source.graph_def(), "a", return_outputs=["rows:2", "rows:1"])
    mapped = graph.import_graph_def(
        source.graph_def(), "b", {"rows:1": "other"}, return_outputs=["rows:2", "rows:1"]
    )

    assert (plain["outputs"], mapped["outputs"]) == (
        ["a/rows:2", "a/rows:1"],
        ["b/rows:2", "other:0"],
    )


@capability("c-api")
@upstream("Native/GraphTest.ImportGraphDef_MissingUnusedInputMappings")
@pytest.mark.parametrize("fakes", [["fake:0"], ["fake:3", "other:1"]], ids=["one", "two"])
def test_unused_mappings_are_reported(graph, graph_def, fakes, library_fault):
    """A mapping from an output that the GraphDef lacks is reported, and is no error."""
    graph.import_graph_def(graph_def)

    results = graph.import_graph_def(
        graph_def, "imported", dict.fromkeys(["scalar:0", *fakes], "scalar:0")
    )

    unused = results["unused_mappings"]
    assert sorted(name[-2:] for name in unused) == sorted(name[-2:] for name in fakes)
    if not library_fault:
        assert sorted(unused) == fakes


def test_broken_graph_def_changes_nothing(graph, graph_def, fails_with):
    """A GraphDef that is cut short is an error, and adds no operation."""
    with fails_with("INVALID_ARGUMENT", "graph.import_graph_def"):
        graph.import_graph_def(graph_def[:20])

    assert graph.operations() == []
