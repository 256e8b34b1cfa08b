"""One run, from starting its workers to its finished report.

A front calls `launch`, then `plan` with the cases that it has found, then `run_case` for each one
in the plan. Leaving the `with` block stops the workers and finishes the report, whatever happened.
"""

import contextlib
import shlex
import signal
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from .. import system
from ..errors import CannotRun, problem_of
from ..judging.case import Body, conclude, run_case
from ..judging.definition import Definition
from ..judging.leaving import let_exit
from ..results.case import Case, Check, worst_of_each
from ..results.known_failures import Entry, read_entries
from ..results.report import Report
from ..settings import Settings
from ..testbed.starting import Testbed
from ..testbed.target import Target
from . import planning

_TIMEOUTS_IN_A_ROW, _TIMEOUTS_IN_ALL = 10, 50
_SUBJECT_OPTIONS = ["library", "binding", "adapter", "plugin", "expectations"]


class Run:
    testbed: Testbed

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.report = Report.empty()
        self.report.shard = settings.shard
        subject = settings.arguments(*_SUBJECT_OPTIONS, "timeout", "no_monitor")
        self.report.rerun = shlex.join(["tfparity", "run", *subject])
        self.problem = ""
        self.planned: list[Definition] | None = None
        self.size = 0  # with the cases of the other processes
        self._start = time.monotonic()
        self._open = contextlib.ExitStack()
        self._entries: list[Entry] = []
        self._sha256: Future[str] | None = None
        self._answered: set[str] = set()
        self._latest: dict[Target, tuple[Case, Definition]] = {}
        self._has_passed: set[Target] = set()
        self._controls: dict[str, Target] = {}
        self._timeouts = self._timeouts_in_a_row = 0

    def __enter__(self) -> Self:
        return self

    def give_up(self, problem: str) -> None:
        """The report will be incomplete. The first problem is the cause of any others."""
        self.problem = self.problem or problem

    def launch(self) -> None:
        """Returns at once, so that the workers can start while the cases are being found."""
        if self.settings.known_failures:
            self._entries = read_entries(self.settings.known_failures, planning.NAMES)
        self.testbed = self._open.enter_context(Testbed(self.settings))
        self.testbed.launch()

    def plan(self, every: list[Definition], selected: list[Definition]) -> list[Definition]:
        """The cases to run, in order. `selected` are those of `every` that the front has kept."""
        self.testbed.inspect_library()
        if not self.settings.timing:  # beside the cases, since it takes seconds the first time
            self._sha256 = ThreadPoolExecutor().submit(self.testbed.library_sha256)
        self.testbed.find_targets()
        whole = planning.plan(self.report, self.testbed, self._entries, every, selected)
        self.size, self.planned = len(whole), planning.own_part(whole, self.settings)
        return self.planned

    def run_case(self, definition: Definition, body: Body) -> Case:
        target = self.testbed.targets[definition.profile]
        self._charge_late_death(target)
        case = run_case(definition, target, body)
        connection = target.worker.connection
        assert connection
        self._answered |= connection.answered_verbs
        if _is_misfit(case) and self._is_own_mistake(definition, body):
            where = f" ({case.source})" if case.source else ""
            self.give_up(
                f"The case {case.id} went wrong by itself{where}: {case.observed}\n"
                "It does so with the reference binding too. Mend the case, or leave it out with -k."
            )
            case.conclude(Check("case", "", f"the case went wrong: {case.observed}", "absence"))
        self.report.cases.append(self._annotate(case))
        if case.outcome == "passed" and target not in self._has_passed:
            self._has_passed.add(target)  # by now, even a lazy binding has loaded its library
            if any(target.instruments.values()) and not connection.process.end_is_known:
                self.testbed.look_into(target)
        if connection.program.steps:
            self._latest[target] = case, definition
            self._count_timeout(case)
        return case

    def _annotate(self, case: Case) -> Case:
        version = self.testbed.library_version
        entries = self._entries if case.outcome != "passed" else []
        entry = next((entry for entry in entries if entry.excuses(case, version)), None)
        case.known, case.flaky = (entry.reason, entry.flaky) if entry else ("", False)
        if case.is_failure:
            alone = Settings(devices=(case.device,), cases=(case.id,))
            case.rerun = f"{self.report.rerun} {shlex.join(alone.arguments('devices', 'cases'))}"
        return case

    def _charge_late_death(self, target: Target) -> None:
        """A worker that dies between cases does so from what the earlier one left behind."""
        if death := target.worker.death_between_cases():
            if target not in self._latest:
                remedy = "Run the adapter's command by itself to see why."
                raise CannotRun(f"Before its first case, the worker {death.message}.", remedy)
            case, definition = self._latest[target]
            conclude(case, definition, target, death)
            case.findings = [*case.findings, *target.take_findings()]
            self._annotate(case)

    def _is_own_mistake(self, definition: Definition, body: Body) -> bool:
        """Whether the case's code also goes wrong with the reference binding on the wheel.

        If not, or if there is no wheel to tell, it was this run's answers that did not fit.
        """
        if (name := definition.profile) not in self._controls:
            try:
                control = Testbed(Settings(devices=(name,), plugin=self.settings.plugin))
                self._open.enter_context(control).launch()
                control.inspect_library()
                control.find_targets()
            except CannotRun:
                return False
            self._controls[name] = control.targets[name]
        return _is_misfit(run_case(definition, self._controls[name], body))

    def _count_timeout(self, case: Case) -> None:
        listed = (e for e in self._entries if e.is_about(case, self.testbed.library_version))
        if case.outcome == "timeout" and not any(listed):
            self._timeouts += 1
            self._timeouts_in_a_row += 1
        elif case.outcome != "unsupported":
            self._timeouts_in_a_row = 0
        if self._timeouts_in_a_row >= _TIMEOUTS_IN_A_ROW or self._timeouts >= _TIMEOUTS_IN_ALL:
            raise CannotRun(
                f"The run gave up after {self._timeouts} cases had timed out: {case.observed}.",
                "Mend the hang, raise --timeout, or list those cases with outcome=timeout.",
            )

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        try:
            if error:
                raise error
            if self.planned is None or len(self.report.cases) < len(self.planned):
                total = len(self.planned) if self.planned else "its"
                self.give_up(f"The run stopped after {len(self.report.cases)} of {total} cases.")
            self._let_workers_exit()
            if self.report.library and self._sha256:
                self.report.library.sha256 = self._sha256.result()
        except (Exception, KeyboardInterrupt) as cause:
            self.give_up(problem_of(cause))
        with system.on_stop_signals(signal.SIG_IGN), self._open:
            self._finish_report()
        return True

    def close(self) -> None:
        """Stop the workers. It is for a front that wants no report."""
        self._open.close()

    def _let_workers_exit(self) -> None:
        for target in [] if self.problem else self.testbed.targets.values():
            self._charge_late_death(target)
            target.stray_findings += target.take_findings()
            connection = target.worker.connection
            has_worked = (
                target in self._latest and connection and not connection.process.end_is_known
            )
            if (has_worked or target.stray_findings) and (leaving := let_exit(target)).is_failure:
                self.report.cases = worst_of_each([*self.report.cases, self._annotate(leaving)])

    def _finish_report(self) -> None:
        report = self.report
        if report.library:
            tried = [t.instruments for t in self.testbed.targets.values()]
            absent = {name: why for each in tried for name, why in each.items() if why}
            report.instruments = sorted({name for each in tried for name in each} - absent.keys())
            report.left_out |= absent
        report.answered_verbs = sorted(self._answered)
        report.complete, report.problem = not self.problem, self.problem
        report.duration = round(time.monotonic() - self._start, 2)
        report.sort()


def _is_misfit(case: Case) -> bool:
    return case.outcome == "failed" and case.checks[0].kind == "case"
