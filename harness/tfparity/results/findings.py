"""A finding, as the audit and the monitor both report it."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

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
