"""The report on a terminal. Everything is passed as Text, so nothing is read as markup."""

import re
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..results.case import Case
from ..results.report import Report
from .text import (
    about,
    by_suite_and_device,
    counts,
    failure_groups,
    finding_lines,
    headline,
    printable,
    repair_lines,
    spread,
)

_MAX_GROUPS = 20
_MAX_CASES = 4
_CALL_LINES = 16
_FINDING_LINES = 24
_LOG_LINES = 5
_CRASH = re.compile(r"Check failed|SIG[A-Z]{3,4}\b|panic|[Ff]atal error|Unhandled exception")
_STYLES = {"passed": "green", "failed": "red", "incomplete": "yellow"}


def say(console: Console, text: str, style: str = "") -> None:
    """Unwrapped, so that commands and paths can be copied."""
    console.print(Text(printable(text), style), soft_wrap=True)


def show_lines(console: Console, lines: Iterable[tuple[str, str]]) -> None:
    for label, value in lines:
        console.print(Text.assemble((f"{label:<11} ", "dim"), printable(value)), soft_wrap=True)


def complain(problem: str) -> None:
    say(Console(stderr=True), f"tfparity: {problem}", "red")


def show(report: Report, console: Console) -> None:
    show_lines(console, about(report))
    if report.cases:
        console.print(_table(report))
    groups = failure_groups(report)
    for cause, cases in groups[:_MAX_GROUPS]:
        _show_group(cause, cases, console)
    if (more := len(groups) - _MAX_GROUPS) > 0:
        say(console, f"… and {more} more causes, in the report.\n")
    if stale := repair_lines(report):
        say(console, "\n".join(stale[:-1]), "red")
        say(console, f"To repair the file:\n  $ {stale[-1]}\n", "cyan")
    say(
        console, f"{headline(report)} in {report.duration:.1f} s", f"bold {_STYLES[report.verdict]}"
    )


def _table(report: Report) -> Table:
    table = Table("Suite", *(d.profile for d in report.devices), box=box.SIMPLE_HEAD)
    for suite, columns in by_suite_and_device(report).items():
        table.add_row(Text(printable(suite)), *map(_cell, columns))
    return table


def _cell(cases: list[Case]) -> Text:
    if any(case.is_failure for case in cases):
        return Text(counts(cases), "red")
    passed = any(case.outcome == "passed" for case in cases)
    return Text(counts(cases) or "-", "green" if passed else "dim")


def _show_group(cause: str, cases: list[Case], console: Console) -> None:
    say(console, f"{cause} ({counts(cases)})", "yellow" if cases[0].known else "bold red")
    if cases[0].known:
        return
    if len(cases) > _MAX_CASES:
        say(console, f"  {spread(cases)}")
    for case in cases[:_MAX_CASES]:
        say(console, f"  {case.outcome.upper()} {case.id} on {case.device}", "bold")
        say(console, f"  {case.complaint}")
        if case is cases[0]:
            for line in case.calls.splitlines()[-_CALL_LINES:]:
                say(console, f"    {line}", "dim")
            for line in finding_lines(case).splitlines()[:_FINDING_LINES]:
                say(console, f"  {line}")
            for line in _telling_lines(case.log) if case.outcome != "failed" else ():
                say(console, f"  | {line}", "dim")
        say(console, f"  $ {case.rerun}", "cyan")
    if (more := len(cases) - _MAX_CASES) > 0:
        say(console, f"  … and {more} more, in the report.")
    console.print()


def _telling_lines(log: str) -> list[str]:
    """From the line that announces a crash, or else the last ones."""
    lines = log.splitlines()
    start = next((n for n, line in enumerate(lines) if _CRASH.search(line)), -_LOG_LINES)
    return lines[start:][:_LOG_LINES]
