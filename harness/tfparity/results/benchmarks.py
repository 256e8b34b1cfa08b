"""Benchmark results, as `bench.json` holds them."""

from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta, Struct

from .. import __version__, system
from ..errors import CannotRun
from .loading import decode
from .report import UNFINISHED, now

Verdict = Literal["slower", "faster", "same", "too noisy"]
Positive = Annotated[float, Meta(gt=0)]


class Comparison(Struct):
    against_seconds: Positive
    ratio: Positive  # of this side's time to the other's
    low: float
    high: float
    verdict: Verdict


class Workload(Struct, omit_defaults=True):
    id: str
    device: str
    seconds: Positive
    comparison: Comparison | None = None

    @property
    def name(self) -> str:
        return self.id.partition("::")[2]


class Benchmarks(Struct, kw_only=True):
    schema: Literal[1]
    tfparity: str
    started: str
    machine: str  # the processor, how many of them, and the system
    problem: str  # why the result is not whole, if it is not
    subject: str  # the binding, library and devices
    against: str = ""
    threshold: float = 0
    processes: int = 0
    workloads: list[Workload]
    left_out: dict[str, str] = {}

    @classmethod
    def empty(cls, problem: str = UNFINISHED) -> Self:
        return cls(
            schema=1,
            tfparity=__version__,
            started=now(),
            machine=system.machine_name(),
            problem=problem,
            subject="",
            workloads=[],
        )

    @property
    def exit_status(self) -> int:
        if self.problem:
            return 2
        return int(any(w.comparison and w.comparison.verdict == "slower" for w in self.workloads))


def load_history(paths: list[Path], across_machines: bool) -> list[Benchmarks]:
    """In the order in which they were made."""
    saved = [decode(path / "bench.json" if path.is_dir() else path, Benchmarks) for path in paths]
    for path, result in zip(paths, saved, strict=True):
        if result.problem:
            raise CannotRun(f"{path} is from a run that did not finish.", "Leave it out.")
        if result.machine != saved[0].machine and not across_machines:
            raise CannotRun(
                f"{paths[0]} is from {saved[0].machine}, but {path} from {result.machine}.",
                "Times from two machines do not compare. To plot them, add --across-machines.",
            )
    once = {msgspec.json.encode(result): result for result in saved}  # a copy would hide the noise
    return sorted(once.values(), key=lambda result: result.started)
