"""What the monitor found. watch.json is `Watch` as it stands."""

from pathlib import PurePath

from msgspec import Struct

from .findings import Finding, count_new


class Frame(Struct, frozen=True, omit_defaults=True):
    module: str  # empty for code that was compiled at run time
    offset: int
    function: str = ""  # these three, where there are symbols
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        binary = f"{PurePath(self.module).name or 'generated code'}+{self.offset:#x}"
        return f"{self.function}  {f'{self.file}:{self.line}' if self.line else binary}".strip()


class Event(Struct, frozen=True):
    """A C call in an object's life."""

    what: str  # called, made, deleted, …
    function: str
    frames: tuple[Frame, ...]  # the innermost first


class CallFinding(Finding, kw_only=True):
    object: str  # its kind
    address: str = ""  # of the latest, where there is one
    count: int
    program: str
    events: tuple[Event, ...]

    @property
    def place(self) -> str:
        times = f", {self.count:,} times" if self.count > 1 and self.kind != "leak" else ""
        return f"in {PurePath(self.program).name}{times}"

    @property
    def evidence(self) -> list[tuple[str, str]]:
        return [
            line
            for event in self.events
            for line in [(event.what, event.function), *(("", f"  {f}") for f in event.frames)]
        ]


class Left(Struct):
    """Objects from one place that had not been deleted when their process ended."""

    object: str
    made: Event
    count: int
    lost: int | None  # those with no pointer to them; None where that was not looked into


class Watched(Struct):
    """A process that called the C API."""

    program: str
    pid: int
    library: str
    version: str
    calls: int


class Watch(Struct, kw_only=True):
    schema: int = 1
    complete: bool = False
    command: list[str]
    status: int | None = None  # the command's; a signal is negative
    device: str = "cpu"
    findings: list[CallFinding] = []
    problems: list[str] = []  # why findings may have been lost
    notes: list[str] = []  # what was not looked for
    stale: list[str] = []
    processes: list[Watched] = []
    functions: dict[str, int] = {}  # how often each was called
    not_reached: list[str] = []
    ops: dict[str, int] = {}
    left: list[Left] = []

    @property
    def calls(self) -> int:
        return sum(self.functions.values())

    @property
    def exit_status(self) -> int:
        if not (self.complete and self.calls):
            return 2
        if count_new(self.findings) or self.status:
            return 1
        return 2 if self.problems else 0
