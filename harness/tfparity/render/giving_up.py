"""How a command ends that could not do its work."""

import contextlib
from pathlib import Path

from ..errors import CannotRun
from ..results.benchmarks import Benchmarks
from ..results.report import Report
from ..results.watch import Watch
from . import benchmarks
from .files import publish, write_all
from .terminal import complain
from .watch import publish_watch


def give_up(problem: str, command: str, out: Path | None) -> int:
    """Where a result is expected, one that says why it is incomplete takes its place."""
    with contextlib.suppress(CannotRun):  # then no file is left
        if out and command == "bench":
            write_all(benchmarks.files(Benchmarks.empty(problem)), out)
        elif out and command == "watch":
            publish_watch(Watch(command=[], problems=[problem]), out)
        elif out:
            publish(Report.empty(problem), out)
    complain(problem)
    return 2
