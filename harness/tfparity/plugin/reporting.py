"""A run of the suites with its reports, as both `tfparity run` and `pytest suites` make it."""

from collections.abc import Callable

from ..render.files import publish
from ..render.finishing import finish
from ..results.report import Report
from ..running.run import Run
from ..settings import Settings
from .dividing import run_divided


def run_and_report(settings: Settings, run_cases: Callable[[list[Run]], object]) -> int:
    """Returns the exit status. If this process is killed, an unfinished report stays."""
    if settings.process_count > 1:
        publish(Report.empty(), settings.out)
        return finish(run_divided(settings), settings.out)
    with Run(settings) as run:
        run.launch()
        publish(run.report, settings.out)
        run_cases([run])
    return finish(run.report, settings.out)
