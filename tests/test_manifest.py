"""An adapter's manifest, as `--adapter` takes it."""

import json
import sys

import pytest
from running import ROOT, cases

from tfparity.errors import CannotRun
from tfparity.manifest import manifest_of
from tfparity.settings import Settings

COMMAND = 'command = ["run"]\n'


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "Ann's adapter").mkdir()
    return folder


def write(folder, **keys):
    lines = (f"{key.replace('_', '-')} = {json.dumps(value)}\n" for key, value in keys.items())
    (folder / "adapter.toml").write_text("".join(lines))


def test_it_is_built_once_and_run_in_its_folder(tfparity, folder):
    source = ROOT / "tests/fake_adapter.py"
    build = f'echo "$TFPARITY_PREFIX:$TFPARITY_LIBRARY" >> builds && cp "{source}" built.py'
    command = [sys.executable, "built.py", "binding.allocate", "error", "no"]
    write(folder, build=["sh", "-c", build], command=command, known_failures="known.txt")
    (folder / "known.txt").write_text("tensors::allocated  # it cannot\n")
    chosen = cases("tensors::allocated", "worker_exit::with_live_objects")

    run = tfparity("run", "--adapter", folder.name, "--device=cpu", "-n2", *chosen)

    assert (run.status, [case["known"] for case in run.not_passed]) == (0, ["it cannot"])
    [paths] = (folder / "builds").read_text().split()
    assert "prefix" in paths
    assert paths.endswith(f":{run.report['library']['path']}")


def test_failed_build_is_named_and_leaves_no_green_report(tfparity, folder):
    write(folder, build=["sh", "-c", "echo a type error; exit 3"], binding="reference")

    run = tfparity("run", "--adapter", folder)

    run.assert_could_not_run("a type error", "The adapter's build", "status 3")
    assert not run.report["complete"]


def test_build_may_fetch_the_library(tfparity, folder, library):
    write(folder, build=["ln", "-s", str(library), "lib.so"], library="lib.so", binding="reference")

    doctor = tfparity("doctor", "--adapter", folder, "--library=absent", "--device=cpu")
    doctor.assert_could_not_run("absent")
    run = tfparity("run", "--adapter", folder, "--device=cpu", *cases("tensors::allocated"))
    assert (run.status, (folder / "lib.so").exists()) == (0, True)


def test_typed_options_come_before_its_defaults(folder):
    write(folder, command=["run"], timeout=120, known_failures="known.txt")
    untyped = {"adapter": str(folder), "timeout": None, "known_failures": None}

    plain, typed = Settings.read(untyped), Settings.read(untyped | {"timeout": "5"})

    assert (plain.timeout, plain.known_failures, typed.timeout) == (120, folder / "known.txt", 5)


def test_rerun_keeps_a_typed_option_that_has_the_usual_value(folder):
    write(folder, command=["run"], timeout=120)

    settings = Settings.read({"adapter": str(folder), "timeout": "30"})

    assert settings.arguments("timeout") == ["--timeout", "30.0"]


def test_paths_may_start_at_home(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(folder, command=["~/run"], library="~/lib", known_failures="~/known.txt")

    manifest = manifest_of(f"~/{folder.name}")

    found = [*manifest.command, str(manifest.library), manifest.options["known_failures"]]
    assert found == [str(tmp_path / name) for name in ("run", "lib", "known.txt")]


def test_as_windows_saves_it(folder):
    (folder / "adapter.toml").write_bytes(b'\xef\xbb\xbfcommand = ["bin/run", "a b"]\r\n')

    manifest = manifest_of(str(folder / "adapter.toml"))

    assert manifest.command == [str(folder / "bin/run"), "a b"]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "either `command` or `binding`"),
        (COMMAND + 'binding = "tensorflow"', "either `command` or `binding`"),
        ('command = "cargo run"', "Expected `array | null`, got `str` - at `$.command`"),
        ("command = []", "$.command"),
        (COMMAND + 'known_failures = "x"', "unknown field `known_failures`"),
        ("command = [", "is not a manifest"),
        (None, "has no adapter.toml"),
    ],
)
def test_mistake_is_named(folder, text, phrase):
    if text is not None:
        (folder / "adapter.toml").write_text(text)

    with pytest.raises(CannotRun) as raised:
        manifest_of(str(folder))

    assert phrase in raised.value.cause


@pytest.mark.parametrize(
    "command", ["./my-adapter", "python serve.py x.toml", "x" * 5000, "~no-user/x"]
)
def test_command_is_no_manifest(command):
    assert manifest_of(command) is None
