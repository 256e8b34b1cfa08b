"""How every command that makes a report ends."""

import signal
from pathlib import Path

from rich.console import Console

from .. import system
from ..errors import CannotRun
from ..results.report import Report
from .files import publish
from .terminal import complain, show, show_lines


def finish(report: Report, folder: Path) -> int:
    """Writes the files and shows the summary. Returns the exit status."""
    with system.on_stop_signals(signal.SIG_IGN):
        try:
            publish(report, folder)
        except CannotRun as error:
            report.complete, report.problem = False, str(error)
        if report.cases or report.complete:
            show(report, Console())
            if (page := folder / "report.html").is_file():
                show_lines(Console(), [("Report", str(page))])
        if report.problem:
            complain(report.problem)
        return report.exit_status
