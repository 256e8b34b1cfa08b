"""The HTML report, in headless Chromium."""

import pytest
import reports

from tfparity.render import html


@pytest.fixture
def show(open_page, tmp_path):
    def show(report, **options):
        (tmp_path / "report.html").write_text(html.render(report))
        return open_page(tmp_path / "report.html", **options)

    return show


def visible_cases(page):
    return [text.split("\n")[0] for text in page.locator("tbody tr:visible th").all_inner_texts()]


def test_real_report_has_every_case(open_page, default_run):
    page = open_page(default_run.out / "report.html")
    page.fill("[name=search]", "shape_result_stays")

    cells = page.locator("tbody tr:visible td").all_inner_texts()
    assert cells[0::3] == ["passed", "passed"]
    assert cells[4].startswith("('…GPU:0', '…CPU:0')")
    assert page.locator("h1").inner_text().endswith(f"Passed: {len(default_run.outcomes)} passed")


def test_expected_stands_beside_observed_for_each_device(show):
    page = show(reports.mixed())

    assert page.locator("#copies thead th").all_text_contents() == [
        *("Case", "cpu", "Expected", "Observed", "gpu", "Expected", "Observed")
    ]
    row = page.locator("#copies tbody tr").first.locator("td").all_text_contents()
    assert row == ["passed", "1", "1", "failed", "1", "2"]
    assert "tfparity run --case copies::there" in page.inner_text("#failures")


@pytest.mark.parametrize(
    ("control", "value", "cases"),
    [
        ("search", "OPS:: ha", ["hang"]),
        ("search", "copies::back", ["back"]),
        ("search", "Class.Method", ["there"]),
        ("search", "no such thing", []),
        ("outcome", "Any failure", ["there", "crash", "hang"]),
        ("outcome", "unsupported", ["lacking"]),
        ("capability", "handles", ["back"]),
        ("differ", True, ["there"]),
    ],
)
def test_filters(show, control, value, cases):
    page = show(reports.mixed(), viewport={"width": 1400, "height": 3000})
    field = page.locator(f"[name={control}]")

    {"search": field.fill, "differ": field.set_checked}.get(control, field.select_option)(value)

    assert visible_cases(page) == cases
    assert page.inner_text("output") == f"{len(cases)} of 6 rows"


def test_light_and_dark(show):
    def is_dark(page):
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    light, dark = (show(reports.mixed(), color_scheme=scheme) for scheme in ("light", "dark"))
    assert (is_dark(light), is_dark(dark)) == (False, True)

    dark.click("#theme")
    assert not is_dark(dark)


def test_foreign_text_stays_text(show):
    page = show(reports.hostile())

    assert page.title().startswith("tfparity")
    assert "<script>document.title='owned'</script>" in page.inner_text("#about")
    assert page.locator("script").count() == 1


def test_incomplete_run_says_so_first(show):
    page = show(reports.report([reports.case()], complete=False, problem="It was interrupted."))

    assert "Incomplete" in page.inner_text("h1")
    assert "It was interrupted." in page.inner_text("#problem")


def test_ops_are_a_grid_whose_cells_open(open_page, default_run):
    page = open_page(default_run.out / "report.html")
    grid = page.locator("#op_grid-cpu")

    grid.locator("[title^='op_grid::op[eager-Sum-int8]']").click()

    cases = default_run.report["cases"]
    ops = {case["cell"][0] for case in cases if "cell" in case and case["device"] == "cpu"}
    assert grid.locator("tbody tr").count() == len(ops) > 300
    assert "Observed: int8[2] [9, 8]" in page.inner_text("#cell")


def test_edges_share_the_last_column_of_the_grid(show):
    columns = ("empty", "int8", "others", "broadcast", "float32")
    page = show(reports.report([reports.case(f"op_grid::{c}", cell=("Add", c)) for c in columns]))

    headings = page.locator(".grid thead th").all_text_contents()
    assert headings == ["Op", "float32", "int8", "others", "edges"]
    assert page.locator(".grid td").all_text_contents() == ["●", "●", "●", "●●"]
