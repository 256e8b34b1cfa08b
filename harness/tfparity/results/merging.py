"""Putting the shards of a run together again."""

import itertools
from collections.abc import Iterable

import msgspec

from ..errors import CannotRun
from .case import worst_of_each
from .report import Report

_MISSING_NAMED = 10


def merge(reports: list[Report]) -> list[Report]:
    """One report for each run. It is incomplete if one of its shards is, or is missing."""
    runs: list[list[Report]] = []
    for report in reports:
        if home := next((run for run in runs if not _difference(report, run)), None):
            home.append(report)
        else:
            runs.append([report])
    return [join(run, _missing(run)) if run[0].shard else run[0] for run in runs]


def as_one_run(shards: list[Report], problems: list[str]) -> Report:
    """`problems`: why further shards cannot be used."""
    for count, report in enumerate(shards[1:], 1):
        if why := _difference(report, shards[:count]):
            remedy = "Give each shard once, all with one binding, library, selection and devices."
            raise CannotRun(f"These reports are not the shards of one run: {why}.", remedy)
    return join(shards, [*(_missing(shards) if shards[0].shard else ()), *problems])


def _difference(report: Report, run: list[Report]) -> str:
    """Why the report is not a further shard of the run, or "" if it is."""
    ours, theirs = _subject(report), _subject(run[0])
    if differing := [name for name in ours if ours[name] != theirs[name]]:
        return f"they differ in their {' and '.join(differing)}"
    if report.shard is None:
        return "they are not shards"
    return "one shard is there twice" if any(report.shard == r.shard for r in run) else ""


def _subject(report: Report) -> dict[str, object]:
    """What the shards of one run share. The library's path may differ between machines."""
    known = report.known_failures
    return {
        "tfparity": report.tfparity,
        "binding": report.binding,
        "library": report.library and (report.library.version, report.library.sha256),
        "devices": report.devices,
        "selection": report.selection,
        "known failures": known and [listed.entry for listed in known.entries],
        "number of shards": report.shard and report.shard[1],
    }


def _missing(shards: list[Report]) -> list[str]:
    present = dict(report.shard for report in shards if report.shard)
    [count] = {*present.values()}
    absent = itertools.islice((i for i in range(1, count + 1) if i not in present), _MISSING_NAMED)
    return [f"Shard {index} of {count} is missing." for index in absent]


def join(parts: list[Report], problems: Iterable[str] = ()) -> Report:
    """The parts of one run as one report. It is incomplete if a part is, or with `problems`."""
    unfinished = (part.problem or "A shard is incomplete." for part in parts if not part.complete)
    problem = " ".join(dict.fromkeys([*problems, *unfinished]))
    first = next((part for part in parts if part.library), parts[0])
    left_out = {what: why for part in parts for what, why in part.left_out.items()}
    joined = msgspec.structs.replace(
        first,
        started=min(part.started for part in parts),
        duration=round(sum(part.duration for part in parts), 2),
        complete=not problem,
        problem=problem,
        shard=None,
        instruments=sorted({i for part in parts for i in part.instruments or ()} - left_out.keys()),
        left_out=left_out,
        answered_verbs=sorted({verb for part in parts for verb in part.answered_verbs or ()}),
        cases=worst_of_each(case for part in parts for case in part.cases),
    )
    joined.sort()
    return joined
