"""Ops that take indices: gathers, scatters, segments and sparse tensors."""

import numpy as np

from ..samples import extremes
from .entry import FLOATS, MEASURED, NUMBERS, Op, ints


def gather(x, indices, axis, batch_dims=0):
    return np.take_along_axis(x, indices, axis) if batch_dims else np.take(x, indices, axis)


def gathering(d):
    columns = d.few(4, d.size(4) or 4)
    return [
        d.listed(extremes, shape=(2, columns)),
        far_indices(d, (2, d.size(3)), columns),
        *ints(1),
    ]


def far_indices(d, shape, stop):
    """Drawn ones, counted from the end, so that a long axis is read past 16 bits."""
    return np.asarray(stop - 1 - d.integers(shape, min(stop, 2**15)), np.int32)


def at(indices):
    return tuple(np.moveaxis(indices, -1, 0))


def scattered(combine):
    """`combine` is a ufunc, or None for an update."""

    def oracle(x, indices, updates):
        x = x.copy()
        if combine:
            combine.at(x, at(indices), updates)
        else:
            x[at(indices)] = updates
        return x

    return oracle


def scattering(d, repeats=True):
    """Rows and their updates. Which update of a repeated index wins is unspecified."""
    count = d.size(4)
    rows = far_indices(d, (count,), count + 1) if repeats else np.int32(np.arange(count, 0, -1))
    return [d.values((count + 1, d.few(2))), rows[:, None], d.values((count, d.few(2)))]


def segmented(combine, nothing):
    def oracle(x, ids, count=None):
        count = ids.max(initial=-1) + 1 if count is None else count
        totals = np.full((count, *x.shape[1:]), nothing, float)
        combine.at(totals, ids[ids >= 0], x[ids >= 0])
        return totals

    return oracle


segment_sum = segmented(np.add, 0)


def segment_mean(x, ids, power=1):
    return segment_sum(x, ids) / np.maximum(segment_sum(np.ones_like(x), ids), 1) ** power


def sorted_ids(d):
    """Segments of two and three rows."""
    return np.int32(2 * np.arange(d.size(7)) // 5)


def segment(name, oracle, dtypes=FLOATS, **rest):
    return Op(
        name, lambda d: [d.values((d.size(7), d.few(2))), sorted_ids(d)], oracle, dtypes, **rest
    )


def unsorted(name, combine, nothing, **rest):
    def inputs(d):
        """Every segment gets a row, and one row is dropped."""
        ids = np.append(sorted_ids(d), -1)[::-1].astype(np.int32)
        return [d.distinct((ids.size, d.few(2))), ids, *ints(ids.max() + 1)]

    return Op(name, inputs, segmented(combine, nothing), **rest)


def sparse_segment(name, power):
    """The op that looks up embeddings and combines them, and its gradient."""

    def forward(x, indices, ids):
        return segment_mean(x[indices], ids, power)

    def backward(gradient, indices, ids, rows):
        return segment_sum((gradient / np.bincount(ids)[:, None] ** power)[ids], indices, rows)

    return [
        Op(
            name,
            lambda d: [d.values((5, d.few(2))), d.integers((d.size(7),), 5), sorted_ids(d)],
            forward,
            sums=1,
        ),
        Op(
            f"{name}Grad",
            lambda d: [
                d.values((3, 2)),
                d.integers((7,), 5),
                np.int32([0, 0, 0, 1, 2, 2, 2]),
                *ints(5),
            ],
            backward,
            sums=1,
        ),
    ]


def stitching(d):
    places = np.int32(np.argsort(d.integers((d.size(4) + 1,), 99), kind="stable"))
    return [[places[1:], places[0]], [d.values((places.size - 1, d.few(2))), d.values((d.few(2),))]]


def stitched(places, parts):
    return np.vstack(parts)[np.argsort(np.hstack(places))]


def dense(indices, values, shape, default=0):
    return scattered(None)(np.full(shape, default, values.dtype), indices, values)


def sparse_product(indices, values, shape, other, adjoint_a, adjoint_b):
    return dense(indices, values, shape).T @ other.T


SPARSE = np.int64([[0, 1], [0, 3], [2, 0], [2, 2]])

OPS = [
    Op("GatherV2", gathering, gather, MEASURED, also={"batched": {"batch_dims": 1}}, gradient=(0,)),
    Op(
        "Gather",
        lambda d: [d.moved((5, 2)), d.integers(d.shape, 5)],
        lambda x, indices: x[indices],
        "float32 string",
    ),
    Op(
        "GatherNd",
        lambda d: [d.moved((3, 4, 2)), d.integers((d.size(5), 2), 3)],
        lambda x, indices: x[at(indices)],
        NUMBERS,
        gradient=(0,),
    ),
    Op(
        "ScatterNd",
        lambda d: [*(parts := scattering(d))[1:], *ints(parts[0].shape)],
        lambda indices, updates, shape: scattered(np.add)(np.zeros(shape), indices, updates),
        NUMBERS,
        gradient=(1,),
    ),
    Op("TensorScatterUpdate", lambda d: scattering(d, repeats=False), scattered(None), NUMBERS),
    Op("TensorScatterAdd", scattering, scattered(np.add), NUMBERS),
    Op("TensorScatterSub", scattering, scattered(np.subtract), NUMBERS),
    Op("TensorScatterMax", scattering, scattered(np.maximum)),
    Op("TensorScatterMin", scattering, scattered(np.minimum)),
    Op(
        "DynamicPartition",
        lambda d: [d.moved((d.size(6), d.few(2))), 2 * d.integers((d.size(6),), 2)],
        lambda x, ids, num_partitions: tuple(x[ids == n] for n in range(num_partitions)),
        attrs={"num_partitions": 3},
        gradient=(0,),
    ),
    Op("DynamicStitch", stitching, stitched, NUMBERS),
    segment("SegmentSum", segment_sum, NUMBERS, gradient=(0,)),
    segment("SegmentMean", segment_mean, sums=1),
    segment("SegmentMax", segmented(np.maximum, -np.inf)),
    segment("SegmentMin", segmented(np.minimum, np.inf)),
    segment("SegmentProd", segmented(np.multiply, 1)),
    unsorted("UnsortedSegmentSum", np.add, 0, gradient=(0,)),
    unsorted("UnsortedSegmentMax", np.maximum, -np.inf, gradient=(0,)),
    unsorted("UnsortedSegmentMin", np.minimum, np.inf, gradient=(0,)),
    unsorted("UnsortedSegmentProd", np.multiply, 1, rounds=1),
    *sparse_segment("SparseSegmentSum", 0),
    *sparse_segment("SparseSegmentMean", 1),
    *sparse_segment("SparseSegmentSqrtN", 0.5),
    Op(
        "SparseToDense",
        lambda d: [SPARSE[::-1], np.int64([3, 4]), d.values((4,)), d.values(())],
        lambda indices, shape, values, default, validate_indices: dense(
            indices, values, shape, default
        ),
        NUMBERS,
        {"validate_indices": False},
    ),
    Op(
        "SparseTensorDenseMatMul",
        lambda d: [SPARSE, d.values((4,)), np.int64([3, 4]), d.values((d.size(2), 3))],
        sparse_product,
        attrs={"adjoint_a": True, "adjoint_b": True},
        sums=1,
    ),
]
