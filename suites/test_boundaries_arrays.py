"""Arrays across the limits of their values, sizes, ranks and dimensions, on each way alone."""

import functools
import math

import numpy as np

from tfparity.cases import HOST, Release, View, capability, exactly

from .boundaries import (
    ALL_RANKS,
    DIMENSIONS,
    FEW_LENGTHS,
    LENGTHS,
    QUANTIZED,
    RANKS,
    SIZES,
    TEXTS,
    may_refuse_high_ranks,
    noise,
    over,
    picks,
    shape_of_rank,
    texts,
    values_of,
)
from .library_side import all_as_the_library_sees, made_by_the_library
from .samples import DTYPE_NUMBERS, NUMBERS, extremes

FLOAT8 = [dtype for dtype in DTYPE_NUMBERS if dtype.startswith("float8")]


def scalars(array):
    return [array.ravel()[index, ...] for index in range(array.size)]


def numbered(shape):
    return np.arange(math.prod(shape), dtype=np.int32).reshape(shape)


def words(count):
    return np.array(picks(texts("ascii", [0, 1, 7, 22, 23, 40]), count), object)


def _arrays():
    """Each is made when its case runs."""
    for dtype in NUMBERS:
        yield f"values-{dtype}", lambda dtype=dtype: [values_of(dtype)]
    for key, sizes in SIZES.items():
        yield f"bytes-{key}", lambda sizes=sizes: list(map(noise, sizes))
    for key, ranks in RANKS.items():
        yield f"rank-{key}", lambda ranks=ranks: [numbered(shape_of_rank(r)) for r in ranks]
    for kind in TEXTS:
        for key, lengths in LENGTHS.items():
            yield f"strings-{kind}-{key}", lambda k=kind, lengths=lengths: [texts(k, lengths)]
    yield "string_scalars", lambda: scalars(texts("ascii", FEW_LENGTHS["to_257"]))
    yield "string_count", lambda: list(map(words, [16, 63, 64, 256, 1025]))
    yield "rows", lambda: [numbered(shape) for shape in [(257, 3), (3, 257), (33, 9, 17)]]


ARRAYS = dict(_arrays())


@over(ARRAYS)
def test_into_the_library(host, variant):
    """The library sees the dtype, the shape and every element that were put in."""
    arrays = variant()

    for seen, array in zip(all_as_the_library_sees(host, arrays), arrays, strict=True):
        assert seen == exactly(array)


@over(ARRAYS)
def test_out_of_the_library(host, variant):
    """What the library made reads as its dtype, its shape and every element."""
    arrays = variant()

    results = host.read_all([made_by_the_library(host, array) for array in arrays])

    for result, array in zip(results, arrays, strict=True):
        assert result == exactly(array)


@over(NUMBERS)
def test_scalars(binding, variant):
    """A scalar, which bindings convert in a way of its own, keeps each of its type's extremes."""
    for scalar in scalars(extremes(variant)):
        assert binding.tensor(scalar).numpy() == exactly(scalar)


@over(FLOAT8)
def test_float8(host, variant):
    """Each 8-bit float means to the library what it does to the language, on the way in and out."""
    narrow = values_of(variant)
    wide = narrow.astype(np.float32)

    assert host.run("Cast", narrow, DstT="float32") == exactly(wide)
    assert host.run("Cast", wide, DstT=variant) == exactly(narrow)


@capability("eager")  # a session may well give the language's array of the integers
@over(QUANTIZED)
def test_quantized_result(context, variant):
    """A quantized result has its own dtype, and not that of the integers in it."""
    integers = context.handle(extremes(variant[1:]))

    [result] = context.execute("Bitcast", integers, device=HOST, type=variant)

    assert (result.dtype, result.resolve().dtype) == (variant, variant)


@over(SIZES)
def test_size(binding, variant):
    """A tensor counts its elements and its bytes, however many there are."""
    for size in variant:
        tensor = binding.allocate("int16", [size])

        assert (tensor.size, tensor.byte_size) == (size, 2 * size)


SHAPES = {
    **{f"rank-{key}": list(map(shape_of_rank, ranks)) for key, ranks in ALL_RANKS.items()},
    **{f"dimension-{key}": [(0, size) for size in sizes] for key, sizes in DIMENSIONS.items()},
}


@over(SHAPES)
def test_shape_into_the_library(binding, host, variant):
    """The library sees each dimension that a tensor was allocated with."""
    with may_refuse_high_ranks(variant):
        tensors = [host.wrap(binding.allocate("uint8", shape)) for shape in variant]
        seen = host.read_all([host.op("Shape", tensor, out_type="int64") for tensor in tensors])

    for sizes, shape in zip(seen, variant, strict=True):
        assert sizes == exactly(np.int64(shape))


@over(SHAPES)
def test_shape_out_of_the_library(host, variant):
    """A result tells its shape, its rank and its last dimension."""
    one = host.input(np.array(1, np.uint8))

    with may_refuse_high_ranks(variant):
        values = [host.op("Fill", np.int64(shape), one) for shape in variant]
        results = values if host.has_handles else host.tensors(values)

    for result, shape in zip(results, variant, strict=True):
        assert (result.shape, result.rank) == (shape, len(shape))
        if shape:
            assert result.dim(len(shape) - 1) == shape[-1]


def transposed(shape):
    """Of every other element."""
    return View(list(shape), [2 * math.prod(shape[:axis]) for axis in range(len(shape))], 0, False)


VIEWS = {
    "offset": [View([5], [1], offset, False) for offset in (1, 255, 256, 2**16 + 1)],
    "stride": [View([2, 2], [stride, 3], 0, False) for stride in (128, 256, 2**15, 2**16 + 1)],
    "length": [View([3, size], [1, 3], 0, False) for size in (8, 17, 64, 257, 4097)],
    "rank": [transposed(shape_of_rank(rank)) for rank in (5, 9, 17, 32)],
    "swapped_length": [View([size], [1], 0, True) for size in (1, 17, 256, 4097)],
}


@capability("views")
@over(VIEWS)
def test_view(binding, variant):
    """A view arrives as the elements that it shows, wherever they lie."""
    for view in variant:
        axes = zip(view.shape, view.strides, strict=True)
        at = functools.reduce(np.add.outer, [np.arange(n) * step for n, step in axes]) + view.offset
        flat = noise(int(at.max()) + 1, "int16")

        assert binding.tensor_from_view(flat, view).numpy() == exactly(flat[at])


LOANS = {
    "misalignment": [(70, misalignment) for misalignment in (1, 2, 8, 16, 32, 63)],
    "bytes": [(size, 0) for size in (1, 7, 64, 257, 65537)],
}


@capability("borrow")
@over(LOANS)
def test_borrowed_memory(binding, variant):
    """A tensor over the caller's memory has all of it, and releases all of it once."""
    for size, misalignment in variant:
        memory = binding.memory(~noise(size), misalignment)
        memory.overwrite(noise(size))
        tensor = memory.lend()

        assert tensor.numpy() == exactly(noise(size))
        tensor.close()
        assert memory.releases == [Release(0, size)]


@capability("borrow")
@over(SHAPES)
def test_borrowed_shape(binding, variant):
    """A tensor over the caller's memory has the shape that was asked for."""
    for shape in variant:
        with may_refuse_high_ranks([shape]):
            tensor = binding.memory(noise(math.prod(shape))).lend(shape)

        assert tensor.shape == shape
