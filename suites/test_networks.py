"""Small networks with the optimizers on, which fuse their ops, and one that is trained."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly, through_wrappers

from .helpers import Variable
from .op_values.by_numpy import ByNumPy
from .op_values.drawing import Draw

pytestmark = [capability("ops"), through_wrappers()]

SAME = {"strides": [1, 1, 1, 1], "padding": b"SAME"}
POOL = {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": b"VALID"}
ATTRS = {"LeakyRelu": {"alpha": 0.25}}


class Layers:
    """Layers whose weights are constants, as in a frozen model."""

    def __init__(self, mode, library_fault):
        self._library_fault = library_fault
        self.op, self._mode, self._draw = mode.op, mode, Draw("float32")

    def weights(self, *shape, low=-1):
        return self._mode.constant(self._draw.values(shape, low, 1))

    def number(self, value, dtype="float32"):
        return self._mode.constant(np.array(value, dtype))

    def dense(self, x):
        return self.op("BiasAdd", self.op("MatMul", x, self.weights(8, 8)), self.weights(8))

    def convolution(self, x):
        return self.op("Conv2D", x, self.weights(3, 3, 8, 8), **SAME)

    def biased_convolution(self, x):
        return self.op("BiasAdd", self.convolution(x), self.weights(8))

    def depthwise(self, x):
        spread = self.op("DepthwiseConv2dNative", x, self.weights(3, 3, 8, 1), **SAME)
        return self.op("BiasAdd", spread, self.weights(8))

    def residual(self, x):
        return self.op("AddV2", self.biased_convolution(x), x)

    def batch_norm(self, x):
        statistics = [self.weights(8), self.weights(8), self.weights(8), self.weights(8, low=0)]
        options = {"outputs": 6, "is_training": False, "epsilon": 0.25}
        return self.op("FusedBatchNormV3", self.convolution(x), *statistics, **options)[0]

    def padded(self, x):
        wider = self.op("Pad", x, self.number([[0, 0], [1, 2], [0, 1], [0, 0]], "int32"))
        return self.op("Conv2D", wider, self.weights(3, 3, 8, 8), **SAME | {"padding": b"VALID"})

    def gelu(self, x):
        y = self.dense(x)
        erf = self.op("Erf", self.op("Mul", y, self.number(0.5**0.5)))
        half = self.op("Mul", self.op("AddV2", erf, self.number(1)), self.number(0.5))
        return self.op("Mul", half, y)

    def swish(self, x):
        y = self.biased_convolution(x)
        return self.op("Mul", y, self.op("Sigmoid", y))

    def layer_norm(self, x):
        def mean(y):
            return self.op("Mean", y, self.number([1], "int32"), keep_dims=True)

        variance = mean(self.op("SquaredDifference", x, centre := mean(x)))
        if self._library_fault:  # the optimizer no longer knows the pattern
            variance = self.op("Abs", variance)
        scale = self.op("Rsqrt", self.op("AddV2", variance, self.number(0.001)))
        normal = self.op("Mul", self.op("Sub", x, centre), scale)
        return self.op("AddV2", self.op("Mul", normal, self.weights(8)), self.weights(8))

    def attention(self, x):
        scores = self.op("BatchMatMulV2", x, self.weights(2, 4, 8, 3))
        scaled = self.op("Mul", scores, self.number(0.25))
        return self.op("Softmax", self.op("AddV2", scaled, self.weights(2, 1, 5, 3)))


ROWS, PICTURES = (3, 8), (2, 4, 5, 8)
# Each layer's input, and the activations after it. Identity stands for none.
NETWORKS = {
    "dense": (ROWS, "Identity Relu Relu6 Elu LeakyRelu Tanh Sigmoid"),
    "biased_convolution": (PICTURES, "Identity Relu Relu6 Elu LeakyRelu"),
    "depthwise": (PICTURES, "Identity Relu6"),
    "residual": (PICTURES, "Identity Relu"),
    "batch_norm": (PICTURES, "Identity Relu"),
    "padded": (PICTURES, "Identity"),
    "swish": (PICTURES, "Identity"),
    "attention": (PICTURES, "Identity"),
    "gelu": (ROWS, "Identity"),
    "layer_norm": (ROWS, "Identity"),
}


def finished(mode, y, activation):
    """An op that is fetched is never fused, so another follows it."""
    return mode.op("Identity", mode.op(activation, y, **ATTRS.get(activation, {})))


@capability("graph")
def test_fused_relu_is_applied(optimized):
    """Relu(BiasAdd(MatMul([[1]], [[-2]]), [1])) is [[0]], though the three become one kernel."""
    x = optimized.input(np.float32([[1]]), shaped=True)
    weights, bias = map(optimized.constant, [np.float32([[-2]]), np.float32([1])])

    y = optimized.op("BiasAdd", optimized.op("MatMul", x, weights), bias)

    assert np.abs(optimized.read(finished(optimized, y, "Relu"))) == exactly(np.float32([[0]]))


@capability("graph")
@pytest.mark.parametrize(
    ("layer", "activation"),
    [(layer, name) for layer, (_, names) in NETWORKS.items() for name in names.split()],
)
def test_optimized(optimized, layer, activation, result_of, library_fault):
    """A layer gives NumPy's result when the optimizers have rewritten it."""
    x = Draw("float32").values(NETWORKS[layer][0], -2, 2)

    def network(mode, x):
        return finished(mode, getattr(Layers(mode, library_fault), layer)(x), activation)

    result = optimized.read(network(optimized, optimized.input(x, shaped=True)))

    assert result == result_of(activation, np.float32(network(ByNumPy(), x)), sums=10)


