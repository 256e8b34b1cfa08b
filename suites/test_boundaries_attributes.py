"""Attributes of each kind across the limits of their values and lengths.

A graph shows what it has stored, and the monitor what an eager op has. Not every binding can set an
attribute that the op does not declare, so kernels also give the values of declared ones away.
"""

import json
from functools import partial

import numpy as np
import pytest

from tfparity.cases import EmptyList, Refused, Unsupported, capability, exactly, protos

from .boundaries import (
    ALL_RANKS,
    CHEAP_COUNTS,
    COUNTS,
    DIMENSIONS,
    FEW_LENGTHS,
    FLOATS,
    INTS,
    QUANTIZED,
    TEXTS,
    both_routes,
    choice,
    listing,
    name,
    nodes_by_name,
    over,
    picks,
    shape_of_rank,
    texts,
    values_of,
)
from .graph_defs import imported, node
from .helpers import attr_of, unique_name
from .library_side import all_as_the_library_sees, from_proto
from .samples import DTYPES, extremes, strings
from .wrapper_calls import value_of

imports = capability("import")

SHAPES = {
    **{f"rank-{key}": list(map(shape_of_rank, ranks)) for key, ranks in ALL_RANKS.items()},
    **{f"dimension-{key}": [(-1, size) for size in sizes] for key, sizes in DIMENSIONS.items()},
}
# What the lists of each kind are drawn from.
ELEMENTS = {
    "bool": [False, True],
    "int": [0, -1, 5, 300, 70_000],
    "float": [0.5, -3.0, 1024.25],
    "string": [b"", b"a", b"word", b"l" * 23],
    "type": ["float32", "int64", "string", "bool", "uint8"],
    "shape": [None, (), (-1,), (0, 3), (4, -1, 2)],
    "tensor": [np.int32([1]), np.int32([2, 3]), np.int32([[4], [5]])],
}


def _attributes():
    """A kind, and what makes its attributes when their case runs: single values, or lists."""
    singles = {
        "int": INTS,
        "float": FLOATS,
        "shape": SHAPES,
        "type": {"usual": DTYPES, "quantized": QUANTIZED},
    }
    for kind, table in singles.items():
        for key, values in table.items():
            yield f"{kind}-{key}", (kind, partial(_alone_and_listed, values))
    for text in TEXTS:
        for key, lengths in FEW_LENGTHS.items():
            yield f"string-{text}-{key}", ("string", partial(_strings, text, lengths))
    for kind, choices in ELEMENTS.items():
        for key, counts in (COUNTS if kind in ("shape", "tensor") else CHEAP_COUNTS).items():
            yield f"{kind}_list-{key}", (kind, partial(map, partial(picks, choices), counts))


def _alone_and_listed(values):
    return [*values, values]


def _strings(text, lengths):
    return _alone_and_listed(texts(text, lengths).tolist())


ATTRIBUTES = dict(_attributes())


def spelt(values):
    """Text tells -0.0 from 0.0 and 1 from True. An array of it shows where two lists part."""
    lines = []
    for value in values:
        is_list = isinstance(value, list)
        lines += [f"{len(value)} items:", *map(_spell, value)] if is_list else [_spell(value)]
    return listing(lines)


def _spell(value):
    if isinstance(value, protos.TensorProto):
        value = from_proto(value)
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.tolist()}"
    return value.decode("latin-1") if isinstance(value, bytes) else repr(value)


def probes(values):
    """Any operation takes an attribute whose name starts with an underscore."""
    return {f"_probe{number}": value for number, value in enumerate(values)}


@imports
@over(ATTRIBUTES)
def test_stored(graph, variant):
    """A graph stores the whole value."""
    _, make = variant
    given = probes(make())

    operation = graph.add("NoOp", name="node", **given)

    stored = nodes_by_name(graph)[operation].attr
    assert spelt(value_of(stored[key]) for key in given) == exactly(spelt(given.values()))


def stored_eagerly(interceptor, context, attrs):
    interceptor.await_op("NoOp", [])
    context.execute("NoOp", outputs=0, **attrs)
    return protos.NameAttrList.FromString(interceptor.executions()[-1].attrs).attr


def is_seen_eagerly(key):
    """The monitor keeps 8 KiB of an op's attributes. No eager setter takes a list of tensors."""
    return not (key.endswith(("65537", "1025")) or key.startswith("tensor"))


@capability("eager")
@over({key: value for key, value in ATTRIBUTES.items() if is_seen_eagerly(key)})
def test_stored_eagerly(interceptor, context, variant):
    """An eager op has the whole value when it is run."""
    _, make = variant
    given = probes(make())

    stored = stored_eagerly(interceptor, context, given)

    assert spelt(value_of(stored[key]) for key in given) == exactly(spelt(given.values()))


