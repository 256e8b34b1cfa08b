"""The one function that runs a case and judges it, for `run`, `bench` and `doctor` alike."""

import functools
import itertools
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from ..client.connection import Connection
from ..contract.values import NoResult
from ..results.case import Case, Check, severity
from ..results.watch import CallFinding
from ..testbed.instruments import prove_heap_measure
from ..testbed.target import Target
from . import checks
from .attempt import CURRENT, Attempt
from .definition import Definition
from .script import script

Body = Callable[[Attempt], object]

_LARGE_TIME_LIMITS = 10  # touching gigabytes for the first time can be slow
_CHECKS_KEPT = 12
_LOG_END_BYTES = 2000


def run_case(definition: Definition, target: Target, body: Body) -> Case:
    """A result that ends at a check of the kind "case" may be no fault of the binding's."""
    if "memory" in definition.capabilities:
        prove_heap_measure(target)
    attempt, start = Attempt(definition, target, target.connect()), time.perf_counter()
    errors: list[Exception] = []
    target.stray_findings += target.take_findings()
    token = CURRENT.set(attempt)
    with target.worker.case(_LARGE_TIME_LIMITS if definition.large else 1) as connection:
        for step in (functools.partial(_carry_out, attempt, body), connection.end_case):
            try:
                step()
            except Exception as error:
                errors.append(error)
    CURRENT.reset(token)
    first_of_each: dict[str, CallFinding] = {}
    for found in [*target.take_findings(), *attempt.findings]:
        first_of_each.setdefault(found.id, found)
    findings = [found for found in first_of_each.values() if found.kind not in attempt.provoked]
    if findings:  # it comes first, since it is likely to be the cause of a wrong value
        errors.insert(0, checks.Mismatch(checks.of_finding(findings[0])))
    kept, more = attempt.passed[:_CHECKS_KEPT], len(attempt.passed[_CHECKS_KEPT:])
    case = Case(
        id=definition.id,
        device=definition.profile,
        capability=definition.capabilities[-1],
        outcome="passed",
        upstream=definition.upstream,
        duration=round(time.perf_counter() - start, 4),
        promise=definition.promise,
        cell=definition.cell,
        checks=kept,
        findings=findings,
        expected="\n".join([c.expected for c in kept] + [f"… and {more} more"] * bool(more)),
        observed="\n".join([c.observed for c in kept] + ["… as expected"] * bool(more)),
    )
    if errors:
        # The first thing to go wrong stands, unless the reset goes worse.
        worst = max(errors, key=lambda error: severity(_check_of(error, target).outcome))
        conclude(case, definition, target, worst)
    return case


def conclude(case: Case, definition: Definition, target: Target, error: Exception) -> None:
    """End the worker's latest case with an error, and say what led to it if it is a failure."""
    case.conclude(_check_of(error, target))
    if case.is_failure and (connection := target.worker.connection):
        case.calls, case.log = (
            script(connection.program, _c_calls(connection, target)),
            connection.process.log.text(_LOG_END_BYTES),
        )
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename == definition.file:
                name = Path(definition.file).name
                case.source = f"{name}:{frame.lineno}: {frame.line}"


def _c_calls(connection: Connection, target: Target) -> dict[int, list[str]]:
    """Those under each request, by its id."""
    if not (monitor := target.monitor):
        return {}
    spans = itertools.pairwise([*connection.marks.values(), monitor.mark()])
    return {
        id_: monitor.calls_between(*span) for id_, span in zip(connection.marks, spans, strict=True)
    }


def _carry_out(attempt: Attempt, body: Body) -> None:
    for capability in attempt.case.capabilities:
        attempt.connection.require(capability)
    body(attempt)
    if not attempt.passed:
        raise checks.Mismatch(Check("case", "a check", "a case that checks nothing"))
    if all(check.kind == "unstated" for check in attempt.passed):
        raise checks.Mismatch(Check("feature", "", "its one outcome is not stated", "absence"))


def _check_of(error: Exception, target: Target) -> Check:
    if isinstance(error, checks.Mismatch):
        return error.check
    if checks.lacks_kernel(target.profile, error):
        return Check("feature", "", "the device has no kernel for it", "unsupported")
    if isinstance(error, NoResult):
        return checks.of_no_result(error)
    said = checks.shorten(f"{type(error).__name__}: {error}", 600)
    return Check("case", "results that fit the case", said)
