"""Random ops: what they draw, and what their seeds do."""

import math
from typing import NamedTuple

import numpy as np

from tfparity.cases import (
    HOST,
    Variant,
    capability,
    close_to,
    each,
    exactly,
    through_wrappers,
    where,
)

from .op_values.entry import Op, Use

pytestmark = [capability("ops"), through_wrappers()]

COUNT = 4096
SHAPE = np.int32([COUNT // 64, 64])
# The deviation of a normal distribution that is cut off at two deviations.
TRUNCATED = math.sqrt(1 - 4 * math.exp(-2) / math.sqrt(2 * math.pi) / math.erf(math.sqrt(2)))


class Distribution(NamedTuple):
    mean: float
    deviation: float
    low: float = -math.inf
    high: float = math.inf  # never reached
    near: float | None = None  # the share of draws within one deviation of the mean


class Random(NamedTuple):
    distribution: Distribution
    operands: list  # SEED stands for those that hold the seed of a stateless op
    dtypes: str = "float32 float16"
    dtype_attr: str = "dtype"


SEED, KEY_AND_COUNTER = "seed", "key, counter and algorithm"
UNIFORM = Distribution(0.5, 12**-0.5, 0, 1, 3**-0.5)
NORMAL, CUT_NORMAL = (
    Distribution(0, 1, -7, 7, math.erf(0.5**0.5)),
    Distribution(0, TRUNCATED, -2, 2.001, math.erf(TRUNCATED / 2**0.5) / math.erf(2**0.5)),
)
DIE, SIDES = Distribution(3.5, (35 / 12) ** 0.5, 1, 7), [np.int64(1), np.int64(7)]
CHOICE = Distribution(1.25, (11 / 16) ** 0.5, 0, 3)
LOGITS = [np.log(np.float32([[1, 1, 2]] * SHAPE[0])), SHAPE[1]]

RANDOM = {
    "RandomUniform": Random(UNIFORM, [SHAPE], "float32 float64 float16"),
    "RandomUniformInt": Random(DIE, [SHAPE, *SIDES], "int64", ""),
    "RandomStandardNormal": Random(NORMAL, [SHAPE]),
    "TruncatedNormal": Random(CUT_NORMAL, [SHAPE]),
    "ParameterizedTruncatedNormal": Random(
        Distribution(1, 2 * TRUNCATED, -3, 5.001),
        [SHAPE, *np.float32([1, 2, -3, 5])],
        "float32",
        "",
    ),
    "Multinomial": Random(CHOICE, LOGITS, "int64 int32", "output_dtype"),
    "RandomGamma": Random(Distribution(4, 2, 0), [SHAPE, np.float32(4)], "float32", ""),
    "RandomPoissonV2": Random(Distribution(4, 2, 0), [SHAPE, np.float32(4)], "int64 float32"),
    "RandomShuffle": Random(
        UNIFORM, [np.float32(np.arange(COUNT) / COUNT).reshape(SHAPE)], "float32", ""
    ),
    "StatelessMultinomial": Random(CHOICE, [*LOGITS, SEED], "int64", "output_dtype"),
    "StatelessRandomUniform": Random(UNIFORM, [SHAPE, SEED]),
    "StatelessRandomUniformInt": Random(DIE, [SHAPE, SEED, *SIDES], "int64", ""),
    "StatelessRandomNormal": Random(NORMAL, [SHAPE, SEED]),
    "StatelessTruncatedNormal": Random(CUT_NORMAL, [SHAPE, SEED]),
    "StatelessRandomUniformV2": Random(UNIFORM, [SHAPE, KEY_AND_COUNTER]),
    "StatelessRandomUniformIntV2": Random(DIE, [SHAPE, KEY_AND_COUNTER, *SIDES], "int64", ""),
    "StatelessRandomNormalV2": Random(NORMAL, [SHAPE, KEY_AND_COUNTER]),
    "StatelessTruncatedNormalV2": Random(CUT_NORMAL, [SHAPE, KEY_AND_COUNTER]),
}


def use_of(name, dtype="", seeds=(3, 4)):
    """`seeds` of (0, 0) leave a stateful op unseeded."""
    random = RANDOM[name]
    attrs = {random.dtype_attr: dtype or random.dtypes.split()[0]} if random.dtype_attr else {}
    if not name.startswith("Stateless") and any(seeds):
        attrs |= {"seed": seeds[0], "seed2": seeds[1]}
    seeding = {
        SEED: [np.int64(seeds)],
        KEY_AND_COUNTER: [np.uint64(seeds[:1]), np.uint64([0, seeds[1]]), np.int32(1)],  # Philox
    }
    inputs = [
        x for given in random.operands for x in (seeding[given] if type(given) is str else [given])
    ]
    return Use(Op(name, None, None), inputs, attrs)


def by_dtype(registry):
    for name in filter(registry.ops.get, RANDOM):
        for dtype in RANDOM[name].dtypes.split():
            types = use_of(name, dtype).types(registry.ops[name])
            yield Variant(f"{name}-{dtype}", (name, dtype), (name, dtype), types)


def ops(column, stateless):
    def variants(registry):
        for name in filter(registry.ops.get, RANDOM):
            if name.startswith("Stateless") == stateless:
                yield Variant(name, name, (name, column), use_of(name).types(registry.ops[name]))

    return variants


def draw(mode, name, seeds):
    use = use_of(name, seeds=seeds)
    return mode.op(name, *use.inputs, **use.attrs)


def are_unrelated(first, second):
    """By chance, even draws of three choices agree in well under half of their places."""
    return bool(np.mean(first == second) < 0.5)


@each(by_dtype)
def test_distribution(mode, variant, measured, if_supported):
    """The draws are within the op's range, have its mean and deviation, and are independent."""
    name, dtype = variant
    use, (mean, deviation, low, high, near) = use_of(name, dtype), RANDOM[name].distribution

    with measured(*mode.verbs) as placement:
        value = mode.op(name, *use.inputs, **use.attrs)
        draws = mode.read(value)

    if not measured.is_refusal:
        assert (draws.dtype.name, draws.shape) == (dtype, tuple(SHAPE.tolist()))
        assert draws.min() >= low
        assert draws.max() < high
        moments = np.array([draws.mean(dtype=float), draws.std(dtype=float)])
        # Six standard errors, since another device may draw other values.
        assert moments == close_to(
            np.float64([mean, deviation]), absolute=6 * deviation / COUNT**0.5
        )
        if near:
            assert abs(np.mean(abs(draws - mean) < deviation) - near).round(6) < 3 / COUNT**0.5
        if name == "RandomShuffle":
            assert draws[np.argsort(draws[:, 0])] == exactly(use.inputs[0])
        else:
            pairs = draws.reshape(-1, 2).astype(float)
            assert abs(np.corrcoef(*pairs.T)[0, 1]).round(6) < 6 / len(pairs) ** 0.5
        if mode.has_handles:
            with if_supported():
                assert where(value) == placement


@each(ops("unseeded", stateless=False))
def test_unseeded_calls_differ(mode, variant):
    """Two calls with no seed give unrelated draws, and so do two runs of one graph."""
    first, second = draw(mode, variant, (0, 0)), draw(mode, variant, (0, 0))

    draws = mode.read_all([first, second])

    assert are_unrelated(*draws)
    if not mode.has_handles:
        assert are_unrelated(mode.read(first), draws[0])


@capability("graph")
@each(ops("seeded", stateless=False))
def test_seeds_repeat_a_sequence(new_graph_mode, variant):
    """Each run goes on in a sequence that a new session repeats, and that either seed changes."""

    def runs(count, seeds):
        value = draw(mode := new_graph_mode(), variant, seeds)
        return [mode.read(value) for _ in range(count)]

    first, second = runs(2, (3, 4))

    assert are_unrelated(first, second)
    assert runs(2, (3, 4)) == [exactly(first), exactly(second)]
    assert [are_unrelated(first, *runs(1, seeds)) for seeds in [(5, 4), (3, 5)]] == [True, True]


@each(ops("seeded", stateless=True))
def test_seed_decides(one_mode, variant, profile):
    """A stateless op gives the same draws for the same seed, and others if either half changes."""
    seeds = [(3, 4), (3, 4), (5, 4), (3, 5)]

    first, again, *others = one_mode.read_all([draw(one_mode, variant, each) for each in seeds])

    assert again == exactly(first)
    if "Uniform" in variant and profile.is_accelerator and not profile.is_vendors_device:
        use = use_of(variant)  # TensorFlow promises the same values on a CPU and a GPU
        assert first == exactly(one_mode.run(variant, *use.inputs, device=HOST, **use.attrs))
    assert [are_unrelated(first, other) for other in others] == [True, True]
