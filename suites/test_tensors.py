"""The native TensorTest, and statuses."""

import numpy as np
import pytest

from tfparity.cases import Release, capability, exactly, protos, upstream

from .samples import strings

borrow, c_api = capability("borrow"), capability("c-api")
SIX = np.float32([[1, 2, 3], [4, 5, 6]])


@borrow
@upstream("Native/TensorTest.TensorFromFixed")
@pytest.mark.parametrize(("start", "count"), [(100, 500), (0, 1000)], ids=["part", "whole"])
def test_from_fixed_memory(binding, start, count):
    """A tensor over part of a buffer has that part's size and contents, and releases it once."""
    part = np.arange(1000, dtype=np.float32)[start : start + count]
    memory = binding.memory(part, misalignment=start * 4 % 64)

    tensor = memory.lend()

    assert (tensor.byte_size, len(memory.releases)) == (4 * count, 1 if start else 0)
    assert tensor.numpy() == exactly(part)
    tensor.close()
    assert memory.releases == [Release(0, 4 * count)]


@upstream("Native/TensorTest.TensorFromArray")
def test_from_array(binding):
    """1000 floats take 4000 bytes, and an int32 scalar 4 bytes at rank 0."""
    vector, scalar = binding.tensor(np.zeros(1000, np.float32)), binding.tensor(np.int32(1))

    assert (vector.byte_size, scalar.byte_size, scalar.rank) == (4000, 4, 0)


@upstream("Native/TensorTest.AllocateTensor")
def test_allocated(binding):
    """An allocated tensor has the dtype, dimensions and size that were asked for."""
    tensor = binding.allocate("float32", [2, 3])

    assert (tensor.dtype, tensor.rank, tensor.dim(0), tensor.dim(1)) == ("float32", 2, 2, 3)
    assert (tensor.byte_size, tensor.size) == (24, 6)


@borrow
@upstream("Native/TensorTest.Tensor")
def test_over_the_callers_memory(binding):
    """A tensor over aligned memory is that very memory, until it is deleted."""
    memory = binding.memory(SIX)
    tensor = memory.lend()
    assert (tensor.dtype, tensor.shape, tensor.byte_size) == ("float32", (2, 3), 24)
    assert tensor.numpy() == exactly(SIX)

    memory.overwrite(-SIX)
    assert (tensor.numpy(), memory.releases) == (exactly(-SIX), [])

    tensor.close()
    assert memory.releases == [Release(0, 24)]


@c_api
@upstream("Native/TensorTest.StringTensor")
def test_string_scalar(binding):
    """A short string is held inline, in a scalar of 24 bytes."""
    tensor = binding.tensor(strings(b"Hello world!."))

    assert (tensor.rank, tensor.byte_size, tensor.string_storage()) == (0, 24, ["small"])
    assert tensor.numpy() == exactly(b"Hello world!.")


@c_api
@upstream("Unit/StatusTest.NewStatus")
def test_new_status(binding):
    """A new status is OK, with no message."""
    status = binding.status()

    assert (status.code, status.message) == (0, "")


@c_api
@upstream("Unit/StatusTest.SetStatus")
@pytest.mark.parametrize(("code", "message"), [(1, "cancel"), (16, "é" * 2000)], ids=["1", "16"])
def test_set_status(binding, code, message):
    """A status gives back the code and the whole message that it was given."""
    status = binding.status()

    status.set(code, message)

    assert (status.code, status.message) == (code, message)


@c_api
@upstream("Unit/StatusTest.DeleteStatus")
def test_delete_status(binding):
    """Deleting a status, even twice, leaves another as it was."""
    kept, deleted = binding.status(), binding.status()
    kept.set(5, "kept")

    deleted.close()
    deleted.close()

    assert (kept.code, kept.message) == (5, "kept")


@upstream("Unit/VersionTest.GetVersion")
def test_version(attempt, binding):
    """A binding that can use the library gives its version, 2.x.y, to the letter."""
    version = attempt.connection.identity.library_version
    major, *rest = version.partition("-")[0].split(".")

    assert binding.tensor(SIX).numpy() == exactly(SIX)
    assert version == attempt.target.library_version  # as the reference binding reads it
    assert (major, [part.isdigit() for part in rest]) == ("2", [True, True])


@c_api
@upstream("Graph/OperationsTest.GetAllOpList")
def test_op_list(binding):
    """The list of ops has more than a thousand, from the first to the last."""
    names = {op.name for op in protos.OpList.FromString(binding.op_list()).op}

    assert (len(names) > 1000, {"Abort", "MatMul", "ZipDataset"} - names) == (True, set())


@c_api
def test_kernel_list(binding):
    """An op's kernels are its own, and include the CPU's; an unknown op has none."""
    kernels = protos.KernelList.FromString(binding.kernels("Neg")).kernel

    assert ({k.op for k in kernels}, "CPU" in {k.device_type for k in kernels}) == ({"Neg"}, True)
    assert binding.kernels("NoSuchOp") == b""


@c_api
def test_all_kernels(binding):
    """The list of every kernel has all of an op's."""
    every = protos.KernelList.FromString(binding.all_kernels()).kernel
    own = protos.KernelList.FromString(binding.kernels("Neg")).kernel

    assert sum(kernel.op == "Neg" for kernel in every) == len(own)
