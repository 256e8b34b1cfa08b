"""Bringing a known-failures file up to date with a report."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from .. import user_files
from ..errors import CannotRun
from ..patterns import matcher, patterns_around
from . import wrappers
from .case import FAILURES, Case
from .known_failures import MAX_BYTES, Entry, Names, read_lines
from .report import Report

_MAX_REASON = 200
_MAX_VALUE, _BEFORE_A_DIFFERENCE = 60, 15


def repair(path: Path, report: Report, add: bool, names: Names) -> list[str]:
    """Every line that is not out of date stays as it is. Returns a line for each change."""
    lines = list(read_lines(path, names)) if path.exists() or not add else []
    entries = [entry for _, entry in lines if entry]
    was_used = _was_used(path, entries, report)
    if not (was_used or add):
        remedy = f"Run with --known-failures {path}, and repair it from that run's report."
        raise CannotRun(f"That report's run did not use {path}.", remedy)
    stale = {found.listed.entry.scope: found for found in report.stale_entries if was_used}
    version, sound = report.library_version, [e for e in entries if e.scope not in stale]
    unlisted = [case for case in report.cases if case.outcome != "passed"]
    unlisted = [case for case in unlisted if not any(e.excuses(case, version) for e in sound)]
    ending = "\r\n" if any(line.endswith("\r\n") for line, _ in lines) else "\n"
    text, changes, writer = "", [], _Writer(report)

    def append(entry: Entry, change: str) -> None:
        nonlocal text
        text += ("" if text[-1:] in "\r\n" else ending) + f"{entry}{ending}"
        changes.append(change)

    for line, entry in lines:
        if not (entry and (found := stale.get(entry.scope))):
            text += line
        elif elsewhere := found.listed.untried_profiles:  # where it may still hold
            narrowed = replace(entry, devices=tuple(elsewhere))
            append(narrowed, f"Narrowed {entry.scope} to {', '.join(elsewhere)}")
        else:
            changes.append(f"Dropped {entry.scope}, which {found.why}")
        # What it spoke of, and still does not pass, keeps its reason under the right outcome.
        if entry and was_used and (own := [c for c in unlisted if _is_own(entry, c, version)]):
            unlisted = [case for case in unlisted if not _is_own(entry, case, version)]
            for new in writer.entries_for(own):
                devices = () if new.is_lack else new.devices or entry.devices
                new = replace(new, devices=devices, library=entry.library, reason=entry.reason)
                append(new, f"Added {new.scope}")
    for new in writer.entries_for(unlisted) if add else ():
        append(new, f"Added {new.scope}")
    for profile in report.unlisted_profiles(sound) if add else ():
        new = Entry(
            "*", (profile,), "", " ".join(report.left_out[profile].split()), ("unsupported",)
        )
        append(new, f"Added {new.scope}")
    if changes:
        _write(path, text.encode())
    return changes


def _was_used(path: Path, entries: list[Entry], report: Report) -> bool:
    """By its place or, for a report from another checkout, by its name and its entries."""
    known = report.known_failures
    if known is None or Path(known.path) == path.resolve():
        return known is not None
    is_named = Path(known.file).resolve() == path.resolve()
    return is_named and {*entries} >= {listed.entry for listed in known.entries}


def _is_own(entry: Entry, case: Case, version: str) -> bool:
    outcomes = FAILURES if {*entry.expected} & {*FAILURES} else entry.expected
    return case.outcome in outcomes and entry.is_about(case, version)


def _write(path: Path, data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise CannotRun(f"{path} would be over the limit of 1 MiB.", "Use patterns in it.")
    try:
        user_files.replace(path, data)
    except OSError as error:
        raise CannotRun(
            f"{path} cannot be written: {error.strerror}.", "Check its folder."
        ) from None


class _Writer:
    """Writes entries that cover no result of the report but those with their own outcome."""

    def __init__(self, report: Report) -> None:
        self._report = report
        by_id = defaultdict(list)
        for case in report.cases:
            by_id[case.id].append(case)
        matching = matcher(tuple(by_id))
        self._matching = functools.cache(
            lambda pattern: [case for id_ in matching(pattern) for case in by_id[id_]]
        )

    def entries_for(self, cases: list[Case]) -> Iterator[Entry]:
        """What is lacking altogether comes first, and then the rest in the report's order."""
        lacking: dict[Entry, list[Case]] = defaultdict(list)
        left = {}
        for case in cases:
            lack = case.lack
            entry = lack and Entry("*", (), "", "", capability=lack.capability, verb=lack.verb)
            if entry and entry.is_lack and self._report.lacks(entry):
                lacking[entry].append(case)
            else:
                left[case.key] = case
        for entry in sorted(lacking, key=str):
            yield replace(entry, reason=_reason(lacking[entry]))
        for pattern, reason in wrappers.lacking(self._report.cases, {*left}):
            for case in self._matching(pattern):
                left.pop(case.key, None)
            yield Entry(pattern, (), "", _in_a_line(reason) or "unsupported", ("unsupported",))
        while left:
            options = self._options(next(iter(left.values())))
            entry, covered = max(options, key=lambda option: sum(c.key in left for c in option[1]))
            yield replace(
                entry, reason=_reason([left.pop(c.key) for c in covered if c.key in left])
            )

    def _options(self, case: Case) -> Iterator[tuple[Entry, list[Case]]]:
        """The narrowest first. A failure gets an entry of its own, to be given its own reason."""
        outcomes = () if case.outcome == "failed" else (case.outcome,)
        for pattern in [case.id] if case.is_failure else patterns_around(case.id):
            for devices in ((), (case.device,)):
                covered = [c for c in self._matching(pattern) if not devices or c.device in devices]
                # With no device named, a later run on cpu would find it stale, and drop it.
                holds = devices or any(c.device == "cpu" for c in covered)
                if holds and all(c.outcome == case.outcome for c in covered):
                    found = tuple(sorted({found.id for c in covered for found in c.findings}))
                    yield Entry(pattern, devices, "", "", outcomes, findings=found), covered


def _reason(cases: list[Case]) -> str:
    case = cases[0]
    if not case.is_failure:
        reason = "; ".join(dict.fromkeys(case.observed for case in cases))
    elif case.findings:
        reason = case.findings[0].message
    elif case.checks and case.checks[0].met != "value":
        reason = case.checks[0].particular_cause
    else:
        cause = (case.cause or case.promise).rstrip(".")
        reason = "{}: expected {}; got {}".format(cause, *_excerpts(case.expected, case.observed))
    return _in_a_line(reason) or case.outcome


def _excerpts(*sides: str) -> Iterator[str]:
    """Long values are cut around their first difference, so that the reason has room for both."""
    is_long = max(map(len, sides)) > _MAX_VALUE
    alike = sum(itertools.takewhile(bool, map(str.__eq__, *sides)))
    start = max(0, alike - _BEFORE_A_DIFFERENCE) if is_long else 0
    end = start + _MAX_VALUE
    return ("…" * (start > 0) + side[start:end] + "…" * (len(side) > end) for side in sides)


def _in_a_line(reason: str) -> str:
    reason = " ".join(reason.split())
    return reason if len(reason) <= _MAX_REASON else f"{reason[:_MAX_REASON]}…"
