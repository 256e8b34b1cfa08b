"""Early and double frees. Freed memory is poisoned, so using it changes values or crashes."""

import contextlib

import numpy as np
import pytest

from tfparity.cases import HOST, STEADY, Refused, Release, capability, exactly

from .helpers import constant, evaluate, placeholder, unary_function
from .samples import M, strings

pytestmark = [capability("memory"), pytest.mark.usefixtures("poisoned_heap")]
parametrize = pytest.mark.parametrize

WORDS = strings([b"short", b"long enough to be held on the heap " * 3])
both_kinds = parametrize("array", [M, WORDS], ids=["numbers", "strings"])


def churn(binding):
    """Reuses whatever has just been freed."""
    for array in (-M, WORDS[::-1]):
        binding.tensor(array)


def test_tensors_outlive_their_source_arrays(binding, abandon):
    """Tensors keep their values when the arrays that they were made from are collected."""
    arrays = [np.float32([n, n + 1] * 8) for n in range(40)]
    tensors = list(map(binding.tensor, arrays))

    abandon()

    assert np.stack([tensor.numpy() for tensor in tensors]) == exactly(np.stack(arrays))


@both_kinds
@parametrize("how", ["closed", "collected"])
def test_handle_outlives_its_tensor(binding, context, abandon, array, how):
    """A handle keeps the values that it shares with a tensor that is gone."""
    tensor = binding.tensor(array)
    handle = context.wrap(tensor)

    if how == "closed":
        tensor.close()
    abandon(tensor)
    churn(binding)

    assert handle.numpy() == exactly(array)


@both_kinds
def test_resolved_tensor_and_handle_outlive_each_other(binding, context, abandon, array):
    """Dropping a resolved tensor does not harm its handle, nor the other way round."""
    handle = context.handle(array)
    abandon(handle.resolve())
    tensor = handle.resolve()

    abandon(handle, context)
    churn(binding)

    assert tensor.numpy() == exactly(array)


def test_handle_outlives_its_collected_context(binding, context, moved, abandon):
    """A handle on the device can be read when nothing else refers to its context."""
    there = moved(context.handle(M))

    abandon(context)
    churn(binding)

    assert there.numpy() == exactly(M)


@both_kinds
def test_result_outlives_session_and_feed(
    binding, graph, new_session, abandon, closes_children, refused, array
):
    """A result outlives its feed, session and graph, or is refused if its session releases it."""
    x, session = (
        placeholder(graph, "x", "string" if array is WORDS else "float32"),
        new_session(graph),
    )
    fed = binding.tensor(array)
    [result] = session.run([graph.add("Identity", x, name="y", device=HOST)], {x: fed})

    session.close()
    abandon(fed, session, graph)
    churn(binding)

    if closes_children(session):
        with refused("tensor.numpy"):
            result.numpy()
    else:
        assert result.numpy() == exactly(array)


@both_kinds
def test_session_outlives_its_collected_graph(binding, graph, new_session, abandon, array):
    """A session runs when nothing else refers to its graph or to an earlier result."""
    value, session = constant(graph, "value", array), new_session(graph)

    abandon(graph, *session.run([value]))
    churn(binding)

    assert evaluate(session, value) == exactly(array)


def test_borrowed_memory_outlives_its_owner(binding, connection, abandon):
    """A borrowed tensor keeps its memory and its deallocator alive through collections."""
    values = np.arange(1024, dtype=np.float32)  # too large for an allocator's cache of small blocks
    memory, unwatched = binding.memory(values), binding.memory(values)
    tensor, other = memory.lend(), unwatched.lend(watched=False)

    abandon(unwatched)
    churn(binding)

    assert (tensor.numpy(), other.numpy()) == (exactly(values), exactly(values))
    assert memory.releases == []
    if "tensor" in connection.identity.must_close:
        tensor.close()
        other.close()
    abandon(tensor, other)
    assert memory.releases == [Release(0, 4096)]


def test_feeds_survive_collection_during_a_run(binding, graph, new_session, repeated):
    """Collections on other threads free nothing that a running call holds."""
    x, session = placeholder(graph, "x", "float32"), new_session(graph)
    y = x
    for n in range(10):
        y = graph.add("Neg", y, name=f"neg{n}", device=HOST)

    def run():
        assert evaluate(session, y, {x: binding.tensor(M)}) == exactly(M)

    # In a few rounds, threads on a busy machine may never overlap.
    assert repeated(run).answers(50, threads=4, collect=True) == STEADY


def test_pending_op_keeps_its_inputs(new_context, repeated):
    """Inputs that are closed while their op is pending still reach it."""
    context = new_context(asynchronous=True)

    def compute():
        matrix = context.handle(M)
        [product] = context.execute("MatMul", matrix, matrix, device=HOST)
        matrix.close()
        assert product.numpy() == exactly(M @ M)

    assert repeated(compute).answers(20, collect=True) == STEADY


MAKERS = {
    "tensor": lambda binding, profile: binding.tensor(WORDS),
    "context": lambda binding, profile: binding.context(profile.config()),
    "handle": lambda binding, profile: binding.context(profile.config()).handle(M),
    "graph": lambda binding, profile: binding.graph(),
    "session": lambda binding, profile: binding.graph().session(profile.config()),
    "function": lambda binding, profile: unary_function(binding, "Neg"),
}


@parametrize("kind", MAKERS)
def test_closing_twice_frees_once(binding, profile, abandon, kind):
    """An object that is closed twice and then collected takes no other's memory with it."""
    doomed = MAKERS[kind](binding, profile)

    doomed.close()
    bystander = binding.tensor(M)
    with contextlib.suppress(Refused):  # refusing the second is as good as ignoring it
        doomed.close()
    abandon(doomed)
    churn(binding)

    assert bystander.numpy() == exactly(M)


@parametrize("kind", ["tensor", "handle"])
def test_use_after_close(binding, new_context, kind):
    """Reading a closed object is an error or still right, but never reads freed memory."""
    doomed = binding.tensor(M) if kind == "tensor" else new_context().handle(M)
    doomed.close()
    churn(binding)

    try:
        seen = doomed.numpy().tolist()
    except Refused:
        seen = "refused"

    assert seen in ("refused", M.tolist())


def test_borrowed_names_are_not_freed(context, graph, device, repeated):
    """Names belong to the library: reading them again and again changes nothing."""
    handle = context.handle(M).copy_to(device)
    x = graph.add("Placeholder", name="x", dtype="float32", device=device)

    def read_names():
        assert (handle.device, handle.backing_device, graph.device(x)) == (device,) * 3
        assert (graph.operations(), graph.op_type(x)) == (["x"], "Placeholder")

    assert repeated(read_names).answers(20, collect=True) == STEADY
