"""A finding, as the audit and the monitor both report it."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from ..errors import CannotRun
from .known_failures import Entry

Severity = Literal["error", "warning"]


class Finding(Struct, kw_only=True):
    symbol: str
    severity: Severity
    kind: str
    message: str
    known: str = ""  # the reason in the known-failures file

    @property
    def id(self) -> str:
        return f"{self.kind}::{self.symbol}"

    @property
    def place(self) -> str:
        """Where to look first."""
        return ""

    @property
    def evidence(self) -> list[tuple[str, str]]:
        """Labelled lines. An empty label continues the one before."""
        return []


def count_new(findings: Iterable[Finding], severity: Severity = "error") -> int:
    return sum(found.severity == severity and not found.known for found in findings)


def accept(
    entries: Iterable[Entry], findings: Sequence[Finding], device: str, library_version: str
) -> list[str]:
    """Marks the findings that the entries cover. Returns the entries that cover none."""
    stale = []
    for entry in entries:
        if entry.outcomes or entry.flaky or entry.is_lack:
            raise CannotRun(f"The entry {entry.scope} is for a run.", "Give just KIND::SYMBOL.")
        covered = [found for found in findings if entry.covers(found.id, device, library_version)]
        for found in covered:
            found.known = found.known or entry.reason
        if not covered and entry.applies_to(device, library_version):
            stale.append(entry.scope)
    return stale
