"""Ordinary mistakes are errors with the right code and text, and the next call works."""

import base64

import numpy as np
import pytest

from tfparity.cases import HOST, capability, exactly

from .helpers import constant, evaluate, placeholder, unique_name
from .samples import M

parametrize = pytest.mark.parametrize
eager, graphs, c_api = map(capability, ["eager", "graph", "c-api"])
ROW = np.float32([[1, 2, 3]])

MISTAKES = {
    "shapes_do_not_fit": ("INVALID_ARGUMENT", "MatMul", [ROW, ROW], {}),
    "index_out_of_range": ("INVALID_ARGUMENT", "GatherV2", [ROW[0], np.int32(5), np.int32(0)], {}),
    "not_a_number": ("INVALID_ARGUMENT", "StringToNumber", [b"twelve"], {}),
    "missing_file": ("NOT_FOUND", "ReadFile", [b"/no/such/file"], {}),
    "no_such_cast": ("UNIMPLEMENTED", "Cast", [b"1"], {"DstT": "float32"}),
}


@parametrize("mistake", MISTAKES)
def test_kernel_error(host, mistake, fails_with):
    """A kernel's error reaches the caller, and the next op works."""
    code, op, inputs, attrs = MISTAKES[mistake]

    with fails_with(code, *host.verbs):
        host.run(op, *inputs, **attrs)

    if host.has_handles or mistake != "no_such_cast":  # a graph keeps the node that cannot be made
        assert host.run("Neg", M) == exactly(-M)


def test_end_of_a_queue(host, fails_with):
    """Taking from a closed, empty queue is the error that ends an input loop."""
    queue = host.op("FIFOQueueV2", component_types=["int32"], shared_name=unique_name())
    host.op("QueueCloseV2", queue, outputs=0)

    with fails_with("OUT_OF_RANGE", *host.verbs):
        host.run("QueueDequeueV2", queue, component_types=["int32"])


def test_message_is_whole(host, refused):
    """An error carries the library's own message, however long, and beyond ASCII."""
    message = f"début {'x' * 3000} fin"

    with refused(*host.verbs) as error:
        host.run("CheckNumerics", np.float32(np.nan), message=message.encode())

    assert (message in error.message) is True


# The library quotes data in its messages. These would upset a formatter, a buffer or a decoder.
TEXTS = {
    "percent": b"100% %s%s%s%s%n %d %(key)s %",
    "braces": b"{} {0} {key} {1:>9} }{ ${x} {",
    "escapes": b"\\n \\ \" ' \t\r\n\x1b[0m <&>",
    "astral": "\U0001f600 \ufeff \u2028".encode(),
    "long": b"0123456789" * 7000,
}
NOT_TEXTS = {
    "invalid_utf8": b"\xff\xd8\xff\xe0",
    "cut_character": "∑".encode()[:2],
    "surrogate": b"\xed\xa0\x80",
    "nul": b"\0",
}


def fail_quoting(mode, data):
    """The library itself makes the bytes, so a binding whose strings are text gets this far."""
    decoded = mode.op("DecodeBase64", base64.urlsafe_b64encode(b"before " + data + b" after"))
    mode.run("StringToNumber", decoded)


@parametrize("text", TEXTS)
def test_message_is_verbatim(host, text, refused):
    """A message is not taken for a format, escaped or cut short."""
    with refused(*host.verbs) as error:
        fail_quoting(host, TEXTS[text])

    assert (f"before {TEXTS[text].decode()} after" in error.message) is True


@parametrize("data", NOT_TEXTS)
def test_message_that_is_no_text(host, data, fails_with):
    """An error whose message is not UTF-8 is an error like any other, and the next op works."""
    with fails_with("INVALID_ARGUMENT", *host.verbs):
        fail_quoting(host, NOT_TEXTS[data])

    assert host.run("Neg", M) == exactly(-M)


def test_readable_part_of_a_message(host, refused):
    """A byte that is not UTF-8 does not cost the user the rest of the message."""
    with refused(*host.verbs) as error:
        fail_quoting(host, NOT_TEXTS["invalid_utf8"])

    assert ("string: before " in error.message, " after" in error.message) == (True, True)


