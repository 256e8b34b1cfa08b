"""Upstream's managed tests of variables, queues, tensor arrays and session feeds."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly, upstream

from .helpers import Variable, constant, evaluate, unique_name
from .samples import strings

i32, f32 = np.int32, np.float32
VARIABLE, QUEUE, SESSION = "Unit/VariableTest", "Graph/QueueTest", "Graph/SessionTest"
graphs = capability("graph")


@pytest.mark.parametrize(
    "initial",
    [
        pytest.param(i32(10), id="scalar", marks=upstream(f"{VARIABLE}.NewVariable")),
        pytest.param(i32([1, 2]), id="vector", marks=upstream("Graph/VariableTest.InitVariable")),
    ],
)
def test_variable_starts_with_its_initial_value(host, initial):
    """A new variable reads as its initial value."""
    assert Variable(host, initial).read() == exactly(initial)


@upstream(f"{VARIABLE}.StringVar")
def test_string_variables(host):
    """Two string variables each hold their own string."""
    variables = [Variable(host, strings(word)) for word in (b"Elephant", b"Tiger")]

    assert [variable.read() for variable in variables] == [exactly(b"Elephant"), exactly(b"Tiger")]


@upstream(f"{VARIABLE}.VarSum", f"{VARIABLE}.Assign1")
def test_assign_replaces_the_value(host):
    """A variable takes a plain value, and an op's result."""
    variable = Variable(host, i32(31))

    variable.assign(i32(12))
    assert variable.read() == exactly(i32(12))

    variable.assign(host.op("AddV2", i32(3), i32(1)))
    assert variable.read() == exactly(i32(4))


@pytest.mark.parametrize(
    ("dtype", "times"),
    [
        pytest.param(f32, 1, id="once", marks=upstream(f"{VARIABLE}.Assign2")),
        pytest.param(i32, 5, id="five_times", marks=upstream(f"{VARIABLE}.Accumulation")),
    ],
)
def test_assign_from_itself(host, dtype, times):
    """A variable can be assigned a value that is computed from its own."""
    variable = Variable(host, dtype(10))

    for _ in range(times):
        variable.assign(host.op("AddV2", variable.value(), dtype(1)))

    assert variable.read() == exactly(dtype(10 + times))


@upstream(f"{VARIABLE}.Assign3", f"{VARIABLE}.IdentityOriginalTensor")
def test_copy_of_a_variable_stays_as_it_was(host):
    """Neither adding to a variable nor assigning to it changes a copy of its value."""
    first, second = Variable(host, f32(10)), Variable(host, f32(0))
    second.assign(host.op("Identity", first.value()))

    first.assign_add(f32(1))
    assert (first.read(), second.read()) == (exactly(f32(11)), exactly(f32(10)))

    first.assign(f32(30))
    assert (first.read(), second.read()) == (exactly(f32(30)), exactly(f32(10)))


@upstream(f"{VARIABLE}.SliceAssign")
def test_slice_assign(host):
    """A slice of a variable can be read, and assigned without touching the rest."""
    variable = Variable(host, np.arange(1, 10, dtype=f32).reshape(3, 3))
    corner = i32([0, 0]), i32([2, 2]), i32([1, 1])
    assert host.run("StridedSlice", variable.value(), *corner) == exactly(f32([[1, 2], [4, 5]]))

    host.op(
        "ResourceStridedSliceAssign", variable.handle, *corner, np.full((2, 2), 22, f32), outputs=0
    )

    assert variable.read() == exactly(f32([[22, 22, 3], [22, 22, 6], [7, 8, 9]]))


@upstream(f"{VARIABLE}.TypeMismatchedSliceAssign")
def test_slice_assign_of_another_dtype(host, fails_with):
    """Assigning int32 to a slice of a float64 variable is an error, and changes nothing."""
    variable, whole = Variable(host, np.float64([-5, 6, -7])), (i32([0]), i32([3]), i32([1]))

    # The library aborts instead while the variable still shares its initial value's memory.
    variable.assign_add(np.zeros(3))

    with fails_with("INVALID_ARGUMENT", *host.verbs):
        host.op("ResourceStridedSliceAssign", variable.handle, *whole, i32([1, -2, 3]), outputs=0)

    assert variable.read() == exactly(np.float64([-5, 6, -7]))


@graphs
@upstream("Unit/ArrayOpsTest.TensorArray")
def test_tensor_array(binding, graph, new_session):
    """A growing TensorArray gives back what was written at each index."""
    indices = [constant(graph, f"index{n}", n) for n in range(3)]
    array = graph.add(
        "TensorArrayV3",
        indices[0],
        name="array",
        dtype="float32",
        dynamic_size=True,
        clear_after_read=False,
    )
    flow = f"{array}:1"
    for n, index in enumerate(indices):
        value = constant(graph, f"value{n}", f32(10 * n + 10))
        flow = graph.add("TensorArrayWriteV3", array, index, value, flow, name=f"write{n}")

    reads = [
        graph.add("TensorArrayReadV3", array, i, flow, name=f"read_{i}", dtype="float32")
        for i in indices
    ]

    assert [t.numpy() for t in new_session(graph).run(reads)] == [
        exactly(f32(n)) for n in (10, 20, 30)
    ]


