"""The ops and kernels that a library has, and the rule by which it picks a kernel."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, Self, TypeAlias

from ..contract import protos

OpDef: TypeAlias = Any  # a message of `protos`
Types = Mapping[str, int]  # the TF_DataType of each type attribute

# TF_DataType counts from 1, in this order.
DTYPE_NAMES = dict(
    enumerate(
        """float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32
        bfloat16 qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64 float8_e5m2
        float8_e4m3fn float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2fnuz int4 uint4 int2 uint2
        float4_e2m1fn""".split(),  # noqa: SIM905
        start=1,
    )
)
DTYPE_NUMBERS = {name: number for number, name in DTYPE_NAMES.items()}


class Kernel(NamedTuple):
    """What matters of a KernelDef."""

    device_type: str
    allowed: Mapping[str, Collection[int]]  # the types, for each attribute that it constrains
    host_memory: Collection[str]  # the arguments that stay there
    priority: int

    def allows(self, types: Types) -> bool:
        return all(types[name] in self.allowed[name] for name in self.allowed if name in types)


def choose(kernels: Iterable[Kernel], types: Types, *device_types: str) -> Kernel | None:
    """For the first of these devices that has any for the types, that of the highest priority."""
    for device_type in device_types:
        if fitting := [k for k in kernels if k.device_type == device_type and k.allows(types)]:
            return max(fitting, key=lambda kernel: kernel.priority)
    return None


class Registry:
    def __init__(self, ops: Iterable[OpDef] = (), kernel_defs: Iterable[Any] = ()) -> None:
        self.ops: dict[str, OpDef] = {op.name: op for op in ops}
        self.lends_variables = True  # to a plugin's kernels; 2.19 to 2.21 lack the functions
        self._kernel_defs = defaultdict(list)
        for kernel_def in kernel_defs:
            self._kernel_defs[kernel_def.op].append(kernel_def)
        self.kernels = functools.cache(self._kernels)

    @classmethod
    def parse(cls, op_list: bytes, kernel_list: bytes) -> Self:
        return cls(
            protos.OpList.FromString(op_list).op, protos.KernelList.FromString(kernel_list).kernel
        )

    def _kernels(self, op: str) -> list[Kernel]:
        """Without the labelled ones, which run only where a node asks for them."""
        return [_kernel(each) for each in self._kernel_defs[op] if not each.label]

    def kernel_for(self, op: str, types: Types, device_type: str) -> Kernel | None:
        """The device's own kernel, or else one that is registered for any device."""
        return choose(self.kernels(op), types, device_type, "DEFAULT")


def _kernel(kernel_def: Any) -> Kernel:
    constraints = ((c.name, c.allowed_values.list.type[:]) for c in kernel_def.constraint)
    allowed = {name: types for name, types in constraints if types}
    return Kernel(kernel_def.device_type, allowed, kernel_def.host_memory_arg, kernel_def.priority)
