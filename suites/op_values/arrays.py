"""Ops that make arrays, or move their values about: shapes, slices, joins and padding."""

import numpy as np

from ..samples import extremes
from .entry import MEASURED, NUMBERS, Constant, Op, ints

X = (0,)


def any_shape(name, oracle, dtypes=MEASURED, **rest):
    return Op(name, lambda d: [d.listed(extremes)], oracle, dtypes, **rest)


def matrix(d):
    """Of four columns, unless they meet an edge."""
    return d.listed(extremes, shape=(2, d.size(4)))


def block(d):
    return d.moved((d.few(2), d.size(3), d.few(4, 2)))


def of_block(name, oracle, *operands, **rest):
    return Op(name, lambda d: [block(d), *ints(*operands)], oracle, NUMBERS, **rest)


def reshaping(d):
    x = matrix(d)
    return [x, *ints([x.shape[1], 1, 2])]


def slicing(d):
    x = matrix(d)
    start = min(1, x.shape[1])
    return [x, *ints([0, start], [2, x.shape[1] - start])]


def strided(
    begin,
    end,
    strides,
    begin_mask=0,
    end_mask=0,
    shrink_axis_mask=0,
    new_axis_mask=0,
    ellipsis_mask=0,
):
    """The NumPy index that StridedSlice's operands and masks stand for."""
    index = []
    for n, (first, last, step) in enumerate(zip(begin, end, strides, strict=True)):
        ends = None if begin_mask >> n & 1 else first, None if end_mask >> n & 1 else last
        whole = first if shrink_axis_mask >> n & 1 else slice(*ends, step)
        whole = ... if ellipsis_mask >> n & 1 else whole
        index.append(None if new_axis_mask >> n & 1 else whole)
    return tuple(index)


def updated(x, begin, end, strides, values, **masks):
    x = x.copy()
    x[strided(begin, end, strides, **masks)] = values
    return x


def slice_gradient(shape, begin, end, strides, gradient, **masks):
    return updated(np.zeros(shape), begin, end, strides, gradient, **masks)


def one_hot(indices, depth, on, off, axis=-1):
    return np.moveaxis(np.where(indices[..., None] == np.arange(depth), on, off), -1, axis)


def transposing(d):
    if d.is_at("rank6"):
        return [d.distinct((2, 1, 3, 2, 2, 3)), *ints([2, 5, 0, 4, 1, 3])]
    return [matrix(d), *ints([1, 0])]


def mirrored(x, paddings, mode):
    return np.pad(x, paddings, mode.decode().lower())


def unmirrored(gradient, paddings, mode):
    shape = gradient.shape - paddings.sum(1)
    sources = mirrored(np.arange(shape.prod()).reshape(shape), paddings, mode)
    return np.bincount(sources.ravel(), gradient.ravel()).reshape(shape)


def reversed_sequences(x, lengths, seq_dim, batch_dim):
    rows = np.moveaxis(x, (batch_dim, seq_dim), (0, 1)).copy()
    for row, length in zip(rows, lengths, strict=True):
        row[:length] = row[:length][::-1].copy()
    return np.moveaxis(rows, (0, 1), (batch_dim, seq_dim))


