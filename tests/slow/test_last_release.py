"""What users made with the last release, and what it stored, still works."""

import shlex
import subprocess
import sys

import pytest
from running import ROOT, cases, run_command

RELEASE = "38511e9"
CRASHES, PASSES = "placement::default_policy", "placement::new_handle"


@pytest.fixture(scope="module")
def release(tmp_path_factory, git):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run([git, "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def adapter(release, *arguments):
    command = ["env", f"PYTHONPATH={release}/harness", sys.executable, "-P", *map(str, arguments)]
    return ["--adapter", shlex.join(command)]


def test_its_worker_fails_only_the_cases_of_its_own_faults(tfparity, release, compiler):
    """It reuses eager ops, and it has a fault at a verb that it does not know."""
    run = tfparity("run", *adapter(release, "-m", "tfparity.worker"))

    assert run.report["binding"]["version"] == "0.1.0"
    observed = {case["id"].partition("[")[0]: case["observed"] for case in run.not_passed}
    assert "INVALID_ARGUMENT" in observed.pop("eager::unplaced_op_follows_each_variable")
    assert "KeyError: 'session.run_twice'" in observed.pop("leaks::results_that_are_not_taken")
    assert {name.partition("::")[0] for name in observed} == {"temporaries"}
    assert all("KeyError: 'worker.give_up'" in text for text in observed.values())


def test_its_files_keep_their_verdict_and_are_upgraded(tfparity, release, tmp_path):
    (known := tmp_path / "known.txt").write_text(f"{CRASHES}  # ours\n")
    faulty = adapter(release, release / "tests/fake_adapter.py", "context.policy", "crash")
    options = ["run", *faulty, *cases(CRASHES, PASSES), "--known-failures=known.txt"]
    old = [sys.executable, "-c", "from tfparity.cli import app; app()"]
    for shard in "12":
        stored = [*options, f"--shard={shard}/2", f"--out={shard}"]
        run_command(tmp_path, *old, *stored, env={"PYTHONPATH": f"{release}/harness"})

    merged = tfparity("merge", "1", "2", "--out=old", out="old")
    assert (merged.status, merged.report["tfparity"]) == (0, "0.1.0")
    assert tfparity(*options).status == 1
    assert tfparity("diff", "old", "reports/latest").status == 0

    tfparity("repair", "--add", "known.txt", "reports/latest")
    assert known.read_text() == f"{CRASHES} outcome=crashed  # ours\n"
    assert tfparity(*options).status == 0
