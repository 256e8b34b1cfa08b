"""Values on both sides of each type's limits, and seeded ones between them.

A table's keys go into case ids. Each key holds one range, so that a failure says where it starts.
"""

import contextlib
import functools
import hashlib

import numpy as np
import pytest

from tfparity.cases import (
    Refused,
    Unsupported,
    Variant,
    capability,
    each,
    numpy_dtype,
    through_wrappers,
)

from .helpers import constant, nodes_of
from .samples import COMPLEXES, DTYPE_NUMBERS, INTEGERS, limits_of, strings


def over(table):
    """A case for each key of a dict, or for each name in a list. `variant` is its value."""
    pairs = table.items() if isinstance(table, dict) else zip(table, table, strict=True)
    variants = [Variant(*pair) for pair in pairs]
    return each(lambda registry: variants)


def choice(argument, **needs):
    """A case for each keyword, which needs the capability that is given with it."""
    values = [pytest.param(value, marks=capability(name)) for value, name in needs.items()]
    return pytest.mark.parametrize(argument, values)


both_routes = pytest.mark.parametrize(
    "route",
    ["by_name", pytest.param("wrapper", marks=[through_wrappers(), capability("wrappers")])],
)


def around(*limits):
    return [limit + step for limit in limits for step in (-1, 0, 1)]


def powers(*exponents):
    return around(*(2**exponent for exponent in exponents))


# A fault past some limit shows at any greater count, and one at a round count only there.
COUNTS = {"to_3": [1, 2, 3], "to_65": [8, 9, 16, 17, 32, 64, 65], "to_257": [128, 256, 257]}
FROM_ZERO = COUNTS | {"to_3": [0, 1, 2, 3]}
CHEAP_COUNTS = COUNTS | {"1025": [1025]}
INDICES = [0, 1, 9, 10, 99, 100, 127, 128, 255, 256]
# A TF_TString holds 22 bytes inline.
LENGTHS = {
    "to_257": [*range(34), *powers(6, 7, 8)],
    "to_65537": [*powers(10, 12), 2**15, *powers(16)],
}
# For what takes a request of its own.
FEW_LENGTHS = {"to_257": [1, 22, 23, 64, 128, 255, 256, 257], "to_65537": [1024, 4097, 65537]}
SIZES = {
    "to_65": [1, 3, 7, 8, 9, 31, 64, 65],
    "to_65537": [255, 256, 4095, 4096, 32771, 65536, 65537],
    "past_1MiB": [2**20 + 3],
}
RANKS = {"to_9": [0, 1, 4, 5, 6, 7, 8, 9], "to_32": [16, 17, 32]}
# For shapes without values. The library allows no more.
ALL_RANKS = RANKS | {"to_64": [33, 64], "to_253": [65, 128, 253]}
DIMENSIONS = {
    "to_2e16": [0, 1, 128, 256, 2**15, 2**16 + 1],
    "to_2e32": [2**24 + 1, 2**31 - 1, 2**31, 2**32 - 1, 2**32 + 1],
    "to_2e63": [2**53 + 1, 2**63 - 1],
}
_EDGES = sorted(
    {sign * n for sign in (1, -1) for n in powers(0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64)}
)
INTS = {
    "32_bits": [n for n in _EDGES if -(2**31) <= n < 2**31],
    "64_bits": [n for n in _EDGES if -(2**63) <= n < -(2**31) or 2**31 <= n < 2**63],
}
# All are float32s, which is what an attribute holds.
FLOATS = {
    "normal": [1 + 2**-23, -(1 - 2**-24), 2.0**24 - 1, 2.0**63, 2**-126, (2**-23 - 2) * 2**127],
    "subnormal": [2**-149, 2**-149 - 2**-126],
    "zero": [0.0, -0.0],
    "not_finite": [np.inf, -np.inf, np.nan],
}
QUANTIZED = [dtype for dtype in DTYPE_NUMBERS if dtype.startswith("q")]
_ALPHABETS = {
    "ascii": [chr(code) for code in range(1, 128)],
    "multibyte": [*"\x80é\u07ff\u0800∑\ufeff\ufffd\uffff\U00010000😀\U0010ffff"],
    "nul": [*"\0\0a"],
    "letters": [*"abcdefghijklmnopqrstuvwxyz"],
}
TEXTS = ["ascii", "multibyte", "nul", "binary"]