def by_getter(graph, key, kind, value):
    """A getter whose strings are text may refuse other bytes."""
    try:
        return graph.get_attr("node", key, kind)
    except Refused:
        given = [x for x in (value if isinstance(value, list) else [value]) if type(x) is bytes]
        if any(x.decode(errors="ignore").encode() != x for x in given):
            raise Unsupported("the getter gives only text") from None
        raise


@imports
@choice("verb", attr="introspection", get_attr="getters")
@over(ATTRIBUTES)
def test_read(binding, verb, variant):
    """The whole value is read from an operation that the library has parsed."""
    kind, make = variant
    given = probes(make())

    graph = imported(binding.graph(), node("node", "NoOp", **given))

    def read(key):
        if verb == "attr":
            return value_of(attr_of(graph, "node", key))
        value = given[key]
        return by_getter(graph, key, f"list({kind})" if isinstance(value, list) else kind, value)

    assert spelt(map(read, given)) == exactly(spelt(given.values()))


@imports
@over(COUNTS)
def test_count(graph, variant):
    """An operation gets every one of its attributes."""
    added = [graph.add("NoOp", name=f"node{n}", **probes(range(n))) for n in variant]

    nodes = nodes_by_name(graph)
    for operation, count in zip(added, variant, strict=True):
        stored = [nodes[operation].attr[key].i for key in probes(range(count))]
        assert np.int64(stored) == exactly(np.arange(count, dtype=np.int64))


@capability("eager")
def test_count_eagerly(interceptor, context):
    """An eager op gets every one of its attributes."""
    for count in (2, 9, 65, 257):
        given = probes(range(count))

        stored = stored_eagerly(interceptor, context, given)

        assert np.int64([stored[key].i for key in given]) == exactly(
            np.arange(count, dtype=np.int64)
        )


@capability("introspection")
@pytest.mark.parametrize("verb", ["add", "set_shape"])
@over(SHAPES)
def test_shape_of_an_output(graph, verb, variant):
    """An output has the shape that it was declared with, or was given later."""
    for number, shape in enumerate(variant):
        declared = shape if verb == "add" else None
        x = graph.add("Placeholder", name=name(1 + 40 * number), dtype="uint8", shape=declared)
        if verb == "set_shape":
            graph.set_shape(x, shape)

        assert graph.shape(x) == shape


@over(DTYPES)
def test_tensor_reaches_the_kernel(host, variant):
    """A tensor attribute keeps every value, and so do one that repeats a value and a scalar."""
    many = extremes(variant) if variant == "string" else values_of(variant)[::63]
    arrays = [many, np.repeat(extremes(variant)[0, :2], [1, 40]), extremes(variant)[0, 3, ...]]

    results = host.read_all([host.op("Const", value=array, dtype=variant) for array in arrays])

    assert results == list(map(exactly, arrays))


