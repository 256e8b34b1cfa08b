"""The fixture with which a case sees the binding's eager ops, and keeps them from running."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest

from ..client.connection import Connection
from ..contract.values import Refused, Unsupported
from ..judging.attempt import Attempt
from ..testbed.instruments import MONITOR

_HARMLESS_OPS = ("Neg", "Abs", "Square", "Identity", "Relu")  # a binding may lack some wrappers
_IS_PROVED: weakref.WeakKeyDictionary[Connection, bool] = weakref.WeakKeyDictionary()


@pytest.fixture
def interceptor(attempt: Attempt) -> Iterator[Any]:
    """The monitor's Interceptor. Ask for it before any object, since its proof ends in a reset."""
    attempt.require(MONITOR)
    monitor, connection = attempt.target.monitor, attempt.connection
    assert monitor
    if connection not in _IS_PROVED:
        with monitor.interceptor as interceptor:
            _IS_PROVED[connection] = _intercepts_a_harmless_op(attempt, interceptor)
        connection.end_case()
        connection.start_case()  # or the first case would show these requests as its own
    if not _IS_PROVED[connection]:
        pytest.skip("the monitor is not seen to intercept a harmless op, so no other is tried")
    with monitor.interceptor as interceptor:
        yield interceptor
        # After an interrupt, the worker may yet reach the op that it was asked for.
        if any(step.reply is None for step in connection.program.steps[-1:]):
            connection.process.kill()


def _intercepts_a_harmless_op(attempt: Attempt, interceptor: Any) -> bool:
    """Both by name and through a wrapper, which may take different ways to the library."""
    context = attempt.connection.binding.context(attempt.target.profile.config())
    handle = context.handle(np.ones(1, np.float32))

    def is_intercepted(run: Any, op: str) -> bool:
        interceptor.await_op(op, [1])  # TF_FLOAT
        with contextlib.suppress(Refused, Unsupported):
            run(op, handle)
        return bool(interceptor.executions())

    has_wrappers = "wrappers" in attempt.connection.identity.capabilities
    ways = [context.execute, context.call] if has_wrappers else [context.execute]
    return all(any(is_intercepted(run, op) for op in _HARMLESS_OPS) for run in ways)
