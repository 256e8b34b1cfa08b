"""How one case comes out on the profile `cpu`, against how it does on another."""

import re
from collections.abc import Iterator
from typing import Literal

from .case import Case
from .report import Device, Report

BASE = "cpu"
Difference = Literal["outcome", "value", "refusal", "place", "none"]

_PLACE = re.compile(r"\b[A-Z_]+:\d+( backed by [A-Z_]+:\d+)?")


def differences(report: Report) -> Iterator[tuple[Case, Difference]]:
    """Each result on another profile, and how it differs from that on `cpu`, if either ran."""
    on_cpu = {case.id: case for case in report.cases if case.device == BASE}
    names = {device.profile: _names(device) for device in report.devices}
    for case in report.cases:
        base = on_cpu.get(case.id)
        if base and case.device != BASE and (_ran(base) or _ran(case)):
            yield case, _difference(base, case, names[case.device])


def _ran(case: Case) -> bool:
    return case.outcome == "passed" or case.is_failure


def _names(device: Device) -> re.Pattern[str]:
    """Of the host and of this device, with or without a number."""
    return re.compile(rf"\b((?:CPU|{re.escape(device.name.partition(':')[0])})\b(?::\d+)?)")


def _difference(on_cpu: Case, other: Case, names: re.Pattern[str]) -> Difference:
    if on_cpu.outcome != other.outcome:
        return "outcome"
    if _is_alike(on_cpu.observed, other.observed, names):
        return "none"
    if on_cpu.is_failure and on_cpu.cause == other.cause and _met_no_value(on_cpu):
        return "none"  # one error, whose message names a node or an address
    if is_refused(on_cpu) != is_refused(other):
        return "refusal"
    fewer, more = sorted((case.observed.split("\n") for case in (on_cpu, other)), key=len)
    if {*fewer} <= {*more} and len(fewer) < len(more):
        return "none"  # the case has further checks for one of the devices
    if _PLACE.sub("", on_cpu.observed) == _PLACE.sub("", other.observed):
        return "place"
    return "value"


def _is_alike(on_cpu: str, other: str, names: re.Pattern[str]) -> bool:
    """The other device may stand where a CPU did. The host may not stand for the second CPU."""
    if on_cpu == other:
        return True
    ours, theirs = names.split(on_cpu), names.split(other)
    return ours[::2] == theirs[::2] and all(
        one == another or not another.startswith("CPU")
        for one, another in zip(ours[1::2], theirs[1::2], strict=True)
    )


def _met_no_value(case: Case) -> bool:
    return any(check.met != "value" for check in case.checks)


def is_refused(case: Case) -> bool:
    return any(check.met == "error" for check in case.checks)
