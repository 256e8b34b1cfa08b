"""The CUDA build's kernels, as `fixtures/cuda-kernels.tsv` has them, and which can be emulated."""

import functools
import itertools
from collections.abc import Iterator

from .registry import DTYPE_NUMBERS, Kernel, OpDef, Registry, Types, choose
from .tables import Row, rows_by

TABLE = "cuda-kernels.tsv"
RESOURCE, VARIANT = DTYPE_NUMBERS["resource"], DTYPE_NUMBERS["variant"]

_ON_VARIABLES = (
    *("Apply", "Assign", "Resource", "Rng", "Scatter", "SparseApply", "Stateful"),
    "StridedSliceAssign",
)
# They hold state that other kernels share, or the library must see them for what they are.
_STRUCTURAL = (
    *("AssignVariableOp", "Const", "SyncDevice", "TensorArray"),
    *("_Arg", "_EagerConst", "_ParallelConcat", "_Retval"),
)


def cuda_ops() -> list[str]:
    return list(rows_by("op", TABLE))


@functools.cache
def cuda_kernels(op: str) -> list[Kernel]:
    return list(map(_kernel, rows_by("op", TABLE).get(op, [])))


def _kernel(row: Row) -> Kernel:
    pairs = (constraint.split("=") for constraint in row["types"].split())
    allowed = {attr: [DTYPE_NUMBERS[name] for name in names.split(",")] for attr, names in pairs}
    return Kernel(row["device"], allowed, row["host memory"].split(), int(row["priority"]))


def on_cuda(op: str, types: Types) -> Kernel | None:
    """The kernel that a GPU runs."""
    return choose(cuda_kernels(op), types, "GPU", "DEFAULT")


def kernels_to_emulate(library: Registry, op: str) -> Iterator[Kernel]:
    """One for each combination of types, unless the library has it or there is an obstacle."""
    attrs = {attr.name for attr in library.ops[op].attr}  # an older release may have fewer
    for kernel in cuda_kernels(op):
        constrained = [attr for attr in kernel.allowed if attr in attrs]
        for combination in itertools.product(*map(kernel.allowed.__getitem__, constrained)):
            types = dict(zip(constrained, combination, strict=True))
            # The CPU build has nearly all that are for any device. It lacks Sum of int32.
            is_there = choose(library.kernels(op), types, "GPU", kernel.device_type)
            if on_cuda(op, types) is kernel and not (is_there or obstacle(library, op, types)):
                allowed = {attr: [dtype] for attr, dtype in types.items()}
                yield kernel._replace(device_type="GPU", allowed=allowed)


def variable_inputs(op: OpDef) -> list[int]:
    inputs = enumerate(op.input_arg if op.name.startswith(_ON_VARIABLES) else ())
    return [index for index, argument in inputs if argument.is_ref or argument.type == RESOURCE]


def computing_op(op: OpDef) -> str:
    """The eager op that does its work: for one on the old kind of variable, its successor."""
    if op.name == "_FusedBatchNormEx":  # the CPU's kernel is a stub; the emulator adds the rest
        return "FusedBatchNormV3"
    if not any(argument.is_ref for argument in op.input_arg):
        return str(op.name)
    return f"{op.name}VariableOp" if op.name.startswith("Assign") else f"Resource{op.name}"


def obstacle(library: Registry, name: str, types: Types) -> str:
    """Why the emulated GPU cannot have this kernel of CUDA's, or "" if it can."""
    op = library.ops[name]
    arguments = [*op.input_arg, *op.output_arg]
    is_opaque = (
        any(argument.is_ref or argument.type in (RESOURCE, VARIANT) for argument in arguments)
        or any(attr.type.endswith(("func", "func)")) for attr in op.attr)
    ) and not variable_inputs(op)
    if is_opaque or name.startswith(_STRUCTURAL) or {RESOURCE, VARIANT} & {*types.values()}:
        return "it works on the library's own objects, and not on values"
    if variable_inputs(op) and not library.lends_variables:
        return "this library lacks the functions that give a plugin its variables"
    if not library.kernel_for(name, types, "CPU"):
        return "this library has no CPU kernel to compute it with"
    return ""
