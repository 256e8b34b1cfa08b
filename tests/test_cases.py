"""What cases rely on: the matchers and the tables in fixtures/."""

import numpy as np
import pytest

from tfparity.cases import close_to, exactly
from tfparity.judging.checks import of_comparison
from tfparity.judging.expectations import measured_rows
from tfparity.machine.tables import table, upstream_tests


@pytest.mark.parametrize(
    ("observed", "expected"),
    [
        (np.float64([1]), np.float32([1])),
        (np.float32([1]), np.float32(1)),
        (np.float32([[]]), np.float32([])),
        (np.float32(0.0), np.float32(-0.0)),
        (np.float32(np.nan), np.float32(1)),
        (np.int64(2**53), np.int64(2**53 + 1)),
        (np.complex64(complex(np.nan, 1)), np.complex64(complex(np.nan, 2))),
        (np.array(b"a", object), np.array(b"a\0", object)),
    ],
    ids=repr,
)
def test_exactly_tells_apart(observed, expected):
    assert np.asarray(observed) != exactly(expected)
    assert np.asarray(expected) == exactly(expected)


def test_close_to_has_a_bound():
    expected = close_to(np.float32([100, np.inf, np.nan]), relative=0.01)

    assert np.float32([100.9, np.inf, np.nan]) == expected
    assert np.float32([101.1, np.inf, np.nan]) != expected
    assert np.float32([100, -np.inf, np.nan]) != expected


def test_long_array_shows_where_it_differs():
    observed = np.arange(1000).reshape(10, 100)
    expected = exactly(np.where(observed == 703, -1, observed))

    assert of_comparison(observed, "==", expected, []).observed.endswith(
        "… (at [7, 3]: 703, not -1)"
    )


def test_every_row_has_its_origin_and_its_case(default_run):
    ran = set(default_run.outcomes)

    for case, [row] in measured_rows().items():
        assert (case, "cpu") in ran
        assert all(row.values())


def test_ledger_and_cases_are_in_step(default_run):
    """Every test that the ledger calls ported has a passing case, and no case names another."""
    named = {test for case in default_run.report["cases"] for test in case["upstream"]}
    ported, tests = upstream_tests("ported"), upstream_tests()

    assert named == set(ported)
    assert (len(set(tests)), len(tests), len(upstream_tests("not applicable"))) == (489, 489, 327)
    assert sum(test.startswith("Native/") for test in ported) == 41
    assert all(bool(row["reason"]) == (row["status"] != "ported") for row in table("upstream.tsv"))
    assert "162 of TensorFlow.NET's 489 tests are ported" in default_run.stdout


def test_grid_covers_every_op_and_dtype(default_run):
    cells = {
        tuple(c["cell"])
        for c in default_run.report["cases"]
        if "cell" in c and c["device"] == "cpu"
    }

    assert len(table("kernels.tsv")) == 61
    for row in table("kernels.tsv"):
        for dtype, code in list(row.items())[1:]:
            assert (row["op"], "others" if code == "-" else dtype) in cells


def test_hundreds_of_ops_are_computed_and_differentiated(default_run):
    cases = default_run.report["cases"]
    computed = [c for c in cases if "cell" in c and not c["observed"].startswith("refused")]
    derivatives = [c["id"] for c in cases if c["id"].startswith("derivatives::op[graph-")]

    assert len({c["cell"][0] for c in computed if c["device"] == "cpu"}) >= 300
    assert len({c["cell"][0] for c in computed if c["device"] == "emulated-gpu"}) >= 250
    assert len({case.rstrip("]").split("-")[1] for case in derivatives}) >= 80


def test_kernels_that_cannot_be_emulated_are_named(default_run):
    told = default_run.report["left_out"]["kernels that cannot be emulated"]

    assert told.startswith("Rint (float16): ")
    assert "never CUDA's arithmetic" in default_run.stdout


def test_large_cases_are_named_as_left_out(default_run):
    assert "sizes::large_array_in" in default_run.report["left_out"]["large cases"]
    assert ("sizes::large_array_in[eager]", "cpu") not in default_run.outcomes
