"""Upstream's managed tests of arithmetic, as raw ops in both modes."""

import numpy as np
import pytest

from tfparity.cases import close_to, exactly, through_wrappers, upstream

from .helpers import ported

pytestmark = through_wrappers()
parametrize = pytest.mark.parametrize
i32, f32, f64 = np.int32, np.float32, np.float64
A = f32([1, -0.5, 3.4, -2.1, 0, -6.5])
P, Q = i32([0, 5, 3, 14]), i32([5, 0, 7, 11])
T1, T2 = f32([1, 2, 3, 4]), f32([5, 6, 7, 8])
Z1 = np.array([1 - 1j, 2 - 3j, 3 + 5j, 4 + 7j])
Z2 = np.array([-3 - 4j, -5 + 12j, 8 - 15j, 7 + 24j])
Z3 = np.array([1j, 1, -1 - 2j, complex(0, -3)])
GAPS = f32([1, np.nan, 2, np.nan, 3, np.nan, 4, np.nan])
MATH, BITS, LINALG = "Unit/MathApiTest", "Unit/BitwiseApiTest", "Unit/LinalgTest"
ACTIVATION, OPERATIONS = "Unit/ActivationFunctionTest", "Graph/OperationsTest"


def near(expected):
    """Upstream's absolute tolerances, for float32 and float64."""
    return close_to(expected, absolute=1e-6 if expected.real.dtype == f32 else 1e-15)


def total(name, axes, expected, **attrs):
    return ported(
        f"{MATH}.ReduceSum", name, "Sum", [A.reshape(2, 3), i32(axes)], near(f32(expected)), **attrs
    )


def norm(name, dtype, axes, expected, **attrs):
    inputs = [np.array([[1, 2, 3], [1, 1, 1]], dtype), i32(axes)]
    return ported(f"{MATH}.ReduceEuclideanNorm", name, "EuclideanNorm", inputs, expected, **attrs)


def cumsum(name, expected, **attrs):
    inputs = [i32([1, 1, 2, 3, 4, 5]), i32(0)]
    return ported(
        f"{OPERATIONS}.cumSumTest", name, "Cumsum", inputs, exactly(i32(expected)), **attrs
    )


SINGLE_OPS = [
    ported(
        f"{MATH}.Sin",
        "",
        "Sin",
        [A],
        near(f32([0.84147096, -0.47942555, -0.2555412, -0.86320937, 0, -0.21511999])),
    ),
    ported(
        f"{MATH}.Tan",
        "",
        "Tan",
        [A],
        near(f32([1.5574077, -0.5463025, 0.264317, 1.709847, 0, -0.2202772])),
    ),
    ported(
        f"{MATH}.Erf",
        "",
        "Erf",
        [A],
        near(f32([0.8427007, -0.5204999, 0.99999845, -0.9970206, 0, -1])),
    ),
    ported(f"{ACTIVATION}.Sigmoid", "", "Sigmoid", [A], near(1 / (1 + np.exp(-A)))),
    ported(f"{ACTIVATION}.ReLU", "", "Relu", [A], near(f32([1, 0, 3.4, 0, 0, 0]))),
    ported(f"{ACTIVATION}.TanH", "", "Tanh", [A], near(np.tanh(A))),
    total("all", [0, 1], -4.7),
    total("axis0", [0], [-1.1, -0.5, -3.1]),
    total("axis1", [1], [3.9, -8.6]),
    total("keep_dims", [1], [[3.9], [-8.6]], keep_dims=True),
    norm("int32", i32, [0, 1], exactly(i32(4))),
    norm("all", f32, [0, 1], near(f32(4.1231055))),
    norm("axis0", f32, [0], near(np.sqrt(f32([2, 5, 10])))),
    norm("axis1", f32, [1], near(np.sqrt(f32([14, 3])))),
    norm("keep_dims", f32, [1], near(np.sqrt(f32([[14], [3]]))), keep_dims=True),
    ported(f"{BITS}.BitwiseAnd", "", "BitwiseAnd", [P, Q], exactly(i32([0, 0, 3, 10]))),
    ported(f"{BITS}.BitwiseOr", "", "BitwiseOr", [P, Q], exactly(i32([5, 5, 7, 15]))),
    ported(f"{BITS}.BitwiseXOR", "", "BitwiseXor", [P, Q], exactly(i32([5, 5, 4, 5]))),
    ported(
        f"{BITS}.Invert",
        "",
        "Invert",
        [i32([0, 1, -3, 2**31 - 1])],
        exactly(i32([-1, -2, 2, -(2**31)])),
    ),
    ported(
        f"{BITS}.LeftShift",
        "",
        "LeftShift",
        [i32([-1, -5, -3, -14]), Q],
        exactly(i32([-32, -5, -384, -28672])),
    ),
    # A negative count is implementation-defined; the CPU kernel takes it as 0.
    ported(
        f"{BITS}.RightShift",
        "",
        "RightShift",
        [i32([-2, 64, 101, 32]), i32([-1, -5, -3, -14])],
        exactly(i32([-2, 64, 101, 32])),
    ),
    ported(
        "Unit/ConstantTest.OnesToHalves",
        "",
        "Mul",
        [np.ones((3, 2)), f64(0.5)],
        exactly(np.full((3, 2), 0.5)),
    ),
    ported("Unit/ConstantTest.Multiply", "", "Mul", [f64(3), f64(2)], exactly(f64(6))),
    ported(
        "Unit/VariableTest.ShouldReturnNegative",
        "",
        "Neg",
        [i32([[1, 2]])],
        exactly(i32([[-1, -2]])),
    ),
    ported("Unit/NeuralNetworkTest.l2_loss", "", "L2Loss", [np.stack([T1, T2])], exactly(f32(102))),
    ported(f"{LINALG}.EyeTest", "", "MatrixDiag", [np.ones(3)], exactly(np.eye(3))),
    ported(
        f"{LINALG}.Matmul",
        "",
        "MatMul",
        [i32([[1, 2, 3], [4, 5, 6]]), i32([[7, 8], [9, 10], [11, 12]])],
        exactly(i32([[58, 64], [139, 154]])),
    ),
    ported(
        "Graph/SessionTest.EvalTensor", "", "MatMul", [f64([[3]]), f64([[2]])], exactly(f64([[6]]))
    ),
    ported(f"{OPERATIONS}.addInPlaceholder", "", "Add", [f32(3), f32(2)], exactly(f32(5))),
    ported(f"{OPERATIONS}.isFinite", "", "IsFinite", [GAPS], exactly([True, False] * 4)),
    ported(f"{OPERATIONS}.isNan", "", "IsNan", [GAPS], exactly([False, True] * 4)),
    cumsum("plain", [1, 2, 4, 7, 11, 16]),
    cumsum("exclusive", [0, 1, 2, 4, 7, 11], exclusive=True),
    cumsum("reverse", [16, 15, 14, 12, 9, 5], reverse=True),
    cumsum("both", [15, 14, 12, 9, 5, 0], exclusive=True, reverse=True),
]


