"""Comparing arrays in an assert: dtype, shape and values all count."""

import functools
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..contract.values import Array, dtype_name

_SHOWN_ELEMENTS = 12


def describe(array: Array) -> str:
    header = f"{dtype_name(array)}{list(array.shape)}"
    if array.size > _SHOWN_ELEMENTS or array.ndim > 3:
        shown = ", ".join(map(_spell, array.ravel()[:_SHOWN_ELEMENTS]))
        return f"{header} {shown}{', …' if array.size > _SHOWN_ELEMENTS else ''}"
    return f"{header} {_nest(array)}" if array.size else header


def _nest(array: Any) -> str:
    if not isinstance(array, np.ndarray):
        return _spell(array)
    return f"[{', '.join(map(_nest, array))}]" if array.ndim else _spell(array[()])


def _spell(element: Any) -> str:
    if isinstance(element, bytes):
        return repr(bytes(element[:30])) + (f"…({len(element)} bytes)" if element[30:] else "")
    return str(element)


class ArrayMatcher:
    __array_ufunc__ = None  # makes `array == matcher` ask the matcher

    def __init__(self, expected: ArrayLike, relative: float | None, absolute: float) -> None:
        self.expected = np.asarray(expected, object if isinstance(expected, bytes) else None)
        self._relative, self._absolute = relative, absolute
        self._matched: object = None  # the array that last did, which is asked about again

    def __eq__(self, observed: object) -> bool:
        if self._comparable(observed) and (
            self._has_same_bytes(observed) or self._matches(np.asarray(observed)).all()
        ):
            self._matched = observed
            return True
        return False

    def __repr__(self) -> str:
        return self._description

    @functools.cached_property
    def _description(self) -> str:
        bounds = {"relative": self._relative, "absolute": self._absolute}
        within = " + ".join(f"{bound:g} {kind}" for kind, bound in bounds.items() if bound)
        return describe(self.expected) + (f" within {within}" if within else "")

    def first_difference(self, observed: Any) -> str:
        """Where the values part, since a long array is not shown whole."""
        if observed is self._matched or not self._comparable(observed) or self == observed:
            return ""
        at = tuple(np.argwhere(np.atleast_1d(~self._matches(observed)))[0].tolist())
        got, wanted = np.atleast_1d(observed)[at], np.atleast_1d(self.expected)[at]
        return f" (at {list(at)}: {_spell(got)}, not {_spell(wanted)})" if observed.ndim else ""

    def aspect_unlike(self, observed: Any) -> Literal["dtype", "shape", "value"]:
        """The first of these in which the observed array may differ."""
        if getattr(observed, "dtype", self.expected.dtype) != self.expected.dtype:
            return "dtype"
        return "value" if np.shape(observed) == self.expected.shape else "shape"

    def _comparable(self, observed: object) -> bool:
        wanted = self.expected.dtype, self.expected.shape
        return isinstance(observed, np.ndarray) and (observed.dtype, observed.shape) == wanted

    def _has_same_bytes(self, observed: Any) -> bool:
        """The usual way to match, and far quicker to see."""
        return not observed.dtype.hasobject and observed.tobytes() == self.expected.tobytes()

    def _matches(self, observed: Array) -> Array:
        if observed.dtype.kind in "Obiu":
            return np.asarray(observed == self.expected)
        with np.errstate(all="ignore"):
            wide = np.complex128 if observed.dtype.kind == "c" else np.float64
            got, wanted = observed.astype(wide), self.expected.astype(wide)
            if self._relative is not None:
                return np.asarray(np.isclose(got, wanted, self._relative, self._absolute, True))
            return _identical(got.real, wanted.real) & _identical(got.imag, wanted.imag)


def _identical(got: Array, wanted: Array) -> Array:
    same = (got == wanted) & (np.signbit(got) == np.signbit(wanted))
    return np.asarray(same | (np.isnan(got) & np.isnan(wanted)))


def exactly(expected: ArrayLike) -> ArrayMatcher:
    """NaN matches NaN, and zero only the zero of its sign."""
    return ArrayMatcher(expected, None, 0)


def close_to(expected: ArrayLike, relative: float = 0, absolute: float = 0) -> ArrayMatcher:
    return ArrayMatcher(expected, relative, absolute)
