"""The monitor: a preloaded library that records a program's C calls, and the judge of its record.

    with Recording(library) as recording:      # CannotRun where the monitor cannot be built
        child = Popen(command, env=os.environ | recording.environment())
        before = recording.mark()
        ...                                    # have the child do something
        recording.take_findings()
        recording.calls_between(before, recording.mark())
        recording.live_objects()

The C (fixtures/monitor) and `generate` make the library from `table`. Each process that calls the
C API writes a record, laid out as `layout` says. `process` reads one, `judge` and `leaks` say what
is wrong in it, and `recording` does so for them all. `watching` runs a command from start to end.
`interception` has eager ops written down instead of run.
"""

from .build import build_monitor
from .recording import Mark, Origin, Recording

__all__ = ["Mark", "Origin", "Recording", "build_monitor"]
