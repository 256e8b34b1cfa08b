"""Names, paths, messages and serialized messages, across the lengths at which buffers end."""

import itertools

import numpy as np
import pytest

from tfparity.cases import HOST, capability, exactly, protos

from .boundaries import (
    FEW_LENGTHS,
    choice,
    items,
    listing,
    name,
    named,
    nodes_by_name,
    numbers,
    over,
    text,
)
from .graph_defs import const, imported, node
from .helpers import attr_of, placeholder
from .samples import M

graphs, imports = capability("graph"), capability("import")
NAMES = {key: list(map(name, lengths)) for key, lengths in FEW_LENGTHS.items()}
# Each character that the library allows, and names that look like an index or like each other.
PUNCTUATED = ["a/b/c", "a.b-c_d", "a>b", ".a", "0", "10", "a_1", "a/1", "Y", "z", "z0"]
OPERATION_NAMES = NAMES | {"punctuated": PUNCTUATED}


def device_of(name):
    return HOST.replace("localhost", f"j{name}")


@imports
@choice("verb", add="graph", call="wrappers")
@over(OPERATION_NAMES)
def test_name_is_stored(graph, verb, variant):
    """An operation's name holds all of the one that was asked for, and finds it as an input."""
    source, nodes = placeholder(graph), []
    for asked in variant:
        added = getattr(graph, verb)("Neg", source, name=asked)
        added = added if verb == "add" else added["operation"]
        nodes.append((asked, added, source))
        source = added

    stored = nodes_by_name(graph)
    for asked, added, source in nodes:
        assert (asked in added, added in stored) == (True, True)
        assert listing(stored[added].input) == exactly(listing([source]))


@imports
@choice("verb", add="graph", call="wrappers")
@over(NAMES)
def test_device_is_stored(graph, verb, variant):
    """An operation has the whole name of its device."""
    source, devices = placeholder(graph), [device_of(name) for name in variant]

    for number, device in enumerate(devices):
        getattr(graph, verb)("Neg", source, name=f"n{number}", device=device)

    stored = [node.device for node in nodes_by_name(graph).values() if node.op == "Neg"]
    assert listing(sorted(stored)) == exactly(listing(sorted(devices)))


@imports
@choice("verb", attr="introspection", get_attr="getters")
@over(NAMES)
def test_attribute_name(graph, verb, variant):
    """An attribute is stored under its whole name, and is found by it."""
    attrs = {f"_{name}": len(name) for name in variant}

    operation = graph.add("NoOp", name=variant[-1], **attrs)

    assert listing(sorted(nodes_by_name(graph)[operation].attr)) == exactly(listing(sorted(attrs)))
    for key, value in attrs.items():
        if verb == "attr":
            assert attr_of(graph, operation, key).i == value
        else:
            assert graph.get_attr(operation, key, "int") == value


def scoped_if_long(names):
    """TensorFlow Java takes minutes to import so long a name unless it is in a scope."""
    return [f"s/{name}" if len(name) > 2**16 else name for name in names]


def star(name):
    """Each verb's answer for an operation of this name, whose neighbours have it in theirs."""
    before, after, later = f"{name}_before", f"{name}_after", f"{name}_later"
    centre = node(name, "Neg", before, f"^{name}_first", T="int32")
    letters = name.removeprefix("s/")
    centre.device = device_of(letters) if letters.isalpha() else HOST
    nodes = [const(before, np.int32([1, 2])), node(f"{name}_first", "NoOp"), centre]
    nodes += [node(after, "Neg", name, T="int32"), node(later, "NoOp", f"^{name}")]
    return nodes, {
        "op_type": "Neg",
        "device": centre.device,
        "inputs": [f"{before}:0"],
        "outputs": [f"{name}:0"],
        "dtype": "int32",
        "shape": (2,),
        "consumers": [f"{after}:0"],
        "control_inputs": [f"{name}_first"],
        "control_outputs": [later],
    }


# Bindings that lack one of the later verbs have the first ones.
READERS = {
    "operation": ["op_type", "device", "inputs", "outputs", "dtype", "shape"],
    **{verb: [verb] for verb in ("consumers", "control_inputs", "control_outputs")},
}
READ_NAMES = {
    "long": scoped_if_long(map(name, [64, 256, 4097, 65537])),
    "punctuated": PUNCTUATED[:5],
}


@imports
@pytest.mark.parametrize("reader", READERS)
@over(READ_NAMES)
def test_name_is_read(graph, reader, variant):
    """An operation is found by its name, and tells its neighbours' names whole."""
    nodes, answers = zip(*map(star, variant), strict=True)

    imported(graph, *itertools.chain(*nodes))

    for operation, expected in zip(variant, answers, strict=True):
        for verb in READERS[reader]:
            assert getattr(graph, verb)(operation) == expected[verb]


