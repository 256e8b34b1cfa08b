"""CApiEagerTest, and the rest of what a handle and TFE_Execute promise."""

import numpy as np
import pytest

from tfparity.cases import HOST, capability, exactly, protos, upstream

from .helpers import create_variable, read_variable, shape_op
from .samples import DTYPE_NUMBERS, M, shape_id

pytestmark = capability("handles")
eager, c_api = capability("eager"), capability("c-api")
sync_and_async = pytest.mark.parametrize("asynchronous", [False, True], ids=["sync", "async"])


@upstream("Native/CApiEagerTest.Context")
def test_context_lists_its_devices(context, device, profile):
    """A context lists the host and the device, each with its type."""
    devices = context.devices()

    assert (devices.get(HOST), devices.get(device)) == ("CPU", profile.device_type)


@c_api
@upstream("Native/CApiEagerTest.Context")
def test_device_list_outlives_its_context(context, device, profile):
    """A device list can still be read when its context is gone."""
    devices = context.device_list()
    context.close()

    assert (devices.types().get(HOST), devices.types().get(device)) == ("CPU", profile.device_type)


@upstream("Native/CApiEagerTest.TensorHandle")
def test_handle_resolves_to_its_values(context, device):
    """A handle knows its dtype, and resolves to a tensor of the same bytes."""
    matrix = context.handle(M)
    tensor = matrix.resolve()
    matrix.close()

    assert (tensor.dtype, tensor.byte_size) == ("float32", 16)
    assert tensor.numpy() == exactly(M)


@c_api
@upstream("Native/CApiEagerTest.TensorHandle")
def test_handle_needs_no_context(binding):
    """A host handle works without a context, and outlives the tensor that it came from."""
    tensor = binding.tensor(M)
    matrix = binding.handle(tensor)
    tensor.close()

    assert matrix.dtype == "float32"
    assert matrix.resolve().byte_size == 16
    assert matrix.numpy() == exactly(M)


@upstream("Native/CApiEagerTest.TensorHandleDevices")
def test_new_handle_is_on_the_host(context, device):
    """A new handle is on the host and backed by it, whatever other devices there are."""
    matrix = context.handle(M)

    assert (matrix.device, matrix.backing_device) == (HOST, HOST)


@eager
@upstream("Native/CApiEagerTest.TensorHandleDevices")
def test_shape_result_stays_in_host_memory(context, device):
    """Shape runs on the device, but the host backs its result."""
    matrix = context.handle(M).copy_to(device)

    shape = shape_op(context, matrix, device)
    context.wait()

    assert (shape.device, shape.backing_device) == (device, HOST)
    assert shape.numpy() == exactly(np.int32([2, 2]))


@eager
@sync_and_async
@upstream("Native/CApiEagerTest.Execute_MatMul_CPU")
def test_matmul_result_outlives_its_inputs(new_context, device, closes_children, asynchronous):
    """MatMul on the CPU gives one result, whose tensor outlives input, handle and context."""
    context = new_context(asynchronous=asynchronous)
    matrix = context.handle(M)

    [product] = context.execute("MatMul", matrix, matrix, device=HOST)
    matrix.close()
    tensor = product.resolve()
    product.close()
    if not closes_children(context):
        context.close()

    assert tensor.byte_size == 16
    assert tensor.numpy() == exactly(np.float32([[7, 10], [15, 22]]))


@c_api
@upstream("Native/CApiEagerTest.OpGetInputAndOutputLengths")
def test_list_lengths_follow_the_inputs(context, device, refused):
    """An op's list lengths are unknown until it has inputs, and stay known after it runs."""
    op = context.op("IdentityN")
    op.set_device(device)
    with refused("op.input_length", code="NOT_FOUND"):
        op.input_length("input")
    with refused("op.output_length", code="NOT_FOUND"):
        op.output_length("output")

    op.add_input([context.handle(M), context.handle(-M)])
    assert op.input_count() == 2
    assert (op.input_length("input"), op.output_length("output")) == (2, 2)

    assert [result.numpy() for result in op.execute(outputs=2)] == [exactly(M), exactly(-M)]
    assert (op.input_length("input"), op.output_length("output")) == (2, 2)