@graphs
def test_message_while_building_is_verbatim(graph, refused):
    """Nor is a message taken for a format when an operation is added."""
    x = placeholder(graph, "x", "float32")

    with refused("graph.add") as error:
        graph.add("BiasAdd", x, x, name="y", data_format=b"%s%n {0} {")

    assert ("%s%n {0} {" in error.message) is True


@parametrize(
    ("op", "attrs"),
    [("NoSuchOp", {}), ("Cast", {}), ("Cast", {"DstT": 1.5}), ("AddV2", {})],
    ids=["unknown_op", "missing_attribute", "attribute_of_another_kind", "missing_input"],
)
def test_malformed_op(host, op, attrs, refused):
    """An op that cannot be built is an error, and the next op works."""
    with refused(*host.verbs):
        host.run(op, M, **attrs)

    assert host.run("Neg", M) == exactly(-M)


@eager
def test_unknown_op(context, fails_with):
    """An eager op that does not exist is not found."""
    with fails_with("NOT_FOUND", "context.execute"):
        context.execute("NoSuchOp", context.handle(M))


def test_absent_device(host, fails_with):
    """With soft placement off, an op on an absent device is an error and no silent fallback."""
    with fails_with("INVALID_ARGUMENT", *host.verbs):
        host.run("Neg", M, device="/job:localhost/replica:0/task:0/device:CPU:99")


@eager
def test_asynchronous_error_comes_once(new_context, fails_with):
    """In an asynchronous context, a kernel's error comes with the wait, and is then gone."""
    context = new_context(asynchronous=True)
    row = context.handle(ROW)
    context.execute("MatMul", row, row, device=HOST)

    with fails_with("INVALID_ARGUMENT", "context.wait"):
        context.wait()

    assert context.execute("Neg", row, device=HOST)[0].numpy() == exactly(-ROW)


@graphs
@parametrize("name", ["nope", "x:1"], ids=["operation", "index"])
@parametrize("role", ["fetch", "feed", "input"])
def test_unknown_output(binding, graph, new_session, role, name, refused):
    """A name that the graph does not have is an error, and the next run works."""
    x, session = constant(graph, "x", 1), new_session(graph)
    uses = {
        "fetch": lambda: session.run([name]),
        "feed": lambda: session.run([x], {name: binding.tensor(np.int32(2))}),
        "input": lambda: graph.add("Neg", name, name="y"),
    }

    with refused("graph.add" if role == "input" else "session.run"):
        uses[role]()

    assert evaluate(session, x) == exactly(np.int32(1))


@graphs
def test_failing_target(binding, graph, new_session, fails_with):
    """A target's error fails the run, even though every fetch could be computed."""
    ok, x = placeholder(graph, "ok", "bool"), constant(graph, "x", 1)
    check, session = graph.add("Assert", ok, [x], name="check"), new_session(graph)

    with fails_with("INVALID_ARGUMENT", "session.run"):
        session.run([x], {ok: binding.tensor(np.False_)}, targets=[check])

    assert len(session.run([x], {ok: binding.tensor(np.True_)}, targets=[check])) == 1


@graphs
def test_missing_op_library(binding, fails_with):
    """A library of ops that is not there is an error."""
    with fails_with("NOT_FOUND", "binding.load_ops"):
        binding.load_ops("/no/such/library.so")


@parametrize(
    "kind",
    [pytest.param("context", marks=capability("handles")), pytest.param("session", marks=graphs)],
)
def test_broken_configuration(binding, kind, refused):
    """A configuration that is no ConfigProto is an error."""
    make = binding.context if kind == "context" else binding.graph().session

    with refused("binding.context" if kind == "context" else "graph.session"):
        make(b"\xff\xff")


@c_api
def test_error_does_not_linger(graph, refused):
    """A call that leaves its status untouched on success does not repeat an earlier error."""
    x = graph.add("Placeholder", name="x", dtype="int32", shape=(2,))
    with refused("graph.attr_metadata", code="INVALID_ARGUMENT"):
        graph.attr_metadata(x, "missing")

    assert (graph.shape(x), graph.attr_metadata(x, "shape")) == ((2,), (False, -1, "shape", 1))
