"""One of the processes of a divided run. Its argument is a file that holds its settings."""

import gc
import pickle
import signal
import sys
from pathlib import Path

from .. import system
from ..render.files import json_file
from ..running.run import Run
from .launching import run_pytest


def run_part(file: Path) -> None:
    """Leaves its report beside the file."""
    with (
        system.on_stop_signals(signal.default_int_handler),
        Run(pickle.loads(file.read_bytes())) as run,
    ):
        run.launch()
        run_pytest([run])
    with system.on_stop_signals(signal.SIG_IGN):
        file.with_suffix(".json").write_bytes(json_file(run.report))
    gc.freeze()  # or the interpreter would search every object for garbage on its way out


if __name__ == "__main__":
    run_part(Path(sys.argv[1]))
