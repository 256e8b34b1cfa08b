"""Where ops run and where their results live. `fixtures/placement.tsv` has the outcomes."""

import numpy as np
import pytest

from tfparity.cases import HOST, capability, close_to, exactly, where, where_each

from .helpers import create_variable, read_variable, shape_op, variable_handle
from .samples import NUMBERS, SEEDED_NORMAL, M, strings

handles, eager, graphs, c_api = map(capability, ["handles", "eager", "graph", "c-api"])
parametrize = pytest.mark.parametrize

COPIED = {dtype: np.array([1, 0], dtype) for dtype in NUMBERS if dtype != "bfloat16"}
COPIED |= {"string": strings(b"abc"), "empty": np.float32([])}
BINARY = {"AddV2": M + M, "Mul": M * M, "Less": M < M, "MatMul": M @ M}
FILLING = {
    "Fill": ([np.int32([2]), np.float32(7)], [7, 7]),
    "OneHot": ([np.int32([0, 2]), np.int32(3), np.float32(1), np.float32(0)], np.eye(3)[[0, 2]]),
    "BroadcastTo": ([np.float32(5), np.int32([2, 2])], [[5, 5], [5, 5]]),
    "SelectV2": ([np.array([True, False]), np.float32([1, 1]), np.float32([2, 2])], [1, 2]),
}


def absent(device):
    return f"{device.rpartition(':')[0]}:99"


@pytest.fixture(params=["placed", "unplaced"])
def requested(request, device):
    return device if request.param == "placed" else ""


@handles
def test_devices_listed(context, device, measured):
    """The host comes first, then the device."""
    names = list(context.devices())

    with measured() as expected:
        assert " ".join(name.rpartition("device:")[2] for name in names[:2]) == expected


@c_api
def test_default_policy(context, device, measured):
    """By default, inputs are copied between devices silently."""
    with measured() as expected:
        assert context.policy == expected


@handles
def test_new_handle(context, device, measured):
    """A new handle is on the host."""
    with measured() as expected:
        assert where(context.handle(M)) == expected


@handles
@parametrize("sample", COPIED)
def test_copy(context, device, sample, measured):
    """Every number can be copied to a device, int32 included; a GPU refuses strings."""
    with measured("handle.copy_to") as expected:
        copy = context.handle(COPIED[sample]).copy_to(device)

        assert where(copy) == expected
        assert copy.numpy() == exactly(COPIED[sample])


@handles
@parametrize("onward", ["to_host", "to_device"])
def test_second_copy(context, device, onward, measured):
    """A handle on the device can be copied to the host, and to the device again."""
    there = context.handle(M).copy_to(device)

    with measured("handle.copy_to") as expected:
        copy = there.copy_to(HOST if onward == "to_host" else device)

        assert where(copy) == expected
        assert copy.numpy() == exactly(M)


@handles
def test_asynchronous_copy(new_context, device, measured):
    """A pending copy knows its device."""
    with measured("handle.copy_to") as expected:
        copy = new_context(asynchronous=True).handle(M).copy_to(device)

        assert where(copy) == expected
        assert copy.numpy() == exactly(M)


@handles
@parametrize("name", ["short", "absent", "malformed"])
def test_copy_to_name(context, device, profile, name, measured):
    """A copy accepts a device's short name, and refuses one that names no device."""
    names = {"short": profile.short_device, "absent": absent(device), "malformed": "NoSuchDevice:0"}

    with measured("handle.copy_to") as expected:
        assert where(context.handle(M).copy_to(names[name])) == expected


@eager
@parametrize(
    ("dtype", "placed"),
    [("float32", True), ("int32", True), ("float32", False)],
    ids=["float32-placed", "int32-placed", "float32-unplaced"],
)
def test_shape(context, device, dtype, placed, measured):
    """Shape's result is backed by the host, wherever Shape runs."""
    matrix = context.handle(M.astype(dtype)).copy_to(device)

    with measured("context.execute") as expected:
        shape = shape_op(context, matrix, device if placed else "")

        assert where(shape) == expected
        assert shape.numpy() == exactly(np.int32([2, 2]))


@eager
@parametrize(
    ("op", "dtype"),
    [
        ("AddV2", "int32"),
        ("AddV2", "int64"),
        ("MatMul", "int32"),
        *((op, "float32") for op in BINARY),
    ],
)
def test_host_inputs(context, requested, op, dtype, measured, result_of):
    """A placed op runs on its device or is refused; an unplaced one prefers a GPU that has it."""
    matrix = context.handle(M.astype(dtype))

    with measured("context.execute") as expected:
        [result] = context.execute(op, matrix, matrix, device=requested)

        assert where(result) == expected
        assert result.numpy() == result_of(op, BINARY[op].astype(bool if op == "Less" else dtype))


@eager
@parametrize("dtype", ["float32", "int32"])
def test_identity(context, device, dtype, measured):
    """Identity brings its input to the device, except that int32 stays in a GPU's host."""
    with measured("context.execute") as expected:
        [result] = context.execute("Identity", context.handle(M.astype(dtype)), device=device)

        assert where(result) == expected
        assert result.numpy() == exactly(M.astype(dtype))


@eager
def test_device_inputs_on_the_host(context, device, measured):
    """An op on the host fetches its inputs from the device."""
    matrix = context.handle(M).copy_to(device)

    with measured("context.execute") as expected:
        [total] = context.execute("AddV2", matrix, matrix, device=HOST)

        assert where(total) == expected
        assert total.numpy() == exactly(M + M)


@eager
@parametrize("op", FILLING)
def test_kernel(context, device, op, measured):
    """The op runs on a device that has its kernel, and is refused by one that has not."""
    inputs, values = FILLING[op]

    with measured("context.execute") as expected:
        [result] = context.execute(op, *map(context.handle, inputs), device=device)

        assert where(result) == expected
        assert result.numpy() == exactly(np.float32(values))


