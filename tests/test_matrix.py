"""`tfparity matrix`: its scores, names and badges. tests/slow has the page in a browser."""

from xml.etree import ElementTree

import msgspec
import pytest
import reports
from running import ROOT

from tfparity.render.matrix import percent, site
from tfparity.render.matrix_names import badge_paths, headings
from tfparity.results.loading import load
from tfparity.results.matrix import Score, columns
from tfparity.results.report import Binding, Device, LibraryFile


def run_of(outcomes, name="some", version="1.0", device="cpu", c_api="unsupported", **fields):
    """A case of `eager` for each outcome, or None for one that is missing, and one of `c-api`."""
    cases = [reports.case(f"eager::case{n}", device, o) for n, o in enumerate(outcomes) if o]
    cases.append(reports.case("detail::case", device, c_api, capability="c-api"))
    devices = [Device(device, "CPU:1", "a CPU", {"eager": len(outcomes), "c-api": 1})]
    return reports.report(cases, binding=Binding(name, version, []), devices=devices, **fields)


def on(path, sha256="", **fields):
    return run_of(["passed"], library=LibraryFile("2.22.1", path, sha256), **fields)


def badges(*runs):
    files = site(columns(runs))
    del files["index.html"]
    return {
        path.removeprefix("badges/"): [
            text for text in ElementTree.XML(svg)[1].itertext() if text.strip()
        ]
        for path, svg in files.items()
    }


@pytest.mark.parametrize(
    ("outcome", "correctness", "breadth"),
    [
        ("passed", "100% correct", "100%"),
        ("failed", "50% correct, 1 failing", "100%"),
        ("crashed", "50% correct, 1 failing", "100%"),
        ("timeout", "50% correct, 1 failing", "100%"),
        ("unsupported", "100% correct", "50%"),
        ("skipped", "100% correct", "50%"),
        (None, "100% correct", "50%"),
    ],
)
def test_failures_cost_correctness_and_the_rest_breadth(outcome, correctness, breadth):
    assert badges(run_of(["passed", outcome])) == {
        "some-2.22.1-cpu.svg": ["TensorFlow 2.22.1 cpu", correctness, f"{breadth} supported"]
    }


def test_failure_in_c_api_counts():
    [column] = columns([run_of(["passed"], c_api="failed")])

    assert column.overall == Score(passed=1, failing=1)


def test_only_all_is_100_percent_and_only_none_is_0():
    assert [percent(n, 14_000, 1) for n in (0, 1, 13_999, 14_000)] == [
        "0%",
        "<0.1%",
        "99.9%",
        "100%",
    ]
    assert [percent(n, 14_000) for n in (1, 4_060, 13_999)] == ["<1%", "29%", "99%"]


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (run_of(["skipped"]), "nothing ran"),
        (run_of(["passed"], complete=False), "incomplete"),
        (run_of(["passed"], shard=(1, 2)), "incomplete"),
        (run_of(["passed", None], selection="-k case0"), "partial run"),
    ],
)
def test_badge_of_less_than_a_run_says_so(run, words):
    assert badges(run)["some-2.22.1-cpu.svg"][1] == words


def test_shards_make_one_column_in_their_place():
    whole = run_of(["passed", "failed", "passed"], "sharded")
    first, second = (
        msgspec.structs.replace(whole, shard=(n, 2), cases=whole.cases[n - 1 :: 2]) for n in (1, 2)
    )

    joined, other = columns([second, run_of(["passed"]), first])

    assert (joined.overall, joined.problem) == (Score(passed=2, failing=1), "")
    assert other.subject.binding == "some"


@pytest.mark.parametrize(
    ("runs", "words"),
    [
        ([on("/conda/lib/tf.so", "aa"), on("/wheel/lib/tf.so", "bb")], ["conda", "wheel"]),
        ([on(r"C:\conda\tf.dll"), on(r"C:\wheel\tf.dll")], ["conda", "wheel"]),
        ([on("/lib/tf.so", "a" * 64), on("/lib/tf.so", "b" * 64)], ["a" * 8, "b" * 8]),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_two_libraries_of_one_version(runs, words, order):
    table, words = columns(runs[::order]), words[::order]

    assert [one.library for one in headings(table).values()] == [f"2.22.1 ({w})" for w in words]
    assert badge_paths(table) == [f"badges/some-2.22.1-cpu-{word}.svg" for word in words]


def test_badges_that_do_not_collide_keep_their_names():
    table = columns([on("/conda/tf.so", "aa", name="A.NET"), on("/wheel/tf.so", "bb", name="b c")])

    assert badge_paths(table) == ["badges/a.net-2.22.1-cpu.svg", "badges/b-c-2.22.1-cpu.svg"]
    assert [one.library for one in headings(table).values()] == ["2.22.1 (conda)", "2.22.1 (wheel)"]


def test_one_library_on_two_machines_has_one_heading():
    table = columns([on("/here/tf.so", "aa"), on("/there/tf.so", "aa", device="gpu")])

    assert [str(one) for one in headings(table).values()] == ["some 1.0 with TensorFlow 2.22.1"]


def test_repeated_runs_and_other_versions_are_told_apart():
    table = columns([run_of(["passed"]), run_of(["failed"]), run_of(["passed"], version="2.0")])
    found = headings(table).values()

    assert [(one.version, one.run) for one in found] == [
        ("1.0", "run 1"),
        ("1.0", "run 2"),
        ("2.0", ""),
    ]
    assert len({one.key for one in found}) == 3
    assert badge_paths(table) == [f"badges/some-2.22.1-cpu{end}.svg" for end in ("", "_2", "_3")]


def test_foreign_text_stays_text_in_a_badge():
    [(name, [label, *_])] = badges(reports.hostile()).items()

    assert "/" not in name
    assert "<script>" in label


def test_stored_report_is_scored():
    stored = load(ROOT / "tests/stored/report-format-1.json")

    table = columns([stored])

    assert sum(column.overall.failing for column in table) == len(stored.failures)
    assert sum(len(of) for column in table for of in column.results.values()) == len(stored.cases)
    assert len(site(table)) == 1 + len(stored.devices)


def test_suites_of_different_versions_are_named():
    old, new = run_of(["passed"], "one", tfparity="0.1.0"), run_of(["passed"], "two", tfparity="9")

    def page(*runs):
        return str(site(columns(runs))["index.html"])

    assert "one used 0.1.0, two used 9." in page(old, new)
    assert "different versions" not in page(old)
