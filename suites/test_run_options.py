"""The RunOptions that go into one run, and the RunMetadata that comes out."""

import pytest

from tfparity.cases import NO_LEAK, capability, exactly, protos

from .helpers import constant, evaluate, placeholder
from .samples import M

pytestmark = capability("run-options")
parametrize = pytest.mark.parametrize


def options(**fields):
    return protos.RunOptions(**fields).SerializeToString()


def unknown_field(size):
    """Field 127, of NULs and of bytes that are no UTF-8. `size` is a multiple of 2**14."""
    return b"\xfa\x07\x80\x80" + bytes([size >> 14]) + b"\0\xff" * (size // 2)


TRACE, PARTITIONS = options(trace_level=1), options(output_partition_graphs=True)
NO_SUCH_POOL = options(inter_op_thread_pool=7)
SIZE = 12 * 2**14


@pytest.fixture
def session(graph, new_session):
    graph.add("Neg", placeholder(graph, "x", "float32"), name="y")
    graph.add("Square", "x", name="z")
    return new_session(graph)


@pytest.fixture
def feeds(binding):
    return {"x": binding.tensor(M)}


def metadata(session, *arguments):
    return protos.RunMetadata.FromString(session.run_metadata(*arguments))


def timed(found, name):
    """How often the operation ran."""
    nodes = [node for device in found.step_stats.dev_stats for node in device.node_stats]
    return [node.node_name for node in nodes].count(name)


@parametrize("asked", [b"", TRACE + PARTITIONS], ids=["empty", "metadata"])
def test_results_are_the_same(session, feeds, asked):
    """A run gives its results with empty options, and with some whose metadata nobody takes."""
    results = session.run_with_options(asked, ["z", "y"], feeds)

    assert [result.numpy() for result in results] == [exactly(M * M), exactly(-M)]


@parametrize("before", [b"", unknown_field(2**14)], ids=["alone", "after_other_bytes"])
def test_options_reach_one_run(session, feeds, before, fails_with):
    """Every byte of the options reaches the library, for that run and not for the next."""
    with fails_with("INVALID_ARGUMENT", "session.run_with_options"):
        session.run_with_options(before + NO_SUCH_POOL, ["y"], feeds)

    assert session.run_with_options(before, ["y"], feeds)[0].numpy() == exactly(-M)
    assert evaluate(session, "y", feeds) == exactly(-M)


def test_timeout(graph, new_session, fails_with):
    """A target that would wait for ever ends at the timeout, and the session goes on."""
    queue = graph.add("FIFOQueueV2", name="queue", component_types=["int32"])
    take = graph.add("QueueDequeueV2", queue, name="take", component_types=["int32"])
    x, session = constant(graph, "x", M), new_session(graph)

    with fails_with("DEADLINE_EXCEEDED", "session.run_with_options"):
        session.run_with_options(options(timeout_in_ms=2), targets=[take])

    assert evaluate(session, x) == exactly(M)


def test_broken_options(session, feeds, refused):
    """Options that are no RunOptions are an error."""
    with refused("session.run_with_options"):
        session.run_with_options(b"\xff\xff", ["y"], feeds)


@parametrize("times", [1, 3])
def test_metadata(session, feeds, times):
    """The metadata is that of the last run alone, however often its arguments were used."""
    found = metadata(session, TRACE + PARTITIONS, ["y"], feeds, times)

    assert (timed(found, "y"), len(found.partition_graphs)) == (1, 1)


def test_metadata_has_only_what_is_asked_for(session, feeds):
    """Nothing is left over from an earlier run, and no metadata at all is no error."""
    for asked, expected in [(TRACE, (1, 0)), (PARTITIONS, (0, 1)), (b"", (0, 0))]:
        found = metadata(session, asked, ["y"], feeds)
        assert (timed(found, "y"), len(found.partition_graphs)) == expected


def test_metadata_tells_the_device(graph, new_session, device, feeds):
    """The partition graphs show where an operation ran."""
    y = graph.add("Identity", placeholder(graph, "x", "float32"), name="y", device=device)

    graphs = metadata(new_session(graph), PARTITIONS, [y], feeds).partition_graphs

    assert [node.device for part in graphs for node in part.node if node.name == y] == [device]


def large_constant(graph):
    """The partition graph holds it, and so makes the metadata large."""
    return constant(graph, "large", M.repeat(SIZE // M.nbytes))


def test_large_metadata_is_whole(graph, new_session):
    """Metadata is bytes of any length, NULs among them."""
    large = large_constant(graph)

    [part] = metadata(new_session(graph), PARTITIONS, [large], {}).partition_graphs

    [value] = [node.attr["value"].tensor for node in part.node if node.name == large]
    assert (value.tensor_content == M.repeat(SIZE // M.nbytes).tobytes()) is True


@capability("memory")
@parametrize("fails", [False, True], ids=["run", "failing_run"])
def test_buffers_are_freed(session, feeds, repeated, refused, fails):
    """The buffers of the options and of the metadata are freed, after an error too."""
    asked = unknown_field(2**15) + PARTITIONS

    def run():
        if not fails:
            return session.run_metadata(asked, ["y"], feeds, 2)
        with refused("session.run_metadata"):
            return session.run_metadata(asked + NO_SUCH_POOL, ["y"], feeds)

    assert repeated(run).growth(rounds=4, allowance=2**14) == NO_LEAK