def loss_and_gradients(mode, pictures, labels, weights):
    """Of a convolution, batch normalisation, Relu, pooling, a dense layer and softmax."""
    op, (filter, scale, offset, matrix, bias) = mode.op, weights
    unused, norm = np.ones(4, np.float32), {"epsilon": 0.25, "is_training": True}

    def shape(*sizes):
        return mode.constant(np.int32(sizes))

    convolved = op("Conv2D", pictures, filter, **SAME)
    normal, _, _, *notes = op(
        "FusedBatchNormV3", convolved, scale, offset, unused, unused, outputs=6, **norm
    )
    active = op("Relu", normal)
    pooled = op("MaxPool", active, **POOL)
    flat = op("Reshape", pooled, shape(4, 24))
    logits = op("BiasAdd", op("MatMul", flat, matrix), bias)
    losses, by_logits = op("SparseSoftmaxCrossEntropyWithLogits", logits, labels, outputs=2)

    by_pooled = op("Reshape", op("MatMul", by_logits, matrix, transpose_b=True), shape(4, 2, 3, 4))
    by_normal = op("ReluGrad", op("MaxPoolGrad", active, pooled, by_pooled, **POOL), normal)
    by_convolved, by_scale, by_offset, _, _ = op(
        "FusedBatchNormGradV3", by_normal, convolved, scale, *notes, outputs=5, **norm
    )
    return op("Sum", losses, shape(0)), [
        op("Conv2DBackpropFilter", pictures, shape(2, 3, 2, 4), by_convolved, **SAME),
        by_scale,
        by_offset,
        op("MatMul", flat, by_logits, transpose_a=True),
        op("BiasAddGrad", by_logits),
    ]


def assert_trains(mode, result_of):
    draw, rate = Draw("float32"), np.float32(1 / 64)
    # Off the grid of sixteenths, so that no window of the pooling has a tie.
    pictures, labels = np.sin(draw.distinct((4, 4, 6, 2)) * 13), np.int32([2, 0, 1, 2])
    weights = [draw.values(shape, -1, 1) for shape in [(2, 3, 2, 4), (4,), (4,), (24, 3), (3,)]]
    variables = [Variable(mode, array) for array in weights]
    losses, expected = [], []

    for step in range(3):
        if mode.has_handles or not step:  # a graph is built once
            values = [variable.value() for variable in variables]
            total, derivatives = loss_and_gradients(mode, pictures, labels, values)
        loss, *gradients = mode.read_all([total, *derivatives])
        for variable, gradient in zip(variables, gradients, strict=True):
            mode.op("AssignSubVariableOp", variable.handle, rate * gradient, outputs=0)
        losses.append(loss)

        loss, gradients = loss_and_gradients(ByNumPy(), pictures, labels, weights)
        weights = [x - rate * gradient for x, gradient in zip(weights, gradients, strict=True)]
        expected.append(loss)

    assert np.array(losses) == result_of("Conv2D", np.float32(expected), sums=25)
    for variable, array in zip(variables, weights, strict=True):
        assert variable.read() == result_of("Conv2D", np.float32(array), sums=25)


def test_training(mode, result_of):
    """A convolutional network has NumPy's losses and weights, and so the same on every device."""
    assert_trains(mode, result_of)


@capability("graph")
def test_optimized_training(optimized, result_of):
    """A convolutional network has NumPy's losses and weights with the optimizers on too."""
    assert_trains(optimized, result_of)
