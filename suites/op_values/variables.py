"""Ops that read or change resource variables: the optimizers' updates above all.

An oracle gives the op's outputs, and then each variable's new value. The formulas are those of the
ops' own descriptions.
"""

import numpy as np

from .arrays import MASKS, SLICE, updated
from .entry import FLOATS, InVariable, Op, same_dtype
from .indexing import at, scattered, scattering

NESTEROV = {"attrs": {"use_nesterov": True}, "also": {"plain": {"use_nesterov": False}}}


def optimizer(name, operands, oracle, **rest):
    """`operands` has v for a variable, p for a positive one, g for the gradient, or a number."""

    def operand(d, word):
        if word == "g":
            return d.values(d.shape, -1, 1)
        if word in "vp":
            return InVariable(d.values(d.shape, *((2, 4) if word == "p" else (-1, 1))))
        return np.array(float(word), d.dtype)

    def inputs(d):
        return [operand(d, word) for word in operands.split()]

    is_large = operands.count("v") + operands.count("p") > 2 and name != "Adam"
    return Op(
        f"ResourceApply{name}", inputs, oracle, sums=2, never="long" if is_large else "", **rest
    )


def sparse(dense):
    """The same update, of some rows only. Their indices follow the gradient."""
    rows = np.int64([3, 0])

    def inputs(d):
        given = dense.inputs(d)
        whole = [InVariable(np.vstack([x.value, x.value + 1])) for x in given[:2]]
        return [*whole, *given[2:4], rows, *given[4:]]

    def oracle(*operands, **attrs):
        whole, rest = operands[:2], [*operands[2:4], *operands[5:]]
        news = dense.oracle(*(x[rows] for x in whole), *rest, **attrs)
        return tuple(
            scattered(None)(x, rows[:, None], new) for x, new in zip(whole, news, strict=True)
        )

    name = dense.name.replace("Apply", "SparseApply")
    return dense._replace(name=name, inputs=inputs, oracle=oracle, never="scalar empty long")


def momentum(x, velocity, rate, g, factor, use_nesterov):
    velocity = velocity * factor + g
    return x - rate * (g + velocity * factor if use_nesterov else velocity), velocity


def keras_momentum(x, velocity, rate, g, factor, use_nesterov):
    velocity = velocity * factor - rate * g
    return x + (velocity * factor - rate * g if use_nesterov else velocity), velocity


def moving(average, new, decay):
    return decay * average + (1 - decay) * new


def adam(x, m, v, power1, power2, rate, beta1, beta2, epsilon, g, use_nesterov=False, highest=0):
    m, v = moving(m, g, beta1), moving(v, g * g, beta2)
    step = rate * np.sqrt(1 - power2) / (1 - power1) * (moving(m, g, beta1) if use_nesterov else m)
    return x - step / (np.sqrt(np.maximum(v, highest)) + epsilon), m, v


def amsgrad(x, m, v, highest, *rest):
    x, m, v = adam(x, m, v, *rest, highest=highest)
    return x, m, v, np.maximum(v, highest)


def adamax(x, m, v, power1, rate, beta1, beta2, epsilon, g):
    m, v = moving(m, g, beta1), np.maximum(beta2 * v, abs(g))
    return x - rate / (1 - power1) * m / (v + epsilon), m, v


def adagrad(x, squares, rate, epsilon, g, update_slots=True):
    squares = squares + g * g * update_slots
    return x - rate * g / (np.sqrt(squares) + epsilon), squares


def proximal_adagrad(x, squares, rate, l1, l2, g):
    rate = rate / np.sqrt(squares := squares + g * g)
    x = x - rate * g
    return np.sign(x) * np.maximum(abs(x) - rate * l1, 0) / (1 + rate * l2), squares


def adadelta(x, squares, steps, rate, rho, epsilon, g):
    squares = moving(squares, g * g, rho)
    step = np.sqrt((steps + epsilon) / (squares + epsilon)) * g
    return x - rate * step, squares, moving(steps, step * step, rho)


def rms_prop(x, squares, velocity, rate, rho, factor, epsilon, g, mean=0):
    squares = moving(squares, g * g, rho)
    velocity = factor * velocity + rate * g / np.sqrt(squares - mean * mean + epsilon)
    return x - velocity, squares, velocity


