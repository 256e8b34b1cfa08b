"""Making checks: from comparisons, and from requests that end without a result."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from google.protobuf.message import Message

from ..client.connection import NotClaimed
from ..client.process import Crashed, TimedOut
from ..client.remote import Remote
from ..contract.values import Fault, NoResult, Refused, Request
from ..machine.profiles import DEVICE_PREFIX, Profile
from ..results.case import Check, Kind, Met
from ..results.watch import CallFinding
from .arrays import ArrayMatcher, describe
from .expectations import Placement, Placements

Results = Sequence[tuple[Request, Any]]


class Mismatch(AssertionError):
    """Ends a case at a check that did not pass."""

    def __init__(self, check: Check) -> None:
        super().__init__(f"expected {check.expected}; got {check.observed}")
        self.check = check


class NotStated:
    """Stands for an outcome that a vendor has not stated. Comparing with it is no check."""

    def __eq__(self, other: object) -> bool:
        return True

    def __repr__(self) -> str:
        return "(not stated)"


class Aspect(str):
    """Text that a case has worked out about what one verb did. `term` says what it describes."""

    verb: str
    term: str


def of_comparison(
    observed: Any, operator: str, expected: Any, results: Results, term: str = ""
) -> Check:
    """`term` is the source of a tuple that is observed, which names its parts."""
    relation = "" if operator in ("==", "is") else f"{operator} "
    detail = expected.first_difference(observed) if isinstance(expected, ArrayMatcher) else ""
    shown = relation + shorten(show(expected)), shorten(show(observed)) + detail
    term = "placement" if isinstance(observed, Placement | Placements) else term
    if isinstance(expected, NotStated):
        return Check("unstated", *shown, term=term)
    if isinstance(observed, Aspect):
        return Check("derived", *shown, verb=observed.verb, term=observed.term)
    for part, wanted in _differing_parts(observed, expected):
        source = next((request for request, result in reversed(results) if result is part), None)
        if source and not isinstance(part, bool | None):  # those are the same from any verb
            kind = wanted.aspect_unlike(part) if isinstance(wanted, ArrayMatcher) else "value"
            return Check(kind, *shown, term=term, **about(source))
    return Check("derived", *shown, term=term, **about(None if term else _just_read(results)))


def _just_read(results: Results) -> Request | None:
    """The latest request, if it gave data that the observed value can have been worked out from."""
    if not results:
        return None
    request, result = results[-1]
    first = result[0] if isinstance(result, list) and result else result
    is_data = first is not None and not isinstance(first, Remote)
    return request if is_data and not request.verb.startswith("worker.") else None


def _differing_parts(observed: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    """The whole, then the first part of it that differs, and so on."""
    yield observed, expected
    if isinstance(observed, Placement | Placements):
        yield observed.part_unlike(expected), expected
    elif isinstance(observed, list | tuple) and type(expected) is type(observed):
        for part, wanted in zip(observed, expected, strict=False):
            if not np.all(part == wanted):
                yield from _differing_parts(part, wanted)
                return


def of_no_result(error: NoResult, kind: Kind = "answer", expected: str = "") -> Check:
    """`kind` and `expected` say what was demanded, if that was not just a result."""
    said = shorten(str(error), 600)
    met: Met
    match error:
        case NotClaimed():
            return Check("feature", "", said, "unsupported", capability=error.capability)
        case Crashed():
            met, said, expected = "crash", f"none: {said}", expected or "an answer"
        case TimedOut():
            met, expected = "timeout", expected or "an answer"
        case Fault() | Refused():
            met, expected = "fault" if isinstance(error, Fault) else "error", expected or "no error"
        case _:
            return Check("feature", "", said, "unsupported", **about(error.request))
    code = error.code_name if isinstance(error, Refused) else ""
    subject = about(error.request)
    return Check(kind, expected, said, met, code=code, message=shorten(error.message), **subject)


def of_finding(finding: CallFinding) -> Check:
    return Check("boundary", "no fault at the C boundary", finding.message, message=finding.id)


def lacks_kernel(profile: Profile, error: BaseException) -> bool:
    """A vendor's device need not have every kernel. Only the library's wording tells that."""
    if not (profile.is_vendors_device and isinstance(error, Refused)):
        return False
    device, kind = re.escape(profile.short_device), re.escape(profile.device_type)
    wordings = (
        rf"satisfy (explicit )?device specification '[^']*{device}'",
        rf"OpKernel for '?{kind}\b",
        r"Could not find device for node|No OpKernel was registered to support Op",
        r"Can't copy Tensor with type string",
    )
    return any(re.search(wording, error.message) for wording in wordings)


def about(request: Request | None) -> dict[str, Any]:
    return {"verb": request.verb, "object": request.on} if request else {}


def shorten(text: str, limit: int = 300) -> str:
    line = text.replace(DEVICE_PREFIX, "…").replace("\n", " ")
    return line if len(line) <= limit else f"{line[:limit]}…"


def show(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return describe(value)
    if isinstance(value, Message):
        from google.protobuf import text_format

        return f"{{{text_format.MessageToString(value, as_one_line=True)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(show, value))}{',' if len(value) == 1 else ''})"
    return str(value) if isinstance(value, np.generic) else repr(value)
