"""Each kind of attribute, at values that a wrong width or length would break."""

import numpy as np
import pytest

from tfparity.cases import HOST, EmptyList, capability, exactly, protos

from .helpers import attr_of, nodes_of, unary_function, unique_name
from .library_side import from_proto, shape_proto
from .samples import M, strings

parametrize = pytest.mark.parametrize
graphs, functions, c_api = map(capability, ["graph", "functions", "c-api"])
Attr = protos.AttrValue

SHAPES = [(2, 2**33 + 1), None, (), (-1, 0)]
WORDS = ["é".encode(), b"", b"a\0b", b"w" * 300]
INTS = [2**63 - 1, -(2**63), 0, 2**32 + 5, -1]
FLOATS = [0.1, -3.0e38, float("inf"), 1e-45]

# name: (the value to set, the AttrValue that it must become)
STORED = {
    "string": (b"bunny", Attr(s=b"bunny")),
    "string_empty": (b"", Attr(s=b"")),
    "string_multibyte": ("é∑".encode(), Attr(s="é∑".encode())),
    "string_binary": (b"\0\xff\0", Attr(s=b"\0\xff\0")),
    "int": (2**53 + 1, Attr(i=2**53 + 1)),
    "int_negative": (-(2**40), Attr(i=-(2**40))),
    "int_zero": (0, Attr(i=0)),
    "float": (0.1, Attr(f=0.1)),
    "float_infinite": (float("-inf"), Attr(f=float("-inf"))),
    "bool_true": (True, Attr(b=True)),
    "bool_false": (False, Attr(b=False)),
    "type": ("uint16", Attr(type=17)),
    "shape": ((2, 2**33 + 1), Attr(shape=shape_proto((2, 2**33 + 1)))),
    "shape_partial": ((-1, 0, 3), Attr(shape=shape_proto((-1, 0, 3)))),
    "shape_scalar": ((), Attr(shape=shape_proto(()))),
    "shape_unknown": (None, Attr(shape=shape_proto(None))),
    "string_list": (WORDS, Attr(list={"s": WORDS})),
    "string_list_binary": ([b"\xff\0", b"\x80"], Attr(list={"s": [b"\xff\0", b"\x80"]})),
    "int_list": (INTS, Attr(list={"i": INTS})),
    "float_list": (FLOATS, Attr(list={"f": FLOATS})),
    "bool_list": ([True, False, False, True, True], Attr(list={"b": [1, 0, 0, 1, 1]})),
    "type_list": (["uint64", "string", "float32"], Attr(list={"type": [23, 7, 1]})),
    "shape_list": (SHAPES, Attr(list={"shape": [shape_proto(shape) for shape in SHAPES]})),
    **{
        f"{kind}_list_empty": (EmptyList(kind), Attr(list={}))
        for kind in ("string", "int", "float", "bool", "type", "shape")
    },
}


def set_in_graph(binding, value):
    """Any operation takes an attribute whose name starts with an underscore."""
    graph = binding.graph()
    node = graph.add("NoOp", name="node", _probe=value)
    if isinstance(value, EmptyList):  # the library has no kind to tell a typed getter
        return nodes_of(graph)[0].attr["_probe"]
    return attr_of(graph, node, "_probe")


def set_eagerly(context, value):
    op = context.op("NoOp")
    op.set_attr("_probe", value)
    return protos.NameAttrList.FromString(op.attrs()).attr["_probe"]


@pytest.fixture(params=[pytest.param("graph", marks=graphs), pytest.param("eager", marks=c_api)])
def stored(request, binding, new_context):
    """Sets an attribute, and gives the AttrValue that the library then has."""
    if request.param == "graph":
        return lambda value: set_in_graph(binding, value)
    return lambda value: set_eagerly(new_context(), value)


@parametrize("kind", STORED)
def test_stored_as_attr_value(stored, kind):
    """An attribute is stored as its own kind, with its whole value."""
    value, expected = STORED[kind]

    assert stored(value) == expected


@parametrize("array", [M, np.array(7, np.int32)], ids=["matrix", "scalar"])
def test_tensor_is_stored(stored, array):
    """A tensor attribute keeps its dtype, shape and values."""
    assert from_proto(stored(array).tensor) == exactly(array)


@graphs
def test_tensor_list_is_stored(binding):
    """A list of tensors keeps each, in order."""
    stored = set_in_graph(binding, [M, np.int32([5, 6, 7])])

    assert list(map(from_proto, stored.list.tensor)) == [exactly(M), exactly(np.int32([5, 6, 7]))]


@functions
def test_function_is_stored(binding, stored):
    """A func attribute holds the function's name."""
    function = unary_function(binding, "Neg")

    assert stored(function) == Attr(func={"name": function.name})


