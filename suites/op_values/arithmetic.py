"""Functions of several operands, element by element."""

import numpy as np

from .chosen import dividends, divisors, left, right, shifts, small
from .entry import FLOATS, HALVES, MEASURED, NUMBERS, Op, special

BOTH = (0, 1)


def chosen(name, oracle, first=left, second=right, bounds=(), **rest):
    def inputs(d):
        return [d.listed(first), d.listed(second, *bounds, shape=d.other_shape)]

    return Op(name, inputs, oracle, MEASURED, **rest)


def comparison(name, oracle, second=right):
    """At its edges it draws from four values, so that many pairs are equal."""

    def inputs(d):
        return [d.listed(left, -0.25, 0.25), d.listed(second, -0.25, 0.25, shape=d.other_shape)]

    return Op(name, inputs, oracle, MEASURED)


def powers(d):
    if d.is_at("negative"):  # whole powers of negative numbers and of zero, 0**0 among them
        return [d.values((4, 5), zeros=True), d.integers((4, 5), 4).astype(d.dtype)]
    return [d.values(d.shape, 0, 4), d.values(d.other_shape)]


def binary(name, oracle, dtypes=FLOATS, first=(), second=(), zeros=(False, False), **rest):
    def inputs(d):
        return [
            d.values(d.shape, *first, zeros=zeros[0]),
            d.values(d.other_shape, *second, zeros=zeros[1]),
        ]

    return Op(name, inputs, oracle, dtypes, **rest)


def as_in_c(name, oracle, dtypes=FLOATS, **rest):
    """For a function whose value at NaN and the infinities is specified."""
    return Op(
        name,
        lambda d: [d.with_specials(d.shape), d.with_specials(d.other_shape)],
        oracle,
        dtypes,
        **rest,
    )


def zero_for_zero(name, function, **rest):
    def oracle(x, y):
        return np.where(x == 0, 0, function(x, y))

    return binary(name, oracle, second=(0, 4), zeros=(True, True), rounds=1, **rest)


def backward(name, oracle, *bounds):
    """The gradient of a function, from its result y and the gradient dy."""
    return Op(
        name, lambda d: [d.values(d.shape, *bounds), d.values(d.shape)], oracle, HALVES, rounds=1
    )


def half_equal(dtype):
    return np.where(small(bool), left(dtype), right(dtype))


def condition(shape):
    return np.resize([True, False, False, True, True], shape)


def close(x, y, tolerance):
    return np.abs(x - y) < tolerance


def next_after(x, y):
    return np.nextafter(x.astype(np.float32), y.astype(np.float32))


OPS = [
    chosen("Add", np.add, gradient=BOTH),
    chosen("AddV2", np.add, gradient=BOTH),
    chosen("Sub", np.subtract, gradient=BOTH),
    chosen("Mul", np.multiply, gradient=BOTH),
    chosen("RealDiv", np.divide, rounds=1, gradient=BOTH),
    chosen("FloorDiv", np.floor_divide, dividends, divisors, (4, 8)),
    chosen("FloorMod", np.mod, dividends, divisors, (4, 8)),
    chosen("Maximum", np.maximum, gradient=BOTH),
    comparison("Equal", np.equal, half_equal),
    comparison("Less", np.less),
    comparison("Greater", np.greater),
    comparison("LessEqual", np.less_equal),
    comparison("GreaterEqual", np.greater_equal),
    chosen("LogicalAnd", np.logical_and),
    chosen("LogicalOr", np.logical_or),
    chosen("BitwiseAnd", np.bitwise_and),
    chosen("BitwiseOr", np.bitwise_or),
    chosen("BitwiseXor", np.bitwise_xor),
    chosen("LeftShift", np.left_shift, second=shifts, bounds=(0, 7)),
    chosen("RightShift", np.right_shift, second=shifts, bounds=(0, 7)),
    as_in_c("Div", np.divide, rounds=1, gradient=BOTH),
    as_in_c("Minimum", np.minimum, NUMBERS, gradient=BOTH),
    Op(
        "NotEqual",
        lambda d: [d.sprinkled(np.asarray(np.sign(d.values(s)))) for s in (d.shape, d.other_shape)],
        np.not_equal,
        NUMBERS,
    ),
    as_in_c("SquaredDifference", lambda x, y: (x - y) ** 2, HALVES, rounds=1, gradient=BOTH),
    as_in_c("Atan2", np.arctan2, rounds=1, gradient=BOTH),
    Op("Pow", powers, np.power, HALVES, rounds=1, gradient=BOTH),
    binary("TruncateDiv", lambda x, y: np.trunc(x / y), "int64 int16", first=(-99, 99)),
    binary("TruncateMod", np.fmod, "int32 float32", first=(-99, 99), rounds=1),
    binary("Mod", np.fmod, "int32 float64", first=(-99, 99), rounds=1),
    binary(
        "DivNoNan",
        lambda x, y: np.where(y == 0, 0, x / y),
        zeros=(False, True),
        rounds=1,
        gradient=BOTH,
    ),
    Op(
        "MulNoNan",
        lambda d: [d.with_specials(d.shape), d.values(d.other_shape, zeros=True)],
        lambda x, y: np.where(y == 0, 0, x * y),
        rounds=1,
    ),
    zero_for_zero("Xlogy", lambda x, y: x * np.log(y)),
    zero_for_zero("Xlog1py", lambda x, y: x * np.log1p(y)),
    zero_for_zero("Xdivy", np.divide),
    binary("Complex", lambda x, y: x + 1j * y, "float32"),
    binary("NextAfter", next_after, "float32"),
    binary("Igamma", special("gammainc"), first=(0, 4), second=(0, 4), sums=10),
    binary("Igammac", special("gammaincc"), first=(0, 4), second=(0, 4), sums=10),
    binary("Zeta", special("zeta"), first=(2, 4), second=(1, 4), rounds=10, never="long"),  # slow
    Op(
        "Betainc",
        lambda d: [d.values((2, 5), 0, 4), d.values((2, 5), 0, 4), d.values((2, 5), 0, 1)],
        special("betainc"),
        sums=10,
    ),
    Op(
        "ApproximateEqual",
        lambda d: [d.values(d.shape), d.values(d.shape)],
        close,
        attrs={"tolerance": 1.3},
    ),
    Op(
        "ClipByValue",
        lambda d: [d.values(d.shape), *np.array([-1, 2], d.dtype)],
        np.clip,
        NUMBERS,
        gradient=(0,),
    ),
    Op(
        "AddN",
        lambda d: [[d.with_specials(d.shape) for _ in range(3 + 7 * (not d.edge))]],
        sum,
        NUMBERS,
        gradient=(0,),
    ),
    Op(
        "Select",
        lambda d: [condition(d.shape), d.moved(d.shape), d.values(d.shape)],
        np.where,
        NUMBERS,
        gradient=(1, 2),
    ),
    Op(
        "SelectV2",
        lambda d: [condition(d.shape[-1:]), d.moved(d.shape), d.moved(d.other_shape)],
        np.where,
        MEASURED,
        gradient=(1, 2),
    ),
    backward("TanhGrad", lambda y, dy: dy * (1 - y * y), -1, 1),
    backward("SigmoidGrad", lambda y, dy: dy * y * (1 - y), 0, 1),
    backward("SqrtGrad", lambda y, dy: dy / (2 * y), 0, 4),
    backward("RsqrtGrad", lambda y, dy: -dy * y**3 / 2, 0, 4),
    backward("ReciprocalGrad", lambda y, dy: -dy * y * y),
]
