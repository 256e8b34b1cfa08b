"""TFE_TensorHandleCopyToDevice."""

import numpy as np
import pytest

from tfparity.cases import HOST, capability, exactly

from .samples import NUMBERS, M, extremes

pytestmark = capability("handles")


@pytest.fixture(params=[False, True], ids=["sync", "async"])
def context(request, new_context):
    return new_context(asynchronous=request.param)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_there_and_back(context, device, if_supported, dtype):
    """A copy to the device and back keeps the dtype, the shape and every value."""
    there = context.handle(extremes(dtype)).copy_to(device)
    back = there.copy_to(HOST)

    assert (there.numpy(), back.numpy()) == (exactly(extremes(dtype)),) * 2
    with if_supported():
        assert (there.device, there.backing_device) == (device, device)
        assert (back.device, back.backing_device) == (HOST, HOST)


def test_large_copy_is_whole(context, device):
    """A copy of many pages, of a size that is no power of two, arrives to its last byte."""
    values = np.arange(100_003, dtype=np.float32)

    assert context.handle(values).copy_to(device).copy_to(HOST).numpy() == exactly(values)


def test_source_stays_where_it_was(context, device, if_supported):
    """Copying neither moves nor changes the source."""
    source = context.handle(M)

    source.copy_to(device).close()

    with if_supported():
        assert (source.device, source.backing_device) == (HOST, HOST)
    assert source.numpy() == exactly(M)


def test_to_the_same_device(context, device, if_supported):
    """A copy to where the handle already is makes a new handle, which outlives the old."""
    first = context.handle(M).copy_to(device)

    second = first.copy_to(device)
    first.close()

    with if_supported():
        assert (second.device, second.backing_device) == (device, device)
    assert second.numpy() == exactly(M)


def test_source_deleted_first(context, device):
    """Each copy holds its values after its source is deleted, even while it is pending."""
    source = context.handle(M)

    there = source.copy_to(device)
    source.close()
    back = there.copy_to(HOST)
    there.close()

    assert back.numpy() == exactly(M)


def test_to_a_device_that_does_not_exist(context, device, profile, fails_with):
    """A copy to an absent device is an error, and the next copy works."""
    source = context.handle(M)

    with fails_with("INVALID_ARGUMENT", "handle.copy_to", "handle.numpy"):
        source.copy_to(f"/job:localhost/replica:0/task:0/device:{profile.device_type}:99").numpy()

    assert source.copy_to(device).numpy() == exactly(M)
