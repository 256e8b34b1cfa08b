"""Products, decompositions, solvers and diagonals. A decomposition is checked by its properties."""

import numpy as np
from numpy import linalg

from .chosen import small
from .entry import FLOATS, MEASURED, NUMBERS, Op, ints

BOTH = (0, 1)
TRANSPOSED = {
    "a_transposed": {"transpose_a": True},
    "b_transposed": {"transpose_b": True},
    "both_transposed": {"transpose_a": True, "transpose_b": True},
}
WITH_COMPLEX = "float32 float64 complex64"


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def product(a, b, transpose_a=False, transpose_b=False):
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


def factors(d):
    a = d.listed(small, -1, 1, shape=(2, d.size(5)))
    b = d.listed(lambda dtype: np.resize(small(dtype), (5, 3)), -1, 1, shape=(d.size(5), d.few(3)))
    return [x.T if d.attrs.get(f"transpose_{side}") else x for x, side in [(a, "a"), (b, "b")]]


def batch_product(name, broadcasts, dtypes=WITH_COMPLEX, **attrs):
    def inputs(d):
        a, b = (d.batch(3, 1), d.batch(1, 2)) if broadcasts else ((), ())
        inner, count = d.size(4), d.few(2)
        x, y = d.values((*a, count, 2, inner), -1, 1), d.values((*b, count, inner, d.few(3)), -1, 1)
        return [adjoint(x) if d.attrs["adj_x"] else x, adjoint(y) if d.attrs["adj_y"] else y]

    def oracle(a, b, adj_x=False, adj_y=False):
        return (adjoint(a) if adj_x else a) @ (adjoint(b) if adj_y else b)

    attrs |= {"adj_x": False, "adj_y": True}  # as in attention
    also = {"first_adjoint": {"adj_x": True, "adj_y": False}}
    return Op(
        name,
        inputs,
        oracle,
        dtypes,
        attrs,
        also,
        sums=1,
        gradient=BOTH,
    )


def count(d):
    """How many matrices. Decomposing a long batch would take too long."""
    return 0 if d.size() == 0 else 2


def regular(d, size=3):
    """Far from singular, and with its large elements off the diagonal, so that it needs pivots."""
    weights = np.roll(np.diag(np.arange(size) + 6), 1, 0)
    return (d.values((count(d), size, size), -1, 1) + weights).astype(d.dtype)


def positive_definite(d):
    x = d.values((count(d), 3, 3), -1, 1)
    return (x + adjoint(x) + np.diag([6, 12, 18])).astype(d.dtype)


def solver(name, inputs, oracle, dtypes=WITH_COMPLEX, **rest):
    return Op(name, inputs, oracle, dtypes, sums=10, never="long", **rest)


def right_sides(d):
    return d.values((count(d), 3, 2))


def triangular_solve(a, b, lower, adjoint_):
    a = np.tril(a) if lower else np.triu(a)
    return linalg.solve(adjoint(a) if adjoint_ else a, b)


def identities(x, size):
    return np.broadcast_to(np.eye(size), (len(x), size, size))


def qr_properties(q, r):
    return q @ r, adjoint(q) @ q, np.triu(r) - r + 1  # near zero, a relative error says nothing


def svd_properties(s, u, v):
    return s, u * s[:, None] @ adjoint(v), adjoint(u) @ u, adjoint(v) @ v


def eigen_properties(values, vectors):
    return values, vectors * values[:, None] @ adjoint(vectors), adjoint(vectors) @ vectors


def lu_properties(both, order):
    lower = np.tril(both, -1) + np.eye(3, dtype=both.dtype)
    return (np.take_along_axis(lower @ np.triu(both), np.argsort(order)[..., None], 1),)


def tridiagonal_solve(diagonals, b, partial_pivoting):
    above, middle, below = diagonals
    return linalg.solve(np.diag(above[:-1], 1) + np.diag(middle) + np.diag(below[1:], -1), b)


def least_squares(a, b, regularizer, fast):
    return linalg.solve(adjoint(a) @ a + regularizer * np.eye(a.shape[-1]), adjoint(a) @ b)


def with_diagonal(x, diagonal, k, align=None):
    x, places = x.copy(), np.arange(diagonal.shape[-1])
    x[..., places, places + k] = diagonal
    return x


def from_diagonal(diagonal, k, rows, columns, padding):
    return with_diagonal(np.full((len(diagonal), rows, columns), padding), diagonal, k)


def band(x, below, above):
    return np.triu(np.tril(x, above), -below)


