"""The HTML report, in headless Chromium. tests/slow/test_report_page.py has a large one."""

import json
import shlex
from urllib.parse import urlencode

import pytest
import reports
from report_page import DESKTOP, PHONE, choose, listed, rows, wanted
from running import ROOT

from tfparity.render import files, html
from tfparity.results.case import Check
from tfparity.results.loading import load


@pytest.fixture
def show(open_page, tmp_path):
    def show(report, address="", **options):
        (tmp_path / "report.html").write_text(html.render(report))
        return open_page(tmp_path / "report.html", address, **options)

    return show


def grid():
    def cell(op, column, device="cpu", outcome="passed", **fields):
        return reports.case(f"op_grid::{op}-{column}", device, outcome, cell=(op, column), **fields)

    refusal = [Check("refusal", "refused", "refused", "error")]
    return reports.report(
        [
            *(cell("Abs", column) for column in ("empty", "int8", "others", "long", "float32")),
            cell("Abs", "float32", "emulated-gpu"),
            cell("Abs", "int8", "emulated-gpu", observed="refused", checks=refusal),
            cell("Neg", "float32"),
            cell("Neg", "float32", "emulated-gpu", "failed"),
            cell("Sin", "float32"),
            cell("Sin", "float32", "emulated-gpu"),
        ]
    )


def test_filters_and_search_agree_with_report_json(open_page, tmp_path):
    report = reports.mixed()
    report.cases[4].known = "An old fault"
    files.publish(report, tmp_path)
    cases = json.loads((tmp_path / "report.json").read_text())["cases"]
    page = open_page(tmp_path / "report.html")

    for filters in [
        *({"q": words} for words in ("OPS:: ha", "class.method", "old fault")),
        {"outcome": "failure", "status": "new"},
        {"status": "known"},
        {"capability": "handles", "device": "gpu"},
        {"suite": "ops", "outcome": "unsupported"},
    ]:
        choose(page, **filters)
        assert listed(page) == wanted(cases, **filters) != []
        page.click("#clear")
    choose(page, q="no such thing")
    assert page.inner_text("#table") == "No result matches."


def test_first_screen_counts_new_failures_apart_and_they_come_first(show):
    report = reports.mixed()
    report.cases[1].known, report.cases[4].cause = "An old fault", "The worker died"
    page = show(report)

    totals = [" ".join(text.split()) for text in page.locator(".totals a").all_inner_texts()]
    assert totals[:3] == ["2 new failures", "1 known failure", "3 passed"]
    assert page.locator(".new .cause").all_inner_texts() == ["The worker died", "It holds."]
    assert rows(page)[:3] == ["ops::crash", "ops::hang", "copies::there"]

    page.click("text=The worker died")
    assert listed(page) == [("ops::crash", "cpu")]


def test_address_survives_reload_and_back(show):
    page = show(reports.mixed())
    page.locator("[name=q]").press_sequentially("copies")
    choose(page, outcome="failure")
    page.click("td[data-device=gpu] a")
    assert page.url.endswith("#q=copies&outcome=failure&case=copies%3A%3Athere&on=gpu")

    page.reload()
    assert page.text_content(".chosen h3").startswith("gpu failed, new")

    for expected in ["copies::there"], ["copies::there", "copies::back"]:
        page.go_back()
        page.wait_for_selector(f"#count:has-text('in {len(expected)} case')")
        assert (page.is_visible("#details"), rows(page)) == (False, expected)
    page.go_back()
    page.wait_for_selector("#count:has-text('in 6 cases')")
    assert page.input_value("[name=q]") == ""


