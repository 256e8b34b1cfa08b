"""Runs side by side: a column for each binding, library version and device."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from .case import Case
from .merging import merge
from .report import Device, Report

UNSCORED = "c-api"  # it tests the library, not the binding


class Score(NamedTuple):
    passed: int
    failing: int
    total: int  # every case of the suite, so that nothing but a pass raises the score

    @property
    def share(self) -> float:
        return self.passed / self.total


@dataclass(frozen=True)
class Column:
    binding: str
    library: str
    device: Device
    report: Report
    cases: list[Case]
    scores: dict[str, Score]  # by capability

    @property
    def overall(self) -> float:
        """Capabilities weigh the same, so that the grid of ops cannot swamp the rest."""
        shares = [score.share for name, score in self.scores.items() if name != UNSCORED]
        return sum(shares) / len(shares) if shares else 0


def columns(reports: list[Report]) -> list[Column]:
    return [_column(report, device) for report in merge(reports) for device in report.devices]


def _column(report: Report, device: Device) -> Column:
    assert report.binding
    cases = [case for case in report.cases if case.device == device.profile]
    passed = Counter(case.capability for case in cases if case.outcome == "passed")
    failing = Counter(case.capability for case in cases if case.is_failure)
    totals = Counter(device.suite_size) | Counter(case.capability for case in cases)
    scores = {name: Score(passed[name], failing[name], total) for name, total in totals.items()}
    binding = f"{report.binding.name} {report.binding.version}"
    return Column(binding, report.library_version, device, report, cases, scores)
