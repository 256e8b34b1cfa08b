"""Sessions of TensorFlow's Python package."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from ...contract.values import Unsupported
from .eager import Tensor

Feeds = Mapping[str, Tensor] | None


def indexed(output: str) -> str:
    return output if ":" in output else f"{output}:0"


def _run(
    run: Callable[..., Any],
    fetches: Sequence[str],
    feeds: Feeds,
    targets: Sequence[str],
    **keywords: Any,
) -> list[Tensor]:
    fed = {indexed(name): tensor.numpy() for name, tensor in (feeds or {}).items()}
    arrays, _ = run([list(map(indexed, fetches)), targets], fed, **keywords)
    return [Tensor(tf.constant(array)) for array in arrays]


class PartialRun:
    def __init__(self, session: Any, handle: str) -> None:
        self._run = functools.partial(session.partial_run, handle)

    def run(self, fetches: Sequence[str], feeds: Feeds, targets: Sequence[str]) -> list[Tensor]:
        if targets:
            raise Unsupported("partial_run takes no targets")
        return _run(self._run, fetches, feeds, targets)


class Session:
    def __init__(self, graph: Any, config: bytes) -> None:
        self.wrapped = tf.compat.v1.Session(
            graph=graph, config=tf.compat.v1.ConfigProto.FromString(config)
        )
        self.run = functools.partial(_run, self.wrapped.run)
        self.close: Callable[[], None] = self.wrapped.close
        self.loaded: Any = None

    def run_twice(self, fetches: Sequence[str], feeds: Feeds) -> None:
        for _ in range(2):
            self.run(fetches, feeds, ())

    def run_with_options(
        self, options: bytes, fetches: Sequence[str], feeds: Feeds, targets: Sequence[str]
    ) -> list[Tensor]:
        parsed = tf.compat.v1.RunOptions.FromString(options)
        return self.run(fetches, feeds, targets, options=parsed)

    def run_metadata(
        self, options: bytes, fetches: Sequence[str], feeds: Feeds, times: int
    ) -> bytes:
        parsed, metadata = tf.compat.v1.RunOptions.FromString(options), tf.compat.v1.RunMetadata()
        for _ in range(times):
            self.run(fetches, feeds, (), options=parsed, run_metadata=metadata)
        return bytes(metadata.SerializeToString())

    def partial_run(
        self, fetches: Sequence[str], feeds: Sequence[str], targets: Sequence[str]
    ) -> PartialRun:
        wanted, fed = [*map(indexed, fetches), *targets], list(map(indexed, feeds))
        return PartialRun(self.wrapped, self.wrapped.partial_run_setup(wanted, fed))

    def devices(self) -> dict[str, str]:
        return {device.name: device.device_type for device in self.wrapped.list_devices()}
