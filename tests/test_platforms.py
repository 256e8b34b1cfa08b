"""Arm, macOS and Windows, as far as Linux can stand in. The layouts are the real wheels'."""

import os
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from running import ROOT

from tfparity import system
from tfparity.client.process import Crashed, Process
from tfparity.errors import CannotRun
from tfparity.machine.library import find_frameworks, find_headers, find_library
from tfparity.machine.prefix import prefix_environment
from tfparity.settings import Settings
from tfparity.testbed import starting

# The platform, what the prefix must hold, and the wheel's other files.
WHEELS = {
    "Linux": (
        "linux",
        {
            "libtensorflow.so": "libtensorflow_cc.so.2",
            "libtensorflow_framework.so": "libtensorflow_framework.so.2",
        },
        ["python/_pywrap_tensorflow_internal.so", "python/lib_pywrap_tensorflow_common.so"],
    ),
    "macOS": (
        "darwin",
        {
            "libtensorflow.dylib": "libtensorflow_cc.2.dylib",
            "libtensorflow_framework.dylib": "libtensorflow_framework.2.dylib",
        },
        ["python/_pywrap_tensorflow_internal.so", "python/lib_pywrap_tensorflow_common.dylib"],
    ),
    "Windows, 2.19": (
        "win32",
        {
            "tensorflow.dll": "python/_pywrap_tensorflow_internal.pyd",
            "tensorflow.lib": "python/_pywrap_tensorflow_internal.lib",
        },
        [],
    ),
    "Windows, from 2.20": (
        "win32",
        {
            "tensorflow.dll": "python/_pywrap_tensorflow_common.dll",
            "tensorflow.lib": "python/_pywrap_tensorflow_common.dll.if.lib",
        },
        [
            "python/_pywrap_tensorflow_internal.pyd",
            "tensorflow_cc.2.dll",
            "tensorflow_framework.2.dll",
        ],
    ),
}


class Wheel:
    """Installed in a virtual environment. Each file holds its own name."""

    def __init__(self, environment, platform, wanted, others):
        self.environment, self.platform, self.wanted = environment, platform, wanted
        site = "Lib" if platform == "win32" else "lib/python3.11"
        self.package = environment / site / "site-packages/tensorflow"
        self.library = self.package / next(iter(wanted.values()))
        for name in [*wanted.values(), *others, "include/tensorflow/c/c_api.h"]:
            (self.package / name).parent.mkdir(parents=True, exist_ok=True)
            (self.package / name).write_text(name)


@pytest.fixture(params=WHEELS)
def wheel(request, tmp_path, monkeypatch):
    wheel = Wheel(tmp_path / "venv", *WHEELS[request.param])
    name, variable = system.LOADERS[wheel.platform]
    monkeypatch.setattr(system, "SHARED_NAME", name)
    monkeypatch.setattr(system, "LOADER_PATH", variable)
    monkeypatch.setattr("tfparity.machine.library._installed_wheel", lambda: wheel.package)
    return wheel


def refuse(*_, **__):
    raise PermissionError(1, "A required privilege is not held by the client")


def files_of(environment):
    folder = Path(environment["TFPARITY_PREFIX"], "lib")
    return {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}


@pytest.mark.parametrize(
    ("machine", "package"),
    [
        ("x86_64", "tensorflow-cpu"),
        ("AMD64", "tensorflow-cpu"),
        ("aarch64", "tensorflow"),
        ("arm64", "tensorflow"),
    ],
)
def test_cpu_extra_names_the_one_wheel_that_the_machine_has(machine, package):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extra = map(Requirement, project["optional-dependencies"]["cpu"])

    named = [need.name for need in extra if need.marker.evaluate({"platform_machine": machine})]

    assert named == [package]


def test_wheels_library_and_headers_are_found(wheel):
    places = [None, wheel.environment, wheel.package.parent, wheel.package, wheel.library.parent]

    assert [find_library(place) for place in places] == [wheel.library] * len(places)
    assert find_headers(wheel.library) == wheel.package / "include"


