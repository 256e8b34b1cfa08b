"""`tfparity watch`, as users run it."""

import os
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from running import TFPARITY, Finished
from watching import FAULTY, watch_json

GREEN = '{"complete": true, "findings": []}'


def test_finding_in_a_child_fails_a_command_that_succeeds(tfparity, built, tmp_path):
    """And what a program says stays text."""
    program = tmp_path / "<b>\x1b[31m"
    program.write_bytes(built("opened").read_bytes())
    program.chmod(0o755)
    script = 'echo mine; "$0" libtensorflow.so; true'

    done = tfparity("watch", "--", "sh", "-c", script, program, env=FAULTY)

    [found] = watch_json(done)["findings"]
    page = (done.out / "watch.html").read_text()
    [failure] = ElementTree.parse(done.out / "junit.xml").iter("failure")
    assert (done.status, done.stdout) == (1, "mine\n")
    assert (found["kind"], found["symbol"]) == ("double-delete", "TF_DeleteBuffer")
    assert "Failed: 1 finding; the command succeeded" in done.stderr
    assert "opened.c:" in failure.text
    assert "opened.c:" in page
    assert "<b>" not in page
    assert "\x1b" not in page + done.stderr


def test_known_finding_passes_and_a_stale_entry_is_named(tfparity, built, tmp_path):
    (tmp_path / "known").write_text("short-buffer::*  # on purpose\nleak::TF_NewGraph  # mended\n")

    done = tfparity("watch", "--known-failures", "known", "--", built("short_buffer"), env=FAULTY)

    assert done.status == 0
    assert [found["known"] for found in watch_json(done)["findings"]] == ["on purpose"] * 2
    assert "Stale: leak::TF_NewGraph" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--", "true"], "No call of the C API was seen"),
        ([], "no command"),
        (["--", "no-such-command"], "cannot be started"),
        (["--devise", "x", "--out", ".", "--", "true"], "no option --devise"),
        (["--device", "gpu", "--", "true"], "no device 'gpu'"),
        (["--pause", "nan", "--", "true"], "--pause cannot be"),
    ],
)
def test_watch_that_cannot_run_leaves_no_green_result(tfparity, tmp_path, arguments, phrase):
    (tmp_path / "watch.json").write_text(GREEN)

    done = tfparity("watch", "--out", ".", *arguments, out=".")

    done.assert_could_not_run(phrase)
    assert phrase in watch_json(done)["problems"][0]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_interrupted_watch_leaves_no_green_result(tmp_path, compiler, ending):
    (tmp_path / "watch.json").write_text(GREEN)
    command = [TFPARITY, "watch", "--out", tmp_path, "--", "sh", "-c", "echo started; read line"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    with subprocess.Popen(command, env={**os.environ, "TMPDIR": tmp_path}, **pipes) as watch:
        watch.stdout.readline()
        watch.send_signal(ending)
        status = watch.wait()

    assert status in (2, -signal.SIGKILL)
    assert watch_json(Finished(status, "", "", tmp_path))["complete"] is False