def test_string_reaches_the_kernel(host):
    """A string attribute's length is counted in bytes, not in characters."""
    joined = host.run("StringJoin", [b"a", b"b"], separator="é".encode())

    assert joined == exactly(b"a\xc3\xa9b")


def test_int_reaches_the_kernel(host):
    """An int attribute keeps its sign and its upper 32 bits."""
    buckets = 2**40 + 15  # the library's own hash, taken modulo a number that needs them

    wide = host.run("StringToHashBucketFast", strings([b"a", b"b", b"c"]), num_buckets=buckets)

    assert bool((wide >= 2**32).any()) is True
    assert host.run("Pack", [M[0], M[1]], axis=-1) == exactly(M.T)


def test_float_reaches_the_kernel(host):
    """A float attribute is passed as a float."""
    assert host.run("LeakyRelu", np.float32([-4, 2]), alpha=0.25) == exactly(np.float32([-1, 2]))


@parametrize("exclusive", [False, True], ids=["reverse", "exclusive"])
def test_bool_reaches_the_kernel(host, exclusive):
    """Each bool attribute has its own effect."""
    sums = host.run(
        "Cumsum", np.int32([1, 2, 4]), np.int32(0), exclusive=exclusive, reverse=not exclusive
    )

    assert sums == exactly(np.int32([0, 1, 3] if exclusive else [7, 6, 4]))


def test_type_reaches_the_kernel(host):
    """A type attribute picks the result's dtype."""
    assert host.run("Cast", np.uint16(65535), DstT="int32") == exactly(np.int32(65535))


def test_shape_reaches_the_kernel(host, refused):
    """A shape attribute admits what fits it, and nothing else."""
    assert host.run("EnsureShape", M, shape=(-1, 2)) == exactly(M)
    assert host.run("EnsureShape", M, shape=None) == exactly(M)
    with refused(*host.verbs):
        host.run("EnsureShape", M, shape=(2, 2**32 + 2))


def test_tensor_reaches_the_kernel(host):
    """Const gives the tensor in its attribute."""
    assert host.run("Const", value=M, dtype="float32") == exactly(M)
    assert host.run("Const", value=strings(WORDS), dtype="string") == exactly(strings(WORDS))


def test_int_list_reaches_the_kernel(host):
    """Every int of a list counts, and an empty list is not a missing one."""
    ones = np.ones((1, 2, 1, 1), np.float32)

    assert host.run("Squeeze", ones, squeeze_dims=[0, -1]).shape == (2, 1)
    assert host.run("Squeeze", ones, squeeze_dims=EmptyList("int")).shape == (2,)


def test_float_list_reaches_the_kernel(host):
    """Every float of a list counts."""
    buckets = host.run("Bucketize", np.float32([-1, 0.3, 1, 7]), boundaries=[0.25, 0.5, 6.5])

    assert buckets == exactly(np.int32([0, 1, 2, 3]))


def test_string_and_type_lists_reach_the_kernel(host):
    """Each string of a list has its own length, and each type its own place."""
    message = protos.AttrValue(list={"s": [b"word"], "i": [7, 8]}).list.SerializeToString()

    sizes, words, ints = host.run(
        "DecodeProtoV2",
        message,
        outputs=3,
        message_type=b"tensorflow.AttrValue.ListValue",
        field_names=[b"s", b"i"],
        output_types=["string", "int64"],
    )

    assert (sizes, words, ints) == tuple(
        map(exactly, (np.int32([1, 2]), strings([b"word"]), np.int64([7, 8])))
    )


def test_shape_list_reaches_the_kernel(host):
    """Each shape of a list has its own rank and sizes."""
    queue = host.op(
        "PaddingFIFOQueueV2",
        component_types=["float32", "int32"],
        shapes=[(2, -1), ()],
        shared_name=unique_name(),
    )
    host.op("QueueEnqueueV2", queue, [M, np.int32(5)], outputs=0)

    batch = host.run(
        "QueueDequeueManyV2", queue, np.int32(1), outputs=2, component_types=["float32", "int32"]
    )

    assert batch == [exactly(M[None]), exactly(np.int32([5]))]


@functions
def test_function_reaches_the_kernel(binding, host):
    """An op calls the function in its attribute."""
    function = unary_function(binding, "Neg")
    host.add_function(function)

    assert host.run("PartitionedCall", [M], f=function, Tout=["float32"]) == exactly(-M)


@functions
@capability("eager")
def test_function_list_reaches_the_kernel(binding, context):
    """An op picks among the functions in its attribute by their order."""
    branches = [unary_function(binding, op) for op in ("Neg", "Square")]
    for function in branches:
        context.add_function(function)
    second, matrix = context.handle(np.int32(1)), context.handle(M)

    [result] = context.execute(
        "Case", second, [matrix], device=HOST, branches=branches, Tout=["float32"]
    )

    assert result.numpy() == exactly(M * M)
