"""The parts of a network's layers: biases, activations, normalisation, softmax and losses."""

import numpy as np

from .chosen import small
from .entry import HALVES, MEASURED, Op, ints

X = (0,)
SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772  # Klambauer et al., 2017
NCHW = {"nchw": {"data_format": b"NCHW"}}


def activation(name, function, slope, attrs={}, bounds=(), slope_of_result=False):  # noqa: B006
    """The op, and the one for its gradient, whose second operand is its input or its result."""

    def backward(gradient, x, **attrs):
        return gradient * slope(x, **attrs)

    def operands(d):
        return [d.values(d.shape), d.values(d.shape, *((-1, 4) if slope_of_result else bounds))]

    return [
        Op(
            name,
            lambda d: [d.with_specials(d.shape, *bounds)],
            function,
            HALVES,
            attrs,
            sums=1,
            gradient=X,
        ),
        Op(f"{name}Grad", operands, backward, HALVES, attrs, sums=1),
    ]


def elu(x, scale=1, alpha=1):
    return scale * np.where(x > 0, x, alpha * np.expm1(x))


def selu_slope(y):
    return np.where(y > 0, SELU_SCALE, y + SELU_SCALE * SELU_ALPHA)


def log_softmax(x):
    return x - np.logaddexp.reduce(x, axis=-1, keepdims=True)


def softmax(x):
    return np.exp(log_softmax(x))


def logits(d):
    """The second row is so large that an exponential of it overflows."""
    x = d.values((d.size(3), d.few(4, 2)))
    x[1:2] = x[1:2] + (0 if d.smooth else 96)
    return x


def softmax_operand(d):
    x = logits(d)
    if d.is_at("masked"):
        x[:, 1] = -np.inf
    return [x if d.edge else (small(d.dtype) / 4).astype(d.dtype)]


def cross_entropy(x, labels):
    return -(labels * log_softmax(x)).sum(-1), softmax(x) - labels


def soft_labels(d):
    x = logits(d)
    labels = np.eye(x.shape[1])[d.integers((2, len(x)), x.shape[1])]
    return [x, (0.75 * labels[0] + 0.25 * labels[1]).astype(d.dtype)]


def in_top_k(x, targets, k):
    return (x > np.take_along_axis(x, targets[:, None], 1)).sum(1) < k


def image(d):
    """As many channels in either layout."""
    return d.few(2), d.few(3), d.size(4), d.few(3)


def along_channels(data_format):
    """The other axes, and the index that spreads a vector over them."""
    if data_format == b"NCHW":
        return (0, 2, 3), np.s_[:, None, None]
    return (0, 1, 2), np.s_[:]


def bias_add(x, bias, data_format=b"NHWC"):
    return x + bias[along_channels(data_format)[1]]


def bias_add_gradient(gradient, data_format=b"NHWC"):
    return gradient.sum(along_channels(data_format)[0][: gradient.ndim - 1])


def statistics(d, *bounds):
    return [d.values((3,), *each).astype(np.float32) for each in bounds]


def batch_norm(
    x,
    scale,
    offset,
    mean,
    variance,
    epsilon,
    is_training,
    data_format=b"NHWC",
    exponential_avg_factor=1.0,
):
    axes, spread = along_channels(data_format)
    running, weight, count = (None, None), exponential_avg_factor, x.size / scale.size
    if is_training:
        unbiased = x.var(axes) * count / (count - 1)
        running = (
            (1 - weight) * mean + weight * x.mean(axes),
            (1 - weight) * variance + weight * unbiased,
        )
        mean, variance = x.mean(axes), x.var(axes)
    y = (x - mean[spread]) * (scale / np.sqrt(variance + epsilon))[spread] + offset[spread]
    return y, *running


def batch_norm_gradient(
    gradient, x, scale, mean, variance, *_, epsilon, is_training, data_format=b"NHWC"
):
    axes, spread = along_channels(data_format)
    mean, variance = (x.mean(axes), x.var(axes)) if is_training else (mean, variance)
    deviation = np.sqrt(variance + epsilon)[spread]
    normal = (x - mean[spread]) / deviation
    by_scale, by_offset = (gradient * normal).sum(axes), gradient.sum(axes)
    if is_training:  # the statistics depend on x too
        gradient = gradient - (by_offset[spread] + normal * by_scale[spread]) * scale.size / x.size
    return gradient * scale[spread] / deviation, by_scale, by_offset, None, None


def batch_norms(suffix, dtypes, reserved):
    """`reserved`: how many outputs are the kernel's own notes. They differ from device to device.

    So the gradient is tried here without training, and with it in the suite `networks`.
    """
    shape, attrs = (2, 3, 4, 3), {"epsilon": 0.25, "is_training": False}
    training = {"is_training": True, "exponential_avg_factor": 0.75}
    return [
        Op(
            f"FusedBatchNorm{suffix}",
            lambda d: [d.values(shape), *statistics(d, (), (), (), (0, 4))],
            lambda *inputs, **attrs: (*batch_norm(*inputs, **attrs), *[None] * reserved),
            dtypes,
            attrs,
            {"training": training, "training_nchw": training | NCHW["nchw"], **NCHW},
            sums=2,
            gradient=(0, 1, 2) if suffix == "V3" else (),
        ),
        Op(
            f"FusedBatchNormGrad{suffix}",
            lambda d: [
                d.values(shape),
                d.values(shape),
                *statistics(d, (), (), *[(0, 4)] * (reserved - 1)),
            ],
            batch_norm_gradient,
            dtypes,
            attrs,
            sums=2,
        ),
    ]


