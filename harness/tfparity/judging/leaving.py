"""A worker's exit when its work is done, judged as the case that is about exits."""

from ..results.case import Case
from ..testbed.target import Target
from .attempt import Attempt
from .case import run_case
from .definition import Definition


def let_exit(target: Target) -> Case:
    """Which case came last is chance, so an exit that goes wrong always has this one id.

    So has whatever the monitor found outside any case, as while the worker was starting.
    """
    promise = "When its input ends, the process exits with status 0."
    case = Definition("worker_exit::with_live_objects", target.profile.name, promise, ["tensors"])
    return run_case(case, target, _exit)


def _exit(attempt: Attempt) -> None:
    attempt.findings.extend(attempt.target.stray_findings)
    attempt.compare(attempt.connection.exit(), "==", 0)
