"""The feeds, fetches, targets and options of each kind of run, across their counts and sizes."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly, protos

from .boundaries import (
    CHEAP_COUNTS,
    COUNTS,
    FROM_ZERO,
    items,
    landmarks,
    named,
    numbers,
    over,
    picks,
    shuffled,
)
from .graph_defs import const, imported, node
from .helpers import evaluate, unique_name

pytestmark = capability("graph")
options, partial_runs = capability("run-options"), capability("partial-runs")
FEW = np.int32([3, 5, 7, 11, 13])
PARTITIONS = protos.RunOptions(output_partition_graphs=True).SerializeToString()
FEWER_COUNTS = {"to_65": [2, 9, 65], "257": [257]}


def whole(session, *arguments):
    return session.run(*arguments)


def with_options(session, *arguments):
    return session.run_with_options(PARTITIONS, *arguments)


def in_one_part(session, fetches, feeds, targets):
    return session.partial_run(fetches, list(feeds), targets).run(fetches, feeds)


def each_run(table):
    """The plain run gets the counts of this table, and the others fewer."""
    ways = [(whole, table, ()), (with_options, FEWER_COUNTS, options)]
    ways.append((in_one_part, FEWER_COUNTS, partial_runs))
    return pytest.mark.parametrize(
        ("run", "counts"),
        [
            pytest.param(run, counts, id=f"{run.__name__}-{key}", marks=marks)
            for run, tiers, marks in ways
            for key, counts in tiers.items()
        ],
    )


@each_run(CHEAP_COUNTS)
def test_fetches(graph, new_session, run, counts):
    """A run gives a result for each fetch, in the order asked for."""
    values = numbers(max(counts))
    outputs, session = items(graph, values), new_session(graph)
    for count in counts:
        order = shuffled(range(count))

        results = run(session, [outputs[index] for index in order], {}, [])

        assert len(results) == count
        for at in landmarks(count) if count == max(counts) else [-1]:
            assert results[at].numpy() == exactly(values[order[at]])


@each_run(CHEAP_COUNTS | FROM_ZERO)
def test_feeds(binding, graph, new_session, run, counts):
    """Each feed of a run goes to its own output."""
    outputs = items(graph, np.zeros(max(counts), np.int32))
    packed, session = graph.add("Pack", outputs, name="packed"), new_session(graph)
    tensors = [binding.tensor(value) for value in FEW]
    for count in counts:
        feeds = dict(shuffled(list(zip(outputs, picks(tensors, count), strict=False))))

        [result] = run(session, [packed], feeds, [])

        assert result.numpy() == exactly(np.int32(picks(FEW, count) + [0] * (len(outputs) - count)))


@capability("import")
@each_run(COUNTS)
def test_targets(binding, new_session, run, counts):
    """Each target of a run is run once."""
    amounts = numbers(max(counts)) >> 10  # so that their sum fits
    nodes = [
        const("zero", np.int32(0)),
        const("amounts", amounts),
        node("amount", "Unpack", "amounts", num=len(amounts), T="int32"),
        node("total", "VarHandleOp", dtype="int32", shape=(), shared_name=unique_name()),
        node("start", "AssignVariableOp", "total", "zero", dtype="int32"),
        node("read", "ReadVariableOp", "total", dtype="int32"),
    ]
    adds = named("add", len(amounts))
    for number, name in enumerate(adds):
        nodes.append(node(name, "AssignAddVariableOp", "total", f"amount:{number}", dtype="int32"))
    session = new_session(imported(binding.graph(), *nodes))
    for count in counts:
        session.run(targets=["start"])

        run(session, ["zero"], {}, shuffled(adds[:count]))

        assert evaluate(session, "read") == exactly(amounts[:count].sum(dtype=np.int32))


def ops_that_ran(metadata):
    graphs = protos.RunMetadata.FromString(metadata).partition_graphs
    return [node.op for graph in graphs for node in graph.node]


@options
@over(FEWER_COUNTS)
def test_metadata(binding, graph, new_session, variant):
    """The metadata of a run has every one of its feeds and fetches."""
    fed = items(graph, numbers(max(variant)), "fed")
    fetched = graph.add("IdentityN", fed, name="fetched")
    session, tensor = new_session(graph), binding.tensor(np.int32(1))
    for count in variant:
        fetches, feeds = named(f"{fetched}:", count), dict.fromkeys(fed[:count], tensor)

        ops = ops_that_ran(session.run_metadata(PARTITIONS, fetches, feeds))

        assert (ops.count("_Arg"), ops.count("_Retval")) == (count, count)


def padded(size, last):
    """A field may be given again and again. Each of these has NULs, which end a C string."""
    return b"\x08\0" * (size // 2) + last  # trace_level: NO_TRACE


@options
def test_size_of_options(graph, new_session, refused):
    """A run's options count to their last field."""
    [output], session = items(graph, numbers(1)), new_session(graph)
    no_such_pool = protos.RunOptions(inter_op_thread_pool=5).SerializeToString()
    for size in (0, 128, 256, 4096, 2**16, 2**20):
        metadata = session.run_metadata(padded(size, PARTITIONS), [output], {})

        assert (size, "Unpack" in ops_that_ran(metadata)) == (size, True)
        with refused("session.run_with_options"):
            session.run_with_options(padded(size, no_such_pool), [output])
