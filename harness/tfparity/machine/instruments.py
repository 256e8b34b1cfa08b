"""The instruments that see what a worker's answers do not show. None is believed untried.

Each function here returns why its instrument is absent, or "" if it works.
"""

from pathlib import Path

import numpy as np

from .. import system
from ..client.connection import Connection
from ..errors import CannotRun
from .cache import sha256_of

LOADED_FILE_CHECK = "loaded-file check"
HEAP_POISONING = "heap poisoning"
HEAP_MEASURE = "heap measure"

_KNOWN_LEAK = [np.ones(48 * 1024, np.float32)] * 4  # each below the size that oneDNN pools


def tensorflow_files(connection: Connection, library: Path) -> dict[int, set[Path]]:
    """Those of the worker's processes that have loaded a TensorFlow, each with its files."""
    found = {}
    for pid in system.family_of(connection.process.pid):
        loaded = system.loaded_files(pid)
        if files := {f for f in loaded if f == library or f.name.startswith("libtensorflow")}:
            found[pid] = files
    named = connection.identity.pid
    return {named: found[named]} if named in found else found


def check_loaded_files(loaded: dict[int, set[Path]], library: Path) -> str:
    """Raises CannotRun if a process has neither `library` nor a copy of it."""
    for files in loaded.values():
        copies = (f for f in files if f.exists() and sha256_of(f) == sha256_of(library))
        if library not in files and not any(copies):
            raise CannotRun(
                f"The binding loaded TensorFlow from {min(files)}, not from {library}.",
                "Have its adapter load the library that hello names, or pass its own to --library.",
            )
    return "" if loaded else "No process of the adapter's is seen to have loaded the library."


def try_heap_poisoning(pids: list[int]) -> str:
    if all(map(system.poisons_freed_memory, pids)):
        return ""
    return "A known use after free does not show; that needs glibc's own allocator."


def try_heap_measure(connection: Connection) -> str:
    size = sum(array.nbytes for array in _KNOWN_LEAK)
    for _ in range(2):  # the first time, the binding may also free what it needed to start
        if (before := heap_after_collecting(connection)) is None:
            return "The adapter cannot measure the C heap; that needs glibc 2.33 or later."
        for array in _KNOWN_LEAK:
            connection.binding.tensor(array)
        if (heap_after_collecting(connection) or 0) - before > 0.75 * size:
            return ""
    return "A known leak does not show in the C heap; that needs glibc's own allocator."


def heap_after_collecting(connection: Connection) -> int | None:
    connection.worker.collect()
    return connection.worker.heap_in_use()
