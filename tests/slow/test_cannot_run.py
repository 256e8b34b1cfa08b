"""Whatever keeps a run from starting ends in status 2 and one message."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from running import REPORT_FILES, ROOT, TFPARITY, compile_library, fake_adapter, run_command

from tfparity.errors import CannotRun
from tfparity.machine.library import find_library

FRAMES = "\tat org.example.Class.method(Class.java:1)\n" * 200
JAVA_TRACE = f"ExceptionInInitializerError\n{FRAMES}Caused by: no libjnitensorflow\n{FRAMES}"


def after_a_green_run(default_run, tmp_path):
    shutil.copytree(default_run.out, tmp_path / "reports/latest")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--library", "nowhere.so"], "nowhere.so does not exist"),
        (["--library", "."], "holds no libtensorflow"),
        (["--library", ""], "--library is empty"),
        (["--library", __file__], "invalid ELF header"),
        (["--device", "gpu"], "gpu is not available. The library is a CPU build"),
        (["--device", "tpu"], "no device profile called tpu"),
        (["--binding", "cobol"], "no binding called cobol"),
        (["--adapter", "no-such-program"], "no-such-program cannot be run"),
        (["--adapter", "'unclosed"], "No closing quotation"),
        (["--adapter", "false"], "exited with status 1"),
        (["--adapter", "yes"], "more output than the size limit allows"),
        (["--timeout", "soon"], "--timeout cannot be soon"),
        (["--timeout", "0"], "--timeout cannot be 0"),
        (["--frobnicate"], "does not understand --frobnicate"),
        (["--known-failures"], "requires an argument"),
        (["--known-failures", os.fsdecode(b"\xff.txt")], ".txt cannot be read"),
        (["-k", "no_case_is_called_this"], "No case matches"),
        (["-k", "and and"], "Wrong expression"),
        (["--case", "eager::nothing"], "no case eager::nothing"),
        (fake_adapter("worker.hello", "exit", "no runtime found"), "| no runtime found"),
        (fake_adapter("worker.hello", "garbage"), "broke the protocol"),
        (fake_adapter("worker.hello", "identity", '{"protocol":99}'), "speaks protocol 99"),
        (fake_adapter("worker.hello", "identity", '{"capabilities":[]}'), "capability tensors"),
        (
            fake_adapter("worker.hello", "identity", '{"capabilities":["tensors","eagre"]}'),
            "'eagre', which is no capability; try eager",
        ),
        (fake_adapter("worker.hello", "exit", JAVA_TRACE), "| Caused by: no libjnitensorflow"),
        (
            fake_adapter("worker.hello", "identity", '{"library_version":"2.3.0"}'),
            "The binding loaded TensorFlow 2.3.0",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_cause_is_named_and_no_green_report_stays(tfparity, default_run, tmp_path, options, phrase):
    after_a_green_run(default_run, tmp_path)

    run = tfparity("run", *options)

    run.assert_could_not_run(phrase)
    assert (run.report["complete"], run.report["cases"]) == (False, [])
    assert phrase in run.report["problem"]
    assert 'errors="1"' in (run.out / "junit.xml").read_text()
    for name in ("summary.md", "report.html"):
        assert "Incomplete" in (run.out / name).read_text()
    assert sorted(path.name for path in run.out.iterdir()) == REPORT_FILES


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_signal_during_the_first_slow_import_leaves_no_green_report(default_run, tmp_path, stop):
    after_a_green_run(default_run, tmp_path)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/typer.py").write_text(f"import signal; signal.raise_signal({int(stop)})")

    run = subprocess.run(
        [TFPARITY, "run"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": "site"},
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    left = [json.loads(file.read_text())["complete"] for file in tmp_path.rglob("report.json")]
    assert (run.returncode, left) == ((-stop, []) if stop == signal.SIGKILL else (2, [False]))


def test_mistyped_merge_leaves_no_green_report(tfparity, default_run, tmp_path):
    after_a_green_run(default_run, tmp_path)

    assert tfparity("merge", "reports/latest", "--bogus", "--out=reports/latest").report["complete"]
    assert not tfparity("merge", "shard", "--bogus", "--out=reports/latest").report["complete"]


def test_help_leaves_the_report_alone(tfparity, default_run, tmp_path):
    after_a_green_run(default_run, tmp_path)

    run = tfparity("run", "--help")

    assert (run.status, "--known-failures" in run.stdout, run.report["complete"]) == (0, True, True)


def test_paths_that_are_not_utf8(tfparity, library, tmp_path):
    odd = tmp_path / os.fsdecode(b"caf\xe9")
    odd.mkdir()
    (odd / "known.txt").touch()
    (odd / "libtensorflow.so").touch()
    options = ["--device=cpu", "--case=tensors::allocated", "--out", odd]

    assert tfparity("run", *options, "--known-failures", odd / "known.txt").status == 0

    refused = tfparity("run", *options, "--library", odd, out=odd)
    refused.assert_could_not_run("is not UTF-8")
    assert refused.report["complete"] is False


def test_truncated_library(tfparity, library, tmp_path):
    with library.open("rb") as whole:
        (tmp_path / "libtensorflow.so").write_bytes(whole.read(2**20))

    tfparity("run", "--library", tmp_path).assert_could_not_run("cannot be loaded")


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        ("int other;", "does not export TF_Version"),
        (
            'const char *TF_Version(void) { return "2.11.1"; }',
            "oldest that tfparity supports is 2.12",
        ),
    ],
    ids=["foreign", "old"],
)
def test_wrong_library(tfparity, tmp_path, compiler, source, phrase):
    wrong = compile_library(compiler, source, tmp_path / "libwrong.so")

    tfparity("run", "--library", wrong).assert_could_not_run(phrase)


@pytest.mark.parametrize("pid", [r"\0", "", ',"pid":1'], ids=["pid", "no pid", "wrong pid"])
def test_binding_that_loads_another_file_of_the_same_version(
    tfparity, library, tf, tmp_path, compiler, pid
):
    source = f'const char *TF_Version(void) {{ return "{tf.version}"; }}'
    asked_for = compile_library(compiler, source, tmp_path / "libtensorflow.so")
    stubborn = tmp_path / "stubborn.sh"
    stubborn.write_text(
        f"export TFPARITY_LIBRARY={library}\n"
        f"sed -u 's|{asked_for}|{library}|' | {sys.executable} -m tfparity.worker"
        f""" | sed -u 's|,"pid":[0-9]*|{pid}|'"""
    )

    run = tfparity("run", "--device", "cpu", "--library", asked_for, "--adapter", f"sh {stubborn}")

    run.assert_could_not_run(f"from {library.parent}", f"not from {asked_for}")


def test_device_that_the_binding_does_not_list(tfparity, compiler):
    _, _, *blind = fake_adapter("context.devices", "result", "{}")

    run = tfparity("run", "--device", "emulated-gpu", *blind)

    run.assert_could_not_run("emulated-gpu is not available", "does not list GPU:0")


def test_unwritable_output_folder(tfparity, tmp_path):
    (tmp_path / "file").touch()

    run = tfparity("run", "--out", "file/reports")

    run.assert_could_not_run("cannot be written to file/reports", "--out")
    assert "Running" not in run.stderr


def test_pytest_gives_the_same_status(tmp_path):
    options = ["--device", "gpu", "--out", tmp_path, "-p", "no:cacheprovider"]

    run = run_command(ROOT, sys.executable, "-m", "pytest", "suites", *options)

    run.assert_could_not_run("gpu is not available")


def test_pytests_usage_error_leaves_no_green_report(default_run, tmp_path):
    after_a_green_run(default_run, tmp_path)
    options = [f"--out={tmp_path}/reports/latest", "--known-failures"]

    run = run_command(ROOT, sys.executable, "-m", "pytest", "suites", *options)

    assert (run.status, list(tmp_path.rglob("*.*"))) == (4, [])


@pytest.mark.parametrize(
    "place",
    [
        "lib/libtensorflow.so.2",
        "libtensorflow.so",
        "tensorflow/libtensorflow_cc.so.2",
        "lib/python3.12/site-packages/tensorflow/libtensorflow_cc.so.2",
    ],
)
def test_library_is_found_in_a_folder(tmp_path, place):
    library = tmp_path / "a [b]" / place
    library.parent.mkdir(parents=True)
    library.touch()
    library.with_name("libtensorflow_framework.so.2").touch()

    assert find_library(tmp_path / "a [b]") == library


def test_no_library_at_all(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)

    with pytest.raises(CannotRun, match="cpu extra"):
        find_library(None)
