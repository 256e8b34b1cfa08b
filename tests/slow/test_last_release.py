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
    """Its reference binding had these, and its worker a fault at a verb that it does not know."""
    some_ops = "not op_grid:: or -MatMul- or -Identity-"  # the others send the same verbs

    run = tfparity("run", *adapter(release, "-m", "tfparity.worker"), "-k", some_ops)

    assert run.report["binding"]["version"] == "0.1.0"
    causes = {
        "eager::unplaced_op_follows_each_variable": "INVALID_ARGUMENT",  # it reused eager ops
        "derivatives::input_that_is_cut_off": "SIGSEGV during graph.gradients",
        "boundaries_arrays::shape_into_the_library": "maximum supported dimension",
        "leaks::results_that_are_not_taken": "KeyError: 'session.run_twice'",
        "temporaries::": "KeyError: 'worker.give_up'",
        "tensors::all_kernels": "KeyError: 'binding.all_kernels'",
    }
    unexplained = [
        case["id"]
        for case in run.not_passed
        if case["outcome"] != "unsupported"
        and not any(
            case["id"].startswith(s) and why in case["observed"] for s, why in causes.items()
        )
    ]
    assert unexplained == []
    assert list(run.outcomes.values()).count("passed") > 2000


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
