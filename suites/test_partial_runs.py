"""One step of a graph, fed and fetched in several parts."""

import numpy as np
import pytest

from tfparity.cases import HOST, NO_LEAK, capability, exactly

from .helpers import constant, evaluate, placeholder, unique_name
from .samples import M, strings

pytestmark = capability("partial-runs")
parametrize = pytest.mark.parametrize
memory = capability("memory")


@pytest.fixture
def session(graph, new_session):
    """`first` is a - b, and `second` is `first` times c."""
    a, b, c = (placeholder(graph, name) for name in "abc")
    graph.add("Mul", graph.add("Sub", a, b, name="first"), c, name="second")
    graph.add("Neg", c, name="third")
    return new_session(graph)


@pytest.fixture
def part(binding):
    """Runs a part with feeds of int32, and gives the numbers that it fetches."""

    def part(step, *fetches, **feeds):
        tensors = {name: binding.tensor(np.int32(value)) for name, value in feeds.items()}
        return [result.numpy().tolist() for result in step.run(fetches, tensors)]

    return part


def start(session):
    return session.partial_run(["first", "second"], ["a", "b", "c"])


def test_two_parts(session, part):
    """The second part goes on from what the first was fed."""
    step = start(session)

    assert part(step, "first", b=2, a=7) == [5]
    assert part(step, "second", c=3) == [15]


def test_feeds_alone_and_fetches_alone(session, part):
    """A part may only feed, or only fetch. Results come in the order that the part asks for."""
    step = start(session)

    assert (part(step, c=3), part(step, b=2, a=7)) == ([], [])
    assert part(step, "second", "first") == [15, 5]


def test_no_feeds(graph, new_session, part):
    """A step needs no feeds, and fetches each output of an operation by its index."""
    graph.add("Unpack", constant(graph, "x", np.int32([4, 5, 6])), name="y", num=3)
    step = new_session(graph).partial_run(["y:0", "y:2", "y:1"])

    assert (part(step, "y:2"), part(step, "y:1", "y:0")) == ([6], [5, 4])


def test_steps_are_independent(session, part):
    """Two steps, and a whole run between their parts, each keep their own values."""
    one, other = start(session), start(session)

    assert (part(one, "first", a=7, b=2), part(other, "first", a=1, b=2)) == ([5], [-1])
    assert part(session, "second", a=9, b=1, c=2) == [16]
    assert (part(other, "second", c=10), part(one, "second", c=3)) == ([-10], [15])


def test_target(binding, graph, new_session):
    """A part runs its target."""
    name = unique_name()
    variable = graph.add("VarHandleOp", name="v", dtype="float32", shape=(2, 2), shared_name=name)
    x = placeholder(graph, "x", "float32")
    assign = graph.add("AssignVariableOp", variable, x, name="assign")
    after = graph.add("Neg", x, name="after", control_inputs=[assign])
    read = graph.add("ReadVariableOp", variable, name="read", dtype="float32")
    session = new_session(graph)
    step = session.partial_run([after], [x], [assign])

    step.run(feeds={x: binding.tensor(M)}, targets=[assign])

    assert step.run([after])[0].numpy() == exactly(-M)
    assert evaluate(session, read) == exactly(M)


def test_through_the_device(binding, graph, new_session, device):
    """A value waits on the device between two parts."""
    x, go = placeholder(graph, "x", "float32"), placeholder(graph, "go", "float32")
    there = graph.add("Identity", x, name="there", device=device)
    back = graph.add("AddV2", there, go, name="back", device=HOST)
    step = new_session(graph).partial_run([there, back], [x, go])

    assert step.run([there], {x: binding.tensor(M)})[0].numpy() == exactly(M)
    assert step.run([back], {go: binding.tensor(M.T)})[0].numpy() == exactly(M + M.T)


MISTAKES = {
    "fed_twice": (["second"], {"a": 1, "c": 3}),
    "fetched_twice": (["first"], {}),
    "not_fed_yet": (["second"], {}),
    "not_announced": (["third"], {"c": 3}),
}


@parametrize("mistake", MISTAKES)
def test_mistake(session, part, mistake, fails_with):
    """A part that does not fit its step is an error, and the next step works."""
    fetches, feeds = MISTAKES[mistake]
    step = start(session)
    part(step, "first", a=7, b=2)

    with fails_with("INVALID_ARGUMENT", "partial_run.run"):
        part(step, *fetches, **feeds)

    assert part(start(session), "first", "second", a=3, b=1, c=4) == [2, 8]


def test_failing_setup(graph, new_session, refused):
    """A step that cannot be placed is an error when it starts."""
    x = graph.add("Neg", constant(graph, "x", 1), name="y", device="/device:CPU:99")
    session = new_session(graph)

    with refused("session.partial_run"):
        session.partial_run([x])


@parametrize("how", ["finished", "session_closed"])
def test_after_the_end(session, part, how, refused):
    """A part of a step that is over is an error."""
    step = start(session)
    part(step, "first", a=7, b=2)
    if how == "finished":
        part(step, "second", c=3)
    else:
        session.close()

    with refused("partial_run.run"):
        part(step, "second", c=3)


@memory
def test_step_keeps_what_it_needs(binding, graph, new_session, abandon):
    """A step goes on when its earlier feed, its session and its graph have been collected."""
    words = strings([b"short", b"long enough to be held on the heap"])
    x, y = (placeholder(graph, name, "string") for name in "xy")
    joined, session = graph.add("Add", x, y, name="joined"), new_session(graph)
    step, tensor = session.partial_run([joined], [x, y]), binding.tensor(words)
    step.run(feeds={x: tensor})

    abandon(tensor, session, graph)

    assert step.run([joined], {y: binding.tensor(words)})[0].numpy() == exactly(words + words)


@memory
def test_no_leak(binding, graph, new_session, repeated):
    """A finished step leaves nothing: no handle, no feed and no result."""
    size = 2**15  # far above the 700 bytes or so that the heap grows by with any step
    x = placeholder(graph, "x", "float32")
    y = graph.add("Neg", x, name="y" * size)  # the handle spells it out
    session = new_session(graph)

    def whole_step():
        step = session.partial_run([y], [x])
        step.run(feeds={x: binding.tensor(np.ones(size // 4, np.float32))})
        step.run([y])

    assert repeated(whole_step).growth(rounds=4, allowance=size // 2) == NO_LEAK
