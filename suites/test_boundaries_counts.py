"""Every list that a verb takes or gives, across the counts at which fixed buffers end."""

import itertools

import numpy as np
import pytest

from tfparity.cases import HOST, capability, exactly, protos

from .boundaries import (
    CHEAP_COUNTS,
    COUNTS,
    FROM_ZERO,
    INDICES,
    both_routes,
    choice,
    items,
    listing,
    named,
    nodes_by_name,
    numbers,
    over,
    picks,
    shuffled,
)
from .graph_defs import graph_def, imported, node
from .helpers import constant, evaluate, placeholder

graphs, imports, functions = map(capability, ["graph", "import", "functions"])
introspection = capability("introspection")
FEW = np.int32([3, 5, 7, 11, 13])


def no_ops(graph, count):
    """One request adds them all."""
    names = named("op", count)
    imported(graph, *(node(name, "NoOp") for name in names))
    return shuffled(names)


def stored_inputs(graph, operations):
    """As the library serializes them, where output 0 has no index."""
    nodes = nodes_by_name(graph)
    return [list(nodes[operation].input) for operation in operations]


@both_routes
@over(CHEAP_COUNTS)
def test_input_list(host, route, variant):
    """An op gets every input of a list, in order."""
    values = [host.input(FEW[index, ...]) for index in range(len(FEW))]

    results = host.read_all([host.op("Pack", picks(values, count)) for count in variant])

    for result, count in zip(results, variant, strict=True):
        assert result == exactly(np.int32(picks(FEW, count)))


@both_routes
def test_empty_input_list(host, route):
    """A list may have no inputs, where the op allows that."""
    assert host.run("StringFormat", [], template=b"none") == exactly(b"none")


@both_routes
@over(COUNTS)
def test_output_list(host, route, variant):
    """An op gives every output of a list, each at its own index."""
    packed = []
    for count in variant:
        outputs = host.op("Unpack", numbers(count), outputs=count, num=count)
        outputs = outputs if isinstance(outputs, list) else [outputs]
        assert len(outputs) == count
        packed.append(host.pack(outputs))

    for result, count in zip(host.read_all(packed), variant, strict=True):
        assert result == exactly(numbers(count))


@imports
@over(FROM_ZERO)
def test_control_inputs(graph, variant):
    """An operation gets every control input."""
    names = no_ops(graph, max(variant))

    added = [graph.add("NoOp", name=f"after{n}", control_inputs=names[:n]) for n in variant]

    for inputs, count in zip(stored_inputs(graph, added), variant, strict=True):
        assert listing(sorted(inputs)) == exactly(listing(sorted(f"^{n}" for n in names[:count])))


@imports
@over(FROM_ZERO)
def test_colocations(graph, variant):
    """An operation is colocated with every one that is named."""
    names = no_ops(graph, max(variant))

    added = [graph.add("NoOp", name=f"with{n}", colocate_with=names[:n]) for n in variant]

    nodes = nodes_by_name(graph)
    for operation, count in zip(added, variant, strict=True):
        groups = sorted(group.decode() for group in nodes[operation].attr["_class"].list.s)
        assert listing(groups) == exactly(listing(sorted(f"loc:@{n}" for n in names[:count])))


def _inputs(count):
    sources = [f"items{count}:{index}" for index in shuffled(range(count))]
    packed = node(f"hub{count}", "Pack", *sources, N=count, T="int32")
    return [node(f"items{count}", "Unpack", "x", num=count, T="int32"), packed], sources


def _outputs(count):
    hub = node(f"hub{count}", "Unpack", "x", num=count, T="int32")
    return [hub], named(f"hub{count}:", count)


def _consumers(count):
    hub = node(f"hub{count}", "Placeholder", dtype="int32")
    packed = node(f"packed{count}", "Pack", *[hub.name] * count, N=count, T="int32")
    return [hub, packed], named(f"packed{count}:", count)


def _control_inputs(count):
    names = named(f"before{count}_", count)
    hub = node(f"hub{count}", "NoOp", *(f"^{name}" for name in names))
    return [*(node(name, "NoOp") for name in names), hub], names


def _control_outputs(count):
    names = named(f"after{count}_", count)
    return [node(f"hub{count}", "NoOp"), *(node(n, "NoOp", f"^hub{count}") for n in names)], names


# For each verb: the nodes that give hubN that many edges with the answer, and the answer's order.
EDGES = {
    "inputs": (_inputs, list),
    "outputs": (_outputs, list),
    "consumers": (_consumers, sorted),
    "control_inputs": (_control_inputs, sorted),
    "control_outputs": (_control_outputs, sorted),
}


