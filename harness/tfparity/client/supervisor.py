"""Keeping a worker running, so that a crash or a hang costs one case."""

import contextlib
import difflib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from .. import system
from ..contract.capabilities import CAPABILITIES
from ..contract.values import PROTOCOL, Identity, NoResult, Setup
from ..errors import CannotRun
from .connection import Connection
from .log import Sift, quoted
from .process import Crashed, Process, TimedOut

Answer = TypeVar("Answer")


class CannotStart(Exception):
    """`__cause__` is how hello ended, if that is the reason."""

    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(reason + quoted(log))
        self.reason = reason


@dataclass(eq=False)
class Supervisor:
    command: Sequence[str]
    setup: Setup
    timeout: float
    environment: dict[str, str]  # on top of this process's
    folder: Path | None = None  # where it runs
    sift_log: Sift = bytes
    connection: Connection | None = field(default=None, init=False)
    _greeted: bool = field(default=False, init=False)

    def launch(self) -> Connection:
        """Start a process, without waiting for it."""
        self.stop()
        paths = {"TFPARITY_LIBRARY": self.setup.library, "TFPARITY_PLUGIN": self.setup.plugin or ""}
        try:
            environment = {**os.environ, **self.environment, **paths}
            process = Process(self.command, self.folder, environment, self.sift_log)
        except OSError as error:
            raise CannotStart(f"{self.command[0]} cannot be run: {error.strerror}") from None
        self.connection, self._greeted = Connection(process, self.setup), False
        return self.connection

    def connect(self) -> Connection:
        """A worker that has said hello: the one there is, or a new one if its end is known."""
        connection = self.connection
        if connection is None or connection.process.end_is_known:
            connection = self.launch()
        if not self._greeted:
            try:
                # Starting may include a build, as with `cargo run`.
                with connection.process.deadline(max(10, 4 * self.timeout)):
                    connection.await_hello()
            except NoResult as error:
                raise CannotStart(str(error), connection.process.log.text()) from error
            _check(connection.identity)
            self._greeted = True
        return connection

    @contextlib.contextmanager
    def case(self, time_limits: int = 1) -> Iterator[Connection]:
        """One case's use of the worker, within that many time limits, and a reset after it."""
        connection = self.connect()
        connection.start_case()
        with connection.process.deadline(time_limits * self.timeout):
            try:
                yield connection
            except KeyboardInterrupt:
                connection.process.kill()
                raise
            finally:
                connection.end_case()

    def ask(self, question: Callable[[Connection], Answer]) -> Answer:
        """Outside any case. A crash that repeats is left to the cases to show.

        One that does not would be lost, so it ends the run.
        """
        try:
            with self.case() as connection:
                return question(connection)
        except (Crashed, TimedOut) as first:
            with self.case() as connection:
                question(connection)
            cause = f"Outside any case, {first}. It did not happen a second time."
            raise CannotRun(cause, "Look for undefined behaviour in the binding.") from None

    def death_between_cases(self) -> Crashed | None:
        """A death that no request has met."""
        process = self.connection and self.connection.process
        if process and process.has_ended and not process.end_is_known:
            return Crashed(system.describe_exit(process.wait()))
        return None

    def stop(self) -> None:
        if self.connection:
            self.connection.process.close()
        self.connection = None


def _check(identity: Identity) -> None:
    if identity.protocol != PROTOCOL:
        raise CannotStart(f"it speaks protocol {identity.protocol}, and this tfparity {PROTOCOL}")
    for claim in identity.capabilities:
        if claim not in CAPABILITIES:
            meant = ", ".join(difflib.get_close_matches(claim, CAPABILITIES, 1) or CAPABILITIES)
            raise CannotStart(f"it claims {claim!r}, which is no capability; try {meant}")
    if "tensors" not in identity.capabilities:
        raise CannotStart("it does not claim the capability tensors, which is required")
