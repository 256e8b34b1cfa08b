"""Several threads at once. Each must get the answers that one thread gets alone."""

import numpy as np
import pytest

from tfparity.cases import HOST, STEADY, capability, exactly, upstream

from .helpers import constant, counter, evaluate, placeholder
from .saved_models import load, write_model

pytestmark = capability("threads")
THREADS = "Graph/MultithreadingTests"


def add_sum(graph):
    """Upstream's graph: [2] + [3]."""
    operands = (
        constant(graph, "two", np.float32([2])),
        constant(graph, "ConstantK", np.float32([3])),
    )
    return graph.add("AddV2", *operands, name="sum")


def test_every_thread_plays_every_round(host, repeated):
    """No addition to a shared variable is lost, by the binding or by its adapter."""
    add_one, total = counter(host)

    assert repeated(add_one).answers(5, threads=4) == STEADY
    assert total() == exactly(np.int32(1 + 4 * 5))


@pytest.mark.parametrize("threads", [8, 16])
@upstream(f"{THREADS}.SessionCreation", f"{THREADS}.SessionCreation_x2", f"{THREADS}.GraphCreation")
def test_graph_and_session_creation(binding, new_session, repeated, threads):
    """Threads can each make a graph and a session."""
    assert repeated(lambda: new_session(binding.graph()).close()).answers(1, threads) == STEADY


@upstream(
    "Unit/ThreadSafeTest.GraphWithMultiThreads",
    f"{THREADS}.SessionRun_InsideSession",
    f"{THREADS}.SessionRun_Initialization",
    f"{THREADS}.SessionRun_Initialization_OutsideSession",
)
def test_each_thread_builds_its_own_graph(binding, new_session, repeated):
    """Operations go into the thread's own graph, before and after its session is opened."""

    def build_and_run():
        graph = binding.graph()
        x = placeholder(graph)
        matrix = graph.add("Reshape", x, constant(graph, "shape", np.int32([2, 3])), name="matrix")
        session = new_session(graph)
        assert evaluate(session, add_sum(graph)) == exactly(np.float32([5]))
        assert evaluate(session, matrix, {x: binding.tensor(np.int32(range(6)))}).shape == (2, 3)

    assert repeated(build_and_run).answers(1, threads=8) == STEADY


@pytest.mark.parametrize(
    "array",
    [
        pytest.param(np.int32(1), id="scalar", marks=upstream(f"{THREADS}.TensorCreation")),
        pytest.param(
            np.int32([1, 2, 3]), id="vector", marks=upstream(f"{THREADS}.TensorCreation_Array")
        ),
    ],
)
def test_tensor_creation(binding, repeated, array):
    """Threads can make and read tensors, each getting its own values."""

    def two_tensors():
        first, second = binding.tensor(array), binding.tensor(-array)
        assert (first.numpy(), second.numpy()) == (exactly(array), exactly(-array))

    assert repeated(two_tensors).answers(50, threads=8) == STEADY


@upstream(f"{THREADS}.SessionRun")
def test_one_session_with_different_feeds(binding, graph, new_session, repeated):
    """Runs of one session from several threads keep their feeds and results apart."""
    x, session = placeholder(graph, "x", "float32"), new_session(graph)
    y = graph.add("Mul", add_sum(graph), x, name="y")
    feeds = {factor: {x: binding.tensor(np.float32(factor))} for factor in (1, -2)}

    def two_runs():
        for factor, feed in feeds.items():
            assert evaluate(session, y, feed) == exactly(np.float32([5 * factor]))

    assert repeated(two_runs).answers(25, threads=4) == STEADY


@upstream(f"{THREADS}.TF_GraphOperationByName")
def test_lookup_by_name(graph, repeated):
    """An operation is found by every thread, every time."""
    add_sum(graph)

    def look_up():
        assert (graph.op_type("ConstantK"), graph.op_type("sum")) == ("Const", "AddV2")

    assert repeated(look_up).answers(100, threads=8) == STEADY


def test_errors_stay_with_their_thread(host, repeated, refused):
    """Among failing calls on other threads, a good call stays good and a bad one bad."""
    one, two, row = map(host.input, (np.float32(1), np.float32(2), np.float32([[1, 2]])))
    if host.has_handles:
        good, bad = (lambda: host.run("AddV2", one, two)), (lambda: host.run("MatMul", row, row))
    else:  # the graph is built once, and only run from the threads
        total, product = host.op("AddV2", one, two), host.op("MatMul", row, row)
        good, bad = (lambda: host.read(total)), (lambda: host.read(product))

    def good_then_bad():
        assert good() == exactly(np.float32(3))
        with refused(*host.verbs):
            bad()

    assert repeated(good_then_bad).answers(60, threads=4) == STEADY


def test_copies(context, device, repeated):
    """Threads can copy one handle to the device and back."""
    source = context.handle(np.float32([1, 2, 3]))

    def there_and_back():
        assert source.copy_to(device).copy_to(HOST).numpy() == exactly(np.float32([1, 2, 3]))

    assert repeated(there_and_back).answers(25, threads=4) == STEADY


def test_saved_model_loading(binding, new_session, profile, folder, repeated):
    """Eight threads can each load a model and run it."""
    write_model(binding, new_session, folder)

    def load_and_run():
        feeds = {"x": binding.tensor(np.float32(2))}
        assert evaluate(load(binding, profile, folder), "plus_one", feeds) == exactly(np.float32(3))

    assert repeated(load_and_run).answers(1, threads=8) == STEADY
