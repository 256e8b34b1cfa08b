"""The report as one self-contained page."""

import functools
import re

import jinja2
from markupsafe import Markup

from ..results import wrappers
from ..results.case import OUTCOMES, Case, tally
from ..results.report import Report
from . import text

_DTYPE = re.compile(r"(q?u?int|b?float|complex)\d\w*|bool|string|others")


@functools.cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tfparity.render"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.printable(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(text=text, tally=tally, outcomes=OUTCOMES)
    return environment


def _rows(cases: list[Case]) -> list[dict[str, Case]]:
    """Each case's results, by device."""
    by_id = text.grouped(cases, lambda case: case.id)
    return [{case.device: case for case in results} for results in by_id.values()]


class _Grid:
    """One device's cases that have a cell, by row and column."""

    def __init__(self, cases: list[Case]) -> None:
        cells = {case.id: _place(*case.cell) for case in cases if case.cell}
        self.promise = cases[0].promise
        self.columns = sorted({column for _, column in cells.values()}, key=_by_name_and_width)
        self.rows = {
            row: (of_row, text.grouped(of_row, lambda case: cells[case.id][1]))
            for row, of_row in text.grouped(cases, lambda case: cells[case.id][0]).items()
        }


def _place(op: str, column: str) -> tuple[str, str]:
    """Edges such as "empty" share a column, since most belong to only a few ops."""
    return op, column if _DTYPE.fullmatch(column) else "edges"


def _by_name_and_width(dtype: str) -> tuple[bool, bool, str, int, str]:
    return dtype == "edges", dtype == "others", dtype.rstrip("0123456789"), len(dtype), dtype


def _is_folded(case: Case) -> bool:
    """The sweep has thousands of results, of which only failures need a row each."""
    return case.suite == wrappers.SUITE and not case.is_failure


def render(report: Report) -> str:
    listed = [case for case in report.cases if not (case.cell or _is_folded(case))]
    gridded = text.grouped((case for case in report.cases if case.cell), lambda case: case.device)
    suites = text.grouped(listed, lambda case: case.suite)
    folded = text.grouped(
        filter(_is_folded, report.cases), lambda case: (case.name.partition("[")[0], case.outcome)
    )
    return (
        templates()
        .get_template("report.html")
        .render(
            report=report,
            by_device=text.grouped(report.cases, lambda case: case.device),
            suites={suite: _rows(cases) for suite, cases in suites.items()},
            devices_of={suite: {c.device for c in cases} for suite, cases in suites.items()},
            folded=folded,
            grids={device: _Grid(cases) for device, cases in gridded.items()},
        )
    )
