"""The binding's own attribute getters. The nodes are imported, so no setter can cancel a fault."""

import numpy as np
import pytest

from tfparity.cases import (
    NO_LEAK,
    EmptyList,
    Refused,
    Unsupported,
    Variant,
    capability,
    each,
    exactly,
)

from .graph_defs import imported, node
from .helpers import placeholder
from .samples import DTYPES, M, extremes, strings

pytestmark = capability("getters")
parametrize = pytest.mark.parametrize
imports = capability("import")

# Each kind's values, by name. Its list is all of them at once.
VALUES = {
    "string": {
        "multibyte": "é∑".encode(),
        "empty": b"",
        "nul": b"a\0b\0",
        "long": b"0123456789" * 7000,
    },
    "int": {"largest": 2**63 - 1, "zero": 0, "smallest": -(2**63), "odd": 2**53 + 1, "minus": -1},
    "float": {"tenth": 0.1, "zero": 0.0, "large": -3e38, "tiny": 1e-45, "infinite": float("inf")},
    "bool": {"true": True, "false": False},
    "type": {dtype: dtype for dtype in ["int64", "string", "float32", "uint8", "resource"]},
    "shape": {
        "wide": (2, 2**33 + 1),
        "unknown": None,
        "scalar": (),
        "partial": (-1, 0, 3),
        "rank20": (1,) * 19 + (2,),
    },
    "tensor": {"matrix": M, "scalar": np.array(7, np.float32), "empty": M[:0]},
}


def probes(_):
    for kind, values in VALUES.items():
        items = list(values.values())
        yield from (Variant(f"{kind}-{name}", (kind, value)) for name, value in values.items())
        lists = {"all": items, "one": items[1:2], "many": items[:3] * 100}
        for name, value in lists.items():
            yield Variant(f"{kind}_list-{name}", (f"list({kind})", value))


def probe(graph, kind, value):
    """Any operation takes an attribute whose name starts with an underscore."""
    return imported(graph, node("node", "NoOp", _probe=value)).get_attr("node", "_probe", kind)


def comparable(value):
    """With its type, since 1 == 1.0 == True. A float counts for the 32 bits that are stored."""
    if isinstance(value, list):
        return list(map(comparable, value))
    if isinstance(value, np.ndarray):
        return repr(exactly(value))
    return f"{type(value).__name__} {np.float32(value) if type(value) is float else value!r}"


@imports
@each(probes)
def test_value(graph, variant):
    """A getter gives the whole value, as its own kind."""
    kind, value = variant

    assert comparable(probe(graph, kind, value)) == comparable(value)


@imports
@each(lambda _: [Variant(dtype, dtype) for dtype in DTYPES])
def test_constant(graph, variant):
    """A Const's dtype and value are read back, for each dtype."""
    array = extremes(variant)
    imported(graph, node("c", "Const", dtype=variant, value=array))

    assert graph.get_attr("c", "dtype", "type") == variant
    assert graph.get_attr("c", "value", "tensor") == exactly(array)


@imports
@parametrize("kind", ["string", "list(string)"], ids=["string", "string_list"])
def test_bytes_that_are_no_text(graph, kind):
    """A getter gives a string's very bytes. If its strings are text, it may refuse instead."""
    value = b"\xff\0\x80" if kind == "string" else [b"a", b"\xff\0\x80"]
    imported(graph, node("node", "NoOp", _probe=value))

    try:
        found = graph.get_attr("node", "_probe", kind)
    except Refused:
        raise Unsupported("the getter gives only text") from None

    assert found == value


# op, its inputs' dtypes, the attributes that it needs, and those that it then has by default.
# No op has an attribute that is a list of bools or of tensors.
QUEUE = "FIFOQueueV2", [], {"component_types": ["int32"]}
SAMPLER = {"num_true": 1, "num_sampled": 1, "unique": False, "range_max": 1}
DEFAULTS = {
    "empty_int_list": ("Squeeze", ["float32"], {}, "squeeze_dims", "list(int)", []),
    "empty_float_list": (
        "FixedUnigramCandidateSampler", ["int64"], SAMPLER, "unigrams", "list(float)", []
    ),
    "empty_string_list": (
        "VarHandleOp", [], {"dtype": "int32", "shape": ()}, "allowed_devices", "list(string)", []
    ),
    "empty_shape_list": (*QUEUE, "shapes", "list(shape)", []),
    "empty_type_list": ("MapSize", [], {"dtypes": EmptyList("type")}, "dtypes", "list(type)", []),
    "empty_string": (*QUEUE, "container", "string", b""),
    "int": (*QUEUE, "capacity", "int", -1),
    "float": ("LeakyRelu", ["float32"], {}, "alpha", "float", 0.2),
    "false": ("MatMul", ["float32"] * 2, {}, "transpose_a", "bool", False),
    "true": ("RegexReplace", ["string"] * 3, {}, "replace_global", "bool", True),
    "string": ("BiasAdd", ["float32"] * 2, {}, "data_format", "string", b"NHWC"),
    "type": ("Shape", ["float32"], {}, "out_type", "type", "int32"),
    "unknown_shape": ("Placeholder", [], {"dtype": "int32"}, "shape", "shape", None),
    "tensor": (
        "ImageSummary", ["string", "float32"], {}, "bad_color", "tensor", np.uint8([255, 0, 0, 255])
    ),
    "inferred_type": ("Neg", ["int64"], {}, "T", "type", "int64"),
}  # fmt: skip


@each(lambda _: [Variant(*item) for item in DEFAULTS.items()])
def test_default(graph, variant):
    """An attribute that the op got by default or by inference is read like any other."""
    op, dtypes, attrs, name, kind, expected = variant
    inputs = [placeholder(graph, f"input{n}", dtype) for n, dtype in enumerate(dtypes)]
    added = graph.add(op, *inputs, name="node", **attrs)

    assert comparable(graph.get_attr(added, name, kind)) == comparable(expected)


@each(
    lambda _: [Variant(k + "_list" * n, f"list({k})" if n else k) for k in VALUES for n in (0, 1)]
)
def test_missing(graph, variant, refused):
    """An attribute that is not there is an error, and not the kind's zero."""
    x = placeholder(graph)

    with refused("graph.get_attr"):
        graph.get_attr(x, "missing", variant)

    assert graph.get_attr(x, "dtype", "type") == "int32"


@imports
def test_of_another_kind(graph):
    """The getter of another kind gives an error or the true value, and never an invented one."""
    imported(graph, node("node", "NoOp", _one=5, _some=[b"ab", b"c"]))
    truths = {"_one": 5, "_some": [b"ab", b"c"]}

    for name, truth in truths.items():
        for kind in ("string", "bool", "shape", "list(int)", "list(shape)"):
            try:
                found = comparable(graph.get_attr("node", name, kind))
            except Refused:
                found = "refused"
            assert found in ("refused", comparable(truth))


@imports
@capability("memory")
@parametrize("kind", ["string", "tensor", "list(tensor)"], ids=["string", "tensor", "tensor_list"])
def test_no_leak(graph, repeated, kind):
    """What a getter copies out of the graph is freed."""
    size = 2**15
    tensor = strings([b"x" * size])
    value = {"string": b"x" * size, "tensor": tensor, "list(tensor)": [tensor, tensor]}[kind]
    imported(graph, node("node", "NoOp", _probe=value))

    getting = repeated(lambda: graph.get_attr("node", "_probe", kind))

    assert getting.growth(rounds=4, allowance=size // 2) == NO_LEAK