@imports
@pytest.mark.parametrize("verb", EDGES)
@over(COUNTS)
def test_edges_are_read(graph, verb, variant):
    """An operation tells every one of its edges."""
    edges, order = EDGES[verb]
    nodes, answers = zip(*map(edges, variant), strict=True)

    imported(graph, node("x", "Placeholder", dtype="int32"), *itertools.chain(*nodes))

    for count, expected in zip(variant, answers, strict=True):
        assert listing(order(getattr(graph, verb)(f"hub{count}"))) == exactly(
            listing(order(expected))
        )


@imports
@over(CHEAP_COUNTS)
def test_operations(binding, variant):
    """A graph lists every operation that was imported."""
    for count in variant:
        graph = binding.graph()

        names = no_ops(graph, count)

        assert listing(sorted(graph.operations())) == exactly(listing(sorted(names)))


def unpacked_and_packed(count):
    """`theirs` has that many outputs, which `packed` consumes."""
    sources = named("theirs:", count)
    return graph_def(
        node("x", "Placeholder", dtype="int32"),
        node("theirs", "Unpack", "x", num=count, T="int32"),
        node("packed", "Pack", *sources, N=count, T="int32"),
    ).SerializeToString()


@imports
@over(COUNTS)
def test_import_input_map(graph, variant):
    """Each mapping of an import goes from its own output to its own."""
    ours = items(graph, numbers(max(variant) + 1))[1:]

    for count in variant:
        mappings = dict(zip(named("theirs:", count), shuffled(ours[:count]), strict=True))
        graph.import_graph_def(unpacked_and_packed(count), f"p{count}", mappings)

    stored = stored_inputs(graph, [f"p{count}/packed" for count in variant])
    for inputs, count in zip(stored, variant, strict=True):
        assert listing(inputs) == exactly(listing(shuffled(ours[:count])))


@imports
@over(COUNTS)
def test_import_return_outputs(graph, variant):
    """An import returns every output that is asked for, in order."""
    for count in variant:
        wanted = shuffled(named("theirs:", count))

        results = graph.import_graph_def(
            unpacked_and_packed(count), f"p{count}", return_outputs=wanted
        )

        assert listing(results["outputs"]) == exactly(listing(f"p{count}/{n}" for n in wanted))


@imports
@over(FROM_ZERO)
def test_import_return_operations(graph, variant):
    """An import returns every operation that is asked for, in order."""
    for count in variant:
        names = named("op", count)
        source = graph_def(*(node(name, "NoOp") for name in names)).SerializeToString()
        wanted = shuffled(names)

        results = graph.import_graph_def(source, f"p{count}", return_operations=wanted)

        assert listing(results["operations"]) == exactly(listing(f"p{count}/{n}" for n in wanted))


@imports
@pytest.mark.parametrize("option", ["control_inputs", "control_map"])
@over(COUNTS)
def test_import_controls(graph, option, variant):
    """An import adds, or remaps, every control input."""
    ours = no_ops(graph, max(variant))

    for count in variant:
        if option == "control_inputs":
            nodes, given = [node(f"hub{count}", "NoOp")], ours[:count]
        else:
            nodes, theirs = _control_inputs(count)
            given = dict(zip(theirs, ours, strict=False))
        imported(graph, *nodes, prefix=f"p{count}", **{option: given})

    stored = stored_inputs(graph, [f"p{count}/hub{count}" for count in variant])
    for inputs, count in zip(stored, variant, strict=True):
        assert listing(sorted(inputs)) == exactly(listing(sorted(f"^{n}" for n in ours[:count])))


def weights(count):
    return (numbers(count) >> 16).astype(np.float32)


@capability("gradients")
@over(COUNTS)
def test_gradient_sources(graph, new_session, variant):
    """There is a derivative for each of the xs, in order."""
    packed = []
    for count in variant:
        xs = items(graph, np.ones(count, np.float32), f"x{count}")
        y = graph.add("Pack", xs, name=f"y{count}")
        seed = constant(graph, f"seed{count}", weights(count))

        packed.append(graph.add("Pack", graph.gradients([y], xs, [seed]), name=f"all{count}"))

    for result, count in zip(new_session(graph).run(packed), variant, strict=True):
        assert result.numpy() == exactly(weights(count))


@capability("gradients")
@over(COUNTS)
def test_gradient_targets(graph, new_session, variant):
    """Each of the ys counts, with its own seed."""
    derivatives = []
    for count in variant:
        ys = items(graph, np.ones(count, np.float32), f"y{count}")
        seeds = items(graph, weights(count), f"seed{count}")

        derivatives += graph.gradients(ys, [f"y{count}_source"], seeds)

    for result, count in zip(new_session(graph).run(derivatives), variant, strict=True):
        assert result.numpy() == exactly(weights(count))


