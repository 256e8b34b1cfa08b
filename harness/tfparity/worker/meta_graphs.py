"""Signatures, for the bindings that give their users a MetaGraphDef and no more."""

from collections.abc import Callable
from typing import Any

from ..contract.values import Signature, TensorInfo


def signatures_of(meta_graph: Any, dtype_name: Callable[[int], str]) -> dict[str, Signature]:
    def described(infos: Any) -> dict[str, TensorInfo]:
        return {
            key: TensorInfo(
                name=info.name, dtype=dtype_name(info.dtype), shape=_shape(info.tensor_shape)
            )
            for key, info in infos.items()
        }

    return {
        key: Signature(
            inputs=described(one.inputs), outputs=described(one.outputs), method=one.method_name
        )
        for key, one in meta_graph.signature_def.items()
        if not key.startswith("__")
    }


def _shape(proto: Any) -> tuple[int, ...] | None:
    return None if proto.unknown_rank else tuple(dim.size for dim in proto.dim)
