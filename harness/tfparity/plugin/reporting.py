"""A run of the suites with its reports, as both `tfparity run` and `pytest suites` make it."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..render.files import publish
from ..render.finishing import finish
from ..results.report import Report
from ..settings import Settings
from .dividing import run_divided

if TYPE_CHECKING:
    from ..running.run import Run


def run_and_report(settings: Settings, run_cases: Callable[[list["Run"]], object]) -> int:
    """Returns the exit status. If this process is killed, an unfinished report stays."""
    if settings.process_count > 1:
        unfinished = functools.partial(publish, Report.empty(), settings.out)
        return finish(run_divided(settings, unfinished), settings.out)
    from ..running.run import Run  # slow to import, and a divided run's own process needs none

    with Run(settings) as run:
        run.launch()
        publish(run.report, settings.out)
        run_cases([run])
    return finish(run.report, settings.out)