@parametrize(("op", "inputs", "expected", "attrs"), SINGLE_OPS)
def test_op(host, op, inputs, expected, attrs):
    """The op gives the whole result that upstream's test means to check."""
    assert host.run(op, *inputs, **attrs) == expected


@upstream(f"{OPERATIONS}.addInConstant")
def test_add_constants(host):
    """Constants add like fed values."""
    four, five = (host.op("Const", value=np.array(n, f32), dtype="float32") for n in (4, 5))

    assert host.run("Add", four, five) == exactly(f32(9))


@upstream(f"{OPERATIONS}.logicalOpsTest")
def test_logical_ops(host):
    """No number is both below and above zero, and each of these is one or the other."""
    x = f32([1, 2, 3, 4, -4, -3, -2, -1])
    below, above = host.op("Less", x, f32(0)), host.op("Greater", x, f32(0))
    both, either = host.op("LogicalAnd", below, above), host.op("LogicalOr", below, above)

    assert host.read_all([both, either]) == [exactly([False] * 8), exactly([True] * 8)]
    assert host.run("LogicalAnd", either, host.op("LogicalNot", both)) == exactly([True] * 8)
    assert host.run("LogicalNot", below) == exactly(x > 0)


def of_operations_test(*rows):
    return [
        pytest.param(*row, id=row[0], marks=upstream(f"{OPERATIONS}.{test}OpTests"))
        for test, *row in rows
    ]


@parametrize("dtype", ["int32", "float32", "float64"])
@parametrize(
    ("op", "left", "expected"),
    of_operations_test(
        ("add", "Add", 2, 100),
        ("sub", "Sub", -2, -100),
        ("mul", "Mul", 2, 120),
        ("div", "Div", 6, 40),
    ),
)
def test_arithmetic_sums_up(host, op, left, expected, dtype):
    """Twenty results of an op with 3 add up to twenty times one of them."""
    results = host.op(op, np.full((2, 10), left, dtype), np.full((2, 10), 3, dtype))

    assert host.run("Sum", results, i32([0, 1])) == exactly(np.array(expected, dtype))


@parametrize("dtype", ["int32", "float32", "float64"])
@parametrize(
    ("op", "count"),
    of_operations_test(
        ("greaterThan", "Greater", 9),
        ("lessThan", "Less", 10),
        ("greaterOrEqualThan", "GreaterEqual", 10),
        ("lessOrEqualThan", "LessEqual", 11),
    ),
)
def test_comparison_counts(host, op, count, dtype):
    """So many of the numbers 0 to 19 compare thus with 10."""
    holds = host.op(op, np.arange(20, dtype=dtype).reshape(2, 10), np.array(10, dtype))

    assert host.run("Sum", host.op("Cast", holds, DstT="int32"), i32([0, 1])) == exactly(i32(count))


