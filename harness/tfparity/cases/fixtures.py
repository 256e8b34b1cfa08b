"""The fixtures that cases ask for."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ..client.connection import Connection
from ..contract.values import Array, Refused, dtype_name
from ..contract.verbs import Binding, Context, Graph, Handle, Session
from ..judging import expectations, repetition
from ..judging.arrays import ArrayMatcher, close_to, exactly
from ..judging.attempt import CURRENT, Attempt
from ..judging.refusals import Measured, refusal
from ..machine.profiles import HOST, Profile
from ..machine.registry import Registry
from ..testbed.instruments import HEAP_POISONING, MONITOR
from .intercepting import interceptor  # noqa: F401  (a fixture)
from .marks import capability
from .modes import EagerMode, GraphMode, Mode

Block = Callable[..., AbstractContextManager[Refused]]
# A collection and its finalizers can take that long on a busy machine; counted references cannot.
_PAUSE_SECONDS, _BRIEF_PAUSE_SECONDS = 0.05, 0.002
_MODES = [pytest.param(name, marks=capability(name)) for name in ("eager", "graph")]


@pytest.fixture
def attempt() -> Attempt:
    """Whatever needs this is a case. It has the profile's name as its last parameter."""
    return CURRENT.get()


@pytest.fixture
def variant(attempt: Attempt) -> Any:
    """The value of the Variant that is being run, in a case that is marked `each`."""
    return attempt.case.variant


@pytest.fixture
def profile(attempt: Attempt) -> Profile:
    return attempt.target.profile


@pytest.fixture
def registry(attempt: Attempt) -> Registry:
    return attempt.target.registry


@pytest.fixture
def connection(attempt: Attempt) -> Connection:
    return attempt.connection


@pytest.fixture
def binding(attempt: Attempt) -> Binding:
    return attempt.connection.binding


@pytest.fixture
def device(attempt: Attempt) -> str:
    """The device under test. A case that needs it runs on every profile; others run once."""
    return attempt.target.profile.device


@pytest.fixture
def new_context(binding: Binding, profile: Profile) -> Callable[..., Context]:
    def new_context(soft_placement: bool | None = False, **options: Any) -> Context:
        config = profile.config(bool(soft_placement))
        return binding.context(config, soft_placement=soft_placement, **options)

    return new_context


@pytest.fixture
def context(attempt: Attempt) -> Context:
    return attempt.connection.binding.context(attempt.target.profile.config())


@pytest.fixture
def graph(attempt: Attempt) -> Graph:
    return attempt.connection.binding.graph()


@pytest.fixture
def new_session(profile: Profile) -> Callable[..., Session]:
    return lambda graph, soft_placement=False: graph.session(profile.config(soft_placement))


def _mode(name: str, attempt: Attempt, device: str = "", optimized: bool = False) -> Mode:
    profile = attempt.target.profile
    mode = EagerMode if name == "eager" else GraphMode
    connection = attempt.connection
    by_wrapper = attempt.case.through_wrappers and "wrappers" in connection.identity.capabilities
    return mode(
        connection.binding,
        profile.config(optimized=optimized),
        device or profile.computing_device,
        by_wrapper,
    )


@pytest.fixture(params=_MODES)
def mode(request: pytest.FixtureRequest, attempt: Attempt, device: str) -> Mode:
    """Runs ops on the profile's device: eagerly in one case, through a graph in another."""
    return _mode(request.param, attempt)


@pytest.fixture(params=_MODES)
def host(request: pytest.FixtureRequest, attempt: Attempt) -> Mode:
    """As `mode`, on CPU:0."""
    return _mode(request.param, attempt, HOST)


@pytest.fixture(params=_MODES)
def new_mode(request: pytest.FixtureRequest, attempt: Attempt, device: str) -> Callable[[], Mode]:
    """For a case that needs `mode` afresh, since a graph keeps the node that it cannot run."""
    return lambda: _mode(request.param, attempt)


@pytest.fixture
def one_mode(attempt: Attempt, device: str) -> Mode:
    """As `mode`, for a case about the kernel alone: eager if the binding has that."""
    return _mode(
        "eager" if "eager" in attempt.connection.identity.capabilities else "graph", attempt
    )


@pytest.fixture
def new_graph_mode(attempt: Attempt, device: str) -> Callable[[], Mode]:
    return lambda: _mode("graph", attempt)


@pytest.fixture
def optimized(attempt: Attempt, device: str) -> Mode:
    """A graph on the profile's device, with the optimizers on."""
    return _mode("graph", attempt, optimized=True)


@pytest.fixture
def graph_on_host(attempt: Attempt) -> Mode:
    return _mode("graph", attempt, HOST)


@pytest.fixture(
    params=[
        pytest.param("eager", id="tape", marks=capability("tape")),
        pytest.param("graph", marks=capability("gradients")),
    ]
)
def new_differentiating(request: pytest.FixtureRequest, attempt: Attempt) -> Callable[[], Mode]:
    return lambda: _mode(request.param, attempt, HOST)


