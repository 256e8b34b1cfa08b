"""Deallocators and lifetimes. `fixtures/ownership.tsv` has the outcomes."""

import numpy as np
import pytest

from tfparity.cases import HOST, Release, capability, exactly, upstream

from .helpers import create_variable, read_variable
from .samples import M

borrow, handles, eager, c_api = map(capability, ["borrow", "handles", "eager", "c-api"])
parametrize = pytest.mark.parametrize

VALUES = np.arange(1, 17, dtype=np.float32)  # 64 bytes


def calls_after(memory, *owners):
    """The deallocator's calls so far, then after closing each owner."""
    counts = [len(memory.releases)]
    for owner in owners:
        owner.close()
        counts.append(len(memory.releases))
    return "calls " + " ".join(map(str, counts))


def sharing(memory, holder):
    """Whether writing to the memory changes what `holder` holds."""
    memory.overwrite(-VALUES)
    seen = holder.numpy().tolist()
    return {tuple(-VALUES): "shared", tuple(VALUES): "copied"}.get(tuple(seen), f"holds {seen}")


def borrowed_handle(context, memory):
    """A handle that is the memory's only owner."""
    tensor = memory.lend()
    handle = context.wrap(tensor)
    tensor.close()
    return handle


@borrow
@parametrize("misalignment", [0, 1, 4, 16, 32])
def test_alignment(binding, misalignment, measured):
    """Memory aligned to 64 bytes is adopted; any other is copied and released at once."""
    memory = binding.memory(VALUES, misalignment)

    with measured() as expected:
        tensor = memory.lend()

        assert f"{sharing(memory, tensor)}; {calls_after(memory, tensor)}" == expected
        assert memory.releases == [Release(offset=0, length=64)]


@borrow
def test_each_deallocator_gets_its_own_argument(binding):
    """Of two borrowed tensors, closing one releases that one's memory, once."""
    short, long = binding.memory(VALUES[:3]), binding.memory(VALUES)
    first, second = short.lend(), long.lend()

    first.close()
    first.close()
    assert (short.releases, long.releases) == ([Release(0, 12)], [])

    second.close()
    assert (short.releases, long.releases) == ([Release(0, 12)], [Release(0, 64)])


@borrow
def test_buffer_too_small(binding, measured, provokes):
    """A buffer that is too small for the shape gives no tensor."""
    provokes("short-buffer")

    with measured("memory.lend") as expected:
        assert binding.memory(VALUES).lend(shape=[17]).shape == expected


@c_api
def test_buffer_too_small_is_released(binding, refused, measured, provokes):
    """TF_NewTensor calls the deallocator for a buffer that it turns down."""
    provokes("short-buffer")
    memory = binding.memory(VALUES)

    with refused("memory.lend"):
        memory.lend(shape=[17])

    with measured() as expected:
        assert calls_after(memory) == expected


@c_api
def test_buffer_larger_than_its_shape(binding, measured):
    """A buffer may be larger than its shape, and the tensor's byte size is the buffer's."""
    tensor = binding.memory(VALUES).lend(shape=[2, 2])

    with measured() as expected:
        assert f"{tensor.byte_size} bytes" == expected
        assert tensor.numpy() == exactly(M)


@borrow
def test_empty_buffer(binding, measured):
    """A buffer of no elements is released once, with its tensor."""
    memory = binding.memory(VALUES[:0])
    tensor = memory.lend()

    with measured() as expected:
        assert tensor.numpy() == exactly(VALUES[:0])
        assert calls_after(memory, tensor) == expected


@borrow
def test_negative_dimension(binding, measured):
    """A negative dimension is refused before it can abort the process."""
    with measured("memory.lend") as expected:
        assert binding.memory(VALUES).lend(shape=[-1]).shape == expected


@borrow
@parametrize("misalignment", [0, 4])
def test_no_deallocator(binding, misalignment, measured):
    """Borrowing without a deallocator works, though the library calls a null one."""
    memory = binding.memory(VALUES, misalignment)

    tensor = memory.lend(watched=False)

    with measured() as expected:
        assert sharing(memory, tensor) == expected

    tensor.close()  # the memory is still the caller's
    assert memory.lend(watched=False).numpy() == exactly(-VALUES)


@borrow
def test_handle_keeps_the_buffer(binding, context, measured):
    """A handle keeps the buffer alive after its tensor is deleted."""
    memory = binding.memory(VALUES)
    tensor = memory.lend()
    handle = context.wrap(tensor)

    with measured() as expected:
        assert calls_after(memory, tensor, handle) == expected


@borrow
def test_resolved_tensor_keeps_the_buffer(binding, context, measured):
    """Resolve shares a borrowed buffer, and keeps it alive after the handle is deleted."""
    memory = binding.memory(VALUES)
    handle = borrowed_handle(context, memory)
    tensor = handle.resolve()

    with measured() as expected:
        assert f"{sharing(memory, tensor)}; {calls_after(memory, handle, tensor)}" == expected


@borrow
def test_copy_keeps_the_buffer(binding, context, device, measured):
    """A copy to another CPU shares the buffer; a copy to a GPU lets it go."""
    memory = binding.memory(VALUES)
    source = borrowed_handle(context, memory)
    copy = source.copy_to(device)
    source.close()

    with measured() as expected:
        assert copy.numpy() == exactly(VALUES)
        assert calls_after(memory, copy) == expected


@borrow
@parametrize("op", ["Identity", "Neg"])
def test_result_keeps_the_buffer(binding, context, device, op, measured):
    """Only a result that is its input, in the same memory, keeps the buffer alive."""
    memory = binding.memory(VALUES)
    source = borrowed_handle(context, memory)
    [result] = context.execute(op, source, device=device)
    source.close()

    with measured() as expected:
        assert result.numpy() == exactly(-VALUES if op == "Neg" else VALUES)
        assert calls_after(memory, result) == expected


