"""What Linux tells about other processes."""

import contextlib
import ctypes
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_PR_SET_CHILD_SUBREAPER = 36


class Status(NamedTuple):
    name: str
    parent: int
    has_ended: bool


def status_of(pid: int) -> Status | None:
    try:
        start, _, rest = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")
    except OSError:
        return None
    if not (fields := rest.split()):
        return None
    state, parent, threads = fields[0], int(fields[1]), int(fields[17])
    # A main thread that has left the others running is a zombie too.
    return Status(start.partition("(")[2], parent, state in "ZX" and threads <= 1)


def is_running(pid: int) -> bool:
    status = status_of(pid)
    return status is not None and not status.has_ended


def code_of(pid: int) -> list[str]:
    """The names of the files that it has mapped to run. A linker maps libraries only to read."""
    try:
        lines = Path(f"/proc/{pid}/maps").read_text(errors="replace").splitlines()
    except OSError:
        return []
    is_whole = any(line.endswith("[stack]") for line in lines)  # not so if it ended meanwhile
    return [line.rpartition("/")[2] for line in lines if is_whole and " r-xp " in line]


def descendants() -> dict[int, Status]:
    """Of this process."""
    children: dict[int, dict[int, Status]] = defaultdict(dict)
    for folder in Path("/proc").iterdir():
        if folder.name.isdigit() and (status := status_of(pid := int(folder.name))):
            children[status.parent][pid] = status
    found: dict[int, Status] = {}
    parents = [os.getpid()]
    while parents:
        found |= (generation := children.pop(parents.pop(), {}))
        parents += generation
    return found


@contextlib.contextmanager
def adopting_orphans() -> Iterator[None]:
    """A process whose parent ends stays a descendant, which is what may be read and waited for."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(0))
