"""Convolutions and pooling, with their gradients. Every layout is channels last.

Each is worked out from `windows`, which says what elements of the input a window holds.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .drawing import LONG
from .entry import HALVES, Op, ints


def windows(shape, sizes, strides, padding, dilations=None, explicit_paddings=()):
    """Flat indices into such an array, as [batch, *place, element, channel]; -1 is padding."""
    axes = range(1, len(shape) - 1)
    rates = dilations[1:-1] if dilations else [1] * len(axes)
    spans = [(size - 1) * rate + 1 for size, rate in zip(sizes, rates, strict=True)]
    pads = np.reshape(explicit_paddings or [0, 0] * len(shape), (-1, 2))
    for axis, span in zip(axes, spans, strict=True) if padding == b"SAME" else ():
        needed = max(span - 1 - (shape[axis] - 1) % strides[axis], 0)
        pads[axis] = needed // 2, needed - needed // 2
    padded = np.pad(np.arange(math.prod(shape)).reshape(shape), pads, constant_values=-1)
    steps = [slice(None, None, step) for step in (*strides, *rates)]
    view = sliding_window_view(padded, spans, tuple(axes))[tuple(steps)]
    return view.reshape(*view.shape[: len(shape)], math.prod(sizes)).swapaxes(-1, -2)


def taken(x, indices, padding=0):
    return np.append(x, padding)[indices]


def spread(values, indices, shape):
    """The reverse of `taken`: each element gets the sum of the values that it gave."""
    values, count = np.broadcast_to(values, indices.shape), math.prod(shape)
    return np.bincount(indices.ravel() + 1, values.ravel(), count + 1)[1:].reshape(shape)


def convolution(
    forward, by_input, by_filter, x_shape, filter_shape, dtypes, attrs, also, depthwise=False
):
    """The op and its two gradient ops. `x_shape` and `filter_shape` take a Draw."""
    results = "...co" if depthwise else "...o"  # e is an element of a window, c a channel

    def flat(filter):
        return filter.reshape(-1, *filter.shape[-2:])

    def unpacked(gradient, filter_shape):
        return gradient.reshape(*gradient.shape[:-1], *filter_shape[-1 - depthwise :])

    def convolve(x, filter, **attrs):
        if (groups := x.shape[-1] // filter.shape[-2]) > 1:
            pairs = zip(np.split(x, groups, -1), np.split(filter, groups, -1), strict=True)
            return np.concatenate([convolve(*pair, **attrs) for pair in pairs], -1)
        patches = taken(x, windows(x.shape, filter.shape[:-2], **attrs))
        y = np.einsum(f"...ec,eco->{results}", patches, flat(filter))
        return y.reshape(*patches.shape[:-2], math.prod(filter.shape[-1 - depthwise :]))

    def input_gradient(shape, filter, gradient, **attrs):
        patches = np.einsum(f"{results},eco->...ec", unpacked(gradient, filter.shape), flat(filter))
        return spread(patches, windows(tuple(shape), filter.shape[:-2], **attrs), tuple(shape))

    def filter_gradient(x, shape, gradient, **attrs):
        patches = taken(x, windows(x.shape, shape[:-2], **attrs))
        each = np.einsum(f"...ec,{results}->...eco", patches, unpacked(gradient, shape))
        return each.reshape(-1, *shape).sum(0)

    def gradient(d):
        places = windows(x_shape(d), filter_shape(d)[:-2], **d.attrs).shape[:-2]
        return d.values((*places, math.prod(filter_shape(d)[-1 - depthwise :])), -1, 1)

    def x(d):
        return d.values(x_shape(d), -1, 1)

    def filter(d):
        return d.values(filter_shape(d), -1, 1)

    def operands(d):
        if forward == "Conv2D" and d.is_at("grouped"):
            return [d.values((1, 4, 5, 4), -1, 1), d.values((2, 3, 2, 6), -1, 1)]
        if forward == "Conv2D" and d.is_at("many_filters"):
            return [d.values((1, 1, 1, 2), -1, 1), d.values((1, 1, 2, LONG), -1, 1)]
        return [x(d), filter(d)]

    # Without oneDNN, the CPU has no dilated gradients.
    paddings = {name: changed for name, changed in also.items() if "dilations" not in changed}
    gradient_by = () if forward == "Conv3D" else (0, 1)
    common = {"dtypes": dtypes, "attrs": attrs, "sums": 4}
    return [
        Op(
            forward,
            operands,
            convolve,
            also=also,
            gradient=gradient_by,
            **common,
        ),
        Op(
            by_input,
            lambda d: [*ints(x_shape(d)), filter(d), gradient(d)],
            input_gradient,
            also=paddings,
            gradient=(1, 2) * (forward == "Conv2D"),
            **common,
        ),
        Op(
            by_filter,
            lambda d: [x(d), *ints(filter_shape(d)), gradient(d)],
            filter_gradient,
            also=paddings,
            **common,
        ),
    ]


def pool_windows(shape, ksize, strides, padding):
    return windows(tuple(shape), list(ksize[1:-1]), list(strides), padding)


def largest(x, ksize, strides, padding):
    """The flat index of each window's largest element."""
    indices = pool_windows(x.shape, ksize, strides, padding)
    best = taken(x, indices, -np.inf).argmax(-2)[..., None, :]
    return np.take_along_axis(indices, best, -2)[..., 0, :]


def max_pool(x, *operands, **attrs):
    return x.ravel()[largest(x, *operands, **attrs)]


def max_pool_gradient(x, y, gradient, *operands, **attrs):
    return spread(gradient, largest(x, *operands, **attrs), x.shape)


def max_pool_with_places(x, include_batch_in_index, **attrs):
    places = largest(x, **attrs)
    return x.ravel()[places], places if include_batch_in_index else places % x[0].size


