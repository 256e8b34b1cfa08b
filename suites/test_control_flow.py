"""Loops and branches: from the binding's builders, from its functions, and imported."""

import numpy as np
import pytest

from tfparity.cases import NO_LEAK, capability, exactly

from .graph_defs import Func, const, function, imported, node
from .helpers import constant, evaluate, placeholder, unary_function, unique_name
from .samples import M

parametrize = pytest.mark.parametrize
builders, functions, imports = map(capability, ["control-flow", "functions", "import"])
SINGULAR = np.zeros((2, 2), np.float32)  # MatrixInverse fails on it


def count(graph, start, limit, name="loop"):
    return graph.while_loop("Less", "AddV2", start, limit, constant(graph, f"{name}_by", 1), name)


@builders
def test_count_to_ten(graph, new_session):
    """A loop counts from 0 to 10, and gives each of its variables in order."""
    results = count(graph, constant(graph, "zero", 0), constant(graph, "ten", 10))

    assert [x.numpy() for x in new_session(graph).run(results)] == [
        exactly(np.int32(n)) for n in (10, 10, 1)
    ]


@builders
def test_loop_follows_its_feeds(binding, graph, new_session):
    """Each run starts afresh, and makes no round at all if the test is false at once."""
    start, limit = (graph.add("Placeholder", name=n, dtype="float32", shape=()) for n in "ab")
    two = constant(graph, "two", np.float32(2))
    doubled, _, _ = graph.while_loop("Less", "Mul", start, limit, two, "loop")
    session = new_session(graph)

    for first, bound, last in [(1, 1000, 1024), (5, 3, 5), (3, 4, 6), (1, 2**100, 2**100)]:
        feeds = {start: binding.tensor(np.float32(first)), limit: binding.tensor(np.float32(bound))}
        assert evaluate(session, doubled, feeds) == exactly(np.float32(last))


@builders
def test_loops_in_a_row(graph, new_session):
    """What follows a loop is outside it: a plain op, or another loop, even once a session ran."""
    first, _, _ = count(graph, constant(graph, "zero", 0), constant(graph, "ten", 10), "first")
    session = new_session(graph)
    assert evaluate(session, first) == exactly(np.int32(10))

    second, _, _ = count(graph, first, graph.add("Square", first, name="hundred"), "second")

    assert evaluate(session, second) == exactly(np.int32(100))


def ill_typed_loop(graph):
    zero, half = constant(graph, "zero", 0), constant(graph, "half", np.float32(0.5))
    return graph.while_loop("Less", "AddV2", zero, zero, half, "loop")


@builders
def test_body_that_cannot_be_built(graph, new_session, refused):
    """It is an error, and what is added next is not taken for a part of the loop."""
    with refused("graph.while_loop"):
        ill_typed_loop(graph)

    assert evaluate(new_session(graph), constant(graph, "after", 3)) == exactly(np.int32(3))


@capability("c-api")
def test_abandoned_loop_is_freed(binding, repeated, refused):
    """TF_AbortWhile frees the graphs of the test and of the body."""

    def abandon():
        with refused("graph.while_loop"):
            ill_typed_loop(binding.graph())

    assert repeated(abandon).growth(rounds=8, allowance=4000) == NO_LEAK


@builders
def test_cond(binding, graph, new_session, refused):
    """Each run takes the branch that its predicate picks. The other does not run, and so fail."""
    predicate = graph.add("Placeholder", name="predicate", dtype="bool", shape=())
    x = placeholder(graph, "x", "float32")
    chosen = graph.cond(predicate, "Square", "MatrixInverse", x, "chosen")
    after, session = graph.add("Neg", chosen, name="after"), new_session(graph)

    def run(truth, matrix):
        feeds = {predicate: binding.tensor(np.bool_(truth)), x: binding.tensor(matrix)}
        return evaluate(session, after, feeds)

    assert run(False, np.float32([[4]])) == exactly(np.float32([[-0.25]]))
    assert run(True, M) == exactly(-M * M)
    assert run(True, SINGULAR) == exactly(-SINGULAR)
    with refused("session.run"):
        run(False, SINGULAR)


@builders
@imports
def test_built_loop_is_exported(binding, graph, new_session):
    """A graph with a loop can be exported, imported under a prefix, and run."""
    last, _, _ = count(graph, constant(graph, "zero", 0), constant(graph, "ten", 10))
    copy = binding.graph()

    copy.import_graph_def(graph.graph_def(), "copy")

    assert evaluate(new_session(copy), f"copy/{last}") == exactly(np.int32(10))


def loop_functions(binding):
    """Of (i, total): whether i < 10, and (i + 1, total + i)."""
    suffix = unique_name().decode()
    test, body = binding.graph(), binding.graph()
    for graph in (test, body):
        variables = [graph.add("Placeholder", name=n, dtype="float32", shape=()) for n in "it"]
    less = test.add("Less", "i", constant(test, "ten", np.float32(10)), name="less")
    following = body.add("AddV2", "i", constant(body, "one", np.float32(1)), name="following")
    total = body.add("AddV2", "t", "i", name="total")
    return (
        test.to_function(f"Test_{suffix}", variables, [less]),
        body.to_function(f"Body_{suffix}", variables, [following, total]),
    )


