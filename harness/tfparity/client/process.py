"""A worker's process: lines in, lines out, and what became of it.

The end of its output says nothing, because a child of the worker may hold the pipes open. So both
ends of each pipe are kept here, and a thread that waits for the process marks its end in the
output.
"""

import contextlib
import os
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .. import system
from ..contract.messages import MAX_MESSAGE_BYTES, REPLY_MARK
from ..contract.values import NoResult
from .log import Log, Sift

_MAX_STRAY_BYTES = 2 * 2**20  # printed between a request and its reply
_PIPE_BYTES = 2**16
_WATCH_SECONDS = 0.1
_END = b"\0the worker has ended\0\n"


class Crashed(NoResult):
    """The worker died, or broke the protocol and was stopped."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail

    def __str__(self) -> str:
        moments = {"": "after its last answer", "worker.ping": "just after worker.reset"}
        when = moments.get(self.verb, f"during {self.verb}")
        return f"the worker {self.message} {when}" + (f": {self.detail}" if self.detail else "")


class TimedOut(NoResult):
    """The worker took too long and was stopped."""

    def __str__(self) -> str:
        return f"{f'no answer to {self.verb}' if self.request else 'no exit'} {self.message}"


class Process:
    def __init__(
        self,
        command: Sequence[str],
        folder: Path | None,
        environment: Mapping[str, str],
        sift: Sift,
    ) -> None:
        self.log = Log(sift)
        self.end_is_known = False  # we stopped it, or a request has met its death
        self._ended = threading.Event()
        self._limit: tuple[float, float] | None = None  # when it ends, and how long it was
        self._timed_out: TimedOut | None = None
        (its_input, requests), (output, its_output) = os.pipe(), os.pipe()
        self._requests = os.fdopen(requests, "wb")
        self._output = os.fdopen(output, "rb", _PIPE_BYTES)
        # In a session of its own: Ctrl-C is ours to handle, and its children can be found.
        self._child = subprocess.Popen(
            command,
            stdin=its_input,
            stdout=its_output,
            stderr=self.log.pipe,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
        self.pid = self._child.pid
        threading.Thread(target=self._mark_its_end, args=[its_output], daemon=True).start()
        threading.Thread(target=self._keep_time, args=[its_input], daemon=True).start()

    def _mark_its_end(self, its_output: int) -> None:
        self._child.wait()
        system.kill_family(self._child)
        self._ended.set()
        system.make_blocking(its_output)  # the worker may have changed that, as Node does
        with contextlib.suppress(OSError), os.fdopen(its_output, "wb") as output:
            output.write(_END)

    def _keep_time(self, its_input: int) -> None:
        while not self._ended.wait(_WATCH_SECONDS):
            if (limit := self._limit) and time.monotonic() > limit[0]:
                self._timed_out = TimedOut(f"within {limit[1]:g} s")
                system.kill_family(self._child)
        system.make_blocking(its_input)
        while os.read(its_input, _PIPE_BYTES):  # so that a request that is half sent does not block
            pass
        os.close(its_input)

    @property
    def has_ended(self) -> bool:
        return self._child.returncode is not None

    @contextlib.contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        self._limit = time.monotonic() + seconds, seconds
        try:
            yield
        finally:
            self._limit = None
            self.end_is_known |= bool(self._timed_out)

    def send(self, line: bytes) -> None:
        self._requests.write(line + b"\n")
        self._requests.flush()

    def receive(self) -> bytes:
        """The next reply. Anything else on standard output joins the log."""
        stray_bytes = 0
        while not self.end_is_known and (line := self._output.readline(MAX_MESSAGE_BYTES)):
            if line.endswith(_END):
                self.log.add(line.removesuffix(_END))
                break
            stray, mark, reply = line.partition(REPLY_MARK)
            if stray:
                self.log.add(stray)
                stray_bytes += len(stray)
            if mark and reply.endswith(b"\n"):
                return reply
            if len(line) == MAX_MESSAGE_BYTES or stray_bytes > _MAX_STRAY_BYTES:
                raise self.broke_protocol("more output than the size limit allows")
        raise Crashed(system.describe_exit(self.wait()))

    def broke_protocol(self, how: str) -> Crashed:
        self.kill()
        return Crashed("broke the protocol", how)

    def end_input(self) -> None:
        """Ask it to exit."""
        self._requests.close()

    def wait(self) -> int:
        """Its exit status, unless it has to be stopped at the deadline."""
        self._ended.wait()
        self.end_is_known = True
        if self._timed_out:
            raise self._timed_out
        return self._child.returncode

    def kill(self) -> None:
        self.end_is_known = True
        if not self.has_ended:  # or its number may be another process's by now
            system.kill_family(self._child)
        self._ended.wait()

    def close(self) -> None:
        self.kill()
        self.end_input()
        self._output.close()
        self.log.close()
