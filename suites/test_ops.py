"""The ops that bindings wrap by name. Each runs eagerly and in a graph, against NumPy."""

import math

import numpy as np
import pytest

from tfparity.cases import capability, close_to, exactly, through_wrappers

from .helpers import Variable, unique_name
from .samples import SEEDED_NORMAL

pytestmark = through_wrappers()
parametrize = pytest.mark.parametrize

A = np.float32([[1, -2, 3], [-4, 5, 0.5]])
B = np.float32([[7, 8, -9], [-4, 0.25, 12]])
SQUARE = np.float32([[1, 2], [3, 4]])


@parametrize("dtype", ["float32", "float64", "int64"])
def test_variable_holds_what_was_assigned(mode, dtype):
    """VarHandleOp, AssignVariableOp and ReadVariableOp give back the latest value."""
    variable = Variable(mode, A.astype(dtype))
    assert variable.read() == exactly(A.astype(dtype))

    variable.assign(B.astype(dtype))
    assert variable.read() == exactly(B.astype(dtype))


def test_assign_add_accumulates(mode):
    """Each AssignAddVariableOp adds once."""
    variable = Variable(mode, A)

    variable.assign_add(B)
    variable.assign_add(B)

    assert variable.read() == exactly(A + 2 * B)


def test_variables_are_told_apart_by_name(mode):
    """Handles with one shared_name are one variable, and with another name another."""
    name = unique_name()
    first, same, other = (
        mode.op("VarHandleOp", dtype="float32", shape=(2, 3), shared_name=shared_name)
        for shared_name in (name, name, unique_name())
    )

    mode.op("AssignVariableOp", first, A, outputs=0)
    mode.op("AssignVariableOp", other, B, outputs=0)

    assert mode.run("ReadVariableOp", same, dtype="float32") == exactly(A)


def test_unassigned_variable_cannot_be_read(mode, fails_with):
    """Reading a variable before it has a value is an error."""
    handle = mode.op("VarHandleOp", dtype="float32", shape=(), shared_name=unique_name())

    with fails_with("FAILED_PRECONDITION", *mode.verbs):
        mode.run("ReadVariableOp", handle, dtype="float32")


@parametrize("axis", [None, 0, 1], ids=["default", "axis0", "axis1"])
def test_one_hot(mode, axis):
    """OneHot puts on and off along its axis, and only off for an index out of range."""
    indices = np.int32([[0, 3, -1], [2, 4, 1]])
    attrs = {} if axis is None else {"axis": axis}
    expected = np.where(indices[..., None] == np.arange(4), np.float32(5), np.float32(-1))

    result = mode.run("OneHot", indices, np.int32(4), np.float32(5), np.float32(-1), **attrs)

    assert result == exactly(np.moveaxis(expected, -1, -1 if axis is None else axis))


@parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_mul(mode, dtype, result_of):
    """Mul multiplies element by element, and broadcasts."""
    left, right = A.astype(dtype), B.astype(dtype)

    assert mode.run("Mul", left, right) == result_of("Mul", left * right)
    assert mode.run("Mul", left[:, :1], right[0]) == result_of("Mul", left[:, :1] * right[0])


def test_less(mode):
    """Less is strict, keeps its operands in order, and is false for NaN."""
    left = np.float32([[1, 2, 3, np.nan], [-np.inf, -0.0, 5, 1]])
    right = np.float32([[2, 2, 2, 1], [0, 0.0, np.inf, np.nan]])

    assert mode.run("Less", left, right) == exactly(left < right)
    assert mode.run("Less", left, np.float32(2)) == exactly(left < 2)


@parametrize("source", [A[0], A[:, :1], A[0, 0]], ids=["row", "column", "scalar"])
def test_broadcast_to(mode, source):
    """BroadcastTo repeats along new and single dimensions."""
    result = mode.run("BroadcastTo", source, np.int32([4, 2, 3]))

    assert result == exactly(np.broadcast_to(source, (4, 2, 3)))


@parametrize("op", ["Select", "SelectV2"])
def test_select_by_element(mode, op):
    """With a condition for each element, Select and SelectV2 agree."""
    condition = np.array([[True, False, False], [False, True, False]])

    assert mode.run(op, condition, A, B) == exactly(np.where(condition, A, B))


@parametrize("op", ["Select", "SelectV2"])
def test_select_by_vector(mode, op):
    """With a vector condition, Select picks rows, and SelectV2 columns."""
    condition = np.array([True, False])
    spread = condition[:, None] if op == "Select" else condition

    assert mode.run(op, condition, SQUARE, -SQUARE) == exactly(np.where(spread, SQUARE, -SQUARE))


def test_only_select_v2_broadcasts(mode, refused):
    """SelectV2 broadcasts its values, and Select refuses to."""
    condition, zero = A > 0, np.float32(0)

    assert mode.run("SelectV2", condition, A, zero) == exactly(np.where(condition, A, zero))
    with refused(*mode.verbs):
        mode.run("Select", condition, A, zero)


@parametrize("value", [np.float32(-2.5), np.int64(2**53 + 1), np.True_], ids=lambda v: v.dtype.name)
@parametrize("shape", [(2, 3), (), (0, 3)], ids=["matrix", "scalar", "empty"])
def test_fill(mode, shape, value):
    """Fill has the shape that it is given and the dtype of its value."""
    assert mode.run("Fill", np.int32(shape), value) == exactly(np.full(shape, value))


@parametrize("out_type", ["int32", "int64"])
@parametrize("shape", [(2, 3, 1), (), (4, 0)], ids=["rank3", "scalar", "empty"])
def test_shape(mode, shape, out_type):
    """Shape lists the dimensions in order, in the type that is asked for."""
    result = mode.run("Shape", np.zeros(shape, np.float32), out_type=out_type)

    assert result == exactly(np.array(shape, out_type))


def draw(mode, shape, dtype="float32", seed=1, seed2=2):
    return mode.run("TruncatedNormal", np.int32(shape), dtype=dtype, seed=seed, seed2=seed2)


@parametrize("dtype", ["float32", "float64"])
def test_truncated_normal_bounds_and_moments(mode, dtype):
    """TruncatedNormal stays within two deviations, with the moments of that distribution."""
    density_at_2 = math.exp(-2) / math.sqrt(2 * math.pi)
    deviation = math.sqrt(1 - 4 * density_at_2 / math.erf(math.sqrt(2)))

    draws = draw(mode, [100, 200], dtype)

    assert (draws.dtype.name, draws.shape) == (dtype, (100, 200))
    assert np.abs(draws).max() <= 2
    moments = np.float64([draws.mean(), draws.std()])
    assert moments == close_to([0, deviation], absolute=0.03)  # five standard errors


def test_truncated_normal_follows_its_seeds(mode):
    """Seeds 1 and 2 give known values, and either seed changes them."""
    assert draw(mode, [3]) == close_to(SEEDED_NORMAL, relative=1e-6)
    assert draw(mode, [3], seed=3) != close_to(SEEDED_NORMAL, relative=1e-3)
    assert draw(mode, [3], seed2=3) != close_to(SEEDED_NORMAL, relative=1e-3)


@capability("eager")
@capability("graph")
def test_truncated_normal_is_the_same_in_both_modes(both_modes):
    """The same seeds give the same values eagerly and in a graph."""
    eager, graph = (draw(mode, [5, 7], seed=11, seed2=2**40) for mode in both_modes)

    assert eager == exactly(graph)
