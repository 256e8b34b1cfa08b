"""Wording and tables that every form of the report shares."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from ..results import wrappers
from ..results.case import Case, tally
from ..results.report import Ledger, Report

Key = TypeVar("Key")
Item = TypeVar("Item")

_REASONS_SHOWN = _PLACES_SHOWN = 4
_UNLISTED_SHOWN = 20

# Controls, surrogates and direction overrides: they steer terminals, and XML forbids some.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda m: ascii(m[0])[1:-1], text)


def counts(cases: Iterable[Case]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in tally(cases).items())


def headline(report: Report) -> str:
    parts = [counts(report.cases) or "no case ran"]
    if known := len(report.failures) - len(report.new_failures):
        new = len(report.new_failures)
        parts.append(f"{known} of the failures known" + (f", {new} new" if new else ""))
    if stale := report.stale_entries:
        parts.append(f"{len(stale)} stale in the known-failures file")
    if unlisted := report.unlisted:
        parts.append(f"{len(unlisted)} neither passed nor listed")
    if lost := report.lost_profiles:
        parts.append(f"{', '.join(lost)} neither run nor listed")
    if report.complete and report.nothing_passed:
        parts.append("nothing passed")
    verdict = "As expected" if known and report.verdict == "passed" else report.verdict.capitalize()
    return f"{verdict}: {'; '.join(parts)}"


def heading(failure: Case) -> str:
    return f"Known: {failure.known}" if failure.known else failure.cause or failure.promise


def failure_groups(report: Report) -> list[tuple[str, list[Case]]]:
    """Failures under a heading for each cause: new ones first, and then the largest."""
    groups = grouped(report.failures, heading)
    return sorted(groups.items(), key=lambda group: (bool(group[1][0].known), -len(group[1])))


def spread(cases: list[Case]) -> str:
    """The ops or suites in which a cause shows most, since one cause may hide several faults."""
    places = Counter(case.op or case.suite for case in cases)
    commonest = [f"{place} ({count})" for place, count in places.most_common(_PLACES_SHOWN)]
    more = len(places) - _PLACES_SHOWN
    return "in " + ", ".join(commonest) + (f" and {more} more" if more > 0 else "")


def repair_lines(report: Report) -> list[str]:
    """What is wrong with the known-failures file; the last line is the command that repairs it."""
    if not (known := report.known_failures):
        return []
    lines = [f"{stale.listed.entry.scope} {stale.why}" for stale in report.stale_entries]
    groups = list(grouped(report.unlisted, lambda case: (case.outcome, case.observed)).values())
    for first, *others in groups[:_UNLISTED_SHOWN]:
        which = first.id + (f" and {len(others)} more" if others else "")
        lines.append(f"does not list {which} as {first.outcome}: {first.observed}")
    if more := sum(map(len, groups[_UNLISTED_SHOWN:])):
        lines.append(f"does not list {more} more results that are not passes")
    lines += [f"does not list {name}, which the binding declined" for name in report.lost_profiles]
    command = known.repair + (" --add" if groups or report.lost_profiles else "")
    return [*(f"{known.file}: {line}" for line in lines), command] if lines else []


def finding_lines(case: Case) -> str:
    """Where each object that the monitor names was made, used and deleted."""
    return "\n".join(
        line
        for found in case.findings
        for line in [f"{found.id}: {found.message}", *(f"  {a:14}{b}" for a, b in found.evidence)]
    )


def about(report: Report) -> list[tuple[str, str]]:
    """What the report is about, as labelled lines."""
    lines = []
    if library := report.library:
        lines.append(("Library", f"TensorFlow {library.version}, {library.path}"))
    if binding := report.binding:
        lines.append(("Binding", f"{binding.name} {binding.version}"))
    lines += [("Device", f"{d.profile}: {d.name}, {d.description}") for d in report.devices]
    if report.instruments:
        lines.append(("Instruments", ", ".join(report.instruments)))
    lines += [("Left out", f"{what}: {why}") for what, why in report.left_out.items()]
    if report.ledger and report.cases:
        lines.append(("Upstream", _coverage(report.ledger, report.cases)))
    if shares := wrappers.shares(report.cases):
        lines.append(("Wrappers", "; ".join(f"{mode}: {share}" for mode, share in shares.items())))
    reasons = Counter(case.observed for case in report.cases if case.outcome == "unsupported")
    if reasons:
        commonest = [f"{why} ({count})" for why, count in reasons.most_common(_REASONS_SHOWN)]
        lines.append(("Lacks", "; ".join(commonest + ["…"] * (len(reasons) > _REASONS_SHOWN))))
    if report.selection:
        lines.append(("Selection", report.selection))
    if report.shard:
        lines.append(("Shard", "{} of {}".format(*report.shard)))
    lines.append(("Run", f"{report.started}, tfparity {report.tfparity}, {report.platform}"))
    return lines


def _coverage(ledger: Ledger, cases: list[Case]) -> str:
    ran = {test for case in cases for test in case.upstream}
    spoilt = {test for case in cases if case.outcome != "passed" for test in case.upstream}
    return (
        f"{ledger.ported} of TensorFlow.NET's {ledger.tests} tests are ported, and the rest do not "
        f"apply; {len(ran)} were in this run, and {len(ran - spoilt)} passed in all their cases"
    )


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def by_suite_and_device(report: Report) -> dict[str, list[list[Case]]]:
    """For each suite, its cases on each of the report's devices."""
    return {
        suite: [[case for case in cases if case.device == d.profile] for d in report.devices]
        for suite, cases in grouped(report.cases, lambda case: case.suite).items()
    }
