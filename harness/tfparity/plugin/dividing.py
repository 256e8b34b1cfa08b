"""A run in several parts, each in a process of its own. As a program, this is one of them."""

import contextlib
import dataclasses
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .. import system
from ..errors import CannotRun, problem_of
from ..render.files import json_file
from ..results.loading import decode
from ..results.merging import join
from ..results.report import Report
from ..running.run import Run
from ..settings import Settings
from .launching import run_pytest


def run_divided(settings: Settings) -> Report:
    count, start = settings.process_count, time.monotonic()
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        children: dict[Path, subprocess.Popen[bytes]] = {}
        try:
            for n in range(count):
                part = dataclasses.replace(settings, part=(n, count))
                (file := Path(folder, str(n))).write_bytes(pickle.dumps(part))
                command = [sys.executable, "-P", "-m", __name__, str(file)]
                children[file] = subprocess.Popen(command, start_new_session=True)
            for child in children.values():
                child.wait()
        except KeyboardInterrupt as interrupt:
            problems.append(problem_of(interrupt))
        with system.on_stop_signals(signal.SIG_IGN):
            for child in children.values():
                child.terminate()
            parts = [_report_of(child, file) for file, child in children.items()]
    if len({tuple(d.profile for d in part.devices) for part in parts if part.complete}) > 1:
        problems.append("The run's processes did not all find the same devices. Try -n 1.")
    report = join(parts or [Report.empty()], problems)
    report.shard, report.duration = settings.shard, round(time.monotonic() - start, 2)
    return report


def _report_of(child: subprocess.Popen[bytes], file: Path) -> Report:
    ending = system.describe_exit(child.wait())
    with contextlib.suppress(CannotRun):
        return decode(file.with_suffix(".json"), Report)
    return Report.empty(f"One of the run's processes {ending}.")


def _run_part(file: Path) -> None:
    with (
        system.on_stop_signals(signal.default_int_handler),
        Run(pickle.loads(file.read_bytes())) as run,
    ):
        run.launch()
        run_pytest([run])
    with system.on_stop_signals(signal.SIG_IGN):
        file.with_suffix(".json").write_bytes(json_file(run.report))


if __name__ == "__main__":
    _run_part(Path(sys.argv[1]))
