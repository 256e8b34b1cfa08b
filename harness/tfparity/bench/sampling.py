"""Taking one sample of a workload's time."""

import time

from ..client.connection import Connection
from ..client.supervisor import Supervisor
from ..contract.program import Program
from ..judging.checks import Mismatch
from ..results.case import Check

_SAMPLE_SECONDS = 0.002  # short, so that some samples escape a busy neighbour
_MAX_ROUNDS = 10_000


class Sampler:
    """Made after the program's setup; making one warms the workload up."""

    def __init__(self, connection: Connection, program: Program) -> None:
        self._worker, self._program = connection.worker, program
        self._rounds = 1
        for _ in range(2):
            self._rounds = max(1, min(_MAX_ROUNDS, round(_SAMPLE_SECONDS / self.sample())))

    def sample(self) -> float:
        """The seconds of one round, by the worker's own clock."""
        seconds = self._worker.time(self._program.requests, self._program.objects, self._rounds)
        if seconds <= 0 and self._rounds == _MAX_ROUNDS:  # fewer may be too quick for its clock
            raise Mismatch(Check("value", "a time above 0", str(seconds), verb="worker.time"))
        return max(seconds / self._rounds, 1e-9)


def time_start(worker: Supervisor) -> float:
    """From launching a process until it has loaded the library and said hello."""
    worker.stop()
    start = time.perf_counter()
    worker.connect()
    return time.perf_counter() - start
