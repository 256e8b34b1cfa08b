"""Shards and -n give the result of a single run."""

import sys

import pytest
from running import ROOT, fake_adapter, run_command

SOME = ["-k", "eager:: or ownership:: or worker_exit::"]


def timeless(run):
    cases = [{**case, "duration": 0} for case in run.report["cases"]]
    return {**run.report, "started": "", "duration": 0, "cases": cases}


def test_workers_give_a_single_runs_report(tfparity, tmp_path):
    options = [*SOME, "--shard=2/3", f"--out={tmp_path}/reports/latest"]
    single = timeless(tfparity("run", *options))

    parallel = tfparity("run", "-n", "2", *options)
    assert (parallel.status, timeless(parallel)) == (0, single)

    pytests = run_command(
        ROOT, sys.executable, "-m", "pytest", "suites", "-n2", *options, out=parallel.out
    )
    assert (pytests.status, timeless(pytests)) == (0, single)


def test_merged_shards_give_a_single_runs_report(tfparity):
    single = timeless(tfparity("run", *SOME))
    shards = [tfparity("run", *SOME, f"--shard={n}/3", f"--out={n}", out=str(n)) for n in (1, 2, 3)]

    merged = tfparity("merge", "3", "1", "2/report.json", "--out", "all", out="all")

    assert all(0 < len(shard.outcomes) < len(single["cases"]) for shard in shards)
    assert (merged.status, timeless(merged)) == (0, single)

    short = tfparity("merge", "1", "3", "--out", "all", out="all")
    assert (short.status, short.report["problem"]) == (2, "Shard 2 of 3 is missing.")

    twice = tfparity("merge", "1", "1", "2", "3", "--out", "all", out="all")
    twice.assert_could_not_run("not the shards of one run")
    assert (twice.report["complete"], twice.report["cases"]) == (False, [])


def test_empty_shard_is_no_failure_and_one_that_did_not_start_costs_only_itself(tfparity):
    one = ["--device=cpu", "--case=tensors::allocated"]
    shards = [tfparity("run", *one, f"--shard={n}/3", f"--out={n}", out=str(n)) for n in (1, 2, 3)]
    assert sorted((shard.status, len(shard.outcomes)) for shard in shards) == [
        (0, 0),
        (0, 0),
        (0, 1),
    ]
    empty = next(shard.out.name for shard in shards if not shard.outcomes)
    tfparity("run", "--library=nowhere", f"--shard={empty}/3", f"--out={empty}")

    merged = tfparity("merge", "1", "2", "3", "--out=all", out="all")

    assert (merged.status, list(merged.outcomes.values())) == (2, ["passed"])
    assert f"Shard {empty} of 3 is missing" in merged.report["problem"]
    assert "nowhere does not exist" in merged.report["problem"]
    assert tfparity("matrix", "1", "2", "3", "--out=site").stdout.endswith("1 of them incomplete\n")


def test_shards_of_two_libraries_of_one_version_do_not_merge(tfparity, wrapped, tmp_path):
    (copy := tmp_path / "libcopy.so").write_bytes(wrapped.read_bytes())
    options = ["run", "--device=cpu", "-k", "tensors::"]
    tfparity(*options, "--shard=1/2", "--out=wrapped", "--library", wrapped)
    tfparity(*options, "--shard=2/2", "--out=real")
    tfparity(*options, "--shard=2/2", "--out=copy", "--library", copy)

    tfparity("merge", "wrapped", "real", "--out=all").assert_could_not_run(
        "differ in their library"
    )
    assert tfparity("merge", "wrapped", "copy", "--out=all").status == 0


def test_shard_of_a_case_does_not_depend_on_the_selection(tfparity):
    def shard(*selection):
        return {
            case for case, _ in tfparity("run", "--device=cpu", "--shard=1/2", *selection).outcomes
        }

    assert shard("-k", "eager::") == {case for case in shard(*SOME) if case.startswith("eager::")}


def test_crash_under_workers_costs_one_case(tfparity):
    run = tfparity("run", "-n2", *fake_adapter("context.policy", "crash"), "-k", "placement::de")

    assert (run.status, [case["id"] for case in run.not_passed]) == (
        1,
        ["placement::default_policy"],
    )


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--shard", "3/2"], "--shard cannot be 3/2"),
        (["--shard", "0/2"], "--shard cannot be 0/2"),
        (["-n", "many"], "-n cannot be many"),
        (["-n", "2", "--device", "gpu"], "gpu is not available"),
    ],
)
def test_bad_division(tfparity, options, phrase):
    tfparity("run", *options).assert_could_not_run(phrase)
