"""What the monitor adds to a C call, and whether memory stays flat. Exit status 1 if not."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

from tfparity.machine.library import find_library
from tfparity.machine.prefix import prefix_environment
from tfparity.monitor import Recording

LIMIT_NS = 500
LIMIT_KIB = 1024
TIMED_CALLS, REPEATS = 2_000_000, 5
LONG_CALLS = 100_000_000

plain = {**os.environ, **prefix_environment(find_library(None)), "TF_ENABLE_ONEDNN_OPTS": "0"}


def measure(program, workload, calls, watched):
    """Nanoseconds a call, and the growth in KiB of the program and of the judge beside it."""
    with Recording() as recording:
        environment = plain | (recording.environment() if watched else {})
        command = [program, workload, str(calls)]
        judge = []
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as child:
            while child.poll() is None:
                time.sleep(0.05)
                assert not recording.take_findings(idle=False)
                judge.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
            nanoseconds, *resident = map(float, child.stdout.read().split())
        assert not recording.finish() + recording.problems
        assert recording.functions.total() >= calls * watched
    return nanoseconds, max(resident) - resident[0], judge[-1] - judge[len(judge) // 10]


def catching_up():
    """Microseconds for what a run does around each case, with a worker that makes no faults."""
    script = "import ctypes; ctypes.CDLL('libtensorflow.so').TF_NewStatus(); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with Recording() as recording:
        command = [sys.executable, "-u", "-c", script]
        with subprocess.Popen(command, env=plain | recording.environment(), **pipes) as child:
            child.stdout.readline()
            seconds = timeit.timeit(
                lambda: (recording.mark(), recording.take_findings()), number=3000
            )
            child.communicate(b"\n")
    return seconds / 3000 * 1e6


def main():
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "calls"), Path(__file__).with_name("monitor_calls.c")
        linked = plain["CGO_LDFLAGS"].split()
        subprocess.run(["cc", "-O1", source, "-o", program, *linked], env=plain, check=True)
        added = []
        for workload in ("use", "make-and-delete", "mixed"):
            pairs = [
                [measure(program, workload, TIMED_CALLS, watched)[0] for watched in (False, True)]
                for _ in range(REPEATS)
            ]
            bare, watched = map(statistics.median, zip(*pairs, strict=True))
            added.append(watched - bare)
            print(f"{workload:16}{bare:5.0f} ns a call, {watched:4.0f} watched: +{added[-1]:.0f}")
        _, *growth = measure(program, "mixed", LONG_CALLS, watched=True)
    print(f"Over {LONG_CALLS:,} calls the program grew {growth[0]:.0f} KiB, the judge {growth[1]}")
    print(f"A mark and a catch-up take {catching_up():.1f} µs")
    return max(added) >= LIMIT_NS or max(growth) >= LIMIT_KIB


if __name__ == "__main__":
    sys.exit(main())
