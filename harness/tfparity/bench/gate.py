"""Timing two sides against each other, interleaved, over fresh worker processes."""

import contextlib
from collections.abc import Iterator

from ..client.supervisor import CannotStart, Supervisor
from ..contract.program import Program
from ..contract.values import NoResult
from ..errors import CannotRun
from .sampling import Sampler, time_start

_SAMPLES, _SLOW_SAMPLES, _SLOW_SECONDS = 8, 2, 0.004


def time_fresh_pair(
    workers: list[Supervisor], programs: dict[str, list[Program]], order: tuple[int, int]
) -> dict[str, tuple[float, float]]:
    """Each workload's seconds on each side. One that has no programs is start-up itself.

    The pair is the unit: a process's layout in memory shifts all of its times together.
    """
    with _or_give_up("start-up"):
        started = {side: time_start(workers[side]) for side in order}
    pairs = {}
    for workload, of_sides in programs.items():
        with _or_give_up(workload):
            seconds = _interleave(workers, of_sides, order) if of_sides else started
        pairs[workload] = seconds[0], seconds[1]
    return pairs


def _interleave(
    workers: list[Supervisor], programs: list[Program], order: tuple[int, int]
) -> dict[int, float]:
    """Each side's fastest sample: whatever else the machine does can only add time."""
    with contextlib.ExitStack() as cases:
        samplers = {}
        for side in order:
            connection = cases.enter_context(workers[side].case())
            connection.set_up(programs[side])
            samplers[side] = Sampler(connection, programs[side])
        fastest = {side: samplers[side].sample() for side in order}
        count = _SLOW_SAMPLES if min(fastest.values()) > _SLOW_SECONDS else _SAMPLES
        for sample in range(count):
            for side in order if sample % 2 else order[::-1]:
                fastest[side] = min(fastest[side], samplers[side].sample())
    return fastest


@contextlib.contextmanager
def _or_give_up(workload: str) -> Iterator[None]:
    try:
        yield
    except (CannotStart, NoResult) as error:
        remedy = "Run `tfparity bench` on each side alone, to see which it is."
        raise CannotRun(f"A worker broke during {workload}: {error}", remedy) from None
