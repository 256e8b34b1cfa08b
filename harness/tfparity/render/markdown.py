"""The report as Markdown, for a CI job's summary."""

import re
from collections.abc import Iterable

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

_MAX_GROUPS = 30
_MAX_CASES = 5


def code(text: str) -> str:
    """Foreign text goes in code spans, where no link, mention or tag is made of it."""
    line = printable(text).replace("\n", " ")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if len(fence) > 1 else f"`{line or ' '}`"


def table(header: list[str], rows: Iterable[list[str]]) -> list[str]:
    lines = [header, ["---"] * len(header), *rows]
    return ["| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines]


def render(report: Report) -> str:
    lines = [f"## tfparity. {headline(report)}", ""]
    if report.problem:
        lines += [f"> {code(report.problem)}", ""]
    lines += [f"- {label}: {code(value)}" for label, value in about(report)]
    if report.cases:
        rows = [
            [code(suite), *(counts(cases) or "-" for cases in columns)]
            for suite, columns in by_suite_and_device(report).items()
        ]
        lines += ["", *table(["Suite", *(code(d.profile) for d in report.devices)], rows)]
    if stale := repair_lines(report):
        lines += [
            "",
            "### The known-failures file is out of date",
            "",
            *(f"- {code(line)}" for line in stale[:-1]),
        ]
        lines += ["", f"To repair the file: {code(stale[-1])}"]
    groups = failure_groups(report)
    for cause, cases in groups[:_MAX_GROUPS]:
        lines += ["", f"### {code(cause)}", "", f"{counts(cases)}, {code(spread(cases))}:", ""]
        lines += [line for case in cases[:_MAX_CASES] for line in _failure(case)]
        if (more := len(cases) - _MAX_CASES) > 0:
            lines.append(f"- … and {more} more, in `report.html`.")
        if not cases[0].known:
            lines += _folded("Calls that led to the first", cases[0].calls)
            lines += _folded("What the monitor found", finding_lines(cases[0]))
            lines += _folded("What the worker printed", cases[0].log)
    if (more := len(groups) - _MAX_GROUPS) > 0:
        lines += ["", f"… and {more} more causes, in `report.html`."]
    return "\n".join(lines) + "\n"


def _failure(case: Case) -> list[str]:
    return [
        f"- **{case.outcome}** {code(case.id)} on {code(case.device)}",
        f"  - {code(case.complaint)}",
        f"  - Rerun: {code(case.rerun)}",
    ]


def _folded(title: str, text: str) -> list[str]:
    block = [f"    {line}" for line in printable(text).split("\n")]
    return (
        ["", f"<details><summary>{title}</summary>", "", *block, "", "</details>"] if text else []
    )
