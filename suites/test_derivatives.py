"""Gradients' values, in a graph and on an eager tape. Many bindings write their own."""

import contextlib
import functools

import numpy as np
import pytest

from tfparity.cases import (
    Refused,
    Unsupported,
    Variant,
    capability,
    close_to,
    each,
    exactly,
    needs_own_gradients,
    through_wrappers,
)

from .op_values import OPS
from .op_values.differences import differentiable_use, finite_differences, weights_for

pytestmark = through_wrappers()
f32 = np.float32
X = f32([[1, -2, 3], [0.5, 4, -1]])


# Ops that the C API cannot differentiate, with the inputs by which others can. For LRN it has
# a gradient that drops the attributes.
BEYOND_THE_C_API = {
    (0,): """Cumprod Digamma Erfc EuclideanNorm ExtractImagePatches Gather MatrixDeterminant
        LRN MatrixInverse SegmentMean
        SparseSegmentMean SparseSoftmaxCrossEntropyWithLogits TopKV2""",
    (0, 1): "Conv3D Cross MatrixSolve MatrixTriangularSolve MulNoNan Xdivy Xlog1py Xlogy",
    (0, 2): "Conv2DBackpropFilter TensorScatterAdd TensorScatterUpdate",
    (0, 1, 2): "FusedBatchNorm FusedBatchNormV2",
    (4,): "StridedSliceGrad",
}


def variants_of(ops):
    def variants(registry):
        for op in (op for op in ops if op.name in registry.ops):
            gives_a_list = len(registry.ops[op.name].output_arg) == 1
            for case in ("", *op.also):
                name = f"{op.name}-{case}".strip("-")
                yield Variant(name, (op.name, op.gradient, None if gives_a_list else 1, case))

    return variants


@functools.cache
def expected_for(name, by, results, case, broadcasts=True):
    use = differentiable_use(OPS[name]._replace(gradient=by), case, broadcasts)
    weights = weights_for(use, results)
    return use, weights, finite_differences(use, weights)


def watched(mode, *arrays):
    xs = [mode.input(np.asarray(array), shaped=True) for array in arrays]
    mode.watch(xs)
    return xs


def derivatives(mode, ys, xs, seeds=None):
    """None for each that the binding says does not exist."""
    found = mode.gradients(ys, xs, seeds and [mode.input(np.asarray(s), True) for s in seeds])
    arrays = iter(mode.read_all([value for value in found if value is not None]))
    return [None if value is None else next(arrays) for value in found]


def assert_differentiates(mode, use, weights, expected):
    xs = watched(mode, *use.differentiated())
    inputs = use.with_differentiated(xs, mode.constant)
    values = mode.op(use.op.name, *inputs, outputs=len(use.exact_results()), **use.attrs)
    # Weighed by an op and not by seeds, so that a fault in those fails their own cases alone.
    pairs = zip(values if isinstance(values, list) else [values], weights, strict=False)
    ys = [mode.op("Mul", y, mode.constant(weight)) for y, weight in pairs]

    try:
        found = derivatives(mode, ys, xs)
    except Refused as error:  # the C API's words, and those of the Python package
        if "No gradient defined" in error.message:
            raise Unsupported(f"there is no gradient for {use.op.name}") from None
        raise

    for derivative, array in zip(found, expected, strict=True):
        assert derivative == close_to(array, relative=1e-4, absolute=1e-5 * np.abs(array).max())


@capability("ops")
@each(variants_of([op for op in OPS.values() if op.gradient]))
def test_op(differentiating, variant, attempt, library_fault):
    """The gradient by each input has its shape, and agrees with finite differences."""
    if library_fault and not attempt.target.has_own_gradients:
        variant = *variant[:-1], "", False

    assert_differentiates(differentiating, *expected_for(*variant))


@needs_own_gradients
@capability("ops")
@each(
    variants_of(
        [OPS[n]._replace(gradient=by) for by, ns in BEYOND_THE_C_API.items() for n in ns.split()]
    )
)
def test_further_op(differentiating, variant):
    """A gradient that the binding has written itself agrees with finite differences."""
    assert_differentiates(differentiating, *expected_for(*variant))


def test_value_that_is_used_twice(differentiating):
    """The gradient of x times x at 3 is 6."""
    [x] = watched(mode := differentiating, f32(3))

    assert derivatives(mode, [mode.op("Mul", x, x)], [x]) == [exactly(f32(6))]


