"""A worker that breaks costs one case, and an interrupted run says so."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from running import TFPARITY, cases, fake_adapter, run_cases

# Only the second of these reads a policy.
BEFORE, VICTIM, AFTER = (
    f"placement::{c}" for c in ("devices_listed", "default_policy", "new_handle")
)
EXIT = "worker_exit::with_live_objects"
THREE = ["--case", BEFORE, "--case", VICTIM, "--case", AFTER]


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(") ")[2][0] != "Z"


@pytest.mark.parametrize(
    ("script", "outcome", "phrase"),
    [
        (["crash"], "crashed", "killed by SIGSEGV during context.policy"),
        (["exit"], "crashed", "exited with status 3"),
        (["hang"], "timeout", "no answer to context.policy within 3 s"),
        (["garbage"], "crashed", "broke the protocol"),
        (["half_a_reply"], "crashed", "exited with status 0"),
        (["flood"], "crashed", "size limit"),
        (["wrong_id"], "crashed", "has id"),
        (["result", "[1]"], "crashed", "Expected `str`, got `array`"),
        (["error", "out of luck"], "failed", "out of luck"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_costs_one_case(tfparity, script, outcome, phrase):
    run = tfparity("run", *fake_adapter("context.policy", *script), *THREE, "--timeout", "3")

    assert run.outcomes == {
        (BEFORE, "cpu"): "passed",
        (VICTIM, "cpu"): outcome,
        (AFTER, "cpu"): "passed",
    }
    assert phrase in run.not_passed[0]["observed"]
    assert (run.status, run.report["complete"]) == (1, True)


def test_crash_comes_with_the_end_of_stderr(tfparity):
    run = tfparity("run", *fake_adapter("context.policy", "crash", "double free"), *THREE)

    assert run.not_passed[0]["log"].endswith("double free")
    assert "| double free" in run.stdout


def test_crash_while_releasing_is_charged_to_its_case(tfparity):
    run = tfparity("run", *fake_adapter("worker.reset", "crash"), *THREE)

    assert [case["observed"][-12:] for case in run.not_passed] == ["worker.reset"] * 3


def test_crash_just_after_the_reset_is_charged_to_its_case(tfparity):
    run = tfparity("run", *fake_adapter("worker.reset", "crash_after", "context.policy"), *THREE)

    [case] = run.not_passed
    assert (run.status, case["id"], case["outcome"]) == (1, VICTIM, "crashed")
    assert case["observed"].endswith("SIGSEGV just after worker.reset")


def test_crash_on_the_way_out_is_neither_lost_nor_a_mere_failure(tfparity, tmp_path):
    (tmp_path / "known.txt").write_text(f"{EXIT}  # exits with status 3\n")

    def run(*script, selection=(VICTIM, EXIT)):
        adapter = fake_adapter("worker.hello", *script)
        return tfparity("run", *adapter, *cases(*selection), "--known-failures=known.txt")

    assert run("exit_status", 3).status == 0
    assert run("crash_at_exit").outcomes[EXIT, "cpu"] == "crashed"
    unasked = run("crash_at_exit", selection=[VICTIM])
    assert (unasked.status, unasked.outcomes) == (
        1,
        {(VICTIM, "cpu"): "passed", (EXIT, "cpu"): "crashed"},
    )
    assert tfparity("doctor", *fake_adapter("worker.hello", "exit_status", 3)).status == 1


def test_worker_that_makes_its_pipes_non_blocking(tfparity):
    case = "leaks::copy[closed]"  # its next request is larger than a pipe holds

    run = tfparity("run", *fake_adapter("binding.context", "non_blocking"), "--case", case)

    assert (run.outcomes, "Traceback" in run.stderr) == ({(case, "cpu"): "crashed"}, False)


def test_crash_before_the_first_case_is_not_lost(tfparity, tmp_path, compiler):
    _, _, *adapter = fake_adapter("context.devices", "crash_once", tmp_path / "crashed")

    run = tfparity("run", *adapter, "--case", VICTIM)

    run.assert_could_not_run("Outside any case", "SIGSEGV during context.devices")


@pytest.mark.parametrize(("action", "outcome"), [("crash", "crashed"), ("fault", "failed")])
def test_breakage_is_not_the_refusal_that_a_case_expects(tfparity, action, outcome):
    case = "ownership::dimension_out_of_range[tensor-2]"

    run = tfparity("run", *fake_adapter("tensor.dim", action, "oops"), "--case", case)

    assert run.outcomes == {(case, "cpu"): outcome}
    assert run.not_passed[0]["expected"] == "refused"


def test_unsupported_reset_does_not_hide_a_failure(tmp_path):
    source = "def test_wrong(binding): assert binding.status().code == 1"

    run = run_cases(tmp_path, source, *fake_adapter("worker.reset", "unsupported", "no"))

    assert run.outcomes == {("mine::wrong", "cpu"): "failed"}


@pytest.mark.parametrize(("ending", "outcome"), [("exit", "crashed"), ("hang", "timeout")])
def test_grandchild_that_holds_the_pipes_changes_nothing(tfparity, ending, outcome):
    run = tfparity("run", *fake_adapter("context.policy", "orphan", ending), *THREE, "--timeout=2")

    [case] = run.not_passed
    assert (case["id"], case["outcome"]) == (VICTIM, outcome)
    assert case["duration"] < 15  # the grandchild lives for 20 s


def test_adapter_that_hangs_on_every_case_is_given_up(tfparity):
    run = tfparity("run", *fake_adapter("binding", "hang"), "--timeout=0.1", "-n", "1")

    run.assert_could_not_run("gave up after 10 cases had timed out")
    assert list(run.outcomes.values()) == ["timeout"] * 10


def test_what_a_worker_prints_is_kept_within_bounds(tfparity):
    run = tfparity("run", *fake_adapter("context.policy", "shout"), "--case", VICTIM)

    [case] = run.not_passed
    assert int(case["observed"].split()[-2]) < 2**20
    assert 0 < len(case["log"]) < 5000


def test_stray_prints_change_nothing(tfparity):
    run = tfparity("run", *fake_adapter("*", "babble"), *THREE)

    assert (run.status, run.not_passed) == (0, [])


def test_worker_that_cannot_restart_ends_the_run(tfparity, tmp_path):
    run = tfparity("run", *fake_adapter("context.policy", "crash_for_good", tmp_path / "x"), *THREE)

    run.assert_could_not_run("gone for good")
    assert (sorted(run.outcomes.values()), run.report["complete"]) == (["crashed", "passed"], False)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
@pytest.mark.parametrize(
    ("verb", "options", "finished"),
    [("context.policy", [], 1), ("worker.hello", [], 0), ("context.policy", ["-n1"], 1)],
)
def test_interrupt_leaves_an_incomplete_report_and_no_process(
    tmp_path, stop, verb, options, finished
):
    pids = tmp_path / "pids"
    run = subprocess.Popen(
        [TFPARITY, "run", *fake_adapter(verb, "hang", pids), *THREE, *options, "--out", tmp_path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (pids.exists() and (tmp_path / "summary.md").exists()):
        assert run.poll() is None
        time.sleep(0.02)
    # Were it killed outright now, this is what would be left.
    assert json.loads((tmp_path / "report.json").read_text())["complete"] is False

    run.send_signal(stop)
    _, stderr = run.communicate(timeout=20)

    report = json.loads((tmp_path / "report.json").read_text())
    assert (run.returncode, report["complete"], len(report["cases"])) == (2, False, finished)
    assert "interrupted" in stderr
    assert "Traceback" not in stderr
    assert [pid for pid in pids.read_text().split() if is_running(pid)] == []
