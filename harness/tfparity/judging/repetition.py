"""Replaying part of a case inside the worker, to find leaks, early frees and races."""

from collections.abc import Callable

import msgspec

from ..contract.values import Reply
from ..machine.instruments import HEAP_MEASURE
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
        """NO_LEAK unless the C heap grows by more than `allowance` bytes a round.

        A cache or a pool fills once, but a leak goes on: it must show in three ever longer tries.
        """
        for tried in (rounds, 2 * rounds, 4 * rounds):
            before = heap_in_use(self._attempt)
            if (answers := self._compare(_without_result, tried, 1, True)) != STEADY:
                return answers
            grown = (heap_in_use(self._attempt) - before) // tried
            if grown <= allowance:
                return NO_LEAK
        return f"growth of {grown} bytes a round"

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


def _without_result(reply: Reply) -> object:
    """A serialized message need not come out the same twice."""
    return msgspec.structs.replace(reply, result=msgspec.Raw()).essentials()


def heap_in_use(attempt: Attempt, collect: bool = True) -> int:
    """The bytes of the worker's C heap. The case is skipped where they cannot be trusted."""
    attempt.require(HEAP_MEASURE)
    if collect:
        attempt.connection.worker.collect()
    if (in_use := attempt.connection.worker.heap_in_use()) is None:
        attempt.compare(in_use, "is not", None)
    return in_use or 0
