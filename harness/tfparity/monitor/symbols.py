"""Names and lines for native frames, through binutils where that is installed."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterable

from ..results.watch import Frame

_MAX_OPEN = 200
_TIMEOUT = 60
_PLACE = re.compile(r"(.+):(\d+)(?: \(discriminator \d+\))?")
_SYMBOL = re.compile(r"(?m)^([0-9a-f]+) ([0-9a-f]+) [TtWw] ([^@\n]+)")


class Symbols:
    def __init__(self) -> None:
        self._files: dict[str, int] = {}
        self._named: dict[Frame, list[Frame]] = {}

    def hold(self, module: str) -> None:
        """Opens it now: `go run` and `go test` delete their program as soon as it ends."""
        if module not in self._files and len(self._files) < _MAX_OPEN:
            with contextlib.suppress(OSError):
                self._files[module] = os.open(module, os.O_RDONLY)

    def close(self) -> None:
        while self._files:
            os.close(self._files.popitem()[1])

    def learn(self, frames: Iterable[Frame]) -> None:
        """Looks many up at once, which is far quicker than one by one."""
        new = set(frames) - self._named.keys()
        for module in {frame.module for frame in new}:
            self._look_up(module, [frame for frame in new if frame.module == module])

    def named(self, frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        """With a frame for each inlined call too, and none for what calls main."""
        self.learn(frames)
        named = [named for frame in frames for named in self._named[frame]]
        main = next((n for n, frame in enumerate(named) if frame.function == "main"), len(named))
        return tuple(named[: main + 1])

    def _look_up(self, module: str, frames: list[Frame]) -> None:
        self._named |= {frame: [frame] for frame in frames}
        calls = "".join(f"{frame.offset - 1:#x}\n" for frame in frames)  # not what follows each
        answers = re.split(r"(?m)^0x[0-9a-f]+\n", self._ask("addr2line -afCi -e", module, calls))
        exported = {
            name: range(int(start, 16), int(start, 16) + int(size, 16) + 1)
            for start, size, name in _SYMBOL.findall(self._ask("nm -DSC --defined-only", module))
        }
        for frame, answer in zip(frames, answers[1:], strict=False):
            lines = answer.splitlines()
            pairs = zip(lines[::2], lines[1::2], strict=False)
            # Of a stripped file, addr2line names the nearest export, however far away that is.
            self._named[frame] = [
                named
                for named in (_name(frame, *pair) for pair in pairs)
                if named.line or frame.offset in exported.get(named.function, [frame.offset])
            ] or [frame]

    def _ask(self, command: str, module: str, text: str = "") -> str:
        held = [self._files[module]] if module in self._files else []
        try:
            return subprocess.run(
                [*command.split(), f"/proc/self/fd/{held[0]}" if held else module],
                input=text,
                pass_fds=held,
                capture_output=True,
                errors="replace",
                timeout=_TIMEOUT,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return ""


def _name(frame: Frame, function: str, place: str) -> Frame:
    match = _PLACE.fullmatch(place)
    file, line = (match[1], int(match[2])) if match and int(match[2]) else ("", 0)
    return Frame(frame.module, frame.offset, "" if function == "??" else function, file, line)
