"""The report, as `report.json` holds it. Fields that reports of 0.1.0 lack have defaults."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from msgspec import UNSET, Struct, UnsetType

from .. import __version__, system
from ..patterns import matcher
from .case import Case, tally
from .known_failures import Entry

FORMAT: Literal[1] = 1
UNFINISHED = "The run has not finished: it is still going, or it was killed."


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class LibraryFile(Struct, omit_defaults=True):
    version: str
    path: str
    sha256: str = ""  # of its content, with the TensorFlow files that it loads


class Binding(Struct):
    name: str
    version: str
    capabilities: list[str]


class Device(Struct):
    profile: str
    name: str
    description: str
    suite_size: dict[str, int] = {}  # cases by capability, before any selection


class Ledger(Struct):
    """How many tests TensorFlow.NET has, and how many of them the suites port."""

    tests: int
    ported: int


class Listed(Struct):
    """An entry of the known-failures file, and what it covers in the whole suite."""

    entry: Entry
    matches_a_case: bool
    covered: int | None  # results on this run's profiles, had nothing been left out; if known
    untried_profiles: list[str]  # on which it covers cases too


class Stale(Struct):
    listed: Listed
    why: str


class KnownFailures(Struct, omit_defaults=True):
    file: str  # as it was given
    entries: list[Listed]
    repair: str  # the command that brings the file up to date
    path: str = ""  # absolute
    by_outcome: bool = False  # whatever is not a pass must be listed, with its outcome

    def repair_from(self, out: Path) -> None:
        self.repair = shlex.join(["tfparity", "repair", self.file, str(out / "report.json")])


class Report(Struct, kw_only=True):
    """What one run of tfparity found."""

    schema: Literal[1]
    tfparity: str
    started: str
    duration: float = 0
    platform: str
    complete: bool
    problem: str = ""  # why it is not complete
    selection: str = ""  # the options that narrowed the run
    rerun: str | UnsetType = UNSET  # runs any one case, once --device and --case are added
    shard: tuple[int, int] | None = None  # this is shard I of N
    library: LibraryFile | None
    binding: Binding | None
    devices: list[Device]
    instruments: list[str] | UnsetType = UNSET  # those that proved themselves, on every worker
    left_out: dict[str, str] = {}  # what did not run, and why
    declined: list[str] | UnsetType = UNSET  # the profiles among those that the binding cannot use
    ledger: Ledger | None = None
    known_failures: KnownFailures | None = None
    answered_verbs: list[str] | UnsetType = UNSET  # those that the binding was seen to have
    cases: list[Case]

    @classmethod
    def empty(cls, problem: str = UNFINISHED) -> Self:
        return cls(
            schema=FORMAT,
            tfparity=__version__,
            started=now(),
            platform=system.platform_name(),
            complete=False,
            problem=problem,
            library=None,
            binding=None,
            devices=[],
            cases=[],
        )

    @property
    def library_version(self) -> str:
        return self.library.version if self.library else ""

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.is_failure]

    @property
    def new_failures(self) -> list[Case]:
        return [case for case in self.failures if not case.known]

    @property
    def unlisted(self) -> list[Case]:
        """Results that are neither passes nor failures, and that the file should have listed."""
        if not (self.known_failures and self.known_failures.by_outcome):
            return []
        return [c for c in self.cases if c.outcome in ("unsupported", "skipped") and not c.known]

    def unlisted_profiles(self, entries: Iterable[Entry]) -> list[str]:
        """Those that the binding declined, and that no entry lists as unsupported altogether."""
        whole = [e for e in entries if e.pattern == "*" and "unsupported" in e.outcomes]
        declined, version = self.declined or [], self.library_version
        return [name for name in declined if not any(e.applies_to(name, version) for e in whole)]

    @property
    def lost_profiles(self) -> list[str]:
        known = self.known_failures
        return self.unlisted_profiles(listed.entry for listed in known.entries) if known else []

    def lacks(self, entry: Entry) -> bool:
        """Whether the binding lacks the entry's capability or verb altogether, as far as seen."""
        has = [*(self.answered_verbs or ()), *(self.binding.capabilities if self.binding else ())]
        return (entry.capability or entry.verb) not in has

    @property
    def stale_entries(self) -> list[Stale]:
        return list(self._stale(self.known_failures)) if self.known_failures else []

    def _stale(self, known: KnownFailures) -> Iterator[Stale]:
        by_id, version = defaultdict(list), self.library_version
        for case in self.cases:
            by_id[case.id].append(case)
        matching = matcher(tuple(by_id))
        for listed in known.entries if self.complete else ():
            entry = listed.entry
            if entry.is_lack:
                if entry.applies_to("", version) and not self.lacks(entry):
                    yield Stale(listed, "is no longer lacking")
                continue
            matched = (case for id_ in matching(entry.pattern) for case in by_id[id_])
            covered = [case for case in matched if entry.applies_to(case.device, version)]
            seen = tally(covered)
            all_tried = sum(seen.values()) == listed.covered and "skipped" not in seen
            if not listed.matches_a_case:
                yield Stale(listed, "matches no case")
            elif entry.flaky or not seen:
                continue
            elif all_tried and not any(entry.excuses(case, version) for case in covered):
                if "passed" in seen and seen.keys() <= {"passed", "unsupported"}:
                    yield Stale(listed, "now passes")
                elif found := {
                    f.id for c in covered for f in c.findings if c.outcome in entry.expected
                }:
                    yield Stale(listed, f"does not name the finding {min(found)}")
                elif known.by_outcome:
                    yield Stale(listed, f"now has the outcome {' or '.join(seen)}")
            elif "passed" in seen and {*entry.expected} <= {"unsupported", "skipped"}:
                yield Stale(listed, "covers cases that pass, and would hide their loss")

    @property
    def nothing_passed(self) -> bool:
        """A shard may happen to get no case, or only known failures."""
        is_part = self.shard is not None and self.shard[1] > 1
        if is_part and all(case.known for case in self.cases):
            return False
        return not any(case.outcome == "passed" for case in self.cases)

    @property
    def exit_status(self) -> int:
        if not self.complete:
            return 2
        is_news = self.new_failures or self.unlisted or self.lost_profiles or self.stale_entries
        return int(bool(is_news) or self.nothing_passed)

    @property
    def verdict(self) -> str:
        return ("passed", "failed", "incomplete")[self.exit_status]

    def sort(self) -> None:
        """Into the one order that does not depend on how the run was divided."""
        profiles = [device.profile for device in self.devices]
        self.cases.sort(key=lambda case: (case.id, profiles.index(case.device)))
