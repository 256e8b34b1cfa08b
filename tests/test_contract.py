"""The wire format, and that everything derived from the verbs keeps to them."""

import inspect
import json
import math

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import arrays, attrs, contents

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
    tensor,
)
from tfparity.worker.reference_adapter import Memory, ReferenceAdapter
from tfparity.worker.server import Server

IMPLEMENTATIONS = {
    "worker": Server,
    "binding": ReferenceAdapter,
    "tensor": tensor.Tensor,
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
