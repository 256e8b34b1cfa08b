"""What a worker prints. Only both ends are kept, so no amount of it can fill memory or a disk."""

import contextlib
import os
import threading

_KEPT_BYTES = 2**16  # at each end
_PIPE_BYTES = 2**16
_CAUGHT_UP = b"\0tfparity has read this far\0"


class Log:
    def __init__(self) -> None:
        source, self.pipe = os.pipe()
        self._kept = bytearray()
        self._caught_up = threading.Event()
        self._is_open = True
        threading.Thread(target=self._drain, args=[source], daemon=True).start()

    def _drain(self, source: int) -> None:
        while self._is_open and (chunk := os.read(source, _PIPE_BYTES)):
            self.add(chunk.replace(_CAUGHT_UP, b""))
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
