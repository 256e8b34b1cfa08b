"""What to expect of an op on a device: where its result lives, or that it has no kernel there."""

import functools

from ..machine import cuda_kernels
from ..machine.profiles import Profile
from ..machine.registry import DTYPE_NUMBERS, Kernel, OpDef, Registry, Types
from ..machine.tables import rows_by
from .definition import Cell

NOT_GENERATED = "-"


def outcome(profile: Profile, library: Registry, cell: Cell, types: Types) -> str | None:
    """None where nothing is known, which is only so on a vendor's device."""
    op, column = cell
    return _outcome(profile, library, op, column if column in DTYPE_NUMBERS else "", *types.items())


@functools.cache  # for each mode and each edge, it is the same
def _outcome(
    profile: Profile, library: Registry, op: str, dtype: str, *typed: tuple[str, int]
) -> str | None:
    types = dict(typed)
    # What was measured holds, except on hardware: another release has other kernels there.
    code = "" if profile.uses_gpu else rows_by("op", "kernels.tsv").get(op, [{}])[0].get(dtype, "")
    if op not in library.ops or not (code or profile.uses_gpu or is_in(library, op, types)):
        return NOT_GENERATED
    if profile.is_vendors_device:
        return None
    if not profile.is_accelerator:
        return "refused" if "!" in code else "CPU:0"
    if profile.is_emulated and why_not_emulated(library, op, types):
        return NOT_GENERATED
    if profile.is_emulated:
        kernel = cuda_kernels.on_cuda(op, types) or library.kernel_for(op, types, "GPU")
    else:
        kernel = library.kernel_for(op, types, "GPU")
    code = code or code_of(kernel, library.ops[op])
    if code == "c":
        return "refused" if dtype else NOT_GENERATED  # an edge would add nothing
    return profile.short_device + (" backed by CPU:0" if code == "H" else "")


def is_in(library: Registry, op: str, types: Types) -> bool:
    """An older release may lack the op, or its kernel for these types."""
    return op in library.ops and library.kernel_for(op, types, "CPU") is not None


def code_of(kernel: Kernel | None, op: OpDef) -> str:
    """As in `fixtures/kernels.tsv`: where the op's first result lives, or that it is refused."""
    if kernel is None:
        return "c"
    return "H" if op.output_arg and op.output_arg[0].name in kernel.host_memory else "G"


def why_not_emulated(library: Registry, op: str, types: Types) -> str:
    """Empty unless a GPU has this kernel and the emulated one cannot."""
    if not cuda_kernels.on_cuda(op, types) or library.kernel_for(op, types, "GPU"):
        return ""
    return cuda_kernels.obstacle(library, op, types)
