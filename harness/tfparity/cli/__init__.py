"""The `tfparity` command. It withdraws an earlier result before it imports anything slow."""

import gc
import io
import signal
import sys
from pathlib import Path

from .. import out_folder
from ..errors import problem_of


def app() -> None:
    command = sys.argv[1] if sys.argv[1:] and "--help" not in sys.argv else ""
    out = out_folder.withdraw(command, sys.argv[2:])
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, printing is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    from .. import system

    with system.on_stop_signals(signal.default_int_handler):
        try:
            from .commands import dispatch

            status = dispatch()
        except (Exception, KeyboardInterrupt) as error:
            with system.on_stop_signals(signal.SIG_IGN):
                status = _give_up(problem_of(error), command, out)
    gc.freeze()  # or the interpreter would search every object for garbage on its way out
    sys.exit(status)


def _give_up(problem: str, command: str, out: Path | None) -> int:
    """Where a result is expected, one that says why it is incomplete takes its place."""
    from ..render import benchmarks, finishing, terminal
    from ..results.report import Report

    if out and command == "bench":
        benchmarks.withdraw(problem, out)
    elif out:
        return finishing.finish(Report.empty(problem), out)
    terminal.complain(problem)
    return 2