@borrow
def test_variable_keeps_the_buffer(binding, context, device, measured):
    """A variable on a CPU goes on using the buffer that it was assigned; one on a GPU does not."""
    memory = binding.memory(VALUES)
    source = borrowed_handle(context, memory)
    variable = create_variable(context, source, device)
    source.close()

    with measured() as expected:
        value = read_variable(context, variable)

        assert f"{sharing(memory, value)}; {calls_after(memory)}" == expected

    value.close()
    context.execute("DestroyResourceOp", variable, device=device, outputs=0)
    assert memory.releases == [Release(0, 64)]


@borrow
def test_asynchronous_release(binding, new_context, measured):
    """A pending op keeps the buffer, which is released once, perhaps on the library's thread."""
    context, memory = new_context(asynchronous=True), binding.memory(VALUES)
    slow = context.handle(np.ones((128, 128), np.float32))
    source = borrowed_handle(context, memory)
    context.execute("MatMul", slow, slow, device=HOST)[0].close()
    [result] = context.execute("Neg", source, device=HOST)
    source.close()

    assert result.numpy() == exactly(-VALUES)

    for owner in (slow, result, context):  # the context's thread has finished after this
        owner.close()
    with measured() as expected:
        assert calls_after(memory) == expected


@c_api
@upstream("Native/TensorTest.MaybeMove")
@parametrize("source", ["borrowed", "misaligned", "allocated"])
def test_maybe_move(binding, source, measured):
    """Only a tensor whose memory the library owns can be moved. Either way the values stay."""
    memory = binding.memory(VALUES, misalignment=4 if source == "misaligned" else 0)
    tensor = binding.tensor(VALUES) if source == "allocated" else memory.lend()

    moved = tensor.maybe_move()

    assert (moved or tensor).numpy() == exactly(VALUES)
    with measured() as expected:
        outcome = "moves" if moved else "stays"
        calls = "" if source == "allocated" else f"; {calls_after(memory, moved or tensor)}"
        assert outcome + calls == expected


@c_api
def test_shared_tensor_does_not_move(binding, context):
    """A tensor cannot be moved while a handle shares its memory, and can once that is gone."""
    tensor = binding.tensor(VALUES)
    handle = context.wrap(tensor)

    assert tensor.maybe_move() is None

    handle.close()
    assert tensor.maybe_move().numpy() == exactly(VALUES)


@c_api
@parametrize("name", [b"", b"cd2c89b7-88b7-44c8-ad83-06c2a9158347"], ids=["empty", "anonymous"])
def test_shared_name(context, name, measured):
    """Variables with an empty shared_name are one; with the anonymous name, each is its own."""
    first = create_variable(context, context.handle(np.float32(1)), HOST, name)
    create_variable(context, context.handle(np.float32(2)), HOST, name)

    with measured() as expected:
        assert f"the first reads {read_variable(context, first).numpy():g}" == expected


@c_api
def test_too_few_result_slots(context, measured):
    """TFE_Execute never writes past the slots that it is given."""
    with measured("context.execute") as expected:
        assert context.execute("Neg", context.handle(M), device=HOST, outputs=0) == expected


@parametrize("axis", [2, -3])
@parametrize("kind", ["tensor", pytest.param("handle", marks=handles)])
def test_dimension_out_of_range(binding, new_context, kind, axis, measured):
    """An axis out of range is refused before it can abort the process."""
    matrix = binding.tensor(M) if kind == "tensor" else new_context().handle(M)

    with measured(f"{kind}.dim") as expected:
        assert matrix.dim(axis) == expected


@handles
def test_dimension_past_32_bits(context, measured):
    """A handle's dimension is read in 64 bits."""
    handle = context.handle(np.zeros((0, 2**32 + 1), np.float32))

    with measured() as expected:
        assert str(handle.dim(1)) == expected


def test_element_count_overflow(binding, measured):
    """A shape whose element count overflows is refused before it can abort the process."""
    with measured("binding.allocate") as expected:
        assert binding.allocate("float32", [2**40, 2**40]).shape == expected


@handles
def test_handle_outlives_its_context(
    context, moved, connection, measured, closes_children, refused
):
    """A handle outlives its closed context, or is refused if that releases it."""
    copy = moved(context.handle(M))
    if closes_children(context):
        copy.numpy()  # a binding may keep what it has read, and that is released too
    context.close()
    if "memory" in connection.identity.capabilities:  # closing may only drop a reference
        connection.worker.collect()

    if closes_children(context):
        with refused("handle.numpy"):
            copy.numpy()
    else:
        with measured() as expected:
            assert ("readable", copy.numpy()) == (expected, exactly(M))


@c_api
def test_mixed_dtypes(context, measured):
    """The library converts no input: float32 and int32 do not add."""
    operands = context.handle(np.float32(1)), context.handle(np.int32(1))

    with measured("context.execute") as expected:
        assert context.execute("AddV2", *operands, device=HOST) == expected


@eager
def test_unknown_op(context, measured):
    """An op that does not exist is an error."""
    with measured("context.execute") as expected:
        assert context.execute("NoSuchOp", context.handle(M)) == expected


@c_api
def test_resolved_variable_handle(context, measured):
    """A variable's handle resolves to a tensor of the handle, not of the value."""
    variable = create_variable(context, context.handle(M), HOST)

    with measured() as expected:
        assert variable.resolve().dtype == expected


@c_api
@parametrize("symbol", ["TF_StringInit", "TFE_OpReset"])
def test_export(binding, symbol, measured):
    """The library exports the newer functions that bindings rely on."""
    with measured() as expected:
        assert ("exported" if binding.exports(symbol) else "missing") == expected