@functions
@parametrize("op", ["While", "StatelessWhile"])
def test_while_op(binding, mode, op):
    """While tells its two functions apart, counts from 0 to 10, and may make no round."""
    test, body = loop_functions(binding)
    mode.add_function(test)
    mode.add_function(body)

    for start, expected in [([0, 0], [10, 45]), ([11, 3], [11, 3])]:
        results = mode.run(op, list(np.float32(start)), cond=test, body=body, outputs=2)
        assert results == list(map(exactly, np.float32(expected)))


@functions
@parametrize("op", ["If", "StatelessIf"])
def test_if_op(binding, host, op):
    """If calls the one function that its predicate picks."""
    then, otherwise = (unary_function(binding, each) for each in ("Neg", "MatrixInverse"))
    host.add_function(then)
    host.add_function(otherwise)
    attrs = {"then_branch": then, "else_branch": otherwise, "Tout": ["float32"]}

    assert host.run(op, np.True_, [SINGULAR], **attrs) == exactly(-SINGULAR)
    assert host.run(op, np.False_, [np.float32([[4]])], **attrs) == exactly(np.float32([[0.25]]))


INT = {"T": "int32"}


def functional_loop(**attrs):
    """As TensorFlow 2 writes it. The body calls a third function, through an If."""
    one = {"i": "int32"}
    branches = {"then_branch": Func("follow"), "else_branch": Func("follow")}
    return [
        function(
            "test", one, {"less:z:0": "bool"},
            const("ten", np.int32(10)),
            node("less", "Less", "i", "ten:output:0", **INT),
        ),
        function(
            "follow", one, {"sum:z:0": "int32"},
            const("one", np.int32(1)),
            node("sum", "AddV2", "i", "one:output:0", **INT),
        ),
        function(
            "body", one, {"if:output:0": "int32"},
            node("if", "If", "i", "i", Tcond="int32", Tin=["int32"], Tout=["int32"], **branches),
        ),
        node("loop", "While", "start", T=["int32"], cond=Func("test"), body=Func("body"), **attrs),
        node("last", "Identity", "loop", **INT),
    ]  # fmt: skip


def dataflow_loop():
    """As TensorFlow 1 writes it. The graph has a cycle, so a node comes before its input."""
    return [
        node("enter", "Enter", "start", frame_name=b"loop", **INT),
        node("merge", "Merge", "enter", "next", N=2, **INT),
        const("ten", np.int32(10), "^merge"),
        node("less", "Less", "merge", "ten", **INT),
        node("test", "LoopCond", "less"),
        node("switch", "Switch", "merge", "test", **INT),
        node("i", "Identity", "switch:1", **INT),
        const("one", np.int32(1), "^i"),
        node("sum", "AddV2", "i", "one", **INT),
        node("next", "NextIteration", "sum", **INT),
        node("last", "Exit", "switch", **INT),
    ]


LOOPS = {
    "functions": functional_loop,
    "lowered": lambda: functional_loop(_lower_using_switch_merge=True),
    "switch_merge": dataflow_loop,
}


def import_loop(graph, loop, **options):
    return imported(graph, node("start", "Placeholder", dtype="int32"), *LOOPS[loop](), **options)


def counted(binding, session, start, prefix=""):
    return evaluate(session, f"{prefix}last", {f"{prefix}start": binding.tensor(np.int32(start))})


@imports
@parametrize("loop", LOOPS)
def test_imported_loop(binding, graph, new_session, loop):
    """An imported loop counts from 0 to 10, and may make no round."""
    session = new_session(import_loop(graph, loop))

    assert counted(binding, session, 0) == exactly(np.int32(10))
    assert counted(binding, session, 12) == exactly(np.int32(12))


@imports
@parametrize("loop", ["functions", "switch_merge"])
def test_imported_loop_is_exported(binding, graph, new_session, loop):
    """Importing with a prefix and exporting again loses no function and no edge of a cycle."""
    copy = binding.graph()

    copy.import_graph_def(import_loop(graph, loop, prefix="a").graph_def(), "b")

    assert counted(binding, new_session(copy), 0, "b/a/") == exactly(np.int32(10))


@imports
def test_two_imports_share_their_functions(binding, graph, new_session):
    """A GraphDef with functions can be imported twice, the second time under a live session."""
    session = new_session(import_loop(graph, "functions", prefix="a"))
    assert counted(binding, session, 0, "a/") == exactly(np.int32(10))

    import_loop(graph, "functions", prefix="b")

    assert counted(binding, session, 3, "b/") == exactly(np.int32(10))


@imports
@capability("introspection")
def test_cycle_can_be_read(graph):
    """The edge that closes a loop is there like any other."""
    import_loop(graph, "switch_merge")

    assert (graph.inputs("merge"), graph.inputs("i")) == (["enter:0", "next:0"], ["switch:1"])


@capability("graph")
def test_switch_and_merge(binding, graph, new_session, refused):
    """Merge gives the value of the live branch and its index. Fetching a dead one is an error."""
    predicate = placeholder(graph, "predicate", "bool")
    switch = graph.add("Switch", constant(graph, "x", 3), predicate, name="switch")
    negated = graph.add("Neg", f"{switch}:1", name="negated")
    merge, session = graph.add("Merge", [switch, negated], name="merge"), new_session(graph)

    for truth, expected in [(np.False_, [3, 0]), (np.True_, [-3, 1])]:
        results = session.run([f"{merge}:0", f"{merge}:1"], {predicate: binding.tensor(truth)})
        assert [x.numpy() for x in results] == list(map(exactly, np.int32(expected)))
    with refused("session.run"):
        session.run([negated], {predicate: binding.tensor(np.False_)})