@pytest.mark.parametrize("paths", [2, 3, 9])
def test_paths_add_up(differentiating, paths):
    """A value that reaches the result along paths of different lengths gets the sum of them all."""
    [x] = watched(mode := differentiating, X)
    y = square = mode.op("Square", x)
    for _ in range(paths - 1):
        y = mode.op("AddV2", mode.op("Identity", y), square)

    assert derivatives(mode, [y], [x]) == [exactly(2 * paths * X)]


def test_several_results(differentiating):
    """The gradient is that of the sum of the results, even where one is computed from another."""
    x, w = watched(mode := differentiating, X, X[::-1])
    product = mode.op("Mul", x, w)

    found = derivatives(mode, [product, mode.op("Square", product), mode.op("Neg", x)], [w, x])

    twice = 1 + 2 * X * X[::-1]
    assert found == [exactly(X * twice), exactly(X[::-1] * twice - 1)]


@pytest.mark.parametrize("used", [0, 1, 2])
def test_one_of_several_outputs(differentiating, used):
    """The outputs of an op that the result does not depend on contribute zeros, in their places."""
    [x] = watched(mode := differentiating, X)
    columns = mode.op("Split", mode.constant(np.array(1, np.int32)), x, outputs=3, num_split=3)

    [found] = derivatives(mode, [mode.op("Square", columns[used])], [x])

    assert found == close_to(2 * X * f32(np.arange(3) == used))


def test_seeds_go_with_their_results(differentiating):
    """Each result is weighed by its own seed."""
    [x] = watched(mode := differentiating, X)
    seeds = [X[::-1], X[:, ::-1]]

    found = derivatives(mode, [mode.op("Square", x), mode.op("Neg", x)], [x], seeds)

    assert found == [exactly(2 * X * seeds[0] - seeds[1])]


def test_by_a_value_on_the_way(differentiating):
    """A gradient can be taken by a value that is computed, beside one by its own input."""
    [x] = watched(mode := differentiating, X)
    square = mode.op("Square", x)

    found = derivatives(mode, [mode.op("Mul", square, x)], [square, x])

    assert found == [exactly(X), exactly(3 * X * X)]


def test_stop_gradient(differentiating):
    """Nothing flows back through StopGradient."""
    [x] = watched(mode := differentiating, X)

    assert derivatives(mode, [mode.op("Mul", x, mode.op("StopGradient", x))], [x]) == [exactly(X)]


def test_unconnected_input(differentiating):
    """An input that the result does not depend on has no gradient or zeros, or else is an error."""
    unconnected, x = watched(mode := differentiating, f32([5, 6]), X)
    y, found = mode.op("Square", x), "refused"

    with contextlib.suppress(Refused):
        found = derivatives(mode, [y], [unconnected, x])

    assert found in ("refused", [None, exactly(2 * X)], [close_to(f32([0, 0])), exactly(2 * X)])


@pytest.mark.parametrize("op", ["StopGradient", "Floor", "ZerosLike"])
def test_input_that_is_cut_off(differentiating, op):
    """Where no path has a gradient, there is none, or zeros, or else an error."""
    [x] = watched(mode := differentiating, X)
    y, found = mode.op(op, x), "refused"

    with contextlib.suppress(Refused):
        found = derivatives(mode, [y], [x])

    assert found in ("refused", [None], [close_to(0 * X)])


def test_float64_stays_float64(differentiating):
    """A gradient has its input's dtype and precision, constants of its formula included."""
    array = np.float64([1 + 2**-40, 3])
    [x] = watched(mode := differentiating, array)

    y = mode.op("Mean", mode.op("Sqrt", mode.op("Square", x)), mode.constant(np.int32([0])))
    found = derivatives(mode, [mode.op("Mul", y, mode.op("Sigmoid", x))], [x])

    sigmoid = 1 / (1 + np.exp(-array))
    expected = array.mean() * sigmoid * (1 - sigmoid) + sigmoid.sum() / 2
    assert found == [close_to(expected, relative=1e-13)]


@capability("gradients")
def test_second_derivative(graph_on_host):
    """A gradient can be differentiated in its turn."""
    [x] = watched(mode := graph_on_host, X)
    ones = mode.constant(np.ones_like(X))  # the default seed has no gradient in the C API
    [first] = mode.gradients([mode.op("Mul", mode.op("Square", x), x)], [x], [ones])

    assert derivatives(mode, [first], [x]) == [exactly(6 * X)]
