"""The rule that predicts a GPU's kernels, and the entries of the ops that are checked."""

import pytest

from tfparity.judging import kernels
from tfparity.machine import cuda_kernels
from tfparity.machine.profiles import CPU, EMULATED_GPU, GPU
from tfparity.machine.registry import Registry
from tfparity.machine.tables import table
from tfparity.suites.op_values import FAMILIES, OPS

CELLS = [(row["op"], *cell) for row in table("kernels.tsv") for cell in list(row.items())[1:]]


@pytest.fixture(scope="module")
def registry(tf):
    return Registry.parse(tf.op_list(), tf.all_kernels())


def types_of(registry, op, dtype):
    return OPS[op].use(dtype).types(registry.ops[op])


def test_rule_gives_every_cell_that_was_measured_on_the_h100(registry):
    """So a run on hardware may take its expectations from the loaded library's own list."""
    as_cuda_build = Registry(registry.ops.values())
    as_cuda_build.kernels = cuda_kernels.cuda_kernels
    words = {"G": "GPU:0", "H": "GPU:0 backed by CPU:0", "c": "refused"}
    measured = {(op, dtype): words[code[0]] for op, dtype, code in CELLS if code != "-"}

    predicted = {
        cell: kernels.outcome(GPU, as_cuda_build, cell, types_of(registry, *cell))
        for cell in measured
    }

    assert (len(measured), predicted) == (553, measured)


def test_each_entry_is_tried_on_every_dtype_that_it_names(registry):
    """A dtype that the CPU has no kernel for would be left out in silence."""
    left_out = [
        (op.name, dtype)
        for op in OPS.values()
        for dtype in op.dtypes.split()
        if kernels.outcome(CPU, registry, (op.name, dtype), types_of(registry, op.name, dtype))
        != "CPU:0"
    ]

    assert left_out == []
    assert len(OPS) == sum(len(family.OPS) for family in FAMILIES)


def test_every_family_and_every_measured_op_meets_edges():
    """Edges are found by trying an entry's inputs, so a slip in those would lose them quietly."""
    for family in FAMILIES:
        met = {edge for op in family.OPS for edge in op.edges((op.dtypes or "float32").split()[0])}
        assert {"empty", "long"} <= met, family.__name__
    assert [op for op, _, _ in CELLS if "long" not in OPS[op].edges("float32")] == []


def test_kernels_on_variables_are_left_out_where_the_library_lends_none(tf):
    older = Registry.parse(tf.op_list(), tf.all_kernels())
    older.lends_variables = False
    cell = "ResourceApplyAdam", "float32"

    assert kernels.outcome(EMULATED_GPU, older, cell, {"T": 1}) == kernels.NOT_GENERATED
    assert "lacks the functions" in kernels.why_not_emulated(older, cell[0], {"T": 1})
    assert list(cuda_kernels.kernels_to_emulate(older, cell[0])) == []