def noise(count, dtype="uint8"):
    """Seeded bit patterns. NumPy's own generators may change from one version to the next."""
    dtype = numpy_dtype(dtype)
    data = hashlib.shake_128(b"%d" % count).digest(count * dtype.itemsize)
    return np.frombuffer(data, dtype)


def numbers(count):
    return noise(count, "int32")


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def picks(choices, count):
    return [choices[n] for n in (noise(count, "uint16") % len(choices)).tolist()]


def shuffled(items):
    return [items[n] for n in np.argsort(noise(len(items), "uint32"), kind="stable").tolist()]


def landmarks(count):
    """The indices below `count` that are worth a request each."""
    return sorted({count - 1, *(n for n in (0, 8, 16, 32, 64, 128, 256, 1024) if n < count)})


@functools.cache
def _spelt(kind, length):
    """Exactly that many bytes of UTF-8. A prime period puts characters across any block's end."""
    period = "".join(picks(_ALPHABETS[kind], min(length, 251))).encode()
    cut = (period * (length // 251 + 1))[:length]
    return cut.decode(errors="ignore").encode().rjust(length, b"x")


def text(kind, length):
    return noise(length).tobytes() if kind == "binary" else _spelt(kind, length)


def texts(kind, lengths):
    return strings([text(kind, length) for length in lengths])


def name(length):
    """It is lower case, as an argument's has to be."""
    return _spelt("letters", length).decode()


def shape_of_rank(rank):
    """Few elements, in a shape that no reversal or shift leaves as it is."""
    sizes = {rank // 2: 5, 0: 2, rank - 1: 3}
    return tuple(sizes.get(axis, 1) for axis in range(rank))


@contextlib.contextmanager
def may_refuse_high_ranks(shapes):
    """Some languages' arrays end at 32 dimensions. To say so is no fault."""
    try:
        yield
    except Refused:
        if max(map(len, shapes)) > 32:
            raise Unsupported("the binding refuses tensors of so many dimensions") from None
        raise


@functools.cache
def values_of(dtype):
    """Every value of up to 16 bits. Of a wider type, its edges and a thousand others."""
    element = numpy_dtype(dtype)
    if dtype == "bool":
        return noise(1027) > 127
    if element.itemsize <= 2:
        return np.arange(256**element.itemsize, dtype=f"u{element.itemsize}").view(element)
    if dtype in COMPLEXES:
        parts = values_of(f"float{element.itemsize * 4}")
        return np.stack([parts, np.roll(parts, 1)], axis=1).view(element).ravel()
    edges = _int_edges(dtype) if dtype in INTEGERS else _float_edges(dtype)
    return np.concatenate([np.array(edges, element), noise(1027, dtype)])


def _int_edges(dtype):
    limits = np.iinfo(dtype)
    return [n for n in _EDGES if limits.min <= n <= limits.max]


def _float_edges(dtype):
    """Those of the narrower types too, and the values just beside them."""
    edges = [0, 1, np.inf, np.nan, *_EDGES]
    for limits in map(limits_of, ["float16", "float32", dtype]):
        edges += [float(n) for n in (limits.max, limits.smallest_normal, limits.smallest_subnormal)]
    # On the bits, since arithmetic flushes subnormals once some libraries are loaded.
    bits = np.array(edges, dtype).view(f"u{numpy_dtype(dtype).itemsize}")
    beside = np.concatenate([bits - 1, bits, bits + 1]).view(dtype)
    return np.concatenate([beside, -beside])


def listing(names):
    """As an array, since a failure then shows where two long lists part."""
    return strings([name.encode() for name in names])


def items(graph, values, name="items"):
    """Many outputs for two requests: one for each of the values."""
    source = constant(graph, f"{name}_source", values)
    operation = graph.add("Unpack", source, name=name, num=len(values))
    return [f"{operation}:{index}" for index in range(len(values))]


def nodes_by_name(graph):
    return {node.name: node for node in nodes_of(graph)}