@pytest.fixture
def differentiating(new_differentiating: Callable[[], Mode]) -> Mode:
    """As `host`, for a case that takes gradients."""
    return new_differentiating()


@pytest.fixture
def used_c_gradients(attempt: Attempt) -> Callable[[], bool | None]:
    """Whether the binding has called TF_AddGradients in this case. None without a monitor."""

    def used_c_gradients() -> bool | None:
        monitor = attempt.target.monitor
        if not (monitor and attempt.has(MONITOR)):
            return None
        calls = monitor.calls_between(next(iter(attempt.connection.marks.values())), monitor.mark())
        return any(name.startswith("TF_AddGradients") for name in calls)

    return used_c_gradients


@pytest.fixture
def both_modes(attempt: Attempt, device: str) -> list[Mode]:
    return [_mode(name, attempt) for name in ("eager", "graph")]


@pytest.fixture
def refused(attempt: Attempt) -> Block:
    """`with refused("tensor.dim"):` promises an error from that verb; `code=` its code too."""
    return lambda *verbs, code="": refusal(attempt, verbs, code)


@pytest.fixture(params=["raised", pytest.param("code", marks=capability("error-codes"))])
def fails_with(request: pytest.FixtureRequest, attempt: Attempt) -> Block:
    """As `refused`, with the code first, in two cases: that it is raised, and its code."""
    return lambda code, *verbs: refusal(attempt, verbs, code if request.param == "code" else "")


@pytest.fixture
def if_supported(attempt: Attempt) -> Callable[[], AbstractContextManager[None]]:
    """For checks that a case makes by the way, such as where a value lives."""
    return attempt.connection.if_supported


@pytest.fixture
def moved(connection: Connection, device: str) -> Callable[[Handle], Handle]:
    """A handle's copy on the device, or the handle itself if the binding cannot copy."""

    def moved(handle: Handle) -> Handle:
        with connection.if_supported():
            return handle.copy_to(device)
        return handle

    return moved


@pytest.fixture
def closes_children(connection: Connection) -> Callable[[Any], bool]:
    """Whether the adapter says that closing this object releases those that came from it."""
    return lambda owner: owner.kind in connection.identity.closes_children


@pytest.fixture
def measured(attempt: Attempt) -> Measured:
    return Measured(attempt)


@pytest.fixture
def library_fault(attempt: Attempt) -> str:
    """The part of the case that this version of the library is known to get wrong, if any."""
    return expectations.library_fault(attempt.case, attempt.target)


@pytest.fixture
def result_of(attempt: Attempt) -> Callable[..., ArrayMatcher]:
    """Matches an op's result, within the tolerance that its dtype has on this device.

    It may be off by `rounds` tolerances of each value, or by `sums` of the largest value.
    """

    def matcher(op: str, expected: Array, rounds: float = 0, sums: float = 0) -> ArrayMatcher:
        bound = expectations.tolerance(attempt.target, op, dtype_name(expected), rounds or sums)
        if bound is None:
            return exactly(expected)
        largest = np.abs(expected).max(initial=0, where=np.isfinite(expected)) if sums else 0
        return close_to(expected, relative=bound, absolute=bound * float(largest))

    return matcher


@pytest.fixture
def repeated(attempt: Attempt) -> Callable[[Callable[[], object]], repetition.Repeater]:
    return functools.partial(repetition.Repeater, attempt)


@pytest.fixture
def heap_in_use(attempt: Attempt) -> Callable[..., int]:
    return functools.partial(repetition.heap_in_use, attempt)


@pytest.fixture
def poisoned_heap(attempt: Attempt) -> None:
    """For a case that sees an early free only if freed memory is overwritten."""
    attempt.require(HEAP_POISONING)


@pytest.fixture
def provokes(attempt: Attempt) -> Callable[[str], None]:
    """Names a kind of finding that the case itself asks the binding for."""
    return attempt.provoked.add


@pytest.fixture
def temporaries(attempt: Attempt) -> Callable[..., AbstractContextManager[None]]:
    """In its block, the objects may be collected during their next use, and each C call is slow."""

    @contextlib.contextmanager
    def temporaries(*objects: Any) -> Iterator[None]:
        is_counted = attempt.connection.worker.give_up([remote.number for remote in objects])
        attempt.require(MONITOR)
        monitor = attempt.target.monitor
        assert monitor
        monitor.pause(_BRIEF_PAUSE_SECONDS if is_counted else _PAUSE_SECONDS)
        try:
            yield
        finally:
            monitor.pause(0)

    return temporaries


@pytest.fixture
def abandon(connection: Connection) -> Callable[..., None]:
    """Drops objects without closing them, and has the binding collect its garbage."""

    def abandon(*objects: Any) -> None:
        for remote in objects:
            connection.worker.forget(remote.number)
        connection.worker.collect()

    return abandon


@pytest.fixture
def folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tfparity-") as name:
        yield Path(name)
