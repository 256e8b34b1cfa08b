"""Findings, the audit's or the monitor's, on a terminal and in JUnit XML."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from rich.console import Console

from ..results.findings import Finding
from . import junit
from .terminal import say


def evidence_lines(found: Finding) -> list[str]:
    width = max([6, *(len(label) for label, _ in found.evidence)]) + 2
    return [f"{label:{width}}{text}" for label, text in found.evidence]


def show_findings(findings: Iterable[Finding], console: Console) -> None:
    for found in sorted(findings, key=lambda found: (found.severity, found.kind)):
        if not found.known:
            style = "bold red" if found.severity == "error" else "yellow"
            say(console, f"{found.severity} {found.id}  {found.place}", style)
            say(console, f"  {found.message}")
            for line in evidence_lines(found):
                say(console, f"  {line}", "dim")
            console.print()


def show_stale(entries: Iterable[str], console: Console, style: str = "red") -> None:
    for entry in entries:
        say(console, f"Stale: {entry} matches no finding. Remove the entry.", style)


def add_test_case(suite: Element, found: Finding) -> None:
    case = junit.add(suite, "testcase", classname=found.kind, name=found.symbol)
    known = f"Known failure ({found.known}). " if found.known else ""
    tag = "skipped" if found.known else "failure"
    details = "\n".join([found.place, *evidence_lines(found)])
    junit.add(case, tag, details, type=found.kind, message=known + found.message)