def queue(host, op, **attrs):
    return host.op(op, shared_name=unique_name(), **attrs)


def dequeue(host, handle):
    return host.run("QueueDequeueV2", handle, component_types=["int32"])


@upstream(f"{QUEUE}.PaddingFIFOQueue")
def test_padding_queue(host):
    """A batch from a padding queue is as wide as its longest element."""
    handle = queue(
        host, "PaddingFIFOQueueV2", capacity=10, component_types=["int32"], shapes=[(-1,)]
    )
    for row in ([1], [2, 3], [3, 4, 5]):
        host.op("QueueEnqueueV2", handle, [i32(row)], outputs=0)

    batch = host.run("QueueDequeueManyV2", handle, i32(3), component_types=["int32"])

    assert batch == exactly(i32([[1, 0, 0], [2, 3, 0], [3, 4, 5]]))


@upstream(f"{QUEUE}.FIFOQueue")
def test_fifo_queue(host):
    """A queue gives its elements in the order in which they came."""
    handle, seen = queue(host, "FIFOQueueV2", capacity=2, component_types=["int32"]), []
    host.op("QueueEnqueueManyV2", handle, [i32([10, 20])], outputs=0)

    for _ in range(4):
        seen.append(dequeue(host, handle))
        host.op("QueueEnqueueV2", handle, [seen[-1] + i32(1)], outputs=0)

    assert np.stack(seen) == exactly(i32([10, 20, 11, 21]))


@upstream(f"{QUEUE}.PriorityQueue")
def test_priority_queue(host):
    """A priority queue gives the lowest priority first, with its own value."""
    handle = queue(host, "PriorityQueueV2", capacity=3, component_types=["string"], shapes=[()])
    host.op(
        "QueueEnqueueManyV2",
        handle,
        [np.int64([2, 4, 3]), strings([b"p1", b"p2", b"p3"])],
        outputs=0,
    )

    taken = [
        host.run("QueueDequeueV2", handle, outputs=2, component_types=["int64", "string"])
        for _ in range(3)
    ]

    assert [(priority.item(), word.item()) for priority, word in taken] == [
        (2, b"p1"),
        (3, b"p3"),
        (4, b"p2"),
    ]


@upstream(f"{QUEUE}.RandomShuffleQueue")
def test_shuffle_queue(host):
    """A shuffling queue gives nine different elements of its ten, out of order."""
    handle = queue(
        host,
        "RandomShuffleQueueV2",
        capacity=10,
        min_after_dequeue=1,
        component_types=["int32"],
        seed=1,
        seed2=2,
    )
    host.op("QueueEnqueueManyV2", handle, [np.arange(1, 11, dtype=i32)], outputs=0)

    taken = [dequeue(host, handle).item() for _ in range(9)]

    assert (len(set(taken) & set(range(1, 11))), taken == sorted(taken)) == (9, False)


@graphs
@upstream(f"{SESSION}.Autocast_Case0")
def test_target_alone(graph, new_session):
    """A run may have a target and no fetch."""
    assert new_session(graph).run(targets=[graph.add("NoOp", name="nothing")]) == []


def reshaped_feed(graph, dtype):
    x = graph.add("Placeholder", name="x", dtype=dtype, shape=(6,))
    return graph.add("Reshape", x, constant(graph, "shape", i32([2, 3])), name="y")


TENTHS = np.arange(1, 7, dtype=f32) + f32(0.1)


@graphs
@pytest.mark.parametrize(
    "fed",
    [
        pytest.param(
            np.arange(1, 7, dtype=i32), id="int32", marks=upstream(f"{SESSION}.Autocast_Case1")
        ),
        pytest.param(
            TENTHS,
            id="float32",
            marks=upstream(f"{SESSION}.Autocast_Case2", f"{SESSION}.Autocast_Case3"),
        ),
    ],
)
def test_feed_arrives_unconverted(binding, graph, new_session, fed):
    """A fed vector comes back reshaped, with the same values."""
    y = reshaped_feed(graph, fed.dtype.name)

    assert evaluate(new_session(graph), y, {"x": binding.tensor(fed)}) == exactly(fed.reshape(2, 3))


@capability("c-api")
@upstream(f"{SESSION}.Autocast_Case4")
def test_feed_of_another_dtype(binding, graph, new_session, refused):
    """The library casts no feed: floats for a uint8 placeholder are an error."""
    y = reshaped_feed(graph, "uint8")

    with refused("session.run", code="INVALID_ARGUMENT"):
        evaluate(new_session(graph), y, {"x": binding.tensor(TENTHS)})
