"""Which cases a run takes, and what its report says before any of them has run."""

import random
import re
import shlex
import zlib
from collections import Counter, defaultdict

from ..contract.capabilities import CAPABILITIES
from ..contract.messages import VERBS
from ..errors import CannotRun
from ..judging.definition import Definition
from ..judging.expectations import is_generated, library_fault
from ..judging.kernels import why_not_emulated
from ..machine.profiles import EMULATED_GPU
from ..machine.registry import DTYPE_NUMBERS
from ..machine.tables import table, upstream_tests
from ..patterns import is_plain, matcher
from ..results.known_failures import Entry
from ..results.report import Binding, Device, KnownFailures, Ledger, LibraryFile, Listed, Report
from ..settings import PROFILE_NAMES, Settings
from ..testbed.devices import Declined
from ..testbed.starting import Testbed

_MODE = re.compile(r"\[(eager|graph|tape)-")
NAMES = {"device": PROFILE_NAMES, "capability": CAPABILITIES, "verb": VERBS}


def plan(
    report: Report,
    testbed: Testbed,
    entries: list[Entry],
    every: list[Definition],
    selected: list[Definition],
) -> list[Definition]:
    """The cases to run, in order. `selected` are those of `every` that the front has kept."""
    suite, settings = _Suite(every, testbed), testbed.settings
    _describe(report, testbed, suite, entries)
    chosen = [case for case in selected if case in suite.generated]
    if settings.cases:
        chosen = _named(chosen, settings.cases)
    elif not settings.large and (large := {c.id.partition("[")[0] for c in chosen if c.large}):
        report.left_out["large cases"] = f"{', '.join(sorted(large))} need over 2 GiB; add --large."
        chosen = [case for case in chosen if not case.large]
    if not chosen:
        raise CannotRun("No case matches the selection.", "Widen -k, or leave it out.")
    report.left_out |= _missing_kernels([c for c in selected if c not in suite.generated], testbed)
    if not testbed.registry.ops:
        report.left_out["cases for each op"] = "The library cannot list its ops and kernels."
    faults = (library_fault(case, testbed.targets[case.profile]) for case in chosen)
    if told := " ".join(dict.fromkeys(filter(None, faults))):
        report.left_out["known faults of this library"] = told
    return _own_share(chosen, settings)


def _missing_kernels(left_out: list[Definition], testbed: Testbed) -> dict[str, str]:
    """The ops that the library or the emulated GPU cannot run, with dtypes and reasons."""
    library, found = testbed.registry, defaultdict[tuple[str, str], dict[str, list[str]]](dict)
    for case in left_out if library.ops else ():
        op, dtype = case.cell or ("", "")
        if case.profile not in testbed.targets or case.types is None or dtype not in DTYPE_NUMBERS:
            continue
        if case.profile == EMULATED_GPU.name and op in library.ops:
            key = "kernels that cannot be emulated", why_not_emulated(library, op, case.types)
        else:
            key = "kernels that this library lacks", "their cases are not generated"
        if key[1] and dtype not in found[key].setdefault(op, []):
            found[key][op].append(dtype)
    told: dict[str, str] = {}
    for (heading, why), ops in found.items():
        names = ", ".join(f"{op} ({' '.join(dtypes)})" for op, dtypes in ops.items())
        told[heading] = f"{told.get(heading, '')} {names}: {why}.".strip()
    return told


