"""The changes between two runs, for a terminal and for a pull request."""

from collections.abc import Iterator

from rich.console import Console

from ..results.case import Case
from ..results.diff import KINDS, Change
from ..results.report import Report
from .markdown import code, table
from .terminal import say, show_lines
from .text import grouped

_MAX_ROWS = 50


def _subject(report: Report) -> str:
    assert report.binding
    assert report.library
    return (
        f"{report.binding.name} {report.binding.version} on TensorFlow {report.library.version}; "
        f"{', '.join(device.profile for device in report.devices)}; {report.started}"
    )


def _headline(changes: list[Change]) -> str:
    regressions = sum(change.is_regression for change in changes)
    if regressions:
        return f"{regressions} regression{'s' * (regressions > 1)}"
    return "No regression" if changes else "No change"


def _sections(changes: list[Change]) -> Iterator[tuple[str, list[Change], int]]:
    """A title, the changes to show, and how many more there are."""
    by_kind = grouped(sorted(changes, key=lambda c: not c.is_regression), lambda c: c.kind)
    for kind in KINDS:
        if listed := by_kind.get(kind):
            yield f"{kind}: {len(listed)}", listed[:_MAX_ROWS], max(0, len(listed) - _MAX_ROWS)


def _side(case: Case | None, other: Case | None) -> str:
    """The outcome, and those lines of the observation that the other side lacks."""
    if case is None:
        return "absent"
    if case.outcome == "passed" and not (other and other.outcome == "passed"):
        return "passed"
    theirs = other.observed.splitlines() if other else []
    lines = [line for line in case.observed.splitlines() if line not in theirs]
    return f"{case.outcome}{' (known)' * bool(case.known)}: {'; '.join(lines) or case.observed}"[
        :300
    ]


def show(old: Report, new: Report, changes: list[Change], console: Console) -> None:
    show_lines(console, [("Old", _subject(old)), ("New", _subject(new))])
    for title, shown, more in _sections(changes):
        say(console, f"\n{title}", "bold")
        for change in shown:
            say(
                console, f"  {change.case.id} on {change.case.device}", "red" * change.is_regression
            )
            say(console, f"    {_side(change.old, change.new)} → {_side(change.new, change.old)}")
        if more:
            say(console, f"  … and {more} more")
    regressed = any(change.is_regression for change in changes)
    say(console, f"\n{_headline(changes)}", "bold red" if regressed else "bold green")


def markdown(old: Report, new: Report, changes: list[Change]) -> str:
    lines = [f"## tfparity. {_headline(changes)}", ""]
    lines += [f"- Old: {code(_subject(old))}", f"- New: {code(_subject(new))}"]
    for title, shown, more in _sections(changes):
        rows = [
            list(map(code, [c.case.id, c.case.device, _side(c.old, c.new), _side(c.new, c.old)]))
            for c in shown
        ]
        lines += ["", f"### {title}", "", *table(["Case", "Device", "Old", "New"], rows)]
        lines += ["", f"… and {more} more."] if more else []
    return "\n".join(lines) + "\n"
