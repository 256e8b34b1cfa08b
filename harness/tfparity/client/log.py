"""What a worker prints. Only both ends are kept, so no amount of it can fill memory or a disk."""

import contextlib
import itertools
import os
import re
import threading
from collections.abc import Callable

_KEPT_BYTES = 2**16  # at each end
_PIPE_BYTES = 2**16
_CAUGHT_UP = b"\0tfparity has read this far\0"
_QUOTED_LINES = 60
# What the library prints when all is well, and the time and process before its other lines.
_ROUTINE = re.compile(
    r"^(.*(All log messages before|oneDNN custom operations are|TensorFlow binary is optimized"
    r"|To enable the following instr|Successfully opened dynamic|Source Location Trace).*\n?"
    r"|\S+\.cc:\d+$\n?|([IWE]\d{4} [\d:. ]+|[\d-]+ [\d:.]+: [IWE] )\S+:\d+\] )",
    re.M,
)

Sift = Callable[[bytes], bytes]  # sees standard error as it comes, and returns what to keep


class Log:
    def __init__(self, sift: Sift) -> None:
        source, self.pipe = os.pipe()
        self._sift = sift
        self._kept = bytearray()
        self._caught_up = threading.Event()
        self._is_open = True
        threading.Thread(target=self._drain, args=[source], daemon=True).start()

    def _drain(self, source: int) -> None:
        while self._is_open and (chunk := os.read(source, _PIPE_BYTES)):
            self.add(self._sift(chunk.replace(_CAUGHT_UP, b"")))
            if _CAUGHT_UP in chunk:
                self._caught_up.set()
        os.close(source)

    def add(self, data: bytes) -> None:
        self._kept += data
        del self._kept[_KEPT_BYTES:-_KEPT_BYTES]

    def clear(self) -> None:
        self._kept.clear()

    def text(self, each_end: int = _KEPT_BYTES) -> str:
        """Both ends, since a stack dump puts the cause first and a traceback puts it last."""
        self._caught_up.clear()
        with contextlib.suppress(BlockingIOError):  # the worker has made it so, and filled it
            os.write(self.pipe, _CAUGHT_UP)
        self._caught_up.wait(1)
        kept = bytes(self._kept)
        if len(kept) >= 2 * each_end:
            kept = kept[:each_end] + b"\n[...]\n" + kept[-each_end:]
        return kept.decode(errors="replace").strip()

    def close(self) -> None:
        self._is_open = False
        os.close(self.pipe)


def quoted(log: str) -> str:
    """The lines that may tell a cause, to follow a message."""
    telling = _ROUTINE.sub("", log).strip("\n")
    return "".join(f"\n  | {line}" for line in _without_frames(telling))


def _without_frames(log: str) -> list[str]:
    """Stack frames are indented, and would crowd out lines such as Java's "Caused by"."""
    lines: list[str] = []
    for is_indented, run in itertools.groupby(log.splitlines(), lambda line: line[:1].isspace()):
        block = list(run)
        lines += _ends(block, 3) if is_indented else block
    return _ends(lines, _QUOTED_LINES // 2)


def _ends(lines: list[str], count: int) -> list[str]:
    return [*lines[:count], "  …", *lines[-count:]] if len(lines) > 2 * count + 1 else lines
