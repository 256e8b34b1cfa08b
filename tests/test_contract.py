"""The wire format, and that everything derived from the verbs keeps to them."""

import inspect
import json
import math

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import arrays, attrs, contents, numpy_scalars, single_attrs

from tfparity.client.remote import REMOTE_CLASSES
from tfparity.contract.capabilities import CAPABILITIES
from tfparity.contract.messages import VERBS
from tfparity.contract.values import EmptyList
from tfparity.reference import (
    context,
    devices,
    function,
    graph,
    handle,
    op,
    session,
    status,
    tape,
    tensor,
)
from tfparity.worker.reference_adapter import Memory, ReferenceAdapter
from tfparity.worker.server import Server

IMPLEMENTATIONS = {
    "worker": Server,
    "binding": ReferenceAdapter,
    "tensor": tensor.Tensor,
    "tape": tape.Tape,
    "partial_run": session.PartialRun,
    "memory": Memory,
    "context": context.Context,
    "handle": handle.Handle,
    "op": op.Op,
    "device_list": devices.DeviceList,
    "status": status.Status,
    "graph": graph.Graph,
    "session": session.Session,
    "function": function.Function,
}


class Numbers:
    """Objects that are their own numbers."""

    number_of = object_at = staticmethod(lambda value, kind: value)


def across_the_wire(name, *args, **kwargs):
    verb = VERBS[name]
    line = bytes(verb.encode_args(verb.bind(*args, **kwargs), Numbers))
    assert b"\n" not in line
    strictly_json = json.loads(line, parse_constant=pytest.fail)
    return strictly_json, verb.decode_args(msgspec.Raw(line), Numbers)


@given(arrays)
def test_array_crosses_unchanged(array):
    _, received = across_the_wire("binding.tensor", array.T)

    assert contents(received["array"]) == contents(array.T)


@given(st.dictionaries(st.from_regex(r"_\w{1,5}", fullmatch=True), attrs, max_size=3))
def test_attributes_cross_with_their_kinds(sent):
    _, received = across_the_wire("context.execute", "Op", **sent)

    assert repr(received["attrs"]) == repr(sent)


def attr_on_the_wire(value):
    sent, received = across_the_wire("context.execute", "Op", a=value)
    return sent["attrs"]["a"], received["attrs"]["a"]


@given(numpy_scalars)
def test_numpy_scalar_crosses_as_pythons_own(pair):
    scalar, plain = pair

    assert attr_on_the_wire(scalar)[0] == attr_on_the_wire(plain)[0]
    assert attr_on_the_wire([scalar, plain])[0] == attr_on_the_wire([plain, plain])[0]


@given(st.lists(st.integers(-1, 127), max_size=3), st.sampled_from([np.int8, np.int64]))
def test_shape_may_hold_numpy_integers(sizes, integer):
    assert attr_on_the_wire(tuple(map(integer, sizes)))[0] == {"kind": "shape", "value": sizes}


def test_plain_empty_list_crosses():
    assert attr_on_the_wire([]) == ({"kind": "list(int)", "value": []}, [])


@pytest.mark.parametrize(
    "kind", ["bool", "int", "float", "string", "type", "shape", "tensor", "func"]
)
def test_empty_list_keeps_its_kind_when_it_is_sent_on(kind):
    _, received = attr_on_the_wire(EmptyList(kind))

    assert attr_on_the_wire(received) == ({"kind": f"list({kind})", "value": []}, [])


@given(st.permutations(single_attrs).flatmap(lambda kinds: st.tuples(*kinds[:2])))
def test_list_of_two_kinds_is_refused(values):
    with pytest.raises(TypeError, match=r"holds one kind, got \w+ and \w+"):
        attr_on_the_wire(list(values))


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ({}, "dict"),
        (range(2), "range"),
        (np.complex64(1), "complex"),
        (np.datetime64(1, "ns"), "datetime64"),
        (np.timedelta64(1, "ns"), "timedelta64"),
        (np.void(b"a"), "void"),
        ([[1]], "list"),
        (REMOTE_CLASSES["graph"](None, 2), "graph"),
    ],
)
def test_value_of_no_kind_is_refused_by_name(value, name):
    with pytest.raises(TypeError, match=f"cannot hold a {name}$"):
        attr_on_the_wire(value)


@given(st.lists(st.integers(2, 99) | st.lists(st.integers(2, 99))))
def test_inputs_keep_their_nesting(inputs):
    assert across_the_wire("context.execute", "Op", *inputs)[1]["inputs"] == inputs


@given(
    st.sampled_from(sorted(VERBS)),
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(max_size=3),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(st.sampled_from(["dtype", "shape", "data"]), inner)
        ),
        max_leaves=4,
    ),
)
def test_wrong_result_is_an_error_that_the_client_catches(name, result):
    try:
        VERBS[name].decode_result(msgspec.Raw(json.dumps(result)), Numbers)
    except Exception as error:
        assert isinstance(error, ValueError | TypeError)  # noqa: PT017  (it may also be right)


def test_wire_form_is_as_documented():
    sent, received = across_the_wire(
        "context.execute", "Op", 2, [3], a=math.nan, b=EmptyList("string"), c=np.int16([1, -2])
    )

    assert sent == {
        "op": "Op",
        "inputs": [2, [3]],
        "device": "",
        "outputs": 1,
        "attrs": {
            "a": {"kind": "float", "value": "nan"},
            "b": {"kind": "list(string)", "value": []},
            "c": {"kind": "tensor", "value": {"dtype": "int16", "shape": [2], "data": "AQD+/w=="}},
        },
    }
    assert math.isnan(received["attrs"]["a"])


@pytest.mark.parametrize(
    "name", [name for name in VERBS if name not in ("memory.releases", "held.tensor")]
)
def test_reference_binding_satisfies_the_verb(name):
    verb = VERBS[name]
    member = getattr(IMPLEMENTATIONS[verb.kind], verb.attribute)

    assert isinstance(member, property) == verb.is_property
    if not verb.is_property:
        taken = list(inspect.signature(member).parameters.values())[1:]
        assert [p.kind for p in taken] == [p.kind for p in verb.signature.parameters.values()]
    assert verb.capability in CAPABILITIES
    assert verb.method.__doc__
