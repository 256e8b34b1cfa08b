"""Each planted fault fails a case whose name points at it, and the unfaulted twins pass."""

import pytest
from faults import variants, wrapper
from running import ROOT, variant

from tfparity.reference.signatures import SIGNATURES

CAUGHT_BY = {
    fault: case
    for line in (ROOT / "tests/faults/caught_by.tsv").read_text().splitlines()[1:]
    for case, faults in [line.split("\t")]
    for fault in faults.split()
}


def assert_caught(run):
    assert run.status == 1, run.stdout + run.stderr
    assert {"failed", "crashed"} & set(run.outcomes.values())


def test_every_function_and_every_kind_has_a_fault():
    assert set(CAUGHT_BY) == {*SIGNATURES, *wrapper.SUBTLE}
    assert len({kind for kind, _ in variants.VARIANTS.values()}) == 18


def test_unfaulted_twins_pass(tfparity, wrapped, default_run):
    """The variants' adapter with no fault, on the wrapper library with none."""
    _, _, *on_every_device = variant("")

    run = tfparity("run", "--library", wrapped, *on_every_device)

    assert (run.status, run.not_passed) == (0, [])
    assert run.outcomes == default_run.outcomes


@pytest.mark.parametrize("fault", CAUGHT_BY)
def test_fault_in_the_library(tfparity, wrapped, fault):
    devices = [] if fault == "TF_LoadPluggableDeviceLibrary" else ["--device", "cpu"]
    options = ["--library", wrapped, *devices, "--case", CAUGHT_BY[fault]]

    assert_caught(tfparity("run", *options, env={"PLANTED_FAULT": fault}))


@pytest.mark.parametrize("name", variants.VARIANTS)
def test_fault_in_the_binding(tfparity, name):
    _, case = variants.VARIANTS[name]

    assert_caught(tfparity("run", *variant(name), "--case", case))


def test_missing_symbol_fails_only_the_cases_that_need_it(tfparity):
    options = variant("string_function_is_missing")

    run = tfparity("run", *options, "-k", "host_arrays::round_trip")

    [case] = run.not_passed
    assert (case["id"], case["outcome"]) == ("host_arrays::round_trip[string]", "failed")
    assert "does not export TF_StringInit" in case["observed"]
