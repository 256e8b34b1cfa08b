"""Replaying part of a case inside the worker, to find leaks, early frees and races."""

from collections import Counter
from collections.abc import Callable

import msgspec

from ..contract.values import Reply
from ..monitor import Origin
from ..results.watch import CallFinding
from ..testbed.instruments import HEAP_MEASURE
from .attempt import Attempt
from .checks import shorten

STEADY = "the same answers every time"
NO_LEAK = "no growth"


class Repeater:
    """Runs `action` once for real; the worker then repeats the requests that it made."""

    def __init__(self, attempt: Attempt, action: Callable[[], object]) -> None:
        self._attempt = attempt
        self._program, _ = attempt.connection.record(action)
        if not self._program.steps:
            raise ValueError("the action makes no request, so there is nothing to repeat")

    def answers(self, rounds: int, threads: int = 1, collect: bool = False) -> str:
        """STEADY, or the first answer that differs from the one in the real run."""
        return self._compare(Reply.essentials, rounds, threads, collect)

    def growth(self, rounds: int, allowance: int) -> str:
        """NO_LEAK unless objects are left, or the C heap grows by over `allowance` bytes a round.

        The monitor counts objects exactly. The heap is for what is not an object. A cache or a
        pool fills once, but a leak goes on: it must show in three ever longer tries.
        """
        keeps_leaving = keeps_growing = True
        for tried in (rounds, 2 * rounds, 4 * rounds):
            objects, heap = self._in_use()
            if (answers := self._compare(_without_result, tried, 1, True)) != STEADY:
                return answers
            more_objects, more_heap = self._in_use()
            left = _increase(objects, more_objects)
            keeps_leaving &= bool(left)
            keeps_growing &= (grown := (more_heap - heap) // tried) > allowance
            if not (keeps_leaving or keeps_growing):
                self._attempt.require(HEAP_MEASURE)
                return NO_LEAK
        if keeps_leaving:
            self._attempt.findings.extend(self._leak(*each, tried) for each in left.most_common())
            return "objects that are left"
        return f"growth of {grown} bytes a round"

    def _in_use(self) -> tuple[Counter[Origin], int]:
        attempt, monitor = self._attempt, self._attempt.target.monitor
        has_heap = attempt.has(HEAP_MEASURE)
        attempt.connection.worker.collect()
        heap = heap_in_use(attempt, collect=False) if has_heap else 0
        return monitor.live_objects() if monitor else Counter(), heap

    def _leak(self, origin: Origin, count: int, rounds: int) -> CallFinding:
        monitor, function = self._attempt.target.monitor, origin.made.function
        assert monitor
        return CallFinding(
            symbol=function,
            severity="error",
            kind="leak",
            message=f"{rounds} rounds left {count} {origin.kind} objects that {function} made.",
            object=origin.kind,
            count=count,
            program=self._attempt.connection.identity.binding,
            events=(monitor.named(origin.made),),
        )

    def _compare(
        self, key: Callable[[Reply], object], rounds: int, threads: int, collect: bool
    ) -> str:
        program, worker = self._program, self._attempt.connection.worker
        replies = worker.repeat(program.requests, program.objects, rounds, threads, collect)
        expected = {key(step.reply) for step in program.steps if step.reply}
        for reply in replies:
            if key(reply) not in expected:
                verb = next((r.verb for r in program.requests if r.id == reply.id), "no request")
                return shorten(f"{verb} answered {msgspec.json.encode(reply).decode()}")
        missing = expected - {*map(key, replies)}
        return f"no answer to {len(missing)} requests" if missing else STEADY


def _increase(before: Counter[Origin], after: Counter[Origin]) -> Counter[Origin]:
    """Only of kinds that there are more of: a pool may swap one object for another."""
    by_kind: Counter[str] = Counter()
    for origin in before | after:
        by_kind[origin.kind] += after[origin] - before[origin]
    return Counter(
        {origin: n for origin, n in (after - before).items() if by_kind[origin.kind] > 0}
    )


def _without_result(reply: Reply) -> object:
    """A serialized message need not come out the same twice."""
    return msgspec.structs.replace(reply, result=msgspec.Raw()).essentials()


def heap_in_use(attempt: Attempt, collect: bool = True) -> int:
    """The bytes of the worker's C heap. The case is skipped where they cannot be trusted."""
    attempt.require(HEAP_MEASURE)
    if collect:
        attempt.connection.worker.collect()
    if (in_use := attempt.target.heap_in_use()) is None:
        attempt.compare(in_use, "is not", None)
    return in_use or 0