def test_framework_is_of_the_librarys_own_platform(tmp_path):
    linux, macos = (
        tmp_path / f"libtensorflow_framework.{ending}" for ending in ("so.2", "2.dylib")
    )
    linux.touch()
    macos.touch()

    assert find_frameworks(tmp_path / "libtensorflow.so.2") == [linux]
    assert find_frameworks(tmp_path / "libtensorflow.2.dylib") == [macos]
    assert find_frameworks(tmp_path / "tensorflow.dll") == []


@pytest.mark.parametrize("refused", [[], ["symlink_to"], ["symlink_to", "hardlink_to"]], ids=str)
def test_prefix_has_the_platforms_names_whichever_links_are_allowed(wheel, refused, monkeypatch):
    for method in refused:
        monkeypatch.setattr(Path, method, refuse)

    environment = prefix_environment(wheel.library)

    lib = Path(environment["TFPARITY_PREFIX"], "lib")
    searched = environment[system.LOADER_PATH].split(os.pathsep)
    assert files_of(environment) == wheel.wanted
    assert searched[:2] == [str(lib), str(wheel.library.parent)]
    assert Path(environment["CPATH"].split(os.pathsep)[0], "tensorflow/c/c_api.h").exists()
    assert ("-ltensorflow_framework" in environment["CGO_LDFLAGS"]) == (wheel.platform != "win32")
    if wheel.platform == "win32":
        assert searched[-1] == sys.base_prefix
        assert environment["LIB"].startswith(str(lib))


def test_pkg_config_file_names_a_path_that_the_locale_cannot_spell(tmp_path):
    wheel = Wheel(tmp_path / os.fsdecode(b"caf\xe9"), *WHEELS["Linux"])

    folder = prefix_environment(wheel.library)["PKG_CONFIG_PATH"].split(os.pathsep)[0]

    assert os.fsencode(wheel.package / "include") in Path(folder, "tensorflow.pc").read_bytes()


def test_copied_prefix_follows_a_rebuilt_library(wheel, monkeypatch):
    monkeypatch.setattr(Path, "symlink_to", refuse)
    first = prefix_environment(wheel.library)
    assert prefix_environment(wheel.library) == first

    wheel.library.unlink()
    wheel.library.write_text("rebuilt")

    assert "rebuilt" in files_of(prefix_environment(wheel.library)).values()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r".\bin\adapter.exe", [r".\bin\adapter.exe"]),
        (r'"C:\Program Files\java.exe" -cp a\b;c', [r"C:\Program Files\java.exe", "-cp", r"a\b;c"]),
        (r"""run "C:\O'Brien\" \\host\share""", ["run", "C:\\O'Brien\\", r"\\host\share"]),
        ("run 'a b' --in=C#\\", ["run", "a b", "--in=C#\\"]),
    ],
)
def test_adapter_keeps_its_backslashes_on_windows(line, words, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")

    assert starting.Testbed(Settings.read({"adapter": line}))._command == words


def test_unclosed_quote_is_refused_on_windows_too(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")

    with pytest.raises(CannotRun, match="No closing quotation"):
        Settings.read({"adapter": r'"C:\my adapter'})


def test_a_workers_end_is_seen_without_set_blocking(monkeypatch):
    """Windows lacks it before Python 3.12."""
    monkeypatch.delattr(os, "set_blocking")
    worker = Process([sys.executable, "-Sc", ""], None, os.environ, bytes)

    with pytest.raises(Crashed, match="exited with status 0"):
        worker.receive()
    worker.close()


@given(st.lists(st.text("a \\'\"#\n")))
def test_adapter_is_split_as_by_a_shell_elsewhere(words):
    assert system.split_command(shlex.join(words) + r" a\ b") == [*words, "a b"]