def test_link_to_what_the_report_lacks_says_so(show):
    page = show(reports.mixed(), "#suite=gone&page=x&case=gone::too&__proto__=1")

    assert page.inner_text("#details-body") == "This report has no such case."
    assert page.inner_text("[name=suite] :checked") == "gone (0)"


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_rerun_command_stands_above_the_log_and_can_be_copied(show, viewport):
    report = reports.mixed()
    report.cases[4].rerun = "tfparity run --case ops::crash"
    permissions = ["clipboard-read", "clipboard-write"]
    page = show(report, "#case=ops::crash", viewport=viewport, permissions=permissions)

    page.click("text=Copy command")

    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "tfparity run --case ops::crash"
    page.click("text=Copy link")
    page.wait_for_selector("h3 >> text=Copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith("#case=ops%3A%3Acrash&on=cpu")
    assert page.locator("#details pre").all_inner_texts() == [report.cases[4].rerun, "double free"]
    assert "on one device only" in page.inner_text("#details .blank")


def test_grid_compares_the_devices_and_explains_its_blanks(show):
    page = show(grid(), "#view=grid")

    headings = page.locator("#table thead th").all_text_contents()
    assert headings == ["Op", "Device", "float32", "int8", "others", "edges"]
    marks = page.locator("td[data-column]").all_text_contents()
    assert marks[:6] == ["●●", "●○", "●·", "●·", "●✕", "··"]
    assert page.locator("td.differs").all_text_contents() == ["●○", "●✕"]

    choose(page, differ="any")
    assert rows(page) == ["Abs", "Neg"]

    page.click("[data-key=Neg] [data-column=int8] a")
    assert page.inner_text("#details-body") == "The suite has no case of this op for this dtype."


@pytest.mark.parametrize(
    ("address", "keys", "opens"),
    [
        ("", ["ArrowDown", "End"], "op_grid::Abs-int8"),
        ("#view=grid", ["ArrowRight", "PageDown", "ArrowUp"], "Neg, float32"),
    ],
)
def test_table_is_one_tab_stop_and_keeps_the_focus(show, address, keys, opens):
    page = show(grid(), address)
    page.focus("#count")

    for key in ["Tab", *keys, "Enter"]:
        page.keyboard.press(key)
    assert page.inner_text("#details h2") == opens
    opener = page.url
    page.keyboard.press("Escape")

    assert not page.is_visible("#details")
    assert page.evaluate("document.activeElement.href") == opener
    assert page.locator("#table a:not([tabindex='-1'])").count() == 1
    page.keyboard.press("/")
    assert page.evaluate("document.activeElement.name") == "q"


def test_light_and_dark(show):
    def is_dark(page):
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    light, dark = (show(reports.mixed(), color_scheme=scheme) for scheme in ("light", "dark"))
    assert (is_dark(light), is_dark(dark)) == (False, True)

    dark.click("#theme")
    assert not is_dark(dark)


def test_foreign_text_stays_text(show):
    script = "<script>document.title='owned'</script>"
    report = reports.hostile()
    report.cases.append(reports.case(f"suite::<!--<script>' \ud800{script}"))
    page = show(report)

    page.click(".cause")
    page.click("td.match a")
    assert script in page.inner_text("#details h2")
    page.goto(f"{page.url.partition('#')[0]}#{urlencode({'op': script, 'suite': script})}")
    assert script in page.inner_text(".chip")
    page.click("#clear")
    page.click("td:has(.passed) a")

    command = shlex.split(page.inner_text("#details .command"))
    assert command[-2:] == ["--case", page.text_content("#details h2")]
    assert page.title().startswith("tfparity")
    assert script in page.text_content("#about")
    assert page.locator("script").count() == 2


def test_incomplete_run_says_so_first(show):
    cases = [reports.case(), reports.case("suite::other", "gpu")]
    page = show(reports.report(cases, complete=False, problem="It was interrupted."))

    assert "Incomplete" in page.inner_text("h1")
    assert "It was interrupted." in page.inner_text("#problem")
    assert {*page.locator("td.blank").all_inner_texts()} == {"No result: the run is incomplete."}


def test_partial_run_says_so_on_the_first_screen(show):
    page = show(reports.report([reports.case()], selection="-k copies", shard=(2, 3)))

    assert page.inner_text("#selection").endswith("only -k copies")
    assert page.inner_text("#shard") == "This is only shard 2 of 3."
    assert show(reports.mixed()).locator("#selection, #shard").count() == 0


def test_report_of_the_last_release_is_shown_whole(show):
    stored = ROOT / "tests/stored/report-format-1.json"
    cases = json.loads(stored.read_text())["cases"]
    page = show(load(stored))

    assert listed(page) == wanted(cases)
    assert "placement::renamed matches no case" in page.inner_text("#stale")
    assert "The library is a CPU build." in page.text_content("#about")
    page.click("td:has(.crashed) a")
    crash = next(case for case in cases if case["outcome"] == "crashed")
    for field in ("observed", "cause", "known", "rerun", "source", "calls", "log"):
        assert crash[field] in page.inner_text(".chosen")
