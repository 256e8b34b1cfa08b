"""What a case runs on: one profile's worker, and the instruments on it."""

import functools
import shlex
from dataclasses import dataclass, field

from ..client.connection import Connection
from ..client.supervisor import CannotStart, Supervisor
from ..errors import CannotRun
from ..machine.profiles import Profile
from ..machine.registry import Registry
from ..machine.vendor import VendorExpectations
from ..monitor import Recording
from ..results.watch import CallFinding


@dataclass(eq=False)
class Target:
    profile: Profile
    worker: Supervisor
    monitor: Recording | None
    vendor: VendorExpectations
    library_version: str = ""
    registry: Registry = field(default_factory=Registry)  # the library's, without any plugin
    instruments: dict[str, str] = field(default_factory=dict)  # why each is absent, or ""
    stray_findings: list[CallFinding] = field(default_factory=list)  # from outside any case

    def launch(self) -> None:
        try:
            self.worker.launch()
        except CannotStart as error:
            raise self.did_not_start(error) from None

    def connect(self) -> Connection:
        try:
            connection = self.worker.connect()
        except CannotStart as error:
            raise self.did_not_start(error) from None
        if self.monitor:
            connection.mark = self.monitor.mark
        return connection

    @functools.cached_property
    def may_have_own_gradients(self) -> bool:
        """Only what it calls in a case can tell, unless it claims to be the C API and no more."""
        return "c-api" not in self.connect().identity.capabilities

    def did_not_start(self, error: CannotStart) -> CannotRun:
        command = shlex.join(self.worker.command)
        return CannotRun(
            f"The adapter `{command}` did not start on {self.profile.name}: {error}",
            "Run that command by itself to see what it needs; docs/adapters.md has the protocol.",
        )

    def take_findings(self) -> list[CallFinding]:
        """Raises CannotRun if the monitor may have lost any."""
        if not self.monitor:
            return []
        findings = self.monitor.take_findings()
        if self.monitor.problems:
            remedy = "With --no-monitor, the run goes without it."
            raise CannotRun(f"The monitor has failed: {self.monitor.problems[0]}", remedy)
        return findings

    def heap_in_use(self) -> int | None:
        """By the monitor where it can, so that the adapter need not."""
        metered = self.monitor and self.monitor.heap_in_use()
        return metered or self.connect().worker.heap_in_use()

    def close(self) -> None:
        self.worker.stop()
        if self.monitor:
            self.monitor.close()
