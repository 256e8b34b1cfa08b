"""Copies between two devices, and running out of a device's memory."""

import numpy as np
import pytest

from tfparity.cases import HOST, capability, exactly, needs_accelerator

from .helpers import evaluate, placeholder
from .samples import M, extremes

TOO_MANY = 2**40  # float32 elements: 4 TiB


@pytest.fixture
def second_device(context, device):
    other = f"{device.rpartition(':')[0]}:1"
    if other not in context.devices():
        pytest.skip("there is only one device of this type")
    return other


@needs_accelerator
@capability("handles")
@pytest.mark.parametrize("dtype", ["float32", "int32", "complex128", "bool"])
def test_copy_between_devices(context, device, second_device, if_supported, dtype):
    """A copy from one device to another lives there, and outlives its source."""
    first = context.handle(extremes(dtype)).copy_to(device)

    second = first.copy_to(second_device)
    first.close()

    with if_supported():
        assert (second.device, second.backing_device) == (second_device, second_device)
    assert second.copy_to(device).copy_to(HOST).numpy() == exactly(extremes(dtype))


@needs_accelerator
@capability("eager")
def test_op_on_the_second_device(context, device, second_device):
    """An op that is placed on the second device runs there, on an input from the first."""
    [result] = context.execute("Identity", context.handle(M).copy_to(device), device=second_device)

    assert (result.backing_device, result.numpy()) == (second_device, exactly(M))


@needs_accelerator
@capability("graph")
def test_session_recovers_from_running_out_of_memory(
    binding, graph, new_session, device, fails_with
):
    """An allocation that cannot fit is an error, and the same session then runs on the device."""
    # The one op that allocates on any device, without a kernel of the device's own.
    huge = graph.add(
        "TemporaryVariable", name="huge", device=device, dtype="float32", shape=(TOO_MANY,)
    )
    x = placeholder(graph, "x", "float32")
    y, session = graph.add("Identity", x, name="y", device=device), new_session(graph)

    with fails_with("RESOURCE_EXHAUSTED", "session.run"):
        session.run(targets=[huge])

    assert evaluate(session, y, {x: binding.tensor(M)}) == exactly(M)


@needs_accelerator
@capability("eager")
def test_context_recovers_from_running_out_of_memory(context, device, refused):
    """A result that cannot fit is an error, and the same op then works at a smaller size."""

    def fill(count):
        operands = context.handle(np.int64([count])), context.handle(np.float32(7))
        return context.execute("Fill", *operands, device=device)[0]

    with refused("context.execute"):
        fill(TOO_MANY)

    assert fill(2).numpy() == exactly(np.float32([7, 7]))