def _describe(report: Report, testbed: Testbed, suite: "_Suite", entries: list[Entry]) -> None:
    settings, identity, absent = testbed.settings, testbed.identity, testbed.left_out
    report.library = LibraryFile(testbed.library_version, str(testbed.library))
    report.binding = Binding(identity.binding, identity.version, identity.capabilities)
    report.devices = [
        Device(name, target.profile.short_device, target.profile.description, suite.size(name))
        for name, target in testbed.targets.items()
    ]
    report.left_out = {name: why.cause for name, why in sorted(absent.items())}
    if kinds := ", ".join(identity.must_close):
        told = f"The adapter says that these must be closed, so the cases close them: {kinds}."
        report.left_out["leaks of objects that are never closed"] = told
    if kinds := ", ".join(identity.closes_children):
        told = f"The adapter says that closing these releases what came from them: {kinds}."
        report.left_out["results that outlive their owner"] = told
    report.declined = [name for name, why in absent.items() if isinstance(why, Declined)]
    report.ledger = Ledger(len(upstream_tests()), len(upstream_tests("ported")))
    report.selection = shlex.join([*settings.narrowing, *settings.arguments("keyword", "cases")])
    if file := settings.known_failures:
        listed = list(map(suite.listed, entries))
        report.known_failures = KnownFailures(str(file), listed, "", str(file.resolve()), True)
        report.known_failures.repair_from(settings.out)


class _Suite:
    """What there is, before any selection."""

    def __init__(self, definitions: list[Definition], testbed: Testbed) -> None:
        self._testbed = testbed
        present = [case for case in definitions if case.profile in testbed.targets]
        self.generated = {c for c in present if is_generated(c, testbed.targets[c.profile])}
        self._by_id: dict[str, list[Definition]] = defaultdict(list)
        for case in present:
            self._by_id[case.id].append(case)
        self._matching = matcher(tuple(self._by_id))
        if twice := [c for c in self._by_id.values() if len({d.profile for d in c}) < len(c)]:
            raise CannotRun(f"Two cases have the id {twice[0][0].id}.", "Rename one.")
        if "plugin" in testbed.targets:
            testbed.targets["plugin"].vendor.check(
                {case.id for case in self.generated if case.uses_table},
                {case.cell[0] for case in self.generated if case.cell},
                {row["dtype"] for row in table("tolerances.tsv")},
            )

    def size(self, profile: str) -> dict[str, int]:
        cases = (case for case in self.generated if case.profile == profile and not case.large)
        counts = Counter(case.capabilities[-1] for case in cases)
        return {capability: counts[capability] for capability in CAPABILITIES if counts[capability]}

    def listed(self, entry: Entry) -> Listed:
        testbed, settings = self._testbed, self._testbed.settings
        cases = [case for id_ in self._matching(entry.pattern) for case in self._by_id[id_]]
        covered = sum(
            case in self.generated and entry.applies_to(case.profile, testbed.library_version)
            for case in cases
        )
        # An entry that names no device is taken to be about the devices that are here,
        # unless the command line chose among them.
        meant = entry.devices or (PROFILE_NAMES if settings.devices or settings.plugin else [])
        is_by_device = any(case.uses_device for case in cases) and not entry.is_lack
        untried = [name for name in meant if name not in testbed.targets and is_by_device]
        is_whole = not settings.narrowing
        is_certain = is_whole or is_plain(entry.pattern)
        return Listed(entry, bool(cases) or not is_whole, covered if is_certain else None, untried)


def _named(cases: list[Definition], ids: tuple[str, ...]) -> list[Definition]:
    if missing := {*ids} - {case.id for case in cases}:
        remedy = "Copy the id from a report, and choose a device that it runs on."
        raise CannotRun(f"There is no case {min(missing)} in this run.", remedy)
    return [case for case in cases if case.id in ids]


def _own_share(cases: list[Definition], settings: Settings) -> list[Definition]:
    """The shard's cases, in order. A case's id alone decides its shard, on any machine."""
    index, count = settings.shard or (1, 1)
    share = [case for case in cases if zlib.crc32(case.id.encode()) % count == index - 1]
    if settings.shuffle:
        random.Random(settings.shuffle).shuffle(share)
    return share


def own_part(cases: list[Definition], settings: Settings) -> list[Definition]:
    """An op's cases stay together, as do a case's modes: the first of them fills the caches."""
    index, count = settings.part
    keys = (case.cell[0] if case.cell else _MODE.sub("[", case.id) for case in cases)
    return [
        c for c, key in zip(cases, keys, strict=True) if zlib.adler32(key.encode()) % count == index
    ]
