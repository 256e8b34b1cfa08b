"""The page of a real binding's report against its `report.json`, at desktop and phone width."""

import gzip
import json
import re
import shlex
from collections import Counter, defaultdict

import pytest
from report_page import DESKTOP, FAILURES, PHONE, choose, count, listed, rows, values_of, wanted
from running import ROOT

from tfparity.render import files
from tfparity.results.loading import load

SEARCHES = ["MatMul float16", "capieagertest.tensorhandle", "SecondList", "op_grid::op[eager-Sum-"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """TensorFlow.NET's results, with one of its faults taken off the known ones."""
    folder = tmp_path_factory.mktemp("dotnet")
    stored = (ROOT / "reports/scoreboard/dotnet.json.gz").read_bytes()
    (folder / "report.json").write_bytes(gzip.decompress(stored))
    report = load(folder)
    report.known_failures = None
    for case in report.failures:
        case.known = "" if case.known.startswith("DefaultOutputType") else case.known
    files.publish(report, folder)
    return folder


@pytest.fixture(scope="module")
def cases(out):
    return json.loads((out / "report.json").read_text())["cases"]


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def page(open_page, out, request):
    return open_page(out / "report.html", viewport=request.param)


@pytest.mark.parametrize("name", ["suite", "device", "capability", "outcome", "status"])
def test_each_value_of_each_filter_counts_its_results(page, cases, name):
    counts = Counter(value for case in cases for value in values_of(case, name))
    options = page.locator(f"[name={name}] option").evaluate_all("all => all.map(o => o.value)")

    assert counts.keys() <= {*options}
    for value in options[1:]:
        choose(page, **{name: value})
        assert count(page) == counts[value], value
        assert page.inner_text(f"[name={name}] :checked").endswith(f"({counts[value]:,})")


def test_filters_and_searches_list_exactly_their_results(page, cases):
    nothing = dict.fromkeys(["q", "suite", "device", "capability", "outcome", "status"], "")
    for filters in [
        {"outcome": "failure"},
        {"outcome": "failure", "status": "new", "device": "emulated-gpu"},
        {"suite": "placement", "outcome": "passed"},
        {"capability": "tape", "status": "known", "q": "gather"},
        *({"q": words} for words in SEARCHES),
    ]:
        choose(page, **(nothing | filters))
        assert listed(page) == wanted(cases, **filters) != [], filters


def test_each_count_of_the_first_screen_leads_to_that_many(page, cases):
    failures = [case for case in cases if case["outcome"] in FAILURES]
    new = [case for case in failures if "known" not in case]
    known = len(failures) - len(new)

    shown = page.locator(".totals a, #causes a").evaluate_all(
        """all => all.map(link => {
          link.click();
          return [link.querySelector("b").textContent, document.querySelector("#count").value];
        })"""
    )

    assert [said for said, _ in shown] == [found.split()[0] for _, found in shown]
    assert [said for said, _ in shown[:2]] == [str(len(new)), str(known)]
    assert f"{known} of the failures known, {len(new)} new" in page.inner_text("h1")
    causes = {case.get("known") or case["cause"] for case in failures}
    assert {*page.locator(".cause").all_text_contents()} == causes


def test_each_kind_of_difference_leads_to_that_many_cases(page, cases):
    results = Counter(case["id"] for case in cases)
    ran = {case["id"] for case in cases if case["outcome"] in ("passed", *FAILURES)}

    assert f"{sum(results[id_] > 1 for id_ in ran):,} cases are" in page.inner_text("#across p")
    for link in page.locator("#across li a").all():
        link.click()
        assert f" in {link.locator('b').inner_text()} case" in page.inner_text("#count")
    assert "differ=place" in page.url


def test_every_case_and_op_whose_outcome_differs_is_shown(page, cases):
    outcomes = defaultdict(set)
    for case in cases:
        outcomes[case["id"]].add(case["outcome"])
    differing = [case for case in cases if len(outcomes[case["id"]]) > 1]

    choose(page, differ="outcome")
    assert listed(page) == wanted(differing)

    page.click("text=Ops by dtype")
    assert rows(page) == sorted({case["cell"][0] for case in differing if "cell" in case}) != []


def test_cases_that_are_called_alike_differ_at_most_in_the_names_of_devices(page, cases):
    observed = defaultdict(list)
    for case in cases:
        if case["id"].startswith("op_grid::op[eager-A") and case["outcome"] == "passed":
            observed[case["id"]].append(re.sub(r"[CG]PU:\d", "", case["observed"]))
    pairs = {id_: texts for id_, texts in observed.items() if len(texts) == 2}

    for differ, is_same in ("none", True), ("any", False):
        choose(page, q="op_grid::op[eager-A", differ=differ)
        expected = {id_ for id_, (cpu, gpu) in pairs.items() if (cpu == gpu) == is_same}
        assert {id_ for id_, _ in listed(page)} & pairs.keys() == expected != set()


@pytest.mark.parametrize("view", ["Cases", "Ops by dtype"])
def test_headings_stay_in_view_and_nothing_overflows(page, view):
    page.click(f".views >> text={view}")
    last = page.locator("#table tbody tr").nth(60).locator("a").last

    last.scroll_into_view_if_needed()

    is_on_top = """heading => {
      const { x, y, width, height } = heading.getBoundingClientRect();
      return heading.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }"""
    assert page.locator("#table thead th").last.evaluate(is_on_top)
    assert page.locator("#table tbody th").nth(60).evaluate(is_on_top)
    assert page.locator("[name=q]").evaluate(is_on_top)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_real_report_names_each_value_and_reruns_a_pass(open_page, tfparity, compiler):
    options = ["--case", "eager::shape_result_stays_in_host_memory", "--timeout", "99"]
    page = open_page(tfparity("run", *options).out / "report.html")

    page.click("td[data-device=emulated-gpu] a")

    on_gpu = page.locator("#details [data-device=emulated-gpu]")
    assert on_gpu.locator("h3").text_content().startswith("emulated-gpu (not hardware) passed")
    pair = on_gpu.locator(".check", has_text="(shape.device, shape.backing_device)")
    assert pair.locator("code").all_inner_texts() == ["('…GPU:0', '…CPU:0')"] * 2
    rerun = tfparity(*shlex.split(on_gpu.locator(".command").inner_text())[1:])
    assert rerun.outcomes == {(options[1], "emulated-gpu"): "passed"}
    assert "--timeout 99" in rerun.report["rerun"]
