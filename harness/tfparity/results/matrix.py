"""Runs side by side: a column for each binding, library and device."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from . import wrappers
from .case import FAILURES, Case, Outcome
from .merging import merge
from .report import Device, LibraryFile, Report

OPTIONAL = "c-api"  # it tests the library, so a binding loses no breadth by leaving it out


class Score(NamedTuple):
    """Correctness is `passed` of `ran`, and breadth is `ran` of `total`."""

    passed: int = 0
    failing: int = 0
    unsupported: int = 0
    skipped: int = 0
    missing: int = 0  # in the suite, but not in the report

    @property
    def ran(self) -> int:
        return self.passed + self.failing

    @property
    def total(self) -> int:
        return sum(self)


class Result(NamedTuple):
    """As much of a case's result as the matrix shows."""

    outcome: Outcome
    expected: str = ""
    observed: str = ""
    known: str = ""


_PASSED = Result("passed")


class Subject(NamedTuple):
    """What was tested. Its columns stand under one heading."""

    binding: str
    version: str
    library_version: str
    library_id: str  # its hash, or its path in a report that has no hash
    repeat: int = 1  # 2 for a second run of the same on the same profile


@dataclass(frozen=True)
class Column:
    subject: Subject
    library: LibraryFile
    device: Device
    tfparity: str  # the version whose suite it ran
    started: str
    problem: str  # why the run is incomplete, if it is
    selection: str
    results: dict[str, dict[str, Result]]  # by capability and case id
    promises: dict[str, str]  # by case id
    scores: dict[str, Score]  # by capability
    wrapped: dict[str, wrappers.Share]  # by mode

    @property
    def overall(self) -> Score:
        counted = [
            Score(score.passed, score.failing) if capability == OPTIONAL else score
            for capability, score in self.scores.items()
        ]
        return Score(*map(sum, zip(*counted, strict=True)))


def columns(reports: Iterable[Report]) -> list[Column]:
    """Those of one subject are together. Only shards are kept whole, as reports are large."""
    by_subject: dict[Subject, list[Column]] = defaultdict(list)
    runs: Counter[tuple[Subject, str]] = Counter()
    shards = []

    def add(report: Report) -> None:
        subject = _subject(report)
        for device in report.devices:
            runs[subject, device.profile] += 1
            column = _column(subject._replace(repeat=runs[subject, device.profile]), report, device)
            by_subject[column.subject].append(column)

    for report in reports:
        if report.shard:
            shards.append(report)
            by_subject.setdefault(_subject(report), [])  # keeps its place
        else:
            add(report)
    for report in merge(shards):
        add(report)
    return [column for of_subject in by_subject.values() for column in of_subject]


def _subject(report: Report) -> Subject:
    binding, library = report.binding, report.library
    assert binding
    assert library
    return Subject(binding.name, binding.version, library.version, library.sha256 or library.path)


def _column(subject: Subject, report: Report, device: Device) -> Column:
    assert report.library
    cases = [case for case in report.cases if case.device == device.profile]
    results: dict[str, dict[str, Result]] = {
        name: {} for name, size in device.suite_size.items() if size > 0
    }
    promises = {}
    for case in cases:
        id_ = sys.intern(case.id)  # columns share nearly all of their text
        results.setdefault(case.capability, {})[id_] = _result(case)
        promises[id_] = sys.intern(case.promise)
    return Column(
        subject=subject,
        library=report.library,
        device=device,
        tfparity=report.tfparity,
        started=report.started,
        problem="" if report.complete else report.problem or "The run is incomplete.",
        selection=report.selection,
        results=results,
        promises=promises,
        scores={
            name: _score(by_id.values(), device.suite_size.get(name, 0))
            for name, by_id in results.items()
        },
        wrapped=wrappers.shares(cases),
    )


def _result(case: Case) -> Result:
    if case.outcome == "passed":
        return _PASSED
    return Result(case.outcome, case.expected, sys.intern(case.observed), sys.intern(case.known))


def _score(results: Iterable[Result], suite_size: int) -> Score:
    counts = Counter(result.outcome for result in results)
    return Score(
        passed=counts["passed"],
        failing=sum(counts[outcome] for outcome in FAILURES),
        unsupported=counts["unsupported"],
        skipped=counts["skipped"],
        missing=max(0, suite_size - counts.total()),
    )