def centered_rms_prop(x, mean, squares, velocity, rate, rho, factor, epsilon, g):
    mean = moving(mean, g, rho)
    x, *others = rms_prop(x, squares, velocity, rate, rho, factor, epsilon, g, mean)
    return x, mean, *others


def ftrl(x, squares, linear, g, rate, l1, l2, power):
    new = squares + g * g
    linear = linear + g - (new**-power - squares**-power) / rate * x
    return (np.clip(linear, -l1, l1) - linear) / (new**-power / rate + 2 * l2), new, linear


def assignment(name, oracle):
    return Op(
        name,
        lambda d: [InVariable(d.with_specials(d.shape)), d.with_specials(d.shape)],
        oracle,
        "float32 int64",
    )


def scatter(suffix, combine, rounds=0):
    is_nd = suffix.startswith("Nd")

    def inputs(d):
        x, indices, updates = scattering(d, repeats=combine not in (None, np.multiply, np.divide))
        return [InVariable(x), indices if is_nd else indices[:, 0], updates]

    def oracle(x, indices, updates):
        return scattered(combine)(x, indices if is_nd else indices[:, None], updates)

    return Op(f"ResourceScatter{suffix}", inputs, oracle, rounds=rounds)


ADAM = "0.25 0.5 0.125 0.75 0.875 0.0625 g"
ADAGRAD = optimizer(
    "Adagrad", "v p 0.125 g", lambda x, squares, rate, g: adagrad(x, squares, rate, 0, g)
)
KERAS_MOMENTUM = optimizer("KerasMomentum", "v v 0.125 g 0.75", keras_momentum, **NESTEROV)

OPS = [
    optimizer("GradientDescent", "v 0.125 g", lambda x, rate, g: x - rate * g),
    optimizer("Momentum", "v v 0.125 g 0.75", momentum, **NESTEROV),
    optimizer("Adam", f"v v p {ADAM}", adam, **NESTEROV),
    optimizer("AdamWithAmsgrad", f"v v p p {ADAM}", amsgrad),
    optimizer("AdaMax", "v v p 0.25 0.125 0.75 0.25 0.0625 g", adamax),
    optimizer("AdagradV2", "v p 0.125 0.0625 g", adagrad, also={"frozen": {"update_slots": False}}),
    optimizer("ProximalAdagrad", "v p 0.5 0.75 0.25 g", proximal_adagrad),
    optimizer("Adadelta", "v p p 0.125 0.75 0.0625 g", adadelta),
    optimizer("RMSProp", "v p v 0.125 0.75 0.5 0.0625 g", rms_prop),
    optimizer("CenteredRMSProp", "v v p v 0.125 0.75 0.5 0.0625 g", centered_rms_prop),
    optimizer("Ftrl", "v p v g 0.5 0.375 0.25 -0.5", ftrl),
    *(ADAGRAD, sparse(ADAGRAD), KERAS_MOMENTUM, sparse(KERAS_MOMENTUM)),
    assignment("AssignAddVariableOp", np.add),
    assignment("AssignSubVariableOp", np.subtract),
    Op(
        "ResourceGather",
        lambda d: [InVariable(d.moved((5, 2))), d.integers(d.shape, 5)],
        lambda x, indices: (x[indices], x),
        FLOATS,
        {"dtype": same_dtype},
    ),
    Op(
        "ResourceGatherNd",
        lambda d: [InVariable(d.moved((3, 4, 2))), d.integers((d.size(5), 2), 3)],
        lambda x, indices: (x[at(indices)], x),
        FLOATS,
        {"dtype": same_dtype},
    ),
    scatter("Update", None),
    scatter("Add", np.add),
    scatter("Sub", np.subtract),
    scatter("Mul", np.multiply),
    scatter("Div", np.divide, rounds=1),
    scatter("Min", np.minimum),
    scatter("Max", np.maximum),
    scatter("NdUpdate", None),
    scatter("NdAdd", np.add),
    scatter("NdSub", np.subtract),
    Op(
        "ResourceStridedSliceAssign",
        lambda d: [InVariable(d.moved((2, 3, 4))), *SLICE, d.values((3, 2))],
        updated,
        attrs=MASKS,
    ),
]
