"""The known-failures file. An entry is one line, in one of these forms:

PATTERN [device=PROFILE,…] [library>=VERSION,…] [outcome=OUTCOME,…] [finding=ID,…] [flaky]  # why
capability=NAME [library>=VERSION,…]  # the reason
verb=NAME [library>=VERSION,…]  # the reason
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from ..errors import CannotRun
from ..patterns import matches
from ..user_files import read_text
from ..versions import in_range
from .case import FAILURES, OUTCOMES, Case, Outcome
from .findings import Finding

MAX_BYTES = 2**20
Names = Mapping[str, Collection[str]]  # those that exist, for device, capability and verb
_FORM = (
    "Write each entry as: PATTERN [device=PROFILE] [library>=VERSION] [outcome=OUTCOME] "
    "[finding=KIND::SYMBOL] [flaky]  # the reason. "
    "In place of the pattern, capability=NAME or verb=NAME says what is lacking."
)
_QUALIFIER = re.compile(
    r"(?<![^\s,])((?:device|library|outcome|finding|capability|verb)(?=\s*[=<>!~])|flaky(?!\S))",
    re.I,
)


class Entry(Struct, frozen=True, omit_defaults=True):
    pattern: str
    devices: tuple[str, ...]  # none: every profile
    library: str  # a range of versions; empty: all
    reason: str
    outcomes: tuple[Outcome, ...] = ()  # as written
    flaky: bool = False  # a pass is no news, and neither is any failure
    capability: str = ""  # or `verb`: what the binding lacks altogether
    verb: str = ""
    findings: tuple[str, ...] = ()  # of the monitor's, as patterns of KIND::SYMBOL

    @property
    def is_lack(self) -> bool:
        return bool(self.capability or self.verb)

    @property
    def expected(self) -> tuple[Outcome, ...]:
        if self.is_lack:
            return ("unsupported",)
        return self.outcomes or (FAILURES if self.flaky else ("failed",))

    def applies_to(self, device: str, library_version: str) -> bool:
        in_versions = not self.library or in_range(library_version, self.library)
        return in_versions and (not self.devices or device in self.devices)

    def covers(self, case: str, device: str, library_version: str) -> bool:
        return matches(self.pattern, case) and self.applies_to(device, library_version)

    def is_about(self, case: Case, library_version: str) -> bool:
        """Whether it speaks of this result, rightly or not."""
        if self.is_lack:
            lack = case.lack
            if not lack or (lack.capability, lack.verb) != (self.capability, self.verb):
                return False
        return self.covers(case.id, case.device, library_version)

    def excuses(self, case: Case, library_version: str) -> bool:
        named = (any(matches(mine, found.id) for mine in self.findings) for found in case.findings)
        is_as_listed = case.outcome in self.expected and (self.flaky or all(named))
        return is_as_listed and self.is_about(case, library_version)

    @property
    def scope(self) -> str:
        """The entry without its reason."""
        words = {
            "capability=": self.capability,
            "verb=": self.verb,
            "": "" if self.is_lack else self.pattern,
            "device=": ",".join(self.devices),
            "library": self.library,
            "outcome=": ",".join(self.outcomes),
            "finding=": ",".join(self.findings),
        }
        return " ".join(
            [key + word for key, word in words.items() if word] + ["flaky"] * self.flaky
        )

    def __str__(self) -> str:
        return f"{self.scope}  # {self.reason}"


def accept(
    entries: Iterable[Entry], findings: Sequence[Finding], device: str, library_version: str
) -> list[str]:
    """Marks the findings that the entries cover. Returns the entries that cover none."""
    stale = []
    for entry in entries:
        if entry.outcomes or entry.findings or entry.flaky or entry.is_lack:
            raise CannotRun(f"The entry {entry.scope} is for a run.", "Give just KIND::SYMBOL.")
        covered = [found for found in findings if entry.covers(found.id, device, library_version)]
        for found in covered:
            found.known = found.known or entry.reason
        if not covered and entry.applies_to(device, library_version):
            stale.append(entry.scope)
    return stale


def read_lines(path: Path, names: Names | None = None) -> Iterator[tuple[str, Entry | None]]:
    """Each line with its ending, and its entry if it has one."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", read_text(path, MAX_BYTES))
    for number, line in enumerate(lines, 1):
        try:
            yield line, _parse(line, {"outcome": OUTCOMES[1:], **(names or {})})
        except ValueError as error:
            raise CannotRun(f"{path}, line {number}: {error}.", _FORM) from None


def read_entries(path: Path, names: Names | None = None) -> list[Entry]:
    return [entry for _, entry in read_lines(path, names) if entry]


def _parse(line: str, names: Names) -> Entry | None:
    scope, _, reason = line.partition("#")
    if not scope.strip():
        return None
    start, *qualifiers = _QUALIFIER.split(scope)
    keys = [key.lower() for key in qualifiers[::2]]
    given = {key: "".join(text.split()) for key, text in zip(keys, qualifiers[1::2], strict=True)}
    pattern, *stray = start.split() or [""]
    if stray := " ".join(stray) or given.get("flaky"):
        raise ValueError(f"{stray!r} is neither a pattern nor one of the words below")
    if len(given) < len(keys):
        raise ValueError(f"{max(keys, key=keys.count)} is given twice")
    lacks = given.keys() & {"capability", "verb"}
    if bool(pattern) + len(lacks) != 1:
        raise ValueError("an entry starts with one pattern, capability or verb")
    if lacks and given.keys() - lacks - {"library"}:
        raise ValueError(
            f"a {min(lacks)} is lacking altogether, so only a library range may follow"
        )
    if not reason.strip():
        raise ValueError("the entry has no reason")
    try:
        SpecifierSet(library := given.get("library", ""))
    except InvalidSpecifier:
        raise ValueError(f"{library} is not a range of versions, such as >=2.18,<2.21") from None

    def named(key: str) -> Any:
        values = given[key].removeprefix("=").lower().split(",") if key in given else []
        for value in values:
            if value not in names.get(key, values):
                raise ValueError(f"there is no {key.replace('device', 'profile')} called {value}")
        if key in lacks and len(values) > 1:
            raise ValueError(f"each {key} needs a line of its own")
        return tuple(values)

    return Entry(
        pattern or "*",
        named("device"),
        library,
        " ".join(reason.split()),
        named("outcome"),
        "flaky" in given,
        "".join(named("capability")),
        "".join(named("verb")),
        tuple(given["finding"].removeprefix("=").split(",")) if "finding" in given else (),
    )
