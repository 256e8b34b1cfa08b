"""What cases rely on: the matchers, the tables in fixtures/, and the plugin's own checks."""

import sys

import numpy as np
import pytest
from running import run_command
from tfparity.cases.checks import Check
from tfparity.cases.expectations import Expectations, measured_rows
from tfparity.cases.tables import table, upstream_tests

from tfparity.cases import close_to, exactly
from tfparity.machine.profiles import EMULATED_GPU, GPU
from tfparity.machine.vendor import VendorExpectations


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

    assert Check.of(observed, "==", expected).observed.endswith("… (at [7, 3]: 703, not -1)")


def test_every_row_has_its_origin_and_its_case(default_run):
    ran = set(default_run.outcomes)

    for case, rows in measured_rows().items():
        assert (case, "cpu") in ran
        assert [row["library"] != "" for row in rows] == [False] + [True] * (len(rows) - 1)
        assert all(row["origin"] and row["gpu"] for row in rows)


def test_row_for_a_library_version_wins():
    def outcome(version):
        return Expectations(EMULATED_GPU, version, VendorExpectations()).outcome(
            "placement::variable_assign_add", None
        )

    assert (outcome("2.12.1"), outcome("2.22.0-rc0")) == ("refused NOT_FOUND", "GPU:0")


def test_case_that_checks_nothing_fails_and_a_skip_is_no_pass(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "import pytest\n"
        "def test_idle(binding): pass\n"
        "def test_skip(binding): pytest.skip('no glibc')\n"
        "def test_unrefused(refused, binding):\n"
        "    with refused(): pass\n"
    )
    options = ["-p", "tfparity.plugin.hooks", "-o", "enable_assertion_pass_hook=true"]

    run = run_command(
        tmp_path, sys.executable, "-m", "pytest", "--disable-plugin-autoload", *options
    )

    assert [(case["outcome"], case["observed"]) for case in run.report["cases"]] == [
        ("failed", "a case that checks nothing"),
        ("skipped", "no glibc"),
        ("failed", "no error"),
    ]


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


@pytest.mark.parametrize(
    ("op", "dtype", "expected"),
    [
        ("Neg", "float32", "GPU:0"),
        ("Neg", "int32", "GPU:0 backed by CPU:0"),
        ("Square", "complex64", "refused"),
        ("Rint", "float16", "GPU:0"),
    ],
)
def test_gpu_expectations_follow_the_measured_table(op, dtype, expected):
    assert Expectations(GPU, "2.22.1", VendorExpectations()).outcome("", (op, dtype)) == expected


def test_large_cases_are_named_as_left_out(default_run):
    assert "sizes::large_array_in" in default_run.report["left_out"]["large cases"]
    assert ("sizes::large_array_in[eager]", "cpu") not in default_run.outcomes
