"""The sweep finds each kind of fault in a wrapper, raises no false alarm, and runs no kernel."""

import shlex
import sys

import pytest
from faults.faulty_wrappers import FAULTS
from running import ROOT, cases, run_cases, run_tfparity

MODES = ("graph", "eager")


def adapter(name):
    command = [sys.executable, str(ROOT / "tests/faults/faulty_wrappers.py"), name]
    return ["--device", "cpu", "--adapter", shlex.join(command)]


@pytest.fixture(scope="module")
def faulty(tmp_path_factory, compiler):
    return run_tfparity(tmp_path_factory.mktemp("f"), "run", *adapter("faulty"), "-k", "wrappers::")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("op", FAULTS)
def test_planted_fault(faulty, op, mode):
    _, variant, word = FAULTS[op]

    [case] = [c for c in faulty.not_passed if c["id"] == f"wrappers::{mode}[{op}-{variant}]"]

    assert case["outcome"] == ("unsupported" if op == "Tan" else "failed")
    assert word in case["observed"]


def test_only_the_faulty_wrappers_are_blamed(faulty):
    blamed = {case["id"].partition("[")[2].partition("-")[0] for case in faulty.not_passed}

    assert (faulty.status, blamed) == (1, {*FAULTS, "Cumsum"})
    assert "ops (99%); graph:" in faulty.stdout


@pytest.mark.parametrize(("mode", "verb"), [("graph", "graph.call"), ("eager", "context.call")])
def test_cause_says_what_a_wrapper_gets_wrong(faulty, mode, verb):
    causes = {case["id"]: case.get("cause") for case in faulty.not_passed}

    for op, what in ("Sub", "inputs"), ("AddN", "inputs"), ("LeakyRelu", "attributes"):
        assert causes[f"wrappers::{mode}[{op}-defaults]"] == f"{verb} is wrong in the op's {what}"


def test_wrapper_that_drops_its_device(faulty):
    [case] = [case for case in faulty.not_passed if "[Cumsum-" in case["id"]]

    assert (case["id"], case["observed"]) == ("wrappers::graph[Cumsum-changed]", "device: none")


def test_older_wrappers_are_told_what_they_lack_and_blamed_for_nothing_else(tfparity):
    run = tfparity("run", *adapter("older"), "-k", "wrappers::")

    observed = {case["id"]: case["observed"] for case in run.not_passed}
    assert {case["outcome"] for case in run.not_passed} <= {"unsupported", "skipped"}
    for mode in MODES:
        assert "does not take grad_b: no such" in observed[f"wrappers::{mode}[MatMul-changed]"]
    for op in ("BarrierClose", "LookupTableFind", "QueueSize", "ReaderRead"):
        assert run.outcomes[f"wrappers::graph[{op}-defaults]", "cpu"] == "passed"


def test_roundabout_wrappers_pass(tfparity):
    run = tfparity("run", *adapter("roundabout"), "-k", "wrappers::")

    assert (run.status, run.not_passed) == (0, [])


def test_no_op_is_tried_on_a_binding_that_goes_around_the_monitor(tfparity, tmp_path):
    ids = [f"wrappers::eager[{op}-defaults]" for op in ("Abort", "WriteFile")]

    run = tfparity("run", *adapter("unseen"), *cases(*ids))

    assert [case["outcome"] for case in run.report["cases"]] == ["skipped", "skipped"]
    assert "not seen to intercept" in run.not_passed[0]["observed"]
    assert (tmp_path / "asked.txt").read_text().split() == "Neg Abs Square Identity Relu".split()  # noqa: SIM905


def test_without_the_monitor_only_the_eager_sweep_is_skipped(tfparity):
    ids = [f"wrappers::{mode}[Abort-defaults]" for mode in MODES]

    run = tfparity("run", "--device", "cpu", "--no-monitor", *cases(*ids))

    assert run.outcomes == {(ids[0], "cpu"): "passed", (ids[1], "cpu"): "skipped"}


def test_ops_that_the_table_does_not_know_are_skipped_at_worst(tmp_path):
    """As those of a newer library would be."""
    suite = (ROOT / "suites/test_wrappers.py").read_text()
    source = suite.replace("from . ", "from tfparity.suites ").replace(" .", " tfparity.suites.")
    source += "import tfparity.suites.wrapper_calls as calls; calls.rows_of_ops = dict"
    (tmp_path / "test_wrappers.py").write_text(source)

    run = run_cases(tmp_path, "")

    assert (run.status, {case["outcome"] for case in run.not_passed}) == (0, {"skipped"})
    assert run.outcomes["wrappers::graph[Einsum-defaults]", "cpu"] == "skipped"
    assert len(run.not_passed) < 200
