"""Ops by dtype, against NumPy. `fixtures/kernels.tsv` says which kernels a device has."""

import numpy as np

from tfparity.cases import Variant, capability, each, table, through_wrappers, where

from .op_vectors import VECTORS

pytestmark = [capability("ops"), through_wrappers()]

KERNELS = {row["op"]: dict(list(row.items())[1:]) for row in table("kernels.tsv")}


def cells(registry):
    for op, codes in KERNELS.items():
        yield from (Variant(f"{op}-{d}", (op, d), (op, d)) for d in codes if codes[d] != "-")


def partial_ops(registry):
    return [Variant(op, op, (op, "others")) for op in KERNELS if "-" in KERNELS[op].values()]


@each(cells)
def test_op(mode, variant, measured, result_of, library_fault):
    """The op gives NumPy's result in the right memory, or is refused where it has no kernel."""
    op, dtype = variant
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


@each(partial_ops)
def test_other_dtypes(new_mode, variant, refused):
    """The op is refused for each dtype that no device has a kernel for."""
    op = variant
    for dtype in [dtype for dtype, code in KERNELS[op].items() if code == "-"]:
        mode = new_mode()
        with refused(*mode.verbs):
            mode.run(op, *VECTORS[op].inputs(dtype))
