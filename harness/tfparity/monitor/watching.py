"""Running a command under the monitor, from its start to the end of its last child."""

import contextlib
import os
import subprocess
import time
from collections.abc import Mapping

from msgspec.structs import replace

from ..errors import CannotRun
from ..results.watch import CallFinding, Watch
from ..system import adopting_orphans, code_of, descendants
from .build import PREFIX
from .recording import Recording
from .table import functions

_POLL = 0.05
_LIBRARIES = ("libtensorflow.so", "libtensorflow_cc.so")
# How long children may outlast the command: any at all, and those that have loaded TensorFlow.
_GRACE, _GRACE_WITH_LIBRARY = 1, 30
_GRACE_WHEN_INTERRUPTED = 5


def run_watched(
    watch: Watch, command: list[str], recording: Recording, environment: Mapping[str, str]
) -> None:
    """Fills `watch` in. If that is interrupted, it has what was found until then."""
    watcher = _Watcher(watch, recording)
    with adopting_orphans():
        try:
            child = subprocess.Popen(command, env=environment, close_fds=False)
        except OSError as error:
            cause = f"The command {watch.command[0]} cannot be started: {error.strerror}."
            raise CannotRun(cause, "Check its name, and put it after --.") from None
        try:
            watcher.follow(child)
            watch.complete = True
        except KeyboardInterrupt:
            _stop(child)
            watch.problems.append("The watch was interrupted.")
        watch.status = child.returncode
        watcher.sum_up()


class _Watcher:
    def __init__(self, watch: Watch, recording: Recording) -> None:
        self.watch, self.recording = watch, recording
        self.found: list[CallFinding] = []
        self.watched: dict[int, str] = {}  # the names of those that have loaded TensorFlow
        self.unwatched: dict[int, str] = {}

    def follow(self, child: subprocess.Popen[bytes]) -> None:
        delay = _POLL
        while child.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(delay)
            started = time.monotonic()
            self._look(child)
            delay = max(_POLL, min(10 * (time.monotonic() - started), 1))  # a tenth of a core
        ended = time.monotonic()
        while running := self._look(child):
            grace = _GRACE_WITH_LIBRARY if any(running.values()) else _GRACE
            if time.monotonic() - ended > grace:
                break
            time.sleep(_POLL)

    def _look(self, child: subprocess.Popen[bytes]) -> dict[int, bool]:
        """Whether each process that is running has loaded TensorFlow."""
        self.recording.notice_endings()
        self.found += self.recording.take_findings(idle=False)
        running = {}
        for pid, status in descendants().items():
            if status.has_ended and status.parent == os.getpid() and pid != child.pid:
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(pid, os.WNOHANG)
            elif not status.has_ended and pid not in self.recording.keepers:
                code = code_of(pid)
                running[pid] = any(name.startswith(_LIBRARIES) for name in code)
                if running[pid]:
                    watched = any(name.startswith(PREFIX) for name in code)
                    (self.watched if watched else self.unwatched)[pid] = status.name
        return running

    def sum_up(self) -> None:
        watch, recording = self.watch, self.recording
        watch.findings = _merged([*self.found, *recording.finish()])
        watch.problems += recording.problems + [
            f"{name} (process {pid}) loaded TensorFlow without the monitor, so it was not seen. "
            "Pass LD_PRELOAD and the TFPARITY_MONITOR variables on to it."
            for pid, name in self.unwatched.items()
        ]
        watch.notes, watch.processes = recording.notes, recording.processes
        callers = {process.pid for process in watch.processes} | recording.keepers
        if idle := sorted({name for pid, name in self.watched.items() if pid not in callers}):
            watch.notes.append(f"TensorFlow was loaded, but no call seen, in: {', '.join(idle)}.")
        watch.functions = dict(sorted(recording.functions.items()))
        watch.not_reached = sorted({f.name for f in functions()} - watch.functions.keys())
        watch.ops = dict(sorted(recording.ops.items()))
        watch.left = sorted(recording.left, key=lambda left: -left.count)


def _merged(findings: list[CallFinding]) -> list[CallFinding]:
    """One for each fault, however often and in however many processes it happened."""
    merged: dict[object, CallFinding] = {}
    for found in findings:
        key = found.id, found.object, found.program, found.events
        earlier = merged.get(key)
        merged[key] = replace(earlier, count=earlier.count + found.count) if earlier else found
    return list(merged.values())


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(_GRACE_WHEN_INTERRUPTED)
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        child.kill()
        child.wait()