@eager
@parametrize("place", ["device", "host"])
def test_seeded_random(context, device, place, measured):
    """The same seeds give the same values on every device that has the kernel."""
    shape, requested = context.handle(np.int32([3])), device if place == "device" else HOST

    with measured("context.execute") as expected:
        [draws] = context.execute(
            "TruncatedNormal", shape, device=requested, dtype="float32", seed=1, seed2=2
        )

        assert where(draws) == expected
        assert draws.numpy() == close_to(SEEDED_NORMAL, relative=1e-6)


@c_api
@parametrize("direction", ["to_device", "to_host"])
@parametrize("dtype", ["float32", "int32"])
@parametrize("policy", ["explicit", "warn", "silent", "silent_for_int32"])
def test_policy(new_context, device, policy, dtype, direction, measured):
    """A context keeps its placement policy, and none stops Identity from crossing devices."""
    context = new_context(policy=policy)
    source, target = (HOST, device) if direction == "to_device" else (device, HOST)
    matrix = context.handle(M.astype(dtype)).copy_to(source)

    with measured("context.execute") as expected:
        [result] = context.execute("Identity", matrix, device=target)

        assert (context.policy, where(result)) == (policy, expected)
        assert result.numpy() == exactly(M.astype(dtype))


SOFT = [
    pytest.param(None, id="default", marks=c_api),
    pytest.param(False, id="off"),
    pytest.param(True, id="on"),
]


@eager
@parametrize("soft", SOFT)
def test_soft_placement_without_a_kernel(new_context, device, soft, measured):
    """Only soft placement moves an op off a device that has no kernel for it."""
    context = new_context(soft_placement=soft)

    with measured("context.execute") as expected:
        [length] = context.execute("StringLength", context.handle(strings(b"abc")), device=device)

        assert where(length) == expected
        assert length.numpy() == exactly(np.int32(3))


@eager
@parametrize("soft", SOFT)
def test_soft_placement_on_an_absent_device(new_context, device, soft, measured):
    """Only soft placement moves an op off a device that does not exist."""
    context = new_context(soft_placement=soft)

    with measured("context.execute") as expected:
        [result] = context.execute("Identity", context.handle(M), device=absent(device))

        assert where(result) == expected
        assert result.numpy() == exactly(M)


@c_api
def test_soft_placement_switch(binding, profile):
    """TFE_ContextSetSoftDevicePlacement overrides what the configuration says."""
    context = binding.context(profile.config(soft_placement=False), soft_placement=True)

    [result] = context.execute("Neg", context.handle(M), device=absent(HOST))

    assert result.numpy() == exactly(-M)


@eager
@parametrize("dtype", ["float32", "int32", "int64"])
def test_variable(context, requested, dtype, measured):
    """A variable is read where it lives, and the host backs its handle. A GPU has no int32 one."""
    twelve = np.array(12, dtype)

    with measured("context.execute") as expected:
        variable = create_variable(context, context.handle(twelve), requested)
        value = read_variable(context, variable, dtype)

        assert where_each(handle=variable, value=value) == expected
        assert value.numpy() == exactly(twelve)


@eager
@parametrize("home", ["device", "host"])
def test_variable_read_elsewhere(context, device, home, measured):
    """A read goes to the variable's device, whichever device is asked for."""
    lives, asked = (device, HOST) if home == "device" else (HOST, device)
    variable = create_variable(context, context.handle(np.float32(12)), lives)

    with measured("context.execute") as expected:
        value = read_variable(context, variable, device=asked)

        assert where(value) == expected
        assert value.numpy() == exactly(np.float32(12))


@eager
def test_variable_assign_add(context, device, measured):
    """A variable is added to on its device."""
    variable = create_variable(context, context.handle(np.float32(12)), device)

    with measured("context.execute") as expected:
        three = context.handle(np.float32(3))
        context.execute("AssignAddVariableOp", variable, three, device=device, outputs=0)
        value = read_variable(context, variable)

        assert where(value) == expected
        assert value.numpy() == exactly(np.float32(15))


@eager
def test_variable_handle_copied(context, device, measured):
    """Copying a variable's handle to the host leaves the variable on its device."""
    variable = create_variable(context, context.handle(np.float32(12)), device)

    with measured("handle.copy_to", "context.execute") as expected:
        copy = variable.copy_to(HOST)
        value = read_variable(context, copy)

        assert where_each(handle=copy, value=value) == expected
        assert value.numpy() == exactly(np.float32(12))


@eager
def test_variable_read_before_assign(context, device, measured):
    """A variable has no value until it is given one."""
    variable = variable_handle(context, "float32", device=device)

    with measured("context.execute") as expected:
        assert where(read_variable(context, variable)) == expected


SESSION_RUNS = {
    "Neg": ("float32", M, -M),
    "StringLength": ("string", strings(b"abc"), np.int32(3)),
}


@graphs
@parametrize(
    ("op", "setting"),
    [("Neg", "placed"), ("Neg", "absent"), ("StringLength", "placed"), ("StringLength", "soft")],
)
def test_session(binding, graph, new_session, device, op, setting, measured):
    """A session runs an op on its device or refuses, unless placement is soft."""
    dtype, fed, value = SESSION_RUNS[op]
    x = graph.add("Placeholder", name="x", dtype=dtype)
    y = graph.add(op, x, name="y", device=absent(device) if setting == "absent" else device)

    with measured("session.run") as expected:
        session = new_session(graph, soft_placement=setting == "soft")
        [result] = session.run([y], {x: binding.tensor(fed)})

        assert ("runs", result.numpy()) == (expected, exactly(value))