@upstream(f"{LINALG}.LSTSQ")
@parametrize(
    ("matrix", "column"),
    [
        ([[1, 2], [2, 0.5], [3, 1], [4, 5]], [3, 4, 5, 6]),
        ([[3, 1, 2, 5], [7, 9, 1, 4]], [7.2, -5.8]),
    ],
    ids=["overdetermined", "underdetermined"],
)
def test_least_squares(host, matrix, column):
    """MatrixSolveLs gives the least-squares solution of the least norm."""
    matrix, column = f32(matrix), f32(column)[:, None]

    solution = host.run("MatrixSolveLs", matrix, column, f64(0), fast=True)

    assert solution == close_to(np.linalg.lstsq(matrix, column)[0], relative=1e-5, absolute=1e-5)


@upstream(f"{LINALG}.Einsum")
def test_einsum(host):
    """Einsum's "ij,jk->ik" is the matrix product."""
    a, b = np.arange(6, dtype=f32).reshape(2, 3), np.arange(15, dtype=f32).reshape(3, 5)

    assert host.run("Einsum", [a, b], equation=b"ij,jk->ik") == exactly(a @ b)


@upstream(f"{LINALG}.Tensordot")
def test_tensordot(host):
    """Reshape and MatMul give the outer and the inner product."""
    a, b = i32([1, 2]), i32([2, 3])

    def product(left, right):
        return host.op(
            "MatMul", host.op("Reshape", a, i32(left)), host.op("Reshape", b, i32(right))
        )

    assert host.read(product([2, 1], [1, 2])) == exactly(i32([[2, 3], [4, 6]]))
    assert host.run("Reshape", product([1, 2], [2, 1]), i32([])) == exactly(i32(8))


@upstream(f"{LINALG}.GlobalNorm", "Unit/ClipTest.clip_by_global_norm")
def test_clip_by_global_norm(host):
    """The global norm is right, and so is every element that it scales."""
    halves = host.op("AddN", [host.op("L2Loss", T1), host.op("L2Loss", T2)])
    global_norm = host.op("Sqrt", host.op("Mul", halves, f32(2)))
    scale = host.op("RealDiv", f32(0.8), global_norm)

    assert host.read(global_norm) == near(f32(14.282857))
    assert [host.run("Mul", t, scale) for t in (T1, T2)] == [
        near(t * 0.0560112074) for t in (T1, T2)
    ]


def each_width(test):
    return parametrize(
        ("whole", "part"),
        [
            pytest.param(whole, part, id=whole, marks=upstream(f"Graph/ComplexTest.{whole}_{test}"))
            for whole, part in [("complex64", "float32"), ("complex128", "float64")]
        ],
    )


def from_parts(host, z, whole, part):
    return host.op("Complex", z.real.astype(part), z.imag.astype(part), Tout=whole)


@each_width("basic")
def test_complex_parts(host, whole, part):
    """Real and Imag give back what Complex joined."""
    z = from_parts(host, Z1, whole, part)

    assert host.run("Real", z, Tout=part) == exactly(Z1.real.astype(part))
    assert host.run("Imag", z, Tout=part) == exactly(Z1.imag.astype(part))


@each_width("abs")
def test_complex_abs(host, whole, part):
    """ComplexAbs gives the magnitudes."""
    magnitudes = host.run("ComplexAbs", from_parts(host, Z2, whole, part), Tout=part)

    assert magnitudes == near(np.array([5, 13, 17, 25], part))


@each_width("conj")
def test_complex_conj(host, whole, part):
    """Conj negates the imaginary part."""
    assert host.run("Conj", from_parts(host, Z2, whole, part)) == exactly(Z2.conj().astype(whole))


@each_width("angle")
def test_complex_angle(host, whole, part):
    """Angle gives the argument, in every quadrant."""
    angles = host.run("Angle", from_parts(host, Z3, whole, part), Tout=part)

    assert angles == near(np.angle(Z3).astype(part))


CUBE = np.append(Z1, [-3 + 6j, -2 + 4j, -1 + 2j, -4]).reshape(2, 2, 2)


@parametrize(
    ("op", "signal"),
    [
        pytest.param(op, signal, id=op, marks=upstream(f"Graph/SignalTest.{op.lower()}"))
        for op, signal in [("FFT", Z1), ("FFT2D", Z1.reshape(2, 2)), ("FFT3D", CUBE)]
    ],
)
def test_fourier_transform(host, op, signal):
    """The transform is NumPy's, and its inverse gives the signal back."""
    spectrum = host.op(op, signal)

    assert host.read(spectrum) == near(np.fft.fftn(signal))
    assert host.run(f"I{op}", spectrum) == near(signal)