@imports
@over({key: scoped_if_long(names) for key, names in OPERATION_NAMES.items()})
def test_names_in_a_run(binding, graph, new_session, variant):
    """A run finds its feeds, fetches and targets by their whole names."""
    fed, targets = [f"{name}_fed" for name in variant], [f"{name}_run" for name in variant]
    nodes = [node(name, "Placeholder", dtype="int32") for name in fed]
    nodes += [node(name, "Neg", f"{name}_fed", T="int32") for name in variant]
    imported(graph, *nodes, *(node(name, "NoOp") for name in targets))
    feeds = {name: binding.tensor(np.int32(number)) for number, name in enumerate(fed)}

    results = new_session(graph).run(variant, feeds, targets)

    assert [-result.numpy().item() for result in results] == list(range(len(variant)))


@imports
@over(OPERATION_NAMES)
def test_import_prefix(graph, variant):
    """Imported operations get the whole prefix, and are listed with it."""
    for prefix in variant:
        imported(graph, node("x", "NoOp"), prefix=prefix)

    expected = sorted(f"{prefix}/x" for prefix in variant)
    assert listing(sorted(graph.operations())) == exactly(listing(expected))


@capability("functions")
@over({"long": list(map(name, [64, 256, 4097]))})
def test_function_name(binding, host, variant):
    """A function is called by its whole name, as an op and as an attribute."""
    body = binding.graph()
    x = placeholder(body, "x", "float32")
    y, results = body.add("Neg", x, name="y"), []
    for asked in variant:
        function = body.to_function(f"F{asked}", [x], [y])
        host.add_function(function)
        assert (asked in function.name) is True

        negated = host.op(function.name, M)
        results.append(host.op("PartitionedCall", [negated], f=function, Tout=["float32"]))

    assert host.read_all(results) == [exactly(M)] * len(variant)


@capability("control-flow")
@pytest.mark.parametrize("builder", ["while_loop", "cond"])
def test_control_flow(graph, new_session, builder):
    """A loop or a branch finds its operands by their whole names and indices, whatever its own."""
    results = []
    for length, index in [(9, 10), (65, 100), (257, 256)]:
        values = items(graph, np.arange(index + 3, dtype=np.int32), f"v{name(length)}")
        if builder == "while_loop":
            x, limit, by = values[index], values[index + 1], values[index + 2]
            results.append(graph.while_loop("Less", "AddV2", x, limit, by, name(length))[0])
        else:
            truth = items(graph, np.arange(index + 1) == index, f"t{name(length)}")[index]
            results.append(graph.cond(truth, "Neg", "Square", values[index], name(length)))

    found = [result.numpy().item() for result in new_session(graph).run(results)]

    assert found == ([22, 202, 514] if builder == "while_loop" else [-10, -100, -256])


OUTPUT_NAMES = {"count": named("y", 257), "length": list(map(name, [64, 256, 4097]))}


@imports
@capability("functions")
@over(OUTPUT_NAMES)
def test_output_names(binding, graph, variant):
    """Each result of a function has the whole name that it was given."""
    body = binding.graph()
    outputs = items(body, numbers(len(variant)))

    graph.add_function(body.to_function("Named", [], outputs, variant))

    [function] = protos.GraphDef.FromString(graph.graph_def()).library.function
    assert listing(arg.name for arg in function.signature.output_arg) == exactly(listing(variant))


@over(["ascii", "multibyte"])
def test_error_message(host, variant, refused):
    """An error carries the library's whole message."""
    for length in (256, 1025, 4097):
        message = text(variant, length)

        with refused(*host.verbs) as error:
            host.run("CheckNumerics", np.float32(np.nan), message=message)

        assert (length, message.decode() in error.message) == (length, True)


@graphs
@over({"ascii": name(200), "multibyte": "é∑😀" * 22})
def test_path_of_an_op_library(binding, variant, refused):
    """The library is asked for the whole path, as its error shows."""
    for depth in (1, 2, 6, 19):
        path = f"/no/such{f'/{variant}' * depth}.so"

        with refused("binding.load_ops") as error:
            binding.load_ops(path)

        assert (depth, path in error.message) == (depth, True)


MESSAGE_SIZES = {"to_4097": [100, 128, 256, 1024, 4097], "past_64KiB": [65537, 2**20 + 1]}


@imports
@over(MESSAGE_SIZES)
def test_graph_def_size(binding, variant):
    """A GraphDef is imported to its last node, and exported to its last byte."""
    for size in variant:
        graph, ballast = binding.graph(), text("binary", size)

        imported(graph, node("first", "NoOp", _ballast=ballast), node("last", "NoOp"))

        nodes = nodes_by_name(graph)
        assert sorted(nodes) == ["first", "last"]
        assert np.array(nodes["first"].attr["_ballast"].s, object) == exactly(ballast)
