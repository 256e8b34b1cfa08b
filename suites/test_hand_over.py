"""Objects that one OS thread makes and another uses, as under any pool of threads.

Only one thread works at a time, so this finds state that is kept for each thread, and no race.
"""

import numpy as np
import pytest

from tfparity.cases import HOST, capability, exactly

from .helpers import create_variable, evaluate, placeholder, read_variable
from .samples import M, strings

pytestmark = capability("hand-over")
eager, graphs = capability("eager"), capability("graph")


@pytest.fixture
def elsewhere(connection):
    """Makes one request on a thread that then ends."""

    def elsewhere(verb, *arguments, **keywords):
        connection.worker.switch_thread()
        return verb(*arguments, **keywords)

    return elsewhere


def test_tensor(binding, elsewhere):
    """A tensor is made, read and closed on three threads."""
    words = strings([b"short", b"long enough to be held on the heap"])
    tensor = elsewhere(binding.tensor, words)

    assert tensor.numpy() == exactly(words)
    assert elsewhere(tensor.numpy) == exactly(words)
    elsewhere(tensor.close)


@graphs
def test_graph_is_built_in_turns(binding, new_session, elsewhere):
    """Operations go to the graph that they are added to, whichever thread adds them."""
    graph, other = elsewhere(binding.graph), binding.graph()
    x = placeholder(graph, "x", "float32")
    placeholder(other, "x", "int32")
    y = elsewhere(graph.add, "Neg", x, name="y")

    session = elsewhere(new_session, graph)

    assert evaluate(session, y, {x: binding.tensor(M)}) == exactly(-M)


@graphs
def test_session_is_run_in_turns(binding, graph, new_session, elsewhere, refused):
    """A session runs on any thread, and one thread's error is not the next one's."""
    x = placeholder(graph, "x", "float32")
    y, session, feeds = graph.add("Neg", x, name="y"), new_session(graph), {x: binding.tensor(M)}

    with refused("session.run"):
        elsewhere(session.run, [y])

    assert evaluate(session, y, feeds) == exactly(-M)
    assert elsewhere(session.run, [y], feeds)[0].numpy() == exactly(-M)
    elsewhere(session.close)


@eager
def test_handle_outlives_its_thread(context, elsewhere):
    """An op's result is used when the thread that ran the op has ended."""
    [negated] = elsewhere(context.execute, "Neg", context.handle(M), device=HOST)

    assert context.execute("Square", negated, device=HOST)[0].numpy() == exactly(M * M)
    assert elsewhere(negated.numpy) == exactly(-M)


@eager
def test_context_outlives_its_thread(new_context, elsewhere):
    """A context works when the thread that made it has ended."""
    context = elsewhere(new_context)

    assert context.execute("Neg", context.handle(M), device=HOST)[0].numpy() == exactly(-M)


@eager
def test_variable_is_shared(context, elsewhere):
    """A variable is the same one on every thread."""
    one = context.handle(np.float32(1))
    variable = create_variable(context, one, HOST)

    elsewhere(context.execute, "AssignAddVariableOp", variable, one, device=HOST, outputs=0)

    assert read_variable(context, variable, device=HOST).numpy() == exactly(np.float32(2))
