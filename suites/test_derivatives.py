"""Gradients' values, in a graph and on an eager tape. Many bindings write their own."""

import contextlib
import functools

import numpy as np
import pytest

from tfparity.cases import (
    NO_LEAK,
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

from .boundaries import over
from .helpers import Variable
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
BATCHED = """AddV2 AvgPool BiasAdd ConcatV2 Conv2D MatMul MaxPool Mean Mul Relu Reshape Softmax Sum
    Transpose"""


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
    expected = finite_differences(use, weights)
    if name != "Sign" and not all(array.any() for array in expected):
        raise ValueError(f"a gradient of {name} is all zeros on these inputs, which proves little")
    return use, weights, expected


def watched(mode, *arrays):
    xs = [mode.input(np.asarray(array), shaped=True) for array in arrays]
    mode.watch(xs)
    return xs


def derivatives(mode, ys, xs, seeds=None):
    """None for each that the binding says does not exist."""
    found = mode.gradients(ys, xs, seeds and [mode.input(np.asarray(s), True) for s in seeds])
    arrays = iter(mode.read_all([value for value in found if value is not None]))
    return [None if value is None else next(arrays) for value in found]


def defined_derivatives(mode, ys, xs):
    """The case is unsupported if the binding says that it lacks an op's gradient."""
    try:
        return derivatives(mode, ys, xs)
    except Refused as error:  # the C API's words, and those of the Python package
        if "No gradient defined" in error.message:
            raise Unsupported("there is no gradient for the op") from None
        raise


def assert_differentiates(mode, use, weights, expected, xs=None):
    xs = xs or watched(mode, *use.differentiated())
    inputs = use.with_differentiated(xs, mode.constant)
    values = mode.op(use.op.name, *inputs, outputs=len(use.exact_results()), **use.attrs)
    # Weighed by an op and not by seeds, so that a fault in those fails their own cases alone.
    pairs = zip(values if isinstance(values, list) else [values], weights, strict=False)
    ys = [mode.op("Mul", y, mode.constant(weight)) for y, weight in pairs]

    found = defined_derivatives(mode, ys, xs)

    for derivative, array in zip(found, expected, strict=True):
        assert derivative == close_to(array, relative=1e-4, absolute=1e-5 * np.abs(array).max())


@capability("ops")
@each(variants_of([op for op in OPS.values() if op.gradient]))
def test_op(new_differentiating, variant, library_fault, used_c_gradients):
    """The gradient by each input has its shape, and agrees with finite differences."""
    try:
        assert_differentiates(new_differentiating(), *expected_for(*variant))
    except (AssertionError, Refused):
        if not library_fault or used_c_gradients() is False:
            raise
        assert_differentiates(new_differentiating(), *expected_for(*variant[:-1], "", False))


@needs_own_gradients
@capability("ops")
@each(
    variants_of(
        [OPS[n]._replace(gradient=by) for by, ns in BEYOND_THE_C_API.items() for n in ns.split()]
    )
)
def test_further_op(differentiating, variant, used_c_gradients):
    """A gradient that the binding has written itself agrees with finite differences."""
    try:
        assert_differentiates(differentiating, *expected_for(*variant))
    except (AssertionError, Refused):
        if used_c_gradients() is None and variant[0] == "LRN":
            pytest.skip("without the monitor, this wrong gradient may be the C API's")
        if not used_c_gradients():
            raise
    if used_c_gradients():
        raise Unsupported("the binding uses the C API's gradients")


@capability("ops", "gradients")
@over(BATCHED.split())
def test_unknown_batch(graph_on_host, variant):
    """A gradient is right where the graph does not know an input's first dimension."""
    use, *rest = expected_for(variant, OPS[variant].gradient, 1, "")
    first, *others = use.differentiated()
    xs = [graph_on_host.batch(first), *watched(graph_on_host, *others)]

    assert_differentiates(graph_on_host, use, *rest, xs)


@capability("gradients")
def test_unknown_batches_that_broadcast(graph_on_host):
    """Two shapes that look alike in the graph may differ when it runs."""
    mode = graph_on_host
    x, row = mode.batch(X), mode.batch(X[:1])

    found = derivatives(mode, [mode.op("Mul", x, row)], [x, row])

    assert found == [exactly(X[[0, 0]]), exactly(X.sum(0, keepdims=True))]


@pytest.mark.parametrize(("source", "target"), [("float32", "float64"), ("float64", "float32")])
def test_cast(differentiating, source, target):
    """A gradient goes back through Cast, and comes out in the dtype of its input."""
    [x] = watched(mode := differentiating, X.astype(source))
    y = mode.op("Square", mode.op("Cast", x, DstT=target))

    assert defined_derivatives(mode, [y], [x]) == [exactly(2 * X.astype(source))]


def test_variable_that_is_read_twice(differentiating):
    """The gradient by a variable's handle is the sum of those by its reads."""
    variable = Variable(mode := differentiating, X)
    mode.watch([variable.handle])
    y = mode.op("Mul", mode.op("Square", variable.value()), variable.value())

    assert defined_derivatives(mode, [y], [variable.handle]) == [exactly(3 * X * X)]


def test_random_mask(differentiating):
    """The gradient of dropout has the mask that the result had, and not one that is drawn anew."""
    [x] = watched(mode := differentiating, np.full(128, 3, f32))
    noise = mode.op("RandomUniform", mode.constant(np.int32([128])), dtype="float32")
    y = mode.op(
        "Mul", x, mode.op("Floor", mode.op("AddV2", noise, mode.constant(np.array(f32(0.5)))))
    )

    result, found = mode.read_all([y, *mode.gradients([y], [x], None)])

    assert np.unique(result) == exactly(f32([0, 3]))
    assert 3 * found - result == close_to(np.zeros(128, f32))


@capability("tape", "memory")
def test_tape_is_freed(context, repeated):
    """Nothing is left of a tape that has given its gradients, nor of the values that it kept."""
    array = np.ones(48 * 1024, f32)  # too small for oneDNN to pool
    x = context.handle(array)

    def differentiate():
        tape = context.tape([x])
        tape.gradients(context.execute("Square", *context.execute("Neg", x)), [x])

    assert repeated(differentiate).growth(rounds=4, allowance=array.nbytes // 2) == NO_LEAK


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
