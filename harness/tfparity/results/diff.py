"""What changed between two runs."""

from dataclasses import dataclass

from .case import Case
from .report import Report

NEWLY_FAILING, LOST, FIXED = "Newly failing", "No longer passing", "Fixed"
WORSE = "Now crashing or hanging"
ADDED, MISSING, CHANGED = "Added", "Missing", "Changed observations"
KINDS = (NEWLY_FAILING, WORSE, LOST, MISSING, FIXED, ADDED, CHANGED)


@dataclass(frozen=True)
class Change:
    kind: str
    case: Case  # the newer one, where there is one
    old: Case | None
    new: Case | None

    @property
    def is_regression(self) -> bool:
        if self.new and self.new.flaky and self.new.known:
            return False
        if self.old and self.old.outcome == "passed":
            return self.new is None or self.new.outcome != "passed"
        return self.kind == WORSE or (self.kind == NEWLY_FAILING and not self.case.known)


def changes(old: Report, new: Report) -> list[Change]:
    before, after = ({case.key: case for case in report.cases} for report in (old, new))
    return [
        Change(kind, case, before.get(key), after.get(key))
        for key, case in (before | after).items()
        if (kind := _kind(before.get(key), after.get(key)))
    ]


def _kind(old: Case | None, new: Case | None) -> str | None:
    if new is None:
        return MISSING
    if new.is_failure and not (old and old.is_failure):
        return NEWLY_FAILING
    if old is None:
        return ADDED
    if new.outcome in ("crashed", "timeout") and new.outcome != old.outcome:
        return WORSE
    if (old.outcome == "passed") != (new.outcome == "passed"):
        return LOST if old.outcome == "passed" else FIXED
    return CHANGED if (old.outcome, old.observed) != (new.outcome, new.observed) else None
