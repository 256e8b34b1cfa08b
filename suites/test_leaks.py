"""Leaks of every kind of object, as objects that are left or as growth of the C heap."""

import functools

import numpy as np
import pytest

from tfparity.cases import HOST, NO_LEAK, STEADY, Unsupported, capability, exactly, protos

from .boundaries import over
from .helpers import constant, counter, create_variable, placeholder
from .samples import DTYPES, M, extremes, strings
from .saved_models import load, write_model

pytestmark = capability("memory")
parametrize = pytest.mark.parametrize
c_api = capability("c-api")

# Just under 256 KiB, from which size oneDNN pools tensors and so hides their leaks.
SIZE = 192 * 1024
LITTLE = 8 * 1024  # for cases that there are many of
BYTES, FLOATS = b"x" * SIZE, np.ones(SIZE // 4, np.float32)


@pytest.fixture
def growth(repeated):
    """For an action that would leak SIZE bytes."""
    return lambda action: repeated(action).growth(rounds=4, allowance=SIZE // 2)


@pytest.fixture
def small_growth(repeated):
    """For an action that would leak one of the heap's smallest chunks, of 32 bytes."""
    return lambda action: repeated(action).growth(rounds=100, allowance=16)


@pytest.fixture(params=["closed", "dropped"])
def release(request):
    """Closes objects, or leaves them to the binding's collector."""
    return lambda *objects: [remote.close() for remote in objects if request.param == "closed"]


@pytest.fixture
def failing(refused):
    """Makes an action of one that `verb` must refuse."""

    def failing(verb, action):
        def attempt():
            with refused(verb):
                action()

        return attempt

    return failing


def heavy_config(profile):
    return profile.config() + protos.ConfigProto(device_count={"x" * SIZE: 0}).SerializeToString()


def heavy_graph(binding):
    graph = binding.graph()
    constant(graph, "value", FLOATS)
    return graph


def test_every_round_is_played(host, repeated):
    """The adapter repeats a script as often as it is asked to. Otherwise no leak could show."""
    add_one, total = counter(host)

    assert repeated(add_one).answers(5, collect=True) == STEADY
    assert total() == exactly(np.int32(1 + 5))


@parametrize("array", [FLOATS, strings([b"short", BYTES])], ids=["numbers", "strings"])
def test_tensor(binding, growth, release, array):
    """A tensor's memory is freed, and so are the strings in it."""
    assert growth(lambda: release(binding.tensor(array))) == NO_LEAK


def test_small_tensor(binding, small_growth):
    """Nothing is left of a tensor, however small."""
    assert small_growth(lambda: binding.tensor(M).numpy()) == NO_LEAK


def arrays_of(dtype):
    """A binding may convert each in a way of its own. A copy of the last would take LITTLE."""
    sample = extremes(dtype)
    count = LITTLE // (24 if dtype == "string" else sample.itemsize)  # a TF_TString's size
    return [sample[1, 3, ...], sample[0, :0], np.resize(sample, count)]


@over(DTYPES)
def test_tensors_of_each_dtype(binding, repeated, variant):
    """Nothing is left of a scalar, an empty tensor or a long one that were made and read."""

    def make_and_read():
        for array in arrays_of(variant):
            binding.tensor(array).numpy()

    assert repeated(make_and_read).growth(rounds=2, allowance=LITTLE // 2) == NO_LEAK


@over(DTYPES)
def test_results_of_each_dtype(host, repeated, variant):
    """Nothing is left of an op's result or of a run's, once it has been read."""
    source = host.op("Identity", arrays_of(variant)[-1])

    def compute():
        host.read(host.op("Identity", source) if host.has_handles else source)

    assert repeated(compute).growth(rounds=2, allowance=LITTLE // 2) == NO_LEAK


def test_long_lists(host, repeated):
    """The results and the inputs that lie past the end of a small buffer are freed too."""
    source = host.input(np.ones((257, 176), np.float32))

    def rows():
        """Each holds the memory of them all, which is nearly SIZE bytes."""
        return host.op("Unpack", host.op("Neg", source), outputs=257, num=257)

    if host.has_handles:
        action = lambda: host.op("Pack", rows())  # noqa: E731
    else:
        action = functools.partial(host.tensors, rows())

    assert repeated(action).growth(rounds=1, allowance=SIZE // 2) == NO_LEAK


@parametrize("kind", ["tensor", "handle", "graph"])
def test_close_frees_at_once(binding, new_context, closes_children, heap_in_use, kind):
    """Closing frees the memory without waiting for the object to be collected."""

    def handle_or_its_owner():
        context = new_context()
        handle = context.handle(FLOATS)
        return context if closes_children(context) else handle

    make = {
        "tensor": lambda: binding.tensor(FLOATS),
        "handle": handle_or_its_owner,
        "graph": lambda: heavy_graph(binding),
    }
    objects = [make[kind]() for _ in range(4)]
    before = heap_in_use()

    for remote in objects:
        remote.close()

    def freed(collect):
        return f"{min(round((before - heap_in_use(collect)) / SIZE), 4)} of 4 freed"

    at_once = freed(collect=False)
    if at_once != "4 of 4 freed" == freed(collect=True):
        raise Unsupported("closing only drops a reference, and leaves the rest to the collector")
    assert at_once == "4 of 4 freed"


@parametrize("array", [FLOATS, strings(BYTES)], ids=["numbers", "strings"])
def test_handle_outliving_its_tensor(binding, context, growth, release, array):
    """Memory is freed when its last owner is a handle, and not the tensor that it came from."""

    def wrap():
        tensor = binding.tensor(array)
        release(tensor, context.wrap(tensor))

    assert growth(wrap) == NO_LEAK


def test_copy(context, device, growth, release):
    """A handle, its copy on the device and the tensor that it resolves to are all freed."""

    def copy():
        source = context.handle(FLOATS)
        there = source.copy_to(device)
        release(source, there, there.resolve())

    assert growth(copy) == NO_LEAK


@parametrize("array", [FLOATS, strings(BYTES)], ids=["numbers", "strings"])
def test_result_that_was_read(context, growth, release, array):
    """An op's result is freed after it has been read."""
    source = context.handle(array)

    def compute():
        [result] = context.execute("Add", source, source, device=HOST)
        result.numpy()
        release(result)

    assert growth(compute) == NO_LEAK


def test_every_result(context, growth, release):
    """Each of an op's results is freed, not just the first."""
    source = context.handle(np.stack([FLOATS] * 3))

    assert (
        growth(
            lambda: release(
                *context.execute(
                    "Unpack",
                    context.execute("Neg", source, device=HOST)[0],
                    device=HOST,
                    outputs=3,
                    num=3,
                )
            )
        )
        == NO_LEAK
    )


def test_list_input(context, growth, release):
    """The handles of a list input are freed."""

    def add():
        terms = [context.handle(FLOATS), context.handle(FLOATS)]
        release(*context.execute("AddN", terms, device=HOST), *terms)

    assert growth(add) == NO_LEAK


def test_op(context, growth):
    """An op is freed after it has run, with its attributes."""
    matrix = context.handle(M)

    assert (
        growth(lambda: context.execute("CheckNumerics", matrix, device=HOST, message=BYTES))
        == NO_LEAK
    )


def test_tensor_attribute(context, growth):
    """The tensor that is made for an attribute is freed."""
    assert (
        growth(lambda: context.execute("Const", device=HOST, value=FLOATS, dtype="float32"))
        == NO_LEAK
    )


def test_failing_op(context, growth, failing):
    """An op that fails is freed, with its attributes and its hold on its inputs."""

    def fail():
        context.execute("EnsureShape", context.handle(FLOATS), device=HOST, shape=(1,))

    def fail_heavily():
        context.execute(
            "CheckNumerics", context.handle(np.float32(np.nan)), device=HOST, message=BYTES
        )

    assert [growth(failing("context.execute", f)) for f in (fail, fail_heavily)] == [NO_LEAK] * 2


def test_small_objects_of_an_eager_call(context, small_growth):
    """Statuses, ops and handles leave nothing behind."""
    matrix = context.handle(M)

    assert small_growth(lambda: context.execute("Neg", matrix, device=HOST)[0].numpy()) == NO_LEAK


def test_status_of_an_error(context, small_growth, failing):
    """A status is freed when it has reported an error."""
    matrix = context.handle(M)

    assert (
        small_growth(failing("handle.copy_to", lambda: matrix.copy_to("/device:CPU:99"))) == NO_LEAK
    )


def test_device_list(context, graph, new_session, small_growth):
    """A list of devices is freed once it has been read."""
    session = new_session(graph)

    assert small_growth(lambda: (context.devices(), session.devices())) == NO_LEAK


def test_executor(context, small_growth):
    """Waiting for a context frees the executor that it asks for."""
    assert small_growth(context.wait) == NO_LEAK


def test_context_and_its_options(binding, profile, growth, release):
    """A context is freed, and so are the options that it was made from."""
    assert growth(lambda: release(binding.context(heavy_config(profile)))) == NO_LEAK


def test_variable_goes_with_its_context(new_context, device, growth, release):
    """A context frees the variables that live in it."""

    def fill_a_context():
        context = new_context()
        value = context.handle(FLOATS)
        release(create_variable(context, value, device), value, context)

    assert growth(fill_a_context) == NO_LEAK


@parametrize("kind", ["context", "session"])
def test_results_of_a_closed_owner(binding, new_context, new_session, growth, kind):
    """A result is freed when its context or session was closed first."""

    def close_the_owner():
        if kind == "context":
            owner = new_context()
            owner.execute("Neg", owner.handle(FLOATS), device=HOST)
        else:
            owner = new_session(heavy_graph(binding))
            owner.run(["value"])
        owner.close()

    assert growth(close_the_owner) == NO_LEAK


def test_graph(binding, growth, release):
    """A graph is freed, and so is the tensor that was made for its constant."""
    assert growth(lambda: release(heavy_graph(binding))) == NO_LEAK


def test_failing_operation(graph, growth, failing):
    """An operation that cannot be added is freed, with its attributes."""
    assert (
        growth(failing("graph.add", lambda: graph.add("Const", name="value", value=FLOATS)))
        == NO_LEAK
    )


def test_session_and_its_options(binding, profile, growth, release):
    """A session is freed with its options, and lets go of its graph."""

    def open_and_run():
        graph = heavy_graph(binding)
        session = graph.session(heavy_config(profile))
        release(*session.run(["value"]), session, graph)

    assert growth(open_and_run) == NO_LEAK


@parametrize("array", [FLOATS, strings(BYTES)], ids=["numbers", "strings"])
def test_feeds_and_fetches(binding, graph, new_session, growth, release, array):
    """A run's feeds and each of its results are freed."""
    x, session = (
        placeholder(graph, "x", "string" if array.dtype == object else "float32"),
        new_session(graph),
    )
    fetches = [graph.add("Add", x, x, name="double"), graph.add("Add", "double", x, name="triple")]

    def run():
        fed = binding.tensor(array)
        release(fed, *session.run(fetches, {x: fed}))

    assert growth(run) == NO_LEAK


def test_small_parts_of_a_run(binding, graph, new_session, repeated):
    """A run leaves none of the small arrays and names that the binding makes for it."""
    x, session = placeholder(graph, "x", "float32"), new_session(graph)
    y, feeds = graph.add("Neg", x, name="y"), {x: binding.tensor(M)}

    # Each of the library's threads also keeps a little, the first time that it takes a run.
    assert repeated(lambda: session.run([y], feeds)).growth(rounds=50, allowance=64) == NO_LEAK


def test_results_that_are_not_taken(binding, graph, new_session, growth):
    """Running one set of arguments again frees the results of the run before."""
    x, session = placeholder(graph, "x", "float32"), new_session(graph)
    y, feeds = graph.add("Neg", x, name="y"), {x: binding.tensor(FLOATS)}

    assert growth(lambda: session.run_twice([y], feeds)) == NO_LEAK


def test_failing_run(binding, graph, new_session, growth, failing):
    """A run that fails frees its feeds."""
    x, session = placeholder(graph, "x", "float32"), new_session(graph)
    y = graph.add("EnsureShape", x, name="y", shape=(1,))

    assert (
        growth(failing("session.run", lambda: session.run([y], {x: binding.tensor(FLOATS)})))
        == NO_LEAK
    )


@parametrize("read", ["graph_def", "attr"])
def test_buffer(binding, growth, read):
    """The buffer that a message is read from is freed."""
    graph = heavy_graph(binding)

    assert (
        growth(graph.graph_def if read == "graph_def" else lambda: graph.attr("value", "value"))
        == NO_LEAK
    )


@parametrize("how", ["imported", "refused", "imported-closed", "refused-closed"])
def test_import(binding, growth, refused, how):
    """An import frees its buffer and its graph, whether it succeeds or not."""
    graph_def = heavy_graph(binding).graph_def()

    def import_into_a_new_graph():
        graph = binding.graph()
        if "refused" in how:
            with refused("graph.import_graph_def"):
                graph.import_graph_def(graph_def[:-20])
        else:
            graph.import_graph_def(graph_def)
        if "closed" in how:
            graph.close()

    assert growth(import_into_a_new_graph) == NO_LEAK


@c_api
def test_import_options_and_results(binding, growth):
    """An import frees its options and its results."""
    graph = binding.graph()
    unused = {f"{'x' * SIZE}:0": placeholder(graph)}

    assert growth(lambda: graph.import_graph_def(b"", input_map=unused)) == NO_LEAK


def test_function(binding, growth, release):
    """A function is freed."""
    body = heavy_graph(binding)

    assert growth(lambda: release(body.to_function("Heavy", [], ["value"]))) == NO_LEAK


def test_saved_model(binding, new_session, profile, folder, growth, release):
    """A loaded model's session, graph and metagraph are all freed."""
    write_model(binding, new_session, folder, ballast=BYTES)

    assert growth(lambda: release(load(binding, profile, folder))) == NO_LEAK


@c_api
def test_status(binding, small_growth):
    """A status is freed."""
    assert small_growth(lambda: binding.status().close()) == NO_LEAK


@c_api
def test_kernel_list(binding, repeated):
    """The buffer that the library returns a list in is freed."""
    assert repeated(lambda: binding.kernels("Neg")).growth(rounds=10, allowance=200) == NO_LEAK
