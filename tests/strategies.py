"""Hypothesis strategies for arrays and attributes."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

from tfparity.contract.values import numpy_dtype
from tfparity.suites.samples import NUMBERS

shapes = array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=3)


@st.composite
def number_arrays(draw):
    """Any bit pattern of any dtype."""
    dtype, shape = numpy_dtype(draw(st.sampled_from(NUMBERS))), draw(shapes)
    size = int(np.prod(shape)) * dtype.itemsize
    raw = np.frombuffer(draw(st.binary(min_size=size, max_size=size)), np.uint8)
    return (raw & 1 if dtype.kind == "b" else raw).view(dtype).reshape(shape)


@st.composite
def string_arrays(draw):
    shape = draw(shapes)
    size = int(np.prod(shape))
    values = draw(st.lists(st.binary(max_size=40), min_size=size, max_size=size))
    return np.array(values, object).reshape(shape)


arrays = number_arrays() | string_arrays()
partial_shapes = st.none() | st.lists(st.integers(-1, 2**20), max_size=3).map(tuple)
single_attrs = [
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(width=32, allow_nan=False),
    st.binary(max_size=40),
    st.sampled_from(NUMBERS),
    partial_shapes,
]
attrs = st.one_of(*single_attrs, *(st.lists(kind, min_size=1, max_size=4) for kind in single_attrs))


def _scalars(values, *dtypes):
    """Pairs of a NumPy scalar and the Python value that it stands for."""
    types = st.sampled_from([numpy_dtype(dtype).type for dtype in dtypes])
    return st.builds(lambda type_, value: (type_(value), value), types, values)


_quarters = st.integers(-8, 8).map(lambda n: n / 4) | st.just(float("nan"))  # exact in any float
numpy_scalars = st.one_of(
    _scalars(st.booleans(), "bool"),
    _scalars(st.integers(0, 127), "int8", "int16", "int32", "uint8", "uint32", "uint64"),
    _scalars(st.integers(-(2**63), 2**63 - 1), "int64"),
    _scalars(_quarters, "float8_e5m2", "bfloat16", "float16", "float32", "float64", "longdouble"),
    _scalars(st.binary(max_size=4) | st.just(b"nul\0"), "bytes"),
    _scalars(st.sampled_from(NUMBERS), "str"),
)


def contents(array):
    """Equal only for the same dtype, shape and bits."""
    return array.dtype, array.shape, array.tolist() if array.dtype == object else array.tobytes()
