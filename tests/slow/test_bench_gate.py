"""Every workload, and the gate. The compared times are a fake adapter's, not the machine's."""

import pytest
from running import TWO_WORKLOADS, adapter_taking


@pytest.fixture
def compare(tfparity):
    def compare(these, others, *options):
        sides = ["--adapter", adapter_taking(these), "--against-adapter", adapter_taking(others)]
        return tfparity("bench", *sides, "--processes=3", *TWO_WORKLOADS, *options)

    return compare


def test_every_workload_runs_on_every_profile(tfparity, compiler):
    run = tfparity("bench", "--device=cpu", "--device=emulated-gpu")

    devices = [workload["device"] for workload in run.bench["workloads"]]
    assert (run.status, devices.count("cpu"), devices.count("emulated-gpu")) == (0, 17, 8)
    assert run.bench["left_out"] == {}


def test_slowdown_is_status_1_in_every_form(compare, open_page):
    run = compare(6e-6, 5e-6)

    found = [workload["comparison"] for workload in run.bench["workloads"]]
    assert (run.status, [one["verdict"] for one in found]) == (1, ["slower"] * 2)
    assert found[0]["ratio"] == pytest.approx(1.2)
    for form in (run.stdout, (run.out / "bench.md").read_text()):
        assert "1.20 (1.20 to 1.20)" in form
    page = open_page(run.out / "bench.html")
    band, dot = (page.locator(shape).first.bounding_box() for shape in ("rect", "circle"))
    assert (dot["x"] > band["x"] + band["width"], page.locator(".interval").count()) == (True, 2)


@pytest.mark.parametrize(
    ("these", "options", "verdict"), [(4e-6, [], "faster"), (6e-6, ["--threshold=0.25"], "same")]
)
def test_anything_else_is_status_0(compare, these, options, verdict):
    run = compare(these, 5e-6, *options)

    assert (run.status, f"2 {verdict}" in run.stdout) == (0, True)
