"""An installed tfparity is whole, and keeps out of the project that it is run in."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from running import ROOT, run_command

SOURCES = ["harness", "suites", "fixtures", "docs", "pyproject.toml", "README.md", ".gitignore"]
HOSTILE_PROJECT = {
    "conftest.py": "raise SystemExit('the user conftest was loaded')",
    "pytest.ini": "[pytest]\naddopts = --no-such-option\npython_functions = check_*\n",
    "numpy.py": "raise SystemExit('a user file shadowed an import')",
    "suites/__init__.py": "raise SystemExit('a user package shadowed the suites')",
}


def call(*command, cwd=None):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True, capture_output=True)


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    folder.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            built = shutil.ignore_patterns("__pycache__", "target", "bin", "obj")
            shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=built)
        else:
            shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(params=["wheel from the sdist of a clone without symlinks", "git URL"])
def wheel(request, clone, tmp_path):
    source = clone
    if request.param == "git URL":
        git = [
            request.getfixturevalue("git"),
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.org",
        ]
        for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
            call(*git, *step, cwd=clone)
        source = f"git+{clone.as_uri()}"
    else:
        for name in ("suites", "fixtures"):  # as git writes a symlink on Windows
            (clone / "harness/tfparity" / name).unlink()
            (clone / "harness/tfparity" / name).write_text(f"../../{name}")
        call(sys.executable, "-m", "hatchling", "build", "-t", "sdist", cwd=clone)
        [source] = (clone / "dist").iterdir()
    options = ["--no-deps", "--no-build-isolation", "--no-cache-dir", "-w", tmp_path / "wheels"]
    call(sys.executable, "-m", "pip", "wheel", *options, source)
    [built] = (tmp_path / "wheels").iterdir()
    return built


def test_installed_run_inside_another_project(wheel, tmp_path, default_run):
    environment = tmp_path / "venv"
    venv.create(environment)
    python = environment / "bin/python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    [site] = environment.glob("lib/*/site-packages")
    assert sorted(path.name.partition("-")[0] for path in site.iterdir()) == ["tfparity"] * 2
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    project = tmp_path / "project"
    (project / "suites").mkdir(parents=True)
    for name, text in HOSTILE_PROJECT.items():
        (project / name).write_text(text)

    hostile = {"PYTEST_ADDOPTS": "--no-such-option", "PYTEST_PLUGINS": "no_such_plugin"}
    run = run_command(project, environment / "bin/tfparity", "run", "--shard=1/9", env=hostile)

    assert run.status == 0, run.stdout + run.stderr
    assert run.outcomes.items() <= default_run.outcomes.items()
    assert run.report["devices"] == default_run.report["devices"]  # with the size of each suite
    assert {path.name for path in project.iterdir()} == {
        *("conftest.py", "pytest.ini", "numpy.py", "suites", "reports")
    }


def test_users_own_pytest_sees_nothing_of_it(tmp_path):
    shown = run_command(tmp_path, sys.executable, "-m", "pytest", "--help")

    assert (shown.status, "--library" in shown.stdout) == (0, False)