def near(x, depth_radius):
    """The sum over each channel's neighbours."""
    channels = np.arange(x.shape[-1])
    return x @ (np.abs(channels[:, None] - channels) <= depth_radius)


def response_norm(x, depth_radius, bias, alpha, beta):
    return x / (bias + alpha * near(x * x, depth_radius)) ** beta


def response_norm_gradient(gradient, x, y, depth_radius, bias, alpha, beta):
    norm = bias + alpha * near(x * x, depth_radius)
    return gradient / norm**beta - 2 * alpha * beta * x * near(gradient * y / norm, depth_radius)


def response_norm_operands(d):
    x = d.values((1, 2, 2, 5))
    return [d.values(x.shape), x, response_norm(x, **LRN).astype(d.dtype)]


def quantized(x, min, max, num_bits):
    step = (max - min) / (2**num_bits - 1)
    return np.floor(np.clip(x, min, max) / step + 0.5) * step


LRN = {"depth_radius": 1, "bias": 2.0, "alpha": 0.25, "beta": 0.75}
QUANTIZATION = {"min": -1.0, "max": 2.5, "num_bits": 3}  # zero is one of its steps

OPS = [
    Op(
        "Softmax",
        softmax_operand,
        softmax,
        MEASURED,
        rounds=1,
        gradient=X,
    ),
    Op("LogSoftmax", lambda d: [logits(d)], log_softmax, sums=1, gradient=X),
    Op("SoftmaxCrossEntropyWithLogits", soft_labels, cross_entropy, sums=2, gradient=X),
    Op(
        "SparseSoftmaxCrossEntropyWithLogits",
        lambda d: [x := logits(d), d.integers(x.shape[:1], x.shape[1], dtype="int64")],
        lambda x, labels: cross_entropy(x, np.eye(x.shape[1])[labels]),
        sums=2,
    ),
    Op(
        "InTopKV2",
        lambda d: [d.distinct((d.size(5), 3)), d.integers((d.size(5),), 3), *ints(2)],
        in_top_k,
        "float32",
    ),
    Op(
        "BiasAdd",
        lambda d: [d.with_specials(image(d)), d.values(image(d)[-1:])],
        bias_add,
        "float32 float16 int32",
        also=NCHW,
        gradient=(0, 1),
    ),
    Op("BiasAddGrad", lambda d: [d.values(image(d))], bias_add_gradient, HALVES, also=NCHW, sums=1),
    Op(
        "ReluGrad",
        lambda d: [d.values(d.shape), d.values(d.shape, zeros=True)],
        lambda g, x: g * (x > 0),
        HALVES,
        rounds=1,
    ),
    *activation("Relu6", lambda x: np.clip(x, 0, 6), lambda x: (x > 0) & (x < 6), bounds=(-4, 10)),
    *activation(
        "LeakyRelu",
        lambda x, alpha: np.where(x > 0, x, alpha * x),
        lambda x, alpha: np.where(x > 0, 1, alpha),
        {"alpha": 0.375},
    ),
    *activation("Elu", elu, lambda y: np.minimum(y + 1, 1), slope_of_result=True),
    *activation("Selu", lambda x: elu(x, SELU_SCALE, SELU_ALPHA), selu_slope, slope_of_result=True),
    *activation(
        "Softplus", lambda x: np.logaddexp(x, 0), lambda x: 1 / (1 + np.exp(-x)), bounds=(-20, 20)
    ),
    *activation("Softsign", lambda x: x / (1 + abs(x)), lambda x: 1 / (1 + abs(x)) ** 2),
    *batch_norms("", "float32", 2),
    *batch_norms("V2", HALVES, 2),
    *batch_norms("V3", HALVES, 3),
    Op("LRN", lambda d: [d.values((1, 2, 2, 5))], response_norm, "float32", LRN, rounds=2),
    Op("LRNGrad", response_norm_operands, response_norm_gradient, "float32", LRN, sums=2),
    Op(
        "FakeQuantWithMinMaxArgs",
        lambda d: [d.values(d.shape)],
        quantized,
        "float32",
        QUANTIZATION,
        sums=1,
    ),
    Op(
        "FakeQuantWithMinMaxVars",
        lambda d: [d.values(d.shape), *np.float32([-1, 2.5])],
        quantized,
        "float32",
        {"num_bits": 3},
        sums=1,
    ),
    Op(
        "FakeQuantWithMinMaxArgsGradient",
        lambda d: [d.values(d.shape), d.values(d.shape)],
        lambda gradient, x, min, max, num_bits: gradient * (x >= min) * (x <= max),
        "float32",
        QUANTIZATION,
        rounds=1,
    ),
]
