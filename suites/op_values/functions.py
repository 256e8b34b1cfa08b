"""Functions of one operand, element by element."""

import numpy as np

from .chosen import finite, left, moderate
from .entry import COMPLEXES, FLOATS, HALVES, MEASURED, NUMBERS, Op, special

X = (0,)


def chosen(name, oracle, make=left, bounds=(), **rest):
    return Op(name, lambda d: [d.listed(make, *bounds)], oracle, MEASURED, **rest)


def smooth(name, oracle, *bounds):
    return chosen(name, oracle, moderate, bounds, rounds=1, gradient=X)


def unary(name, oracle, dtypes=FLOATS, bounds=(), **rest):
    """For a function whose value at NaN and the infinities is that of C's."""
    return Op(name, lambda d: [d.with_specials(d.shape, *bounds)], oracle, dtypes, **rest)


def on(low, high):
    return lambda d: [d.values(d.shape, low, high)]


def casting(d):
    """Thirds, which a narrower float must round, and zeros, which are false."""
    x = d.values(d.shape, -99, 99, zeros=True)
    return [np.asarray(x / 3, x.dtype) if x.dtype.kind == "f" else x]


def bit_counts(x):
    return np.bitwise_count(x.view(f"u{x.itemsize}"))


def bitcast(x):
    return x[..., None].view(np.int16)


CASTS = {f"to_{dtype}": {"DstT": dtype} for dtype in ("float16", "bfloat16", "float64", "bool")}

OPS = [
    chosen("Neg", np.negative, gradient=X),
    chosen("Abs", np.abs, gradient=X),
    chosen("Square", np.square, rounds=1, gradient=X),
    chosen("Floor", np.floor),
    chosen("Rint", np.rint),
    chosen("IsNan", np.isnan),
    chosen("IsFinite", np.isfinite),
    chosen("Invert", np.invert),
    chosen("LogicalNot", np.logical_not),
    Op(
        "Relu",
        lambda d: [d.sprinkled(d.listed(finite(left)))],
        lambda x: np.maximum(x, 0),
        MEASURED,
        rounds=1,
        gradient=X,
    ),  # either zero
    smooth("Sqrt", np.sqrt, 0, 4),
    smooth("Exp", np.exp),
    smooth("Log", np.log, 2, 8),
    smooth("Sin", np.sin, -3, 3),
    smooth("Tan", np.tan, -1, 1),
    smooth("Tanh", np.tanh),
    smooth("Erf", special("erf")),
    smooth("Sigmoid", lambda x: 1 / (1 + np.exp(-x))),
    unary("Cos", np.cos, HALVES, sums=1, gradient=X),
    unary("Sinh", np.sinh, rounds=1, gradient=X),
    unary("Cosh", np.cosh, rounds=1, gradient=X),
    unary("Asin", np.arcsin, bounds=(-1, 1), rounds=1, gradient=X),
    unary("Acos", np.arccos, bounds=(-1, 1), rounds=1, gradient=X),
    unary("Atan", np.arctan, rounds=1, gradient=X),
    unary("Asinh", np.arcsinh, rounds=1, gradient=X),
    unary("Acosh", np.arccosh, bounds=(1, 4), rounds=1, gradient=X),
    unary("Atanh", np.arctanh, bounds=(-1, 1), rounds=1, gradient=X),
    unary("Expm1", np.expm1, HALVES, rounds=1, gradient=X),
    unary("Log1p", np.log1p, HALVES, (-1, 4), rounds=1, gradient=X),
    unary("Reciprocal", np.reciprocal, HALVES, rounds=1, gradient=X),
    unary("Inv", np.reciprocal, rounds=1, gradient=X),
    unary("Rsqrt", lambda x: 1 / np.sqrt(x), HALVES, (0, 4), rounds=1, gradient=X),
    unary("Ceil", np.ceil, HALVES, rounds=1),
    unary("IsInf", np.isinf, HALVES),
    Op(
        "Round", lambda d: [np.asarray(8 * d.with_specials(d.shape))], np.rint, rounds=1
    ),  # all ties
    Op("Sign", lambda d: [d.with_specials(d.shape, zeros=True)], np.sign, NUMBERS, gradient=X),
    Op("Erfc", on(-2, 2), special("erfc"), sums=1),
    Op("Erfinv", on(-1, 1), special("erfinv"), rounds=2, gradient=X),
    Op("Ndtri", on(0, 1), special("ndtri"), rounds=2, gradient=X),
    Op("Lgamma", on(0, 8), special("gammaln"), sums=3, gradient=X),
    Op("Digamma", on(0, 8), special("digamma"), sums=3),
    Op("BesselI0e", on(-12, 12), special("i0e"), rounds=2),
    Op("BesselI1e", on(-12, 12), special("i1e"), rounds=2),
    Op("Real", on(-4, 4), np.real, "complex64"),
    Op("Imag", on(-4, 4), np.imag, "complex64"),
    Op("Angle", on(-4, 4), np.angle, "complex64", rounds=1),
    Op(
        "ComplexAbs",
        on(-4, 4),
        np.abs,
        COMPLEXES,
        {"Tout": lambda d: f"float{int(d[7:]) // 2}"},
        rounds=1,
    ),
    Op("PopulationCount", on(-99, 99), bit_counts, "int64 uint8"),
    Op(
        "Cast",
        casting,
        np.copy,
        "float32 float16 int32 int64 uint8 bool",
        {"DstT": lambda dtype: "int16" if dtype == "float32" else "float32"},
        CASTS,
    ),
    Op("Bitcast", on(-9999, 9999), bitcast, "int32 int64", {"type": "int16"}),
    Op("CheckNumerics", on(-4, 4), lambda x, message: x, attrs={"message": b"x"}, gradient=X),
]
