"""Everything that depends on the operating system.

Processes are read from Linux's /proc and the heap from glibc. Elsewhere those functions find
nothing, and the instruments that rest on them are reported as absent.
"""

import contextlib
import ctypes
import functools
import os
import platform
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LIBRARY_FILES = [
    "libtensorflow.so*",
    "libtensorflow.*dylib",
    "tensorflow.dll",
    "libtensorflow_cc.so*",
    "libtensorflow_cc.*dylib",
]
FRAMEWORK_FILES = "libtensorflow_framework.so*"
SHARED_SUFFIX = ".so"
LOADER_PATH = "LD_LIBRARY_PATH"
# glibc then fills freed memory with this byte, so that a use after free shows in the values.
_POISON = 165
POISONED_HEAP = {"MALLOC_PERTURB_": str(_POISON), "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
_USE_AFTER_FREE = f"""
import ctypes
libc = ctypes.CDLL(None)
libc.malloc.restype = ctypes.c_void_p
block = ctypes.c_void_p(libc.malloc(64))
last_byte = ctypes.c_ubyte.from_address(block.value + 47)
last_byte.value = 0
libc.free(block)
raise SystemExit(last_byte.value != {_POISON})
"""


@contextlib.contextmanager
def on_stop_signals(handler: Any) -> Iterator[None]:
    """Handles Ctrl-C, and the signals that cancel a CI job, unless they are being ignored."""
    before = {
        number: signal.signal(number, handler)
        for number in signal.Signals
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        and signal.getsignal(number) is not signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    names = {member.value: member.name for member in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"


def family_of(leader: int) -> list[int]:
    """The processes in the session that `leader` started, and all that descend from them."""
    parents, family = {}, []
    for folder in Path("/proc").glob("[0-9]*"):
        if stat := _read(folder / "stat"):
            _state, parent, _group, session, *_ = stat.rpartition(")")[2].split()
            if int(session) == leader:
                family.append(int(folder.name))
            else:
                parents[int(folder.name)] = int(parent)
    for member in family:  # it grows as children are found
        family += [child for child, parent in parents.items() if parent == member]
    return family


def kill_family(leader: subprocess.Popen[bytes]) -> None:
    for member in family_of(leader.pid):
        with contextlib.suppress(OSError):
            os.kill(member, signal.SIGKILL)
    with contextlib.suppress(OSError, AttributeError):  # Windows has no process groups
        os.killpg(leader.pid, signal.SIGKILL)
    leader.kill()


def loaded_files(pid: int) -> set[Path]:
    lines = _read(Path(f"/proc/{pid}/maps")).splitlines()
    return {Path(name) for name in {line[line.index("/") :] for line in lines if "/" in line}}


def poisons_freed_memory(pid: int) -> bool:
    """Whether a known use after free shows, given that process's environment and allocators."""
    variables = _read(Path(f"/proc/{pid}/environ")).split("\0")
    environment = dict(variable.split("=", 1) for variable in variables if "=" in variable)
    allocators = [str(file) for file in loaded_files(pid) if "malloc" in file.name]
    environment["LD_PRELOAD"] = ":".join([environment.get("LD_PRELOAD", ""), *allocators])
    command = [sys.executable, "-I", "-S", "-c", _USE_AFTER_FREE]
    return not subprocess.run(command, env=environment, capture_output=True, check=False).returncode


class _MallInfo2(ctypes.Structure):
    _names = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in _names.split()]


@functools.cache
def _mallinfo2() -> Any:
    if function := getattr(ctypes.pythonapi, "mallinfo2", None):  # glibc 2.33 and later
        function.restype = _MallInfo2
    return function


def heap_in_use() -> int | None:
    """The bytes of this process's C heap. Resident memory cannot tell a leak from a clean run."""
    info = _mallinfo2() and _mallinfo2()()
    return int(info.uordblks + info.hblkhd) if info else None


def platform_name() -> str:
    return f"{platform.system()} {platform.machine()}"


def machine_name() -> str:
    lines = _read(Path("/proc/cpuinfo")).splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(models, '') or platform.processor()}, {os.cpu_count()} cores, {platform_name()}"


def _read(path: Path) -> str:
    """Empty for a process that has gone, and where there is no /proc."""
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
