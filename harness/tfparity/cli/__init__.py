"""The `tfparity` command. It withdraws an earlier result before it imports anything slow."""

import gc
import io
import itertools
import signal
import sys

from .. import out_folder
from ..errors import problem_of


def app() -> None:
    own = list(itertools.takewhile("--".__ne__, sys.argv[1:]))  # the rest is a watched command
    command = own[0] if own and "--help" not in own else ""
    out = out_folder.withdraw(command, own[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, printing is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    from .. import system

    with system.on_stop_signals(signal.default_int_handler):
        try:
            from .commands import dispatch

            status = dispatch()
        except (Exception, KeyboardInterrupt) as error:
            with system.on_stop_signals(signal.SIG_IGN):
                from ..render.giving_up import give_up

                status = give_up(problem_of(error), command, out)
    gc.freeze()  # or the interpreter would search every object for garbage on its way out
    sys.exit(status)
