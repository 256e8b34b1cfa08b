"""What an audit found. The JSON output is `Audit` as it stands."""

import os
from pathlib import Path

from msgspec import Struct

from ..machine.archives import as_named
from ..results.findings import Finding, Severity, count_new
from .declarations import Source


class SourceFinding(Finding, kw_only=True):
    file: str
    line: int | None
    columns: tuple[int, int] | None = None
    binding: str = ""  # the two declarations, where there are any
    header: str = ""
    header_file: str = ""
    header_line: int | None = None

    @property
    def place(self) -> str:
        return place_in(self.file, self.line)

    @property
    def evidence(self) -> list[tuple[str, str]]:
        sides = (("binding", self.binding), ("header", self.header))
        return [(side, text) for side, text in sides if text]


class Unresolved(Struct, frozen=True):
    """Something that was not checked."""

    symbol: str
    message: str
    file: str
    line: int | None


class Coverage(Struct):
    """Of one header's functions, how many the binding declares or the library exports."""

    header: str
    covered: int
    functions: int


class Audit(Struct, kw_only=True):
    library: str
    version: str  # empty where the package does not say
    headers: str
    paths: list[str]  # none: the library itself was audited
    checked: int = 0
    findings: list[SourceFinding] = []
    unresolved: list[Unresolved] = []
    coverage: list[Coverage] = []
    stale: list[str] = []

    def count(self, severity: Severity) -> int:
        return count_new(self.findings, severity)

    @property
    def exit_status(self) -> int:
        return int(bool(self.count("error") or self.stale))

    def report(
        self,
        kind: str,
        symbol: str,
        message: str,
        binding: Source | None = None,
        header: Source | None = None,
        severity: Severity = "error",
    ) -> None:
        """The finding is placed in the binding if that has a part in it, else in the header."""
        place = binding or header
        assert place
        found = SourceFinding(
            symbol=symbol,
            severity=severity,
            kind=kind,
            message=message,
            file=shown(place.file),
            line=place.line,
            columns=place.columns,
            binding=binding.text if binding else "",
            header=header.text if header else "",
            header_file=shown(header.file) if header else "",
            header_line=header.line if header else None,
        )
        if found not in self.findings:  # from another build of the same source
            self.findings.append(found)

    def leave(self, symbol: str, why: str, place: Source) -> None:
        if (left := Unresolved(symbol, why, shown(place.file), place.line)) not in self.unresolved:
            self.unresolved.append(left)


def shown(path: Path) -> str:
    """Relative where it is under the working folder, so that a report can be published."""
    path = as_named(path)
    relative = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return os.fsencode(relative.as_posix()).decode(errors="backslashreplace")


def place_in(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file
