"""Inputs for an op. What an entry asks of a `Draw` decides which edges the op then meets."""

import functools
import math

import numpy as np

from tfparity.cases import numpy_dtype

from ..samples import extremes

LONG = 2**16 + 1
SPECIAL = [np.nan, np.inf, -np.inf]
_WORDS = [b"", b"Tensor flow", b"a\0b", " é_Z9 ".encode(), b"x" * 23, b"42", b"Ab ab"]
_SHAPES = {"scalar": (), "empty": (2, 0), "long": (LONG,), "broadcast": (2, 1, 3)}
# The tenths of an array that the special values take, so that in two operands each meets a number
# and another of them.
_SPECIAL_TENTHS = [[0, 1, 2, 3, 4, 5], [6, 7, 8, 4, 5, 3]]


@functools.cache
def _noise():
    """NumPy keeps this generator's stream the same in every release."""
    return np.random.RandomState(12).randint(0, 2**15, 2**17 + 3, np.int16)


class Draw:
    """`edge` is "" for the usual inputs, or one of those that `edges` then names."""

    def __init__(self, dtype, edge="", attrs=None, smooth=False):
        self.dtype, self.edge, self.attrs, self.edges = dtype, edge, attrs or {}, {}
        self.smooth = smooth  # the op is to be differentiated at these values
        self._taken = self._with_specials = 0

    def _meets(self, *edges):
        self.edges.update(dict.fromkeys(edges))

    def is_at(self, edge):
        """For an edge of the entry's own. Ask on every path, or the edge will not be found."""
        self._meets(edge)
        return self.edge == edge

    @property
    def shape(self):
        """For an op that takes any shape."""
        self._meets("scalar", "empty", "long")
        return _SHAPES.get(self.edge, (2, 5))

    @property
    def other_shape(self):
        """One that broadcasts with `shape`."""
        self._meets("broadcast")
        return (4, 1) if self.edge == "broadcast" else self.shape

    def size(self, usual=3):
        """For an axis that may have any size."""
        self._meets("empty", "long")
        return {"empty": 0, "long": LONG}.get(self.edge, usual)

    def few(self, usual, least=1):
        """For the other axes, which shrink to keep a long array small."""
        return least if self.edge == "long" else usual

    def batch(self, *usual):
        """Leading axes that broadcast at that edge, and are absent otherwise."""
        self._meets("broadcast")
        return usual if self.edge == "broadcast" else ()

    def integers(self, shape, stop, start=0, dtype="int32"):
        count = math.prod(shape)
        noise = _noise()[self._taken :]
        self._taken += min(count, 101)
        noise = noise[:count] if count <= noise.size else np.resize(noise, count)
        return (noise.astype(dtype) % (stop - start) + start).reshape(shape)

    def values(self, shape, low=-4, high=4, zeros=False):
        """Odd sixteenths, or whole numbers: sums and products of a few are exact at any precision.

        None is a whole float or zero, where functions have kinks, unless `zeros` asks for some.
        """
        dtype = numpy_dtype(self.dtype)
        if dtype.kind == "O":
            return np.array(_WORDS, object)[self.integers(shape, len(_WORDS)), ...]
        if dtype.kind == "b":
            return np.asarray(self.integers(shape, 2), bool)
        if dtype.kind in "iu":
            low = max(math.ceil(low), 0) if dtype.kind == "u" else math.ceil(low)
            drawn = self.integers(shape, math.floor(high), low)
            drawn = drawn + (drawn >= 0)
        else:
            drawn = (self.integers(shape, int(8 * high), int(8 * low)) + 0.5) / 8
            if dtype.kind == "c":
                drawn = drawn + 1j * (self.integers(shape, 8, -8) + 0.5) / 8
        array = np.array(drawn, dtype)
        if zeros and not self.smooth:
            array.flat[::3] = 0
        return array

    def with_specials(self, shape, *bounds, **options):
        """As `values`, for an op whose result for NaN and the infinities is specified."""
        return self.sprinkled(self.values(shape, *bounds, **options))

    def sprinkled(self, array):
        if array.dtype.kind == "f":
            self._meets("special")
        if self.edge == "special":
            tenths = np.array(_SPECIAL_TENTHS[self._with_specials % 2])
            array.flat[tenths * array.size // 10] = 2 * SPECIAL
            self._with_specials += 1
        return array

    def distinct(self, shape):
        """Without ties, for an op that may break them either way."""
        count = math.prod(shape)
        ranks = np.argsort(self.integers((count,), 2**15), kind="stable") - count // 2
        if self.edge == "long":  # the extremes lie past 16 bits
            ranks[-2:] = -count, count
        is_whole = numpy_dtype(self.dtype).kind in "iu"
        return np.array(ranks if is_whole else (ranks + 0.5) / 8, self.dtype).reshape(shape)

    def listed(self, make, *bounds, shape=None):
        """`make(dtype)`, an array of chosen values; at an edge, drawn ones."""
        shape = self.shape if shape is None else shape
        return self.values(shape, *bounds) if self.edge else make(self.dtype)

    def moved(self, shape):
        """For an op that only moves values: every bit pattern that matters, among plain ones."""
        array = self.values(shape, -16, 16)
        if not self.edge:
            array.flat[: 2 * min(8, array.size // 2) : 2] = extremes(self.dtype).flat
        return array