def space_to_depth(x, block_size):
    (n, height, width, depth), k = x.shape, block_size
    blocks = x.reshape(n, height // k, k, width // k, k, depth).swapaxes(2, 3)
    return blocks.reshape(n, height // k, width // k, k * k * depth)


def depth_to_space(x, block_size):
    (n, height, width, depth), k = x.shape, block_size
    blocks = x.reshape(n, height, width, k, k, depth // k // k).swapaxes(2, 3)
    return blocks.reshape(n, height * k, width * k, depth // k // k)


def space_to_batch(x, block_shape, paddings):
    padded = np.pad(x, [(0, 0), *paddings, (0, 0)])
    return np.concatenate([padded[:, start :: block_shape[0]] for start in range(block_shape[0])])


def batch_to_space(x, block_shape, crops):
    parts, [(before, after)] = np.split(x, block_shape[0]), crops
    whole = np.stack(parts, 2).reshape(len(parts[0]), x.shape[1] * len(parts), x.shape[2])
    return whole[:, before : whole.shape[1] - after]


PADDINGS = [[1, 0], [2, 1], [0, 1]]
MIRRORS = {"attrs": {"mode": b"REFLECT"}, "also": {"symmetric": {"mode": b"SYMMETRIC"}}}
BLOCKS = list(map(Constant, ints([2], [[1, 2]])))
SLICE = ints([1, 1, 3], [0, 0, 0], [1, 1, -2])
MASKS = {"shrink_axis_mask": 1, "begin_mask": 2, "end_mask": 2}

OPS = [
    any_shape("Identity", np.copy, gradient=X),
    any_shape("OnesLike", np.ones_like),
    any_shape("ZerosLike", np.zeros_like),
    any_shape("Conj", np.conj),
    any_shape("Shape", lambda x: np.array(x.shape)),
    any_shape("Size", np.size),
    any_shape("Rank", np.ndim),
    any_shape("StopGradient", np.copy, NUMBERS),
    any_shape("Snapshot", np.copy, NUMBERS),
    Op("Reshape", reshaping, np.reshape, MEASURED, gradient=X),
    Op("Transpose", transposing, np.transpose, MEASURED, gradient=X),
    Op("Slice", slicing, lambda x, *_: x[:, 1:], MEASURED, gradient=X),
    Op(
        "StridedSlice",
        lambda d: [matrix(d), *ints([1 if d.attrs else 0, -1], [2, 0], [1, -2])],
        lambda x, *operands, **masks: x[strided(*operands, **masks)],
        MEASURED,
        also={
            "masks": {"shrink_axis_mask": 1, "end_mask": 2},
            "begin": {"begin_mask": 1},
            "ellipsis": {"ellipsis_mask": 1},
            "new_axis": {"new_axis_mask": 1},
        },
        gradient=X,
    ),
    Op(
        "ReverseV2",
        lambda d: [matrix(d), *ints([1])],
        lambda x, _: x[:, ::-1],
        MEASURED,
        gradient=X,
    ),
    Op(
        "Fill",
        lambda d: [*ints(d.shape), d.listed(extremes, shape=(1,)).flat[0]],
        np.full,
        MEASURED,
        gradient=(1,),
    ),
    Op(
        "BroadcastTo",
        lambda d: [matrix(d)[:, None], *ints([2, d.few(3, 2), d.size(4)])],
        np.broadcast_to,
        MEASURED,
        gradient=X,
    ),
    Op(
        "OneHot",
        lambda d: [d.integers((d.size(6),), 3, -1), *ints(d.few(4, 2)), *extremes(d.dtype)[0, :2]],
        one_hot,
        MEASURED,
        also={"first_axis": {"axis": 0}},
    ),
    Op("IdentityN", lambda d: [[d.moved(d.shape), *ints([4, 5])]], tuple, NUMBERS),
    Op(
        "ShapeN",
        lambda d: [[d.values(d.shape), d.values((3,))]],
        lambda xs: tuple(np.array(x.shape) for x in xs),
        attrs={"out_type": "int64"},
    ),
    Op(
        "ConcatV2",
        lambda d: [[block(d), d.values((d.few(2), 1, d.few(4, 2))), block(d)], *ints(-2)],
        np.concatenate,
        "float32 int64 string",
        gradient=X,
    ),
    Op(
        "Concat",
        lambda d: [*ints(2), [block(d), block(d)]],
        lambda axis, xs: np.concatenate(xs, axis),
        NUMBERS,
    ),
    Op(
        "Pack",
        lambda d: [[d.moved(d.shape), d.values(d.shape)]],
        np.stack,
        NUMBERS,
        {"axis": -1},
        gradient=X,
    ),
    Op(
        "Unpack",
        lambda d: [d.moved((d.size(4), 2))],
        lambda x, num, axis: tuple(np.moveaxis(x, axis, 0)),
        NUMBERS,
        {"num": 2, "axis": 1},
        gradient=X,
    ),
    Op(
        "Split",
        lambda d: [*ints(2), block(d)],
        lambda axis, x, num_split: tuple(np.split(x, num_split, axis)),
        "float32 float16",
        {"num_split": 2},
        gradient=(1,),
    ),
    Op(
        "SplitV",
        lambda d: [block(d), np.int64([1, 0, -1]), *ints(-1)],
        lambda x, sizes, axis, num_split: tuple(np.split(x, np.cumsum(sizes[:-1]), axis)),
        NUMBERS,
        {"num_split": 3},
        gradient=X,
    ),
    of_block("Tile", np.tile, [2, 1, 1], gradient=X),
    of_block("Pad", np.pad, [[0, 0], [2, 1], [0, 1]], gradient=X),
    Op(
        "PadV2",
        lambda d: [d.moved((2, 3, 4)), *ints(PADDINGS), d.values(())],
        lambda x, paddings, value: np.pad(x, paddings, constant_values=value),
        NUMBERS,
        gradient=X,
    ),
    Op(
        "MirrorPad",
        lambda d: [d.moved((2, d.size(3))), *ints(PADDINGS[:2])],
        mirrored,
        NUMBERS,
        never="empty",  # there is nothing to mirror
        gradient=X,
        **MIRRORS,
    ),
    Op(
        "MirrorPadGrad",
        lambda d: [d.values((3, 6, 3)), *ints(PADDINGS)],
        unmirrored,
        gradient=X,
        **MIRRORS,
    ),
    Op(
        "Squeeze",
        lambda d: [d.moved((1, d.size(), 1, 2))],
        lambda x, squeeze_dims: x.squeeze(tuple(squeeze_dims) or None),
        NUMBERS,
        {"squeeze_dims": [-2]},
        also={"all": {"squeeze_dims": []}},
        gradient=X,
    ),
    Op(
        "ExpandDims",
        lambda d: [d.moved(d.shape), *ints(-1)],
        lambda x, axis: x[..., None],
        NUMBERS,
        gradient=X,
    ),
    of_block(
        "Roll",
        lambda x, shift, axis: np.roll(x, tuple(shift), tuple(axis)),
        [-1, 5],
        [1, 2],
        gradient=X,
    ),
    Op(
        "ConjugateTranspose",
        lambda d: [d.values((d.few(2), d.size(), d.few(4, 2))), *ints([2, 0, 1])],
        lambda x, order: x.transpose(order).conj(),
        "complex64",
    ),
    Op(
        "Reverse",
        lambda d: [block(d), np.array([True, True, False])],
        lambda x, _: x[::-1, ::-1],
        NUMBERS,
    ),
    Op(
        "ReverseSequence",
        lambda d: [d.moved((4, 2, 3)), np.int64([4, 0, 2])],
        reversed_sequences,
        NUMBERS,
        {"seq_dim": 0, "batch_dim": 2},
        gradient=X,
    ),
    Op(
        "StridedSliceGrad",
        lambda d: [*ints([2, d.size(), 4]), *SLICE, d.values((d.size(), 2))],
        slice_gradient,
        attrs=MASKS,
        never="long",  # large, and no other code than StridedSlice's
    ),
    Op(
        "TensorStridedSliceUpdate",
        lambda d: [d.moved((2, 3, 4)), *SLICE, d.values((3, 2))],
        updated,
        NUMBERS,
        MASKS,
    ),
    Op(
        "SpaceToDepth",
        lambda d: [d.moved((d.few(2), d.few(4, 2), 2 * d.size(), d.few(2)))],
        space_to_depth,
        "float32 uint8",
        {"block_size": 2},
        gradient=X,
    ),
    Op(
        "DepthToSpace",
        lambda d: [d.moved((d.few(2), d.few(2), d.size(), d.few(8, 4)))],
        depth_to_space,
        "float32 float16",
        {"block_size": 2},
        gradient=X,
    ),
    Op(
        "SpaceToBatchND",
        lambda d: [d.moved((d.few(2), 2 * d.size() + 1, d.few(2))), *BLOCKS],
        space_to_batch,
        gradient=X,
    ),
    Op(
        "BatchToSpaceND",
        lambda d: [d.moved((d.few(4, 2), d.size() + 2, d.few(2))), *BLOCKS],
        batch_to_space,
        gradient=X,
    ),
    Op(
        "Range",
        lambda d: list(np.array([5, 5 - 2 * d.size(), -2], d.dtype)),
        np.arange,
        "float32 int32 int64",
    ),
    Op(
        "LinSpace",
        lambda d: [*np.array([-1, 2.5], d.dtype), *ints(d.size(6))],
        np.linspace,
        sums=1,
        never="empty",
    ),
    Op(
        "BroadcastArgs",
        lambda d: ints([2, 1, 3], [4, 1]),
        lambda *shapes: np.array(np.broadcast_shapes(*shapes)),
        "int32",
    ),
    Op(
        "BroadcastGradientArgs",
        lambda d: ints([2, 1, 3], [4, 1]),
        lambda *_: (np.array([1]), np.array([0, 2])),  # the axes along which each was repeated
        "int32",
    ),
    Op(
        "ConcatOffset",
        lambda d: [*ints(1), ints([2, 3], [2, 5], [2, 1])],
        lambda *_: tuple(np.array([[0, 0], [0, 3], [0, 8]])),
        "int32",
    ),
    Op(
        "InvertPermutation",
        lambda d: [np.argsort(d.distinct((d.size(5),))).astype(d.dtype)],
        np.argsort,
        "int32",
    ),
]
