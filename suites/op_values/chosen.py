"""Chosen values for the ops that are tried on every dtype: limits, zeros, NaN and infinities.

Subnormal numbers appear only where values are moved, since TensorFlow flushes them to zero in
arithmetic. Results that are unspecified are left out.
"""

import numpy as np

inf, nan = np.inf, np.nan


def by_kind(dtype, floats, signed, unsigned=None):
    """A 2 by 5 array. `floats` gets the type's largest value; the others its two limits."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        values = floats(np.finfo(dtype).max)
    elif dtype.kind == "c":  # finite, since NaN and infinity are unspecified for complex numbers
        values = np.array(signed(-9, 8)) + 1j * np.array([2, -1, 3, 1, -2, 4, -3, 2, 1, -4])
    elif dtype.kind == "b":
        values = [value % 2 for value in signed(0, 1)]
    else:
        limits = np.iinfo(dtype)
        make = unsigned or (lambda *both: map(abs, signed(*both)))
        values = list((signed if dtype.kind == "i" else make)(limits.min, limits.max))
    return np.array(values, dtype).reshape(2, 5)


def left(dtype):
    return by_kind(
        dtype,
        lambda top: [1.5, -2.5, -0.0, 0.0, top, -top, inf, nan, 7, -inf],
        lambda low, high: [7, -7, 0, 5, high, low, -3, 1, 6, high - 1],
    )


def right(dtype):
    return by_kind(
        dtype,
        lambda top: [0.5, 4, 3, -2, top, 2, -1, 1, 7, 0.25],
        lambda low, high: [2, 2, 3, -3, high, 3, -3, 4, low + 2, 1],
    )


def moderate(dtype):
    """For functions whose accuracy near the limits is not promised."""
    if np.dtype(dtype).kind == "c":
        return (left(dtype) / 8).astype(dtype)
    values = [0.75, -2.5, -0.0, 3.5, 0.125, -0.375, inf, -inf, nan, 1.25]
    return by_kind(dtype, lambda top: values, lambda low, high: range(10))


def small(dtype):
    """Whole numbers whose sums and products are exact in any order, and at any precision."""
    values = [3, -1, 2, 0, 5, -4, 1, 6, -2, 7]
    return by_kind(dtype, lambda top: values, lambda low, high: values)


def finite(make):
    return lambda dtype: np.nan_to_num(make(dtype), nan=-1.25, posinf=9.5, neginf=-9.5)


def dividends(dtype):
    values = [7.5, -7.5, 0.25, 5, 9, -1, -3.5, 1, 100, 13]
    return by_kind(
        dtype, lambda top: values, lambda low, high: [7, -7, 0, 5, high, low, -3, 1, 6, 9]
    )


def divisors(dtype):
    values = [2, 2, 4, -4, 2, 8, -2, -4, 8, 4]
    return by_kind(dtype, lambda top: values, lambda *_: [2, 2, 3, -3, 2, 3, -2, -4, 5, 4])


def shifts(dtype):
    widest = np.dtype(dtype).itemsize * 8 - 1
    return np.array([[0, 1, 2, 3, 1], [2, widest, widest, 4, 5]]).astype(dtype)
