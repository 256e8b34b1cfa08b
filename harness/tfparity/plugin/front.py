"""The hooks that hand pytest's items to runs, and their results back to pytest."""

import contextlib
import functools
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ..cases.marks import MARKS
from ..errors import CannotRun, problem_of
from ..judging.definition import Definition
from ..render.progress import progress
from ..render.text import finding_lines
from ..results.case import Case
from ..running.run import Run
from . import collection
from .asserts import Importer
from .calling import carry_out


class Front:
    """Each case runs once for each of `runs`. Only a comparison of benchmarks has two."""

    def __init__(self, runs: list[Run], shows_progress: bool = False) -> None:
        self._runs, self._shows_progress = runs, shows_progress
        self._importer = Importer()
        self._order: Iterator[Definition] = iter(())
        self._plans: dict[Run, set[Definition]] = {}
        self._advance: Callable[[], None] = lambda: None

    def _give_up(self, problem: str) -> None:
        for run in self._runs:
            run.give_up(problem)

    @contextlib.contextmanager
    def _or_stop(self) -> Iterator[None]:
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, pytest.UsageError):
                error = CannotRun(str(error), "Write it as for pytest.")
            self._give_up(problem_of(error))
            pytest.exit("tfparity cannot go on", returncode=2)

    def pytest_configure(self, config: pytest.Config) -> None:
        for mark, meaning in MARKS.items():
            config.addinivalue_line("markers", f"{mark}: {meaning}")

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        with self._importer:
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path) -> None:
        self._importer.folders.add(module_path.parent)

    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        collection.generate(metafunc, [p.name for p in self._runs[0].testbed.candidates])

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._give_up(f"{report.nodeid} cannot be loaded:\n{report.longreprtext}")

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[Any]
    ) -> Generator[None]:
        testbed, keyword = self._runs[0].testbed, self._runs[0].settings.keyword
        variants_of = functools.cache(lambda make: list(make(testbed.registry)))
        config.option.keyword = ""  # an item may have many cases, so it cannot be left to pytest
        with self._or_stop():
            every = {case: item for item in items for case in collection.define(item, variants_of)}
            yield  # pytest applies -m and the like
            kept = {*items}
            selected = collection.chosen_by(keyword, {c: i for c, i in every.items() if i in kept})
            plans = [run.plan([*every], selected) for run in self._runs]
        self._plans = {run: {*plan} for run, plan in zip(self._runs, plans, strict=True)}
        planned = dict.fromkeys(case for plan in plans for case in plan)
        self._order = iter(planned)
        items[:] = [every[case] for case in planned]  # an item comes once for each of its cases
        if config.option.collectonly:
            items[:] = dict.fromkeys(items)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        run, own = self._runs[0], len(session.items)
        is_first = run.settings.part[0] == 0  # it speaks for the others, which keep pace with it
        total = run.size if self._shows_progress and is_first else 0
        with progress(total, "cases", step=total / max(own, 1)) as self._advance:
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Function, nextitem: pytest.Item | None) -> bool:
        definition = next(self._order)
        for run in self._runs:
            if definition in self._plans[run]:
                with self._or_stop():
                    case = run.run_case(definition, lambda _: carry_out(item))
                if item.config.pluginmanager.has_plugin("terminalreporter"):
                    _log(item, collection.node_name(item, definition), case)
        # Its file's fixtures too, if it is the last there. It may not have been carried out.
        runner: Any = item.config.pluginmanager.get_plugin("runner")
        runner.pytest_runtest_teardown(item, nextitem)
        self._advance()
        return True

    def pytest_keyboard_interrupt(self) -> None:
        self._give_up(problem_of(KeyboardInterrupt()))

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self._give_up(problem_of(excinfo.value))
        return True


def _log(item: pytest.Item, name: str, case: Case) -> None:
    """For `pytest suites`. What is not a pass and fails nothing is shown as a skip."""
    nodeid, location = item.nodeid.removesuffix(item.name) + name, (*item.location[:2], name)
    report = functools.partial(pytest.TestReport, nodeid, location, {})
    if case.outcome == "passed":
        call = report("passed", None, "call")
    elif case.is_failure and not case.known:
        told = [case.complaint, case.source, case.calls, finding_lines(case), case.log]
        call = report("failed", "\n".join(filter(None, told)), "call")
    else:
        why = f"{case.outcome}: {case.known or case.observed}"
        call = report("skipped", (str(item.path), (item.location[1] or 0) + 1, why), "call")
    call.duration = case.duration
    item.ihook.pytest_runtest_logstart(nodeid=nodeid, location=location)
    item.ihook.pytest_runtest_logreport(report=call)
    item.ihook.pytest_runtest_logreport(report=report("passed", None, "teardown"))
    item.ihook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
