"""Ops by dtype and at their edges, against NumPy. `op_values` has an entry for each op."""

import functools

import numpy as np
import pytest

from tfparity.cases import Variant, capability, each, table, through_wrappers, where

from .helpers import Variable
from .op_values import OPS
from .op_values.entry import Constant, InVariable
from .op_values.library_faults import STEP_AROUND

pytestmark = [capability("ops"), through_wrappers()]

MEASURED = {row["op"]: dict(list(row.items())[1:]) for row in table("kernels.tsv")}


def dtypes_of(op):
    return op.dtypes.split() or [dtype for dtype, code in MEASURED[op.name].items() if code != "-"]


def present(registry):
    return [(op, registry.ops[op.name]) for op in OPS.values() if op.name in registry.ops]


def by_dtype(registry):
    """Also of the ops that the library lacks, so that the report can name them."""
    for op in OPS.values():
        for dtype in dtypes_of(op):
            types = op.use(dtype).types(registry.ops[op.name]) if op.name in registry.ops else {}
            yield Variant(f"{op.name}-{dtype}", (op.name, dtype, ""), (op.name, dtype), types)


def by_edge(registry):
    for op, op_def in present(registry):
        [dtype, *_] = dtypes_of(op)
        types = op.use(dtype).types(op_def)
        for edge in op.edges(dtype):
            own = op.use(dtype, edge).types(op_def) if edge in op.also else types
            yield Variant(f"{op.name}-{edge}", (op.name, dtype, edge), (op.name, edge), own)


def on_references(registry):
    """The ops on the old kind of variable, each with the entry of its successor."""
    for op, _ in present(registry):
        name = op.name.removeprefix("Resource").removesuffix("VariableOp")
        if name in registry.ops and any(a.is_ref for a in registry.ops[name].input_arg):
            use = op._replace(name=name).use("float32")
            yield Variant(name, use, (name, "float32"), use.types(registry.ops[name]))


def partly_measured(registry):
    return [
        Variant(op, op, (op, "others"))
        for op in MEASURED
        if "-" in MEASURED[op].values() and op in registry.ops
    ]


def apply(mode, use, count):
    """The op's outputs, and then the values that it leaves in its variables: `count` in all."""
    variables, inputs = [], []
    for given in use.inputs:
        if isinstance(given, InVariable):
            variables.append(Variable(mode, given.value))
            given = variables[-1].handle
        inputs.append(mode.constant(given.value) if isinstance(given, Constant) else given)
    outputs = count - len(variables)
    values = mode.op(use.op.name, *inputs, outputs=outputs, **use.attrs)
    if outputs != 1 or isinstance(values, list):
        assert len(values) == outputs
    return [*([values] if outputs == 1 else values), *(variable.value() for variable in variables)]


def assert_placed(handle, placement, connection):
    """A binding that runs each op as a function, like Python's, gets results on the device."""
    found, is_the_c_api = where(handle), "c-api" in connection.identity.capabilities
    if not is_the_c_api and f"{found} backed by CPU:0" == str(placement):
        placement = str(found)
    assert found == placement


@functools.cache
def prepared(registry, name, dtype, edge, steps_around):
    use = OPS[name].use(dtype, edge)
    use = STEP_AROUND[name](use) if steps_around else use
    return use, use.expected(registry.ops[name])


@pytest.fixture
def check(variant, connection, registry, measured, result_of, library_fault):
    name, dtype, edge = variant
    # Each mode and profile has the same. Long ones are too large to keep.
    prepare = prepared.__wrapped__ if edge == "long" else prepared
    use, expected = prepare(registry, name, dtype, edge, bool(library_fault))
    op = use.op

    def check(mode):
        with measured(*mode.verbs) as placement:
            values = apply(mode, use, op.outputs or len(expected))
            specified = [v for n, v in enumerate(values) if op.view or expected[n] is not None]
            results = mode.read_all(specified)

        if not measured.is_refusal:
            wanted = [array for array in expected if array is not None]
            for result, array in zip(
                op.view(*results) if op.view else results, wanted, strict=True
            ):
                assert result == result_of(name, array, op.rounds, op.sums)
            if mode.has_handles:
                with connection.if_supported():
                    assert_placed(values[0], placement, connection)

    return check


@each(by_dtype)
def test_op(mode, check):
    """The op gives NumPy's result in the right memory, or is refused where it has no kernel."""
    check(mode)


@each(by_edge)
def test_edge(one_mode, check):
    """The op is right on scalars, empty and long tensors, NaN, infinities and other attributes."""
    check(one_mode)


@capability("graph")
@each(on_references)
def test_on_references(new_graph_mode, variant, measured, result_of):
    """An op on the old kind of variable leaves NumPy's values in them, and gives the first."""
    use, mode, inputs, variables = variant, new_graph_mode(), [], []
    values = [np.asarray(value, np.float32) for value in use.exact_results()]

    with measured(*mode.verbs):
        for given in use.inputs:
            if isinstance(given, InVariable):
                variable = mode.op("VariableV2", dtype="float32", shape=given.value.shape)
                mode.read(mode.op("Assign", variable, given.value))
                variables.append(given := variable)
            inputs.append(given)
        results = [mode.run(use.op.name, *inputs, **use.attrs), *mode.read_all(variables)]

    if not measured.is_refusal:
        assert results == [
            result_of(use.op.name, x, use.op.rounds, use.op.sums) for x in (values[0], *values)
        ]


@each(partly_measured)
def test_other_dtypes(new_mode, variant, profile, registry, refused):
    """The op is refused for each dtype that no device has a kernel for."""
    for dtype in [dtype for dtype, code in MEASURED[variant].items() if code == "-"]:
        use = OPS[variant].use(dtype)
        # On hardware, another release may have a kernel that the measured one had not.
        if not (
            profile.uses_gpu
            and registry.kernel_for(variant, use.types(registry.ops[variant]), "GPU")
        ):
            mode = new_mode()
            with refused(*mode.verbs):
                mode.run(variant, *use.inputs)