def first_draw(seed, seed2):
    """RandomUniform's, from Philox 4x32 with ten rounds."""
    word = 2**32
    key = [seed % word, seed // word % word]
    a, b, c, d = 0, 0, seed2 % word, seed2 // word % word
    for _ in range(10):
        (high, low), (high2, low2) = divmod(0xD2511F53 * a, word), divmod(0xCD9E8D57 * c, word)
        a, b, c, d = high2 ^ b ^ key[0], low2, high ^ d ^ key[1], low
        key = [(key[0] + 0x9E3779B9) % word, (key[1] + 0xBB67AE85) % word]
    return a % 2**23 / 2**23


@both_routes
@over(INTS)
def test_int_reaches_the_kernel(host, route, variant):
    """An int keeps its sign and each of its bits."""
    # A kernel goes on from its last draw, and some bindings keep kernels from case to case.
    ints = variant if route == "by_name" else variant[::-1]
    pairs = list(zip(ints[::2], [*ints[1::2], 1], strict=False))
    one = host.input(np.int32([1]))

    draws = [host.op("RandomUniform", one, dtype="float32", seed=a, seed2=b) for a, b in pairs]

    expected = np.float32([[first_draw(*pair)] for pair in pairs])
    assert host.read(host.pack(draws)) == exactly(expected)


@both_routes
@over({key: floats for key, floats in FLOATS.items() if key != "subnormal"})  # kernels flush those
def test_float_reaches_the_kernel(host, route, variant):
    """A float keeps its sign and each of its bits."""
    x = host.input(np.array(-1, np.float64))

    products = [host.op("LeakyRelu", x, alpha=alpha) for alpha in variant]

    assert host.read(host.pack(products)) == exactly(-np.float64(variant))


@both_routes
@over(TEXTS)
def test_string_reaches_the_kernel(host, route, variant):
    """A string keeps every byte."""
    separators, empty = texts(variant, [23, 256, 65537]), host.input(strings(b""))

    joined = [host.op("StringJoin", [empty, empty], separator=s) for s in separators]

    assert all_as_the_library_sees(host, joined) == list(map(exactly, separators))


def int_list(host, count):
    """Each width gives the runs of that many of three letters."""
    widths, runs = picks([1, 2, 3], count), {1: "a b c", 2: "ab bc", 3: "abc"}
    options = dict.fromkeys(["separator", "left_pad", "right_pad"], b"")
    options |= {"pad_width": 0, "preserve_short_sequences": False, "ngram_widths": widths}
    inputs = strings([b"a", b"b", b"c"]), np.int64([0, 3])
    grams, _ = host.op("StringNGrams", *inputs, outputs=2, **options)
    return grams, strings(" ".join(map(runs.get, widths)).encode().split())


def float_list(host, count):
    """Each boundary starts a bucket."""
    bounds = np.arange(count, dtype=np.float32) * np.float32(1 + 2**-12) + 1
    beside = np.stack([np.nextafter(bounds, np.float32(0)), bounds])
    buckets = host.op("Bucketize", beside, boundaries=bounds.tolist())
    return buckets, np.arange(count, dtype=np.int32) + np.int32([[0], [1]])


def string_and_shape_lists(host, count):
    """Each key finds its own feature, of its own type and length, in a tf.Example."""
    keys = [f"{number}é{name(number % 30)}" for number in range(count)]
    kinds = picks([("int64", "int64List", (1,)), ("float32", "floatList", (1, 1))], count)
    features = {key: {kinds[n][1]: {"value": [n]}} for n, key in enumerate(keys)}
    as_json = json.dumps({"features": {"feature": features}}).encode()
    required = {dtype: host.input(np.zeros(0, dtype)) for dtype in ("int64", "float32")}
    values = host.op(
        "ParseSingleExample",
        host.op("DecodeJSONExample", as_json),
        [required[dtype] for dtype, _, _ in kinds],
        outputs=count,
        num_sparse=0,
        sparse_keys=EmptyList("string"),
        sparse_types=EmptyList("type"),
        dense_keys=[key.encode() for key in keys],
        dense_shapes=[shape for _, _, shape in kinds],
    )
    dtype, _, shape = kinds[-1]
    return values[-1], np.full(shape, count - 1, dtype)


def type_list(host, count):
    """A queue takes only the types that it was made for."""
    values = [host.input(np.ones((), dtype)) for dtype in ("int32", "float32", "bool")]
    dtypes = picks(["int32", "float32", "bool"], count)
    queue = host.op("FIFOQueueV2", component_types=dtypes, shared_name=unique_name())
    host.op("QueueEnqueueV2", queue, picks(values, count), outputs=0)
    return host.op("QueueSizeV2", queue), np.int32(1)


LISTS = {
    "int": int_list,
    "float": float_list,
    "string_and_shape": string_and_shape_lists,
    "type": type_list,
}


@both_routes
@pytest.mark.parametrize("kind", LISTS)
@over({"to_17": [2, 17], "257": [257]})
def test_list_reaches_the_kernel(host, route, kind, variant):
    """Every element of a list counts."""
    values, expected = zip(*(LISTS[kind](host, count) for count in variant), strict=True)

    assert host.read_all(list(values)) == list(map(exactly, expected))


@both_routes
def test_int_list_keeps_64_bits(host, route):
    """Keys that differ only in their upper bits give different hashes."""
    keys = [1, 2**32 + 1, 2**53, 2**53 + 1, 2**31, -(2**31), 2**31 - 1, 2**63 - 1, -1]
    word = host.input(strings(b"word"))

    hashes = [
        host.op("StringToHashBucketStrong", word, num_buckets=2**31 - 1, key=[key, key])
        for key in keys
    ]

    assert len({*host.read(host.pack(hashes)).tolist()}) == len(keys)


@both_routes
@over(
    {
        "rank": [shape_of_rank(rank) for rank in (9, 17, 32)],
        "dimension": [(0, 2**16 + 1), (0, 2**31), (0, 2**53 + 1)],
    }
)
def test_shape_reaches_the_kernel(binding, host, route, variant, refused):
    """A shape admits the tensor that has it, and not one whose last dimension is another."""
    for shape in variant:
        fitting = host.wrap(binding.allocate("uint8", shape))
        admitted = host.op("EnsureShape", fitting, shape=shape)
        assert host.run("Shape", admitted, out_type="int64") == exactly(np.int64(shape))

    with refused(*host.verbs):
        host.run("EnsureShape", fitting, shape=(*shape[:-1], shape[-1] + 1))
