"""Gradients of eager ops. The C API has them only for graphs, so a tape replays its ops in one."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, islice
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
        api, replay = self._api, _Replay(self._api, recorded)
        graph, targets = replay.graph, replay.output_of(ys)
        sources = [replay.sources_of(x) for x in xs]
        weights = None if seeds is None else replay.output_of(seeds)
        by = [source for each in sources for source in each]
        parts = iter(graph.gradients(targets, by, weights) if by else ())
        derivatives = [replay.sum([*filter(None, islice(parts, len(each)))]) for each in sources]
        fetches = [*filter(None, derivatives)]
        tensors = graph.session(self._context.config).run(fetches, replay.feeds) if fetches else []
        handles = (Handle(api, api.TFE_NewTensorHandle(t.pointer), self._context) for t in tensors)
        return [next(handles) if name else None for name in derivatives]


class _Replay:
    """Recorded ops as a graph. Their results are fed, since a stateful op would give others."""

    def __init__(self, api: Api, recorded: list[Recorded]) -> None:
        self.graph = Graph(api, api.TF_NewGraph())
        self.feeds: dict[str, Tensor] = {}
        self._outputs: dict[Handle, str] = {}
        self._uses: dict[Handle, list[Recorded]] = defaultdict(list)  # of each resource
        self._names = (f"n{number}" for number in count())
        for step in recorded:
            self._add(step)

    def _add(self, step: Recorded) -> None:
        op, inputs, attrs, results = step
        given = [h for each in inputs for h in (each if isinstance(each, Sequence) else [each])]
        resources = [handle for handle in (*given, *results) if handle.dtype == "resource"]
        for resource in {*resources} - {*results}:
            self._uses[resource].append(step)
        if resources:  # they stay in their context, so what comes of them is a source
            return
        name = self.graph.add(op, *self.output_of(inputs), name=next(self._names), **attrs)
        for result, output in zip(results, self.graph.outputs(name), strict=True):
            self._outputs[result] = output
            if result.dtype != "variant":  # which cannot be fed
                self.feeds[output] = result.resolve()

    def output_of(self, value: Any) -> Any:
        if isinstance(value, Sequence):
            return list(map(self.output_of, value))
        if value not in self._outputs:
            Handle.pointer_of(value)
            name = self.graph.add("Placeholder", name=next(self._names), dtype=value.dtype)
            self.graph.set_shape(name, value.shape)
            self._outputs[value], self.feeds[name] = name, value.resolve()
        return self._outputs[value]

    def sources_of(self, x: Handle) -> list[str]:
        """The outputs whose derivatives add up to that by `x`: for a variable, its reads."""
        Handle.pointer_of(x)
        if x.dtype != "resource":
            return [self.output_of(x)]
        uses = [use for use in self._uses[x] if use.results]
        if others := {use.op for use in uses} - {"ReadVariableOp"}:
            raise UsageError(f"a tape follows a variable through its reads, not {min(others)}")
        # The library refuses to differentiate by a read that nothing has used.
        return [self._outputs[use.results[0]] for use in uses if use.results[0] in self._outputs]

    def sum(self, parts: list[str]) -> str | None:
        if len(parts) > 1:
            return self.graph.add("AddN", parts, name=next(self._names))
        return parts[0] if parts else None
