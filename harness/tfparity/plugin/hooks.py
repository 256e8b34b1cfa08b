"""What `pytest suites` loads: the options of `tfparity run`, and the same run."""

import contextlib
import dataclasses
import signal
from pathlib import Path

import pytest

from .. import out_folder, system
from ..errors import CannotRun, problem_of
from ..render.giving_up import give_up
from ..running.run import Run
from ..settings import OPTIONS, Settings
from .front import Front
from .reporting import run_and_report

pytest_plugins = ["tfparity.cases.fixtures"]
_ONLY_LOOKING = {
    "-h",
    "--help",
    "-V",
    "--version",
    "--markers",
    "--fixtures",
    "--co",
    "--collect-only",
}
_PYTESTS_OWN = {"keyword": "keyword", "processes": "numprocesses"}


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    for name, option in OPTIONS.items():
        if name not in _PYTESTS_OWN:
            how = {"action": "append" if option.repeatable else "store", "metavar": option.metavar}
            how = how if option.metavar else {"action": "store_true"}
            group = parser.getgroup("tfparity")
            group.addoption(option.flag, dest=f"tfparity_{name}", help=option.help, **how)
    config = pluginmanager.get_plugin("pytestconfig")
    assert isinstance(config, pytest.Config)
    if not _ONLY_LOOKING & {*(arguments := config.invocation_params.args)}:
        out_folder.withdraw("run", arguments)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    option = config.option
    if option.help or option.version or option.markers or option.showfixtures:
        return None

    def run_cases(runs: list[Run]) -> None:
        config.pluginmanager.register(Front(runs))
        config.pluginmanager.get_plugin("main").pytest_cmdline_main(config)  # type: ignore[union-attr]

    with system.on_stop_signals(signal.default_int_handler):
        try:
            if not option.collectonly:
                return run_and_report(_settings(config), run_cases)
            with contextlib.closing(Run(_settings(config))) as run:
                run.launch()
                run_cases([run])
            if run.problem:
                raise CannotRun(run.problem)
            return 0
        except (CannotRun, KeyboardInterrupt) as error:
            arguments = config.invocation_params.args
            out = None if option.collectonly else out_folder.withdraw("run", arguments)
            return give_up(problem_of(error), "run", out)


def _settings(config: pytest.Config) -> Settings:
    given = {n: vars(config.option).get(_PYTESTS_OWN.get(n, f"tfparity_{n}")) for n in OPTIONS}
    given["processes"] = str(given["processes"] or 0)  # pytest's own run, unless -n is given
    option = vars(config.option)
    narrowing = [path for path in config.args if not Path(path).is_dir()]
    for name in ("ignore", "ignore_glob", "deselect"):
        narrowing += [f"--{name.replace('_', '-')}={value}" for value in option[name] or ()]
    narrowing += [f"-m {option['markexpr']}"] if option["markexpr"] else []
    narrowing += ["--lf"] if option.get("lf") else []
    settings = Settings.read(given)
    if settings.process_count > 1 and any(map(option.get, ("xmlpath", "lf", "maxfail", "usepdb"))):
        cause = "With -n the run is tfparity's own, which has no --junitxml, --lf, -x or --pdb."
        raise CannotRun(cause, "Leave -n out.")
    return dataclasses.replace(settings, paths=tuple(config.args), narrowing=tuple(narrowing))
