"""JUnit, Markdown, the terminal and the files."""

import io
from pathlib import Path

import pytest
import reports
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt
from rich.console import Console

from tfparity.errors import CannotRun
from tfparity.render import files, junit, markdown, terminal
from tfparity.results.case import Check


def test_junit_counts_only_passes_as_passes():
    xml = JUnitXml.fromstring(junit.render(reports.mixed()).encode())

    results = {(s.name, c.name): [type(r) for r in c.result] for s in xml for c in s}
    assert (xml.tests, xml.failures, xml.errors, xml.skipped) == (8, 1, 2, 2)
    assert results["cpu", "there"] == []
    assert results["gpu", "there"] == [Failure]
    assert results["cpu", "crash"] == results["cpu", "hang"] == [Error]
    assert results["cpu", "lacking"] == results["cpu", "too_big"] == [Skipped]


@pytest.mark.parametrize(
    "report",
    [
        reports.report([reports.case()], complete=False),
        reports.report([reports.case(outcome="skipped")]),
    ],
    ids=["incomplete", "nothing passed"],
)
def test_junit_is_red_whenever_the_run_is(report):
    assert JUnitXml.fromstring(junit.render(report).encode()).errors == 1


@pytest.mark.parametrize("render", [junit.render, markdown.render])
def test_failure_has_its_complaint_and_command(render):
    text = render(reports.mixed())

    assert "It holds. Expected 1; got 2" in text
    assert "tfparity run --case copies::there" in text


def test_foreign_text_stays_text_in_junit():
    [[case]] = JUnitXml.fromstring(junit.render(reports.hostile()).encode())

    assert "<script>" in case.result[0].message
    assert r"\x1b[31m\x00 ]]> &amp; é" in case.system_err


def test_foreign_text_stays_text_in_markdown():
    page = MarkdownIt("commonmark").enable("table").render(markdown.render(reports.hostile()))

    assert "&lt;script&gt;" in page
    assert [tag for tag in ("<script", "<a ", "\x1b") if tag in page] == []


def test_foreign_text_stays_text_on_the_terminal():
    console = Console(file=io.StringIO())

    terminal.show(reports.hostile(), console)

    assert r"[red]\x1b[31m\x00" in console.file.getvalue()
    assert "\x1b" not in console.file.getvalue()


def test_files_are_replaced_not_rewritten(tmp_path):
    """A reader that has the old file open goes on seeing all of it."""
    files.publish(reports.mixed(), tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    readers = {path: path.open("rb") for path in before}

    files.publish(reports.hostile(), tmp_path)

    for path, reader in readers.items():
        with reader:
            assert reader.read() == before[path] != path.read_bytes()


def test_full_disk_leaves_no_earlier_report(tmp_path, monkeypatch):
    def no_space(*_):
        raise OSError(28, "No space left on device")

    files.publish(reports.mixed(), tmp_path)
    monkeypatch.setattr(Path, "write_bytes", no_space)

    with pytest.raises(CannotRun, match="No space left"):
        files.publish(reports.mixed(), tmp_path)
    assert list(tmp_path.iterdir()) == []


def cause_of(message, id="suite::case"):
    case = reports.case(id)
    case.conclude(Check("answer", "no error", message, "error", "graph.add", message=message))
    return case.cause


@pytest.mark.parametrize(
    ("one", "other", "is_one_cause"),
    [
        ("The key 'Treal' is absent", "The key 'out_type' is absent", True),
        ("No kernel for DT_FLOAT [2,3]", "No kernel for DT_INT8 []", True),
        ("Cannot read float16", "Cannot read uint8", True),
        ("Rank 0, not 2 [[{{node n1}}]]", "Rank 1, not 32 [[{{node swept}}]]", True),
        ("loop_cond_4160231 is not defined", "loop_cond_21 is not defined", True),
        ("It can't be read, and isn't there", "It can't be sent, and isn't there", False),
        ("No symbol TF_StringInit", "No symbol TF_NewStatus", False),
        ("{first", "{second", False),
    ],
)
def test_cause_leaves_out_the_particulars_of_a_message(one, other, is_one_cause):
    assert (cause_of(one) == cause_of(other)) is is_one_cause


def test_same_error_from_several_ops_is_one_cause():
    causes = {cause_of(f"{op} lacks T", f"wrappers::graph[{op}-changed]") for op in ("Abs", "Neg")}

    assert causes == {"graph.add raises: … lacks T"}
