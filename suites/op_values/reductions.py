"""Reductions, scans, searches and counts."""

import numpy as np

from .chosen import small
from .entry import FLOATS, HALVES, MEASURED, NUMBERS, Op, ints

X = (0,)


def shape(d):
    return d.few(2), d.size(3), d.few(7, 2)


def reduction(name, reduce, dtypes=FLOATS, draw=lambda d: d.with_specials(shape(d)), **rest):
    def oracle(x, axes, keep_dims):
        return reduce(x, axis=tuple(axes), keepdims=keep_dims)

    also = {"dropped": {"keep_dims": False}}
    return Op(
        name, lambda d: [draw(d), *ints([1, 0])], oracle, dtypes, {"keep_dims": True}, also, **rest
    )


def factors(d, shape):
    """Their products stay in range, however many they are."""
    x = d.values(shape, 0, 2)
    return np.where(np.arange(x.size)[::-1].reshape(shape) % 9973 < 24, x, 1).astype(x.dtype)


def mostly(truth):
    """So that the answer is not the same for every row, and hangs on the last element."""

    def draw(d):
        x = np.full(shape(d), truth)
        x.flat[x.size - 1 :] = not truth
        return x

    return draw


def scan(accumulate, nothing):
    def oracle(x, axis, exclusive=False, reverse=False):
        order = slice(None, None, -1 if reverse else 1)
        totals = accumulate(x[:, order], axis)
        if exclusive:
            totals = np.pad(totals, [(0, 0), (1, 0)], constant_values=nothing)[:, :-1]
        return totals[:, order]

    return oracle


def top_k(x, k, sorted):
    places = np.argsort(-x, kind="stable")[..., :k]
    return np.take_along_axis(x, places, -1), places


def ranking(d):
    """Sorting is TopKV2 of a whole row. Of equal values, the first comes first."""
    ties, whole = d.is_at("ties"), d.is_at("sorting")
    x = d.values((2, 40), -0.5, 0.5) if ties else d.distinct((2, d.size(37) + 3))
    return [x, *ints(40 if whole else 20)]


def summing(d):
    x = d.sprinkled(d.listed(small, shape=(2, d.size(5))))
    return [x, *ints([0 if d.is_at("first_axis") else 1])]


def bounds(side):
    def oracle(rows, values):
        return np.array([np.searchsorted(*pair, side) for pair in zip(rows, values, strict=True)])

    return oracle


def searched(d):
    return [np.sort(d.values((2, 7), -1, 1)), d.values((2, d.size(6)), -2, 2)]


def counted(bins, size, weights):
    """Without weights, which a GPU refuses."""
    return np.bincount(bins, minlength=size)[:size]


def histogram(x, limits, count):
    return np.histogram(np.clip(x, *limits), count, tuple(limits))[0]


def unique(x):
    values, firsts, places, counts = np.unique(x, True, True, True)
    order = np.argsort(firsts)
    return values[order], np.argsort(order)[places], counts[order]


SCANS = {"exclusive": {"exclusive": True}, "reverse": {"reverse": True}}
SCANS["both"] = SCANS["exclusive"] | SCANS["reverse"]

OPS = [
    Op(
        "Sum",
        summing,
        lambda x, axes, keep_dims=False: x.sum(tuple(axes), x.dtype, keepdims=keep_dims),
        MEASURED,
        also={"kept": {"keep_dims": True}},
        gradient=X,
    ),
    Op(
        "Cumsum",
        lambda d: [d.listed(small, shape=(2, d.size(5))), *ints(1)],
        scan(lambda x, axis: x.cumsum(axis, x.dtype), 0),
        MEASURED,
        also=SCANS,
        gradient=X,
    ),
    Op(
        "L2Loss",
        lambda d: [d.listed(small, -0.25, 0.25)],
        lambda x: (x * x).sum() / 2,
        MEASURED,
        rounds=1,
        gradient=X,
    ),
    reduction("Mean", np.mean, HALVES, sums=1, never="empty", gradient=X),
    reduction("Prod", np.prod, draw=lambda d: factors(d, shape(d)), rounds=10, gradient=X),
    reduction(
        "Max",
        lambda x, **how: x.max(initial=-np.inf, **how),
        HALVES,
        lambda d: d.sprinkled(d.distinct(shape(d))),
        gradient=X,
    ),
    reduction(
        "Min",
        lambda x, **how: x.min(initial=np.inf, **how),
        HALVES,
        lambda d: d.sprinkled(d.distinct(shape(d))),
        gradient=X,
    ),
    reduction("All", np.all, "bool", mostly(True)),
    reduction("Any", np.any, "bool", mostly(False)),
    reduction(
        "EuclideanNorm",
        lambda x, **how: np.sqrt((x * x).sum(**how)),
        draw=lambda d: d.values(shape(d), -0.25, 0.25),
        rounds=1,
    ),
    *(
        Op(
            name,
            lambda d: [d.distinct(shape(d)), *ints(-2)],
            find,
            HALVES,
            {"output_type": "int32"},
            never="empty",
        )
        for name, find in [("ArgMax", np.argmax), ("ArgMin", np.argmin)]
    ),
    Op(
        "Cumprod",
        lambda d: [factors(d, (2, d.size(5))), *ints(1)],
        scan(np.cumprod, 1),
        also=SCANS,
        rounds=20,
    ),
    Op(
        "CumulativeLogsumexp",
        lambda d: [d.values((2, 5)), *ints(1)],
        scan(np.logaddexp.accumulate, -np.inf),
        also={"reverse": SCANS["reverse"]},
        sums=2,
    ),
    Op(
        "TopKV2",
        ranking,
        top_k,
        NUMBERS,
        {"sorted": True},
        never="empty",
    ),
    Op("LowerBound", searched, bounds("left"), NUMBERS, {"out_type": "int64"}),
    Op("UpperBound", searched, bounds("right"), NUMBERS, {"out_type": "int64"}),
    Op(
        "Bucketize",
        lambda d: [d.values(d.shape)],
        lambda x, boundaries: np.searchsorted(boundaries, x, "right"),
        NUMBERS,
        {"boundaries": [-2.0, 0.5, 1.0, 3.0]},
    ),
    *(
        Op(
            name,
            lambda d: [d.integers((d.size(12),), 7), *ints(5), d.values((0,))],
            counted,
            "float32",
        )
        for name in ("Bincount", "DenseBincount")
    ),
    Op(
        "HistogramFixedWidth",
        lambda d: [d.values(d.shape), np.array([-2, 3], d.dtype), *ints(5)],
        histogram,
        attrs={"dtype": "int64"},
    ),
    Op(
        "Unique",
        lambda d: [d.values((d.size(9),), -1, 1)],
        lambda x: unique(x)[:2],
        NUMBERS,
        {"out_idx": "int64"},
    ),
    Op("UniqueWithCounts", lambda d: [d.values((d.size(9),), -1, 1)], unique, "int64 string"),
    Op("Where", lambda d: [d.values((2, d.size(5)), zeros=True)], np.argwhere, "bool float32"),
]