OPS = [
    Op("MatMul", factors, product, MEASURED, also=TRANSPOSED, gradient=BOTH),
    batch_product("BatchMatMul", broadcasts=False),
    batch_product("BatchMatMulV2", broadcasts=True, dtypes="float32 float16 complex64"),
    batch_product("BatchMatMulV3", broadcasts=True, dtypes="float32", Tout="float32"),
    Op(
        "Einsum",
        lambda d: [
            [d.values((2, d.size(4), d.few(3)), -1, 1), d.values((d.size(4), 2, d.few(2)), -1, 1)]
        ],
        lambda operands, equation: np.einsum(equation.decode(), *operands),
        attrs={"equation": b"bij,ibk->kbj"},
        also={"summed": {"equation": b"bij,ibk->j"}},
        sums=1,
        gradient=(0,),
    ),
    solver("Cholesky", lambda d: [positive_definite(d)], linalg.cholesky),
    solver(
        "MatrixInverse",
        lambda d: [regular(d)],
        lambda x, adjoint: linalg.inv(x).conj().swapaxes(1, 2),
        attrs={"adjoint": True},
    ),
    solver(
        "MatrixSolve",
        lambda d: [regular(d), right_sides(d)],
        lambda a, b, **_: linalg.solve(adjoint(a), b),
        attrs={"adjoint": True},
    ),
    solver(
        "MatrixTriangularSolve",
        lambda d: [np.roll(regular(d), -1, 1), right_sides(d)],
        lambda a, b, lower, adjoint: triangular_solve(a, b, lower, adjoint),
        attrs={"lower": False, "adjoint": True},
        also={"lower": {"lower": True}},
    ),
    solver(
        "MatrixSolveLs",
        lambda d: [regular(d)[..., :2], right_sides(d), np.float64(0.5)],
        least_squares,
        FLOATS,
        attrs={"fast": True},
    ),
    solver("MatrixDeterminant", lambda d: [regular(d, 4)], linalg.det),
    solver("LogMatrixDeterminant", lambda d: [regular(d, 4)], lambda x: tuple(linalg.slogdet(x))),
    solver(
        "Qr",
        lambda d: [regular(d)[..., :2]],
        lambda x, full_matrices: (x, identities(x, 3), np.ones_like(x)),
        attrs={"full_matrices": True},
        view=qr_properties,
        outputs=2,
    ),
    solver(
        "Svd",
        lambda d: [regular(d)[..., :2]],
        lambda x: (linalg.svdvals(x), x, identities(x, 2), identities(x, 2)),
        FLOATS,
        view=svd_properties,
        outputs=3,
    ),
    solver(
        "SelfAdjointEigV2",
        lambda d: [positive_definite(d)],
        lambda x: (linalg.eigvalsh(x), x, identities(x, 3)),
        view=eigen_properties,
        outputs=2,
    ),
    solver("Lu", lambda d: [regular(d)], np.copy, view=lu_properties, outputs=2),
    Op(
        "TridiagonalSolve",
        lambda d: [
            (d.values((3, 4), -1, 1) + np.array([[0], [4], [0]])).astype(d.dtype),
            d.values((4, 2)),
        ],
        tridiagonal_solve,
        attrs={"partial_pivoting": True},
        sums=10,
    ),
    Op(
        "Cross",
        lambda d: [d.values((d.size(2), 3)), d.values((d.size(2), 3))],
        np.cross,
        NUMBERS,
        rounds=1,
    ),
    Op("Diag", lambda d: [d.values((4,))], np.diag, NUMBERS, gradient=(0,)),
    Op("DiagPart", lambda d: [d.moved((4, 4))], np.diag, NUMBERS, gradient=(0,)),
    Op(
        "MatrixDiagV3",
        lambda d: [d.moved((2, 3)), *ints(1, 3, 5), d.values(())],
        from_diagonal,
        NUMBERS,
    ),
    Op(
        "MatrixDiagPartV3",
        lambda d: [d.moved((2, 3, 5)), *ints(1), d.values(())],
        lambda x, k, _: x.diagonal(k, 1, 2),
        NUMBERS,
    ),
    Op(
        "MatrixSetDiagV3",
        lambda d: [
            d.moved((d.size(2), d.few(3), d.few(5, 2))),
            d.values((d.size(2), d.few(3))),
            *ints(1),
        ],
        with_diagonal,
        NUMBERS,
        {"align": b"LEFT_RIGHT"},
    ),
    Op(
        "MatrixBandPart",
        lambda d: [
            d.moved((d.few(2), d.size(4), d.few(5, 2))),
            np.int64(min(d.size(), 1)),
            np.int64(2),
        ],
        band,
        NUMBERS,
        gradient=(0,),
    ),
]
