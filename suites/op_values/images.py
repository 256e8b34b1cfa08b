"""Resizing images, changing their colours, and choosing among boxes."""

import colorsys

import numpy as np

from .entry import HALVES, Op, ints

HALF_PIXELS = {"half_pixel_centers": True}
SAMPLINGS = {
    "corners": {"half_pixel_centers": False, "align_corners": True},
    "legacy": {"half_pixel_centers": False},
}
OLD, NEW = (3, 4), (5, 3)


def places(old, new, half_pixel_centers, align_corners=False):
    """Where each new pixel's centre is among the old ones."""
    if align_corners:
        return np.linspace(0, old - 1, new)
    shift = 0.5 * half_pixel_centers
    return (np.arange(new) + shift) * old / new - shift


def linear_weights(at, old):
    return np.maximum(1 - abs(np.clip(at, 0, old - 1)[:, None] - np.arange(old)), 0)


def bilinear(old, new, **sampling):
    return linear_weights(places(old, new, **sampling), old)


def nearest(old, new, **sampling):
    rounding = 0.5 if any(sampling.values()) else 0
    chosen = np.floor(places(old, new, **sampling) + rounding + 1e-9)
    return linear_weights(chosen, old)


def by_area(old, new):
    edges, pixels = np.arange(new + 1)[:, None] * old / new, np.arange(old)
    return np.diff(np.clip(edges - pixels, 0, 1), axis=0) * new / old


def resized(weights):
    def oracle(x, size, **sampling):
        rows, columns = (weights(x.shape[1 + n], size[n], **sampling) for n in (0, 1))
        return np.einsum("yi,xj,nijc->nyxc", rows, columns, x)

    return oracle


def unresized(weights):
    def oracle(gradient, original, **sampling):
        size = original.shape[1:3] if original.ndim > 1 else original
        return resized(lambda new, old, **how: weights(old, new, **how).T)(
            gradient, size, **sampling
        )

    return oracle


def resizing(d):
    """The channels are the long axis, since a place past 65,536 is not exact in float32."""
    if d.size() > 3:
        return [d.values((1, 1, 2, d.size())), *ints([1, 3])]
    return [d.values((d.size(2), *OLD, 2)), *ints(NEW)]


def cropped(x, boxes, images, size, method, extrapolation_value):
    def crop(box, image):
        at = [np.linspace(*box[n::2], size[n]) * (x.shape[1 + n] - 1) for n in (0, 1)]
        rows, columns = (linear_weights(at[n], x.shape[1 + n]) for n in (0, 1))
        inside = np.outer(*((at[n] >= 0) & (at[n] <= x.shape[1 + n] - 1) for n in (0, 1)))
        pixels = np.einsum("yi,xj,ijc->yxc", rows, columns, x[image])
        return np.where(inside[..., None], pixels, extrapolation_value)

    return np.array(list(map(crop, boxes, images)))


def each_pixel(convert):
    return lambda x: np.apply_along_axis(lambda pixel: convert(*pixel), -1, x)


to_hsv, to_rgb = each_pixel(colorsys.rgb_to_hsv), each_pixel(colorsys.hsv_to_rgb)


def hue_turned(x, turn):
    hsv = to_hsv(x)
    hsv[..., 0] = (hsv[..., 0] + turn) % 1
    return to_rgb(hsv)


def saturated(x, factor):
    hsv = to_hsv(x)
    hsv[..., 1] = np.minimum(hsv[..., 1] * factor, 1)
    return to_rgb(hsv)


def contrasted(x, factor):
    mean = x.mean((1, 2), keepdims=True)
    return mean + factor * (x - mean)


def colours(*operands):
    return lambda d: [d.values((2, 2, 3, 3), 0, 1), *map(np.float32, operands)]


def suppressed(boxes, scores, most, overlap, least_score):
    def overlap_of(a, b):
        shared = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0).prod()
        return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)

    kept = []
    for n in np.argsort(-scores):
        if scores[n] > least_score and all(overlap_of(boxes[n], boxes[k]) <= overlap for k in kept):
            kept.append(n)
    return np.array(kept[:most], int)


def scored_boxes(d):
    corners = d.values((12, 2), 0, 2)
    boxes = np.hstack([corners, corners + d.values((12, 2), 1, 2)])
    return [boxes, d.distinct((12,)), *ints(2 if d.is_at("few") else 9), *np.float32([0.3, 0])]


BOXES = np.float32([[0.125, 0.25, 0.875, 0.75], [0.75, -0.375, 0.25, 0.875]])

OPS = [
    Op(
        "ResizeBilinear",
        resizing,
        resized(bilinear),
        "float32 uint8",
        HALF_PIXELS,
        SAMPLINGS,
        sums=1,
        gradient=(0,),
    ),
    Op(
        "ResizeNearestNeighbor",
        resizing,
        resized(nearest),
        HALVES,
        HALF_PIXELS,
        SAMPLINGS,
        gradient=(0,),
    ),
    Op("ResizeArea", lambda d: [d.values((2, *OLD, 2)), *ints(NEW)], resized(by_area), sums=2),
    Op(
        "ResizeBilinearGrad",
        lambda d: [d.values((2, *NEW, 2)), d.values((2, *OLD, 2))],
        unresized(bilinear),
        "float32",
        HALF_PIXELS,
        SAMPLINGS,
        sums=1,
    ),
    Op(
        "ResizeNearestNeighborGrad",
        lambda d: [d.values((2, *NEW, 2)), *ints(OLD)],
        unresized(nearest),
        HALVES,
        HALF_PIXELS,
        SAMPLINGS,
        sums=1,
    ),
    Op(
        "CropAndResize",
        lambda d: [d.values((2, *OLD, 2)), BOXES, *ints([1, 0], [2, 3])],
        cropped,
        attrs={"method": b"bilinear", "extrapolation_value": 9.5},
        sums=1,
        gradient=(0,),
    ),
    Op("RGBToHSV", colours(), to_hsv, sums=1),
    Op("HSVToRGB", colours(), to_rgb, sums=1),
    Op("AdjustHue", colours(0.25), hue_turned, "float32", sums=2),
    Op("AdjustSaturation", colours(1.5), saturated, "float32", sums=2),
    Op("AdjustContrastv2", colours(1.5), contrasted, "float32", sums=1),
    Op("NonMaxSuppressionV3", scored_boxes, suppressed, "float32"),
]
