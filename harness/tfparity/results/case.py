"""The result of one case, and the checks that it rests on."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from .watch import CallFinding

Outcome = Literal["passed", "failed", "crashed", "timeout", "unsupported", "skipped"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
FAILURES: tuple[Outcome, ...] = ("failed", "crashed", "timeout")

Kind = Literal[
    "value",  # that a verb gives the right value
    "dtype",  # the same, for an array that differs in its dtype
    "shape",  # or in its shape
    "derived",  # that what the case worked out from the answers is right
    "unstated",  # nothing: a vendor has not said what to expect
    "refusal",  # that a verb raises an error
    "answer",  # that a verb gives any result at all
    "boundary",  # that the monitor finds nothing
    "feature",  # that the binding, or the machine, has what the case needs
    "case",  # that the case's own code can go on with the answers
]
Met = Literal["value", "error", "fault", "crash", "timeout", "unsupported", "absence"]
_OUTCOME_OF: dict[Met, Outcome] = {
    "crash": "crashed",
    "timeout": "timeout",
    "unsupported": "unsupported",
    "absence": "skipped",
}
# What differs between the messages of one fault: where it was met, and with which values.
_CONTEXT = re.compile(r"(\s*\[\[|'?\{| while building NodeDef|\s+Encountered when).*")
_PARTICULARS = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|\[[\d,?\s-]*\]"""  # quoted names, and shapes
    r"|\bDT_\w+|\b(q?u?int|b?float|complex)\d+\b"
    r"|-?\b\d+(\.\d+)?\b|(?<=\bn)\d+|(?<=_)\d+\b"  # numbers, also in names
)
_OP = re.compile(r"[\[-]([A-Z]\w*)")
_MESSAGE_IN_A_CAUSE = 120


class Check(Struct, frozen=True, omit_defaults=True, gc=False):
    """One thing that a case demanded, and what it met."""

    kind: Kind
    expected: str
    observed: str
    met: Met = "value"
    verb: str = ""
    object: int | None = None  # the number of the object that the verb was for
    code: str = ""  # the name of the error's status code
    message: str = ""  # the error's, how the worker ended, or the id of a finding
    capability: str = ""  # one that the binding does not claim
    term: str = ""  # what was compared, where the verb alone does not say

    @property
    def outcome(self) -> Outcome:
        """That of a case which ends at this check."""
        return _OUTCOME_OF.get(self.met, "failed")

    @property
    def cause(self) -> str:
        """A heading that failures with one cause share. Empty if this check alone cannot tell."""
        return self._told(_in_general)

    @property
    def particular_cause(self) -> str:
        """The same, with the names and numbers of an error's message left in."""
        return self._told(_without_context)

    def _told(self, brief: Callable[[str], str]) -> str:
        match self.met, self.kind:
            case "crash", _:
                when = f"during {self.verb}" if self.verb else "after its last answer"
                return f"The worker {self.message[:_MESSAGE_IN_A_CAUSE]} {when}"
            case "timeout", _:
                return f"No answer to {self.verb}" if self.verb else "The worker does not exit"
            case "fault", _:
                return f"{self.verb} goes wrong: {brief(self.message)}"
            case "error", "refusal":
                return f"{self.verb} raises {self.code}, which is the wrong code"
            case "error", _:
                return f"{self.verb} raises: {brief(self.message)}"
            case "value", "boundary":
                return f"The monitor finds {self.message}"
            case "value", "refusal":
                return f"{self.verb} accepts what it must refuse"
            case "value", "dtype" | "shape":
                return f"{self.verb} gives a wrong {self.kind}"
            case "value", "derived" if self.verb and self.term:
                return f"{self.verb} is wrong in {self.term}"
            case "value", "value" | "derived" if self.verb:
                return f"{self.verb} gives a wrong answer"
        return ""


def _without_context(message: str) -> str:
    return _CONTEXT.sub("", message) or message


def _in_general(message: str) -> str:
    general = _PARTICULARS.sub("…", _without_context(message))
    return general[:_MESSAGE_IN_A_CAUSE].strip()


class Case(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One case on one profile."""

    id: str  # suite::name[parameters], the same on every profile and machine
    device: str  # the profile
    capability: str
    outcome: Outcome
    upstream: list[str]  # the TensorFlow.NET tests that it ports
    duration: float
    promise: str
    expected: str  # a line for each of `checks`
    observed: str
    checks: list[Check] = []  # the first of those that passed, or else the one that ended it
    cell: tuple[str, str] | None = None  # the op and dtype, in the grid of ops
    known: str = ""  # the reason, if the known-failures file lists this outcome
    flaky: bool = False  # the file says that it comes out differently from run to run
    # The rest is there after a failure.
    cause: str = ""
    findings: list[CallFinding] = []  # the first that the monitor made
    source: str = ""  # the line of the case that failed
    calls: str = ""  # those that led to it, as a script
    log: str = ""  # both ends of what the worker printed
    rerun: str = ""

    def conclude(self, check: Check) -> None:
        """End the case at a check that did not pass."""
        self.outcome, self.checks = check.outcome, [check]
        self.expected, self.observed = check.expected, check.observed
        if self.op:  # the same error from several ops has one cause
            check = replace(check, message=re.sub(rf"\b{re.escape(self.op)}\b", "…", check.message))
        self.cause = (check.cause or self.promise) if self.is_failure else ""

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.device

    @property
    def suite(self) -> str:
        return self.id.partition("::")[0]

    @property
    def name(self) -> str:
        return self.id.partition("::")[2]

    @property
    def op(self) -> str:
        """The op that the case is about, if any. In an id, only an op starts with a capital."""
        if self.cell:
            return self.cell[0]
        return found[1] if (found := _OP.search(self.id)) else ""

    @property
    def is_failure(self) -> bool:
        return self.outcome in FAILURES

    @property
    def lack(self) -> Check | None:
        """What the binding lacks, if that is how the case ended."""
        return self.checks[0] if self.outcome == "unsupported" and self.checks else None

    @property
    def complaint(self) -> str:
        """What was promised and what happened, in a line."""
        return " ".join(f"{self.promise} Expected {self.expected}; got {self.observed}".split())


def severity(outcome: Outcome) -> int:
    return {"crashed": 2, "timeout": 2, "failed": 1}.get(outcome, 0)


def worst_of_each(cases: Iterable[Case]) -> list[Case]:
    """The case of a worker's exit can have several results. No finding of theirs is lost."""
    worst: dict[tuple[str, str], Case] = {}
    for case in sorted(cases, key=lambda case: (severity(case.outcome), not case.known)):
        if (milder := worst.get(case.key)) and milder.findings:
            case.findings = [*case.findings, *milder.findings]
            case.known = case.known and milder.known
        worst[case.key] = case
    return list(worst.values())


def tally(cases: Iterable[Case]) -> dict[Outcome, int]:
    """How many had each outcome, for those that occurred."""
    counts = Counter(case.outcome for case in cases)
    return {outcome: counts[outcome] for outcome in OUTCOMES if counts[outcome]}
