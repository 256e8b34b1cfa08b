"""The ops and kernels that a library has, and the rule by which it picks a kernel."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeAlias

from ..contract import protos

# Messages of `protos`.
KernelDef: TypeAlias = Any
OpDef: TypeAlias = Any
Types = Mapping[str, int]  # the TF_DataType of each type attribute


class Registry:
    def __init__(self, ops: Iterable[OpDef] = (), kernels: Iterable[KernelDef] = ()) -> None:
        self.ops: dict[str, OpDef] = {op.name: op for op in ops}
        self.kernels: dict[str, list[KernelDef]] = defaultdict(list)
        for kernel in kernels:
            self.kernels[kernel.op].append(kernel)

    @classmethod
    def parse(cls, op_list: bytes, kernel_list: bytes) -> Self:
        return cls(
            protos.OpList.FromString(op_list).op, protos.KernelList.FromString(kernel_list).kernel
        )

    def kernel_for(self, op: str, types: Types, device_type: str) -> KernelDef | None:
        """The device's own kernel of the highest priority, or else one for any device."""
        for kind in (device_type, "DEFAULT"):
            fitting = [k for k in self.kernels[op] if k.device_type == kind and _fits(k, types)]
            if fitting:
                return max(fitting, key=lambda kernel: kernel.priority)
        return None


def _fits(kernel: KernelDef, types: Types) -> bool:
    return not kernel.label and all(
        types.get(constraint.name) in constraint.allowed_values.list.type
        for constraint in kernel.constraint
    )
