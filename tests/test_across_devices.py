"""What counts as a difference between a case on `cpu` and on another profile."""

import pytest
import reports

from tfparity.results.across_devices import differences
from tfparity.results.case import Check


def difference(on_cpu, on_other):
    """The other device is XPU:0."""
    report = reports.report([reports.case(**on_cpu), reports.case(device="plugin", **on_other)])
    [(_, found)] = differences(report)
    return found


@pytest.mark.parametrize(
    ("on_cpu", "on_other", "expected"),
    [
        ("('…CPU:1', '…CPU:0')", "('…XPU:0', '…CPU:0')", "none"),
        ("CPU:0", "XPU:0", "none"),
        ("('CPU', 'CPU')", "('CPU', 'XPU')", "none"),
        ("True", "[1, 2]\nTrue", "none"),
        ("CPU:1", "CPU:0", "place"),
        ("[1]\nCPU:0", "[1]\nXPU:0 backed by CPU:0", "place"),
        ("[1]\nCPU:0", "[2]\nXPU:0", "value"),
        ("1\n2", "2\n1", "value"),
    ],
)
def test_names_of_devices_alone_are_no_difference(on_cpu, on_other, expected):
    assert difference({"observed": on_cpu}, {"observed": on_other}) == expected


def test_outcome_and_refusal():
    refused = {"observed": "refused", "checks": [Check("refusal", "refused", "refused", "error")]}

    assert difference({}, {"outcome": "unsupported", "observed": "1"}) == "outcome"
    assert difference({}, refused) == difference(refused, {}) == "refusal"


@pytest.mark.parametrize("outcome", ["unsupported", "skipped"])
def test_case_that_ran_on_neither_is_called_neither_alike_nor_different(outcome):
    cases = [reports.case(outcome="unsupported"), reports.case(device="plugin", outcome=outcome)]

    assert list(differences(reports.report(cases))) == []


def test_one_error_is_no_difference_but_two_wrong_values_are():
    def failed(observed, met):
        checks = [Check("answer", "", observed, met)]
        return {"outcome": "failed", "observed": observed, "cause": "the same", "checks": checks}

    assert difference(failed("node n1", "error"), failed("node n2", "error")) == "none"
    assert difference(failed("1", "value"), failed("2", "value")) == "value"
