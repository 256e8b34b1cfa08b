"""A run in several parts, each in a process of its own."""

import contextlib
import dataclasses
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from .. import system
from ..errors import CannotRun, problem_of
from ..results.loading import decode
from ..results.merging import join
from ..results.report import Report
from ..settings import Settings


def run_divided(settings: Settings, meanwhile: Callable[[], object]) -> Report:
    """`meanwhile` is called once the processes are starting."""
    count, start = settings.process_count, time.monotonic()
    problems = []
    # The cores are taken already, and NumPy's idle threads would spin on them.
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    with tempfile.TemporaryDirectory() as folder:
        children: dict[Path, subprocess.Popen[bytes]] = {}
        try:
            if settings.adapter:
                from ..machine.bindings import build_adapter  # slow to import

                build_adapter(settings)
            for n in range(count):
                part = dataclasses.replace(settings, part=(n, count))
                (file := Path(folder, str(n))).write_bytes(pickle.dumps(part))
                command = [sys.executable, "-P", "-m", f"{__package__}.part", str(file)]
                children[file] = subprocess.Popen(command, env=environment, start_new_session=True)
            meanwhile()
            for child in children.values():
                child.wait()
        except (CannotRun, KeyboardInterrupt) as cause:
            problems.append(problem_of(cause))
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
