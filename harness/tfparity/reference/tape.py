"""Gradients of eager ops. The C API has them only for graphs, so a tape replays its ops in one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .errors import UsageError
from .graph import Graph
from .handle import Handle
from .native import Api, Pointer
from .tensor import Tensor


class Recorded(NamedTuple):
    op: str
    inputs: Sequence[Handle | Sequence[Handle]]
    attrs: dict[str, Any]
    results: list[Handle]


class Tape:
    """The ops that a context has run since `Context.tape`. Their handles must stay open."""

    def __init__(self, api: Api, context: Pointer) -> None:
        self._api, self._context = api, context
        self.recorded: list[Recorded] | None = []  # None once it has given its gradients

    def gradients(
        self, ys: Sequence[Handle], xs: Sequence[Handle], seeds: Sequence[Handle] | None = None
    ) -> list[Handle | None]:
        """Stop recording, and give the derivative of the sum of `ys` by each of `xs`."""
        recorded, self.recorded = self.recorded, None
        if recorded is None:
            raise UsageError("this Tape has given its gradients already")
        api, graph = self._api, Graph(self._api, self._api.TF_NewGraph())
        outputs: dict[Handle, str] = {}
        feeds: dict[str, Tensor] = {}

        def output_of(value: Any) -> Any:
            if isinstance(value, Sequence):
                return list(map(output_of, value))
            if value not in outputs:
                Handle.pointer_of(value)
                name = graph.add("Placeholder", name=f"fed{len(feeds)}", dtype=value.dtype)
                graph.set_shape(name, value.shape)
                outputs[value], feeds[name] = name, value.resolve()
            return outputs[value]

        for number, (op, inputs, attrs, results) in enumerate(recorded):
            name = graph.add(op, *output_of(inputs), name=f"op{number}", **attrs)
            outputs.update(zip(results, graph.outputs(name), strict=True))
        weights = None if seeds is None else output_of(seeds)
        derivatives = graph.gradients(output_of(ys), output_of(xs), weights)
        tensors = graph.session(self._context.config).run([*filter(None, derivatives)], feeds)
        handles = (Handle(api, api.TFE_NewTensorHandle(t.pointer), self._context) for t in tensors)
        return [next(handles) if name else None for name in derivatives]