@capability("tape")
@pytest.mark.parametrize("many", ["sources", "targets"])
@over({"to_3": [1, 2], "to_65": [9, 65]})
def test_tape(context, many, variant):
    """A tape follows every handle that it watches, and weighs each of the ys by its seed."""

    def execute(op, *inputs, **keywords):
        return context.execute(op, *inputs, device=HOST, **keywords)

    for count in variant:
        x, seed = context.handle(np.ones(count, np.float32)), context.handle(weights(count))
        if many == "sources":
            xs = execute("Unpack", x, outputs=count, num=count)
            tape = context.tape(xs)
            [result] = execute("Pack", tape.gradients(execute("Pack", xs), xs, [seed]))
        else:
            seeds, tape = execute("Unpack", seed, outputs=count, num=count), context.tape([x])
            [result] = tape.gradients(execute("Unpack", x, outputs=count, num=count), [x], seeds)

        assert result.numpy() == exactly(weights(count))


@functions
@over({"to_65": [2, 9, 65], "257": [257]})
def test_function_arguments(binding, host, variant):
    """A function takes every argument and gives every result, in order."""
    values = [host.input(FEW[index, ...]) for index in range(len(FEW))]
    for count in variant:
        inputs = named("x", count)
        body = imported(
            binding.graph(), *(node(name, "Placeholder", dtype="int32") for name in inputs)
        )
        function = body.to_function(f"Shuffle{count}", inputs, shuffled(inputs))
        host.add_function(function)

        results = host.op(function.name, *picks(values, count), outputs=count)

        packed = host.run("Pack", results if isinstance(results, list) else [results])
        assert packed == exactly(np.int32(shuffled(picks(FEW, count))))


@graphs
def test_index_of_an_input(graph, new_session):
    """An input comes from the output at its index, whatever the digits and bits of that."""
    values = numbers(max(INDICES) + 1)
    outputs = items(graph, values)

    copies = [graph.add("Identity", outputs[index], name=f"copy{index}") for index in INDICES]

    packed = graph.add("Pack", copies, name="packed")
    assert evaluate(new_session(graph), packed) == exactly(values[INDICES])


@introspection
def test_index_of_a_dtype_and_shape(graph):
    """An output tells its own dtype and shape, at any index."""
    usual, marked = constant(graph, "usual", 0), constant(graph, "marked", np.float32([1, 2]))
    for index in (10, 100, 128, 256):
        operation = graph.add("IdentityN", [*[usual] * index, marked], name=f"all{index}")

        output = f"{operation}:{index}"
        assert (graph.dtype(output), graph.shape(output)) == ("float32", (2,))


@introspection
def test_index_of_a_consumed_output(graph):
    """An output tells its own consumers, at any index."""
    outputs = items(graph, numbers(max(INDICES) + 1))

    packed = graph.add("Pack", [outputs[index] for index in INDICES], name="packed")

    for position, index in enumerate(INDICES):
        assert graph.consumers(outputs[index]) == [f"{packed}:{position}"]


@introspection
def test_index_of_a_refined_shape(graph):
    """A shape is set on the output at its index, and on no other."""
    rows = graph.add("Unpack", placeholder(graph), name="rows", num=max(INDICES) + 1)

    for index in INDICES:
        graph.set_shape(f"{rows}:{index}", (index,))

    assert [graph.shape(f"{rows}:{index}") for index in INDICES] == [(n,) for n in INDICES]


@functions
def test_index_of_a_function_result(binding, host):
    """A function gives the outputs at their indices."""
    body, values = binding.graph(), numbers(max(INDICES) + 1)
    outputs = items(body, values)
    function = body.to_function("Picks", [], [outputs[index] for index in INDICES])
    host.add_function(function)

    assert host.run("Pack", host.op(function.name, outputs=len(INDICES))) == exactly(
        values[INDICES]
    )


def with_cpus(profile, count):
    config = protos.ConfigProto.FromString(profile.config())
    config.device_count["CPU"] = count
    return config.SerializeToString(deterministic=True)


@choice("owner", context="handles", session="graph")
@over({"to_17": [1, 9, 17], "129": [129]})
def test_devices(binding, profile, owner, variant):
    """Every device is listed."""
    make = binding.context if owner == "context" else binding.graph().session
    for count in variant:
        devices = make(with_cpus(profile, count)).devices()

        cpus = sorted(name for name, kind in devices.items() if kind == "CPU")
        assert listing(cpus) == exactly(listing(sorted(named(HOST[:-1], count))))


@choice("verb", copy_to="handles", execute="eager", call="wrappers")
def test_index_of_a_device(connection, binding, profile, verb):
    """A device's index may have several digits."""
    connection.require("handles" if verb == "copy_to" else "eager")
    context = binding.context(with_cpus(profile, 101))
    handle = context.handle(np.float32([1, 2]))
    for device in (f"{HOST[:-1]}{index}" for index in (9, 10, 16, 100)):
        if verb == "copy_to":
            result = handle.copy_to(device)
        else:
            [result] = getattr(context, verb)("Neg", handle, device=device)

        assert result.device == device
