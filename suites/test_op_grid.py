"""Ops by dtype, against NumPy. `fixtures/kernels.tsv` says which kernels a device has."""

import numpy as np
import pytest

from tfparity.cases import capability, cell, table, where

from .op_vectors import VECTORS

pytestmark = capability("ops")

KERNELS = {row["op"]: dict(list(row.items())[1:]) for row in table("kernels.tsv")}
GRID = [
    pytest.param((op, dtype), marks=cell(op, dtype), id=f"{op}-{dtype}")
    for op, codes in KERNELS.items()
    for dtype, code in codes.items()
    if code != "-"
]
PARTIAL = [
    pytest.param(op, marks=cell(op, "others")) for op in KERNELS if "-" in KERNELS[op].values()
]


@pytest.mark.parametrize("op_and_dtype", GRID)
def test_op(mode, op_and_dtype, measured, result_of, library_fault):
    """The op gives NumPy's result in the right memory, or is refused where it has no kernel."""
    op, dtype = op_and_dtype
    vector = VECTORS[op]
    inputs = vector.inputs(dtype)
    if library_fault:  # every one so far is with infinities
        inputs = [np.nan_to_num(x, nan=np.nan, posinf=9, neginf=-9) for x in inputs]

    with measured(*mode.verbs) as placement:
        value = mode.op(op, *inputs)
        result = mode.read(value)

    if not measured.is_refusal:
        with np.errstate(all="ignore"):
            expected = np.asarray(vector.oracle(*inputs))
        assert result == result_of(op, expected, vector.rounds)
        if mode.has_handles:
            assert where(value) == placement


@pytest.mark.parametrize("op", PARTIAL)
def test_other_dtypes(new_mode, op, refused):
    """The op is refused for each dtype that no device has a kernel for."""
    for dtype in [dtype for dtype, code in KERNELS[op].items() if code == "-"]:
        mode = new_mode()
        with refused(*mode.verbs):
            mode.run(op, *VECTORS[op].inputs(dtype))
