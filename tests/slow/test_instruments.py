"""An instrument is believed only when it has shown a known fault."""

import ctypes.util
import os

import pytest
from running import cases, fake_adapter, variant

LEAK, EARLY_FREE = "leaks::tensor[closed-numbers]", "lifetimes::use_after_close[tensor]"


def test_report_lists_the_instruments(default_run):
    names = ["heap measure", "heap poisoning", "loaded-file check", "monitor"]

    assert default_run.report["instruments"] == names
    assert ", ".join(names) in default_run.stdout


@pytest.mark.parametrize("name", ["jemalloc", "tcmalloc_minimal"])
def test_leak_does_not_pass_under_another_allocator(tfparity, name):
    if not (allocator := ctypes.util.find_library(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs lib{name}")
    leak = "leaks::tensor[dropped-numbers]"
    preloading = variant("no_finalizer", "env", f"LD_PRELOAD={allocator}")

    run = tfparity("run", *preloading, *cases(leak, EARLY_FREE, "tensors::allocated"))

    # Some versions of these do report their heap, and then the leak is caught.
    sees_the_heap = "heap measure" in run.report["instruments"]
    assert run.outcomes[leak, "cpu"] == ("failed" if sees_the_heap else "skipped")
    assert run.outcomes[EARLY_FREE, "cpu"] == "skipped"
    assert "heap poisoning" in run.report["left_out"].keys() - run.report["instruments"]


@pytest.mark.parametrize("answer", ["4096", "null"])
def test_skip_for_want_of_an_instrument_must_be_listed(tfparity, tmp_path, answer):
    (tmp_path / "known.txt").touch()
    options = [*fake_adapter("worker.heap_in_use", "result", answer), *cases(LEAK, EARLY_FREE)]

    run = tfparity("run", *options, "--known-failures=known.txt", "--no-monitor")

    assert list(run.outcomes.values()) == ["skipped", "passed"]
    assert (run.status, "heap measure" in run.report["left_out"]) == (1, True)


def test_close_that_leaves_it_to_the_collector_does_not_pass(tfparity):
    case = "leaks::close_frees_at_once[tensor]"

    run = tfparity("run", *variant("close_waits_for_the_collector"), "--case", case)

    assert run.outcomes == {(case, "cpu"): "unsupported"}