def average_pool(x, **attrs):
    indices = pool_windows(x.shape, **attrs)
    return taken(x, indices).sum(-2) / (indices >= 0).sum(-2)


def average_pool_gradient(shape, gradient, **attrs):
    indices = pool_windows(shape, **attrs)
    return spread((gradient / (indices >= 0).sum(-2))[..., None, :], indices, tuple(shape))


def pooling(suffix, shape, attrs):
    """MaxPool, AvgPool and their gradient ops."""
    also = {"valid": {"padding": b"VALID"}}

    def averaged(d):
        return [*ints(shape(d)), d.values(pool_windows(shape(d), **attrs)[..., 0, :].shape)]

    return [
        Op(
            f"MaxPool{suffix}",
            lambda d: [d.distinct(shape(d))],
            max_pool,
            "float32" if suffix else HALVES,
            attrs,
            also,
            gradient=(0,),
        ),
        Op(
            f"MaxPool{suffix}Grad",
            lambda d: pooled(d, shape(d), attrs),
            max_pool_gradient,
            "float32",
            attrs,
            rounds=1,
        ),
        Op(
            f"AvgPool{suffix}",
            lambda d: [d.values(shape(d))],
            average_pool,
            "float32",
            attrs,
            also,
            sums=1,
            gradient=(0,),
        ),
        Op(f"AvgPool{suffix}Grad", averaged, average_pool_gradient, "float32", attrs, sums=1),
    ]


def pooled(d, shape, attrs):
    """An input, its MaxPool, and a gradient for that."""
    y = max_pool(x := d.distinct(shape), **attrs).astype(d.dtype)
    return [x, y, d.values(y.shape)]


def pooled_with_places(d):
    x, _, gradient = pooled(d, PICTURE, POOL)
    return [x, gradient, largest(x, **POOL).astype(np.int64)]


def patches(x, ksizes, strides, rates, padding):
    held = taken(x, windows(x.shape, ksizes[1:-1], strides, padding, rates))
    return held.reshape(*held.shape[:-2], held.shape[-2] * held.shape[-1])


def dilation(x, filter, strides, rates, padding):
    held = taken(x, windows(x.shape, filter.shape[:-1], strides, padding, rates), -np.inf)
    return (held + filter.reshape(-1, filter.shape[-1])).max(-2)


def picture(d):
    """Its batch is what may be empty, and its width what may be long."""
    free = d.size(5)
    return (d.few(2) if free else 0), d.few(4), free or 5, d.few(2)


def volume(d):
    return 1, 3, 2, 4, 2


PICTURE = (2, 4, 5, 2)
POOL = {"ksize": [1, 3, 2, 1], "strides": [1, 2, 1, 1], "padding": b"SAME"}
POOL_OPERANDS = ints(POOL["ksize"], POOL["strides"])
WITH_PLACES = POOL | {"include_batch_in_index": True}
DILATED = {"strides": [1, 1, 1, 1], "dilations": [1, 2, 1, 1]}
EXPLICIT = {"padding": b"EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 2, 1, 0, 0]}
VALID = {"valid": {"padding": b"VALID"}}
SLIDING = {"strides": [1, 1, 2, 1], "rates": [1, 2, 1, 1], "padding": b"SAME"}

OPS = [
    *convolution(
        *("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"),
        picture,
        lambda d: (d.few(2), 3, d.few(2), d.few(3)),
        "float32 float64 float16",
        {"strides": [1, 2, 1, 1], "padding": b"SAME"},
        VALID | {"dilated": DILATED, "explicit": EXPLICIT},
    ),
    *convolution(
        "DepthwiseConv2dNative",
        *("DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter"),
        picture,
        lambda d: (d.few(2), 3, d.few(2), d.few(3)),
        "float32 float64",
        {"strides": [1, 2, 2, 1], "padding": b"SAME"},
        VALID | {"explicit": EXPLICIT},
        depthwise=True,
    ),
    *convolution(
        *("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"),
        volume,
        lambda d: (2, 1, 3, 2, 3),
        "float32 float64",
        {"strides": [1, 2, 1, 2, 1], "padding": b"SAME"},
        VALID,
    ),
    *pooling("", picture, POOL),
    *pooling(
        "3D", volume, {"ksize": [1, 2, 1, 3, 1], "strides": [1, 2, 1, 1, 1], "padding": b"SAME"}
    ),
    Op(
        "MaxPoolV2",
        lambda d: [d.distinct(picture(d)), *POOL_OPERANDS],
        max_pool,
        HALVES,
        {"padding": b"SAME"},
        gradient=(0,),
    ),
    Op(
        "MaxPoolGradV2",
        lambda d: [*pooled(d, PICTURE, POOL), *POOL_OPERANDS],
        max_pool_gradient,
        "float32",
        {"padding": b"SAME"},
        rounds=1,
    ),
    Op(
        "MaxPoolWithArgmax",
        lambda d: [d.distinct(PICTURE)],
        max_pool_with_places,
        HALVES,
        WITH_PLACES,
        {"within_image": {"include_batch_in_index": False}},
    ),
    Op(
        "MaxPoolGradWithArgmax",
        pooled_with_places,
        lambda x, gradient, places, **_: spread(gradient, places, x.shape),
        "float32",
        WITH_PLACES,
        rounds=1,
    ),
    Op(
        "ExtractImagePatches",
        lambda d: [d.values(PICTURE)],
        patches,
        HALVES,
        SLIDING | {"ksizes": [1, 2, 3, 1]},
        VALID,
    ),
    Op(
        "Dilation2D",
        lambda d: [d.values(PICTURE), d.values((2, 3, 2))],
        dilation,
        HALVES,
        SLIDING,
        VALID,
    ),
]