@c_api
@upstream("Native/CApiEagerTest.OpInferMixedTypeInputListAttrs")
def test_type_list_is_inferred_from_mixed_inputs(context, device):
    """Assert gets T from its list of a bool, a float and an int32, and has no result."""
    condition = context.handle(np.bool_(True))
    op = context.op("Assert")
    op.add_input(condition)
    op.add_input([condition, context.handle(M), context.handle(np.int32([1]))])

    attrs = protos.NameAttrList.FromString(op.attrs())

    assert attrs.name == "Assert"
    assert list(attrs.attr["T"].list.type) == [
        DTYPE_NUMBERS[dtype] for dtype in ("bool", "float32", "int32")
    ]
    assert op.execute(outputs=1) == []


@eager
@sync_and_async
@upstream("Native/CApiEagerTest.Variables")
def test_variable_reads_back_its_value(new_context, device, asynchronous):
    """A variable that was given 12 reads as the float32 scalar 12."""
    context = new_context(asynchronous=asynchronous)
    variable = create_variable(context, context.handle(np.float32(12)), device)

    value = read_variable(context, variable, device=device)

    assert (value.dtype, value.rank, value.resolve().byte_size) == ("float32", 0, 4)
    assert value.numpy() == exactly(np.float32(12))


@c_api
@pytest.mark.parametrize("room", [1, 2, 100])
@upstream("Native/CApiEagerTest.Execute_MatMul_CPU")
def test_execute_counts_its_results(context, device, room):
    """However much room there is, the count comes back as the number of results."""
    op = context.op("Identity")
    op.set_device(device)
    op.add_input(context.handle(M))

    assert [result.numpy() for result in op.execute(outputs=room)] == [exactly(M)]


@c_api
@pytest.mark.parametrize("room", [0, 2])
def test_execute_refuses_too_little_room(context, device, room, refused):
    """Three results do not go into fewer slots."""
    op = context.op("IdentityN")
    op.set_device(device)
    op.add_input([context.handle(M)] * 3)

    with refused("op.execute", code="INVALID_ARGUMENT"):
        op.execute(outputs=room)


@pytest.mark.parametrize(
    "shape", [(), (1,), (0,), (2, 3), (2, 0, 3), (1, 2, 3, 1, 4)], ids=shape_id
)
def test_handle_reports_each_dimension(context, moved, shape):
    """NumDims, Dim and Resolve agree on the shape of a handle on the device."""
    handle = moved(context.handle(np.zeros(shape, np.float32)))

    assert (handle.rank, handle.shape) == (len(shape), shape)
    assert tuple(handle.dim(axis) for axis in range(len(shape))) == shape
    assert handle.resolve().shape == shape


@eager
def test_pending_result_reports_its_dimensions(new_context, device):
    """The shape of a result that is not computed yet is waited for."""
    context = new_context(asynchronous=True)
    left, right = np.ones((200, 300), np.float32), np.ones((300, 100), np.float32)

    [product] = context.execute("MatMul", *map(context.handle, (left, right)), device=device)

    assert (product.dim(1), product.dim(0), product.rank) == (100, 200, 2)
    assert product.numpy() == exactly(left @ right)


@eager
@sync_and_async
@pytest.mark.parametrize(
    ("op", "oracle"), [("Sub", np.subtract), ("MatMul", np.matmul)], ids=["Sub", "MatMul"]
)
def test_op_runs_again_on_new_inputs(new_context, asynchronous, op, oracle):
    """Nothing of one call is left in the next, as can happen where a binding reuses its ops."""
    context = new_context(asynchronous=asynchronous)

    for left in (M, M.T, -M, M.astype(np.float64)):
        right = (M * M).astype(left.dtype)
        [result] = context.execute(op, context.handle(left), context.handle(right), device=HOST)

        assert result.numpy() == exactly(oracle(left, right))


@eager
@pytest.mark.parametrize("first", ["device", "host"])
def test_unplaced_op_follows_each_variable(context, device, first):
    """An unplaced op runs where its variable is, wherever the same op ran before."""
    places = [device, HOST] if first == "device" else [HOST, device]
    variables = [create_variable(context, context.handle(M), place) for place in places]

    for variable, value in zip(variables, (M + 1, M + 2), strict=True):
        context.execute("AssignVariableOp", variable, context.handle(value), outputs=0)
    values = [read_variable(context, variable) for variable in variables]

    assert [value.numpy() for value in values] == [exactly(M + 1), exactly(M + 2)]
    assert [value.device for value in values] == places
