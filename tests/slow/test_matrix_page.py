"""The matrix in headless Chromium. What it shows is worked out again here from the JSON files."""

import gzip
import json
import math
from collections import Counter
from typing import NamedTuple

import msgspec
import pytest
import reports
from running import ROOT, run_tfparity

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
DASH = "\N{EN DASH}"
MARKS = {"passed": "●", "failing": "✕", "unsupported": DASH, "skipped": "○", None: ""}
OTHERS = {
    "reference": ["passed"],
    "tensorflow": ["passed"] * 5000 + ["crashed"],
    "rust": ["passed"] * 7 + ["failed", "skipped", "timeout", "unsupported"],
    "graft": ["unsupported", "unsupported", "passed"],
    "tensorflow-java": ["passed"] * 11 + ["failed", None],
}


class Column(NamedTuple):
    binding: str
    device: dict
    cases: dict

    def kinds(self, capability):
        """By id. Overall, a case of c-api counts only if it ran."""
        return {
            id: kind(case)
            for id, case in self.cases.items()
            if case["capability"] == capability
            or not (
                capability
                or (case["capability"] == "c-api" and kind(case) not in ("passed", "failing"))
            )
        }

    def missing(self, capability):
        present = Counter(case["capability"] for case in self.cases.values())
        return sum(
            size - present[name]
            for name, size in self.device["suite_size"].items()
            if (name == capability if capability else name != "c-api")
        )


def kind(case):
    return case and (
        "failing" if case["outcome"] in ("failed", "crashed", "timeout") else case["outcome"]
    )


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """TensorFlow.NET's real report, and five more with its cases and made-up outcomes."""
    folder = tmp_path_factory.mktemp("board")
    real = json.loads(gzip.decompress((ROOT / "reports/scoreboard/dotnet.json.gz").read_bytes()))
    runs = {"tensorflow.net": real}
    for name, outcomes in OTHERS.items():
        cases = [
            case | {"outcome": outcome, "known": "", "checks": [], "observed": f"{name} says no"}
            for n, case in enumerate(real["cases"])
            if (outcome := outcomes[n % len(outcomes)])
        ]
        runs[name] = real | {"binding": real["binding"] | {"name": name}, "cases": cases}
    runs["tensorflow-java"]["library"] = {"version": "2.18.0", "path": "libtensorflow.so"}
    for name, run in runs.items():
        (folder / f"{name}.json").write_bytes(msgspec.json.encode(run))
    assert run_tfparity(folder, "matrix", *(f"{n}.json" for n in runs), "--out=site").status == 0
    return folder / "site/index.html", [
        Column(name, device, {c["id"]: c for c in run["cases"] if c["device"] == device["profile"]})
        for name, run in runs.items()
        for device in run["devices"]
    ]


@pytest.fixture
def columns(board):
    return board[1]


def ready(page):
    page.wait_for_selector("[aria-busy=false]")
    return page


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def page(request, board, open_page):
    return ready(open_page(board[0], viewport=request.param))


def share(part, whole, decimals=0):
    floor = math.floor(part * 100 * 10**decimals / whole) / 10**decimals
    return f"{floor:g}%" if floor or not part else f"<{10**-decimals}%"


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def cell(page, capability, n):
    return page.locator(f'[data-capability="{capability}"] [data-column="{n}"] button')


def listed(page):
    """Each row's id and marks, with every page of the list opened."""
    return page.evaluate("""() => {
        while (document.querySelector(".more")) document.querySelector(".more button").click();
        return [...document.querySelectorAll(".case")].map(
            (row) => [...row.cells].slice(0, -1).map((cell) => cell.textContent));
    }""")


def rows(ids, columns):
    return sorted([id, *(MARKS[kind(column.cases.get(id))] for column in columns)] for id in ids)


def is_in_view(locator):
    """On the screen, and under nothing else."""
    return locator.evaluate("""(element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def test_every_score(page, columns):
    capabilities = {name for column in columns for name in column.device["suite_size"]}
    correctness, breadth = texts(page, "#correctness td"), texts(page, "#breadth td")
    assert page.locator("[data-capability]").count() == len(capabilities) + 1

    for capability in ["", *capabilities]:
        shown = texts(page, f'[data-capability="{capability}"] td')
        for n, column in enumerate(columns):
            counts = Counter(column.kinds(capability).values())
            passed, failing = counts["passed"], counts["failing"]
            ran, total = passed + failing, counts.total() + column.missing(capability)
            expected = [share(passed, ran) if ran else DASH, *[f"{failing:,}"] * bool(failing)]
            assert shown[n].split() == ([*expected, share(ran, total)] if total else [])
            if not capability:
                for line, score in (correctness, (passed, ran)), (breadth, (ran, total)):
                    percent, count, what = line[n].split()
                    assert (percent, count) == (share(*score, 1), f"{counts.get(what, ran):,}")
    assert correctness[4].startswith("99.9% ")  # two failures in ten thousand


def test_every_score_leads_to_its_counts_and_cases(page, columns):
    # There are hundreds, so they are pressed from inside the page, and each width takes half.
    device = "cpu" if page.viewport_size == DESKTOP else "emulated-gpu"
    page.uncheck(f"[name=devices]:not([value={device}])")
    opened = page.evaluate("""() => {
        const one = (selector) => document.querySelector(selector);
        const all = (selector) => [...document.querySelectorAll(selector)];
        return all("td:not([hidden]) > [data-open]").map((button) => {
            if (one(".open")) one(".open .chosen button").dispatchEvent(
                new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
            button.click();
            const counts = all("[data-count]").map((e) => [e.dataset.count, e.textContent]);
            return {
                n: Number(button.parentNode.dataset.column),
                capability: one(".open").dataset.capability,
                show: one("[name=show]:checked").value,
                counts: Object.fromEntries(counts),
                missing: one("#missing").textContent,
                ids: all(".case th").map((e) => e.textContent),
            };
        });
    }""")

    assert len(opened) > 90
    for seen in opened:
        column = columns[seen["n"]]
        kinds, missing = column.kinds(seen["capability"]), column.missing(seen["capability"])
        counts = Counter(kinds.values()) + Counter({"": len(kinds)})
        wanted = {id for id, its in kinds.items() if seen["show"] in ("", its)}
        assert seen["counts"] == {name: f"{counts[name]:,}" for name in seen["counts"]}
        assert seen["missing"] == (f"{missing:,} more are not in this run." if missing else "")
        assert len(wanted & {*seen["ids"]}) == len(seen["ids"]) == min(len(wanted), 100)


def test_count_of_failures_leads_to_all_of_them_and_to_their_details(page, columns):
    failing = [id for id, its in columns[1].kinds("").items() if its == "failing"]

    page.locator("#correctness").get_by_text(f"{len(failing)} failing").first.click()

    assert sorted(listed(page)) == rows(failing, columns)
    case = columns[1].cases[failing[-1]]
    page.get_by_role("button", name=case["id"], exact=True).click()
    page.reload()
    details = ready(page).locator(".case:has([aria-expanded=true])")
    assert is_in_view(details.locator("button"))
    for part in ("id", "promise", "outcome", "expected", "observed", "known"):
        assert case.get(part, "") in details.text_content()


def test_filters_of_a_list(page, columns):
    page.locator("[data-capability=handles] th button").click()
    kinds = [column.kinds("handles") for column in columns]

    for show in ("failing", "passed", "unsupported", "skipped", ""):
        page.check(f'[name=show][value="{show}"]')
        wanted = {id for of in kinds for id, its in of.items() if show in ("", its)}
        assert listed(page) == rows(wanted, columns)

    for name in list(OTHERS)[1:]:
        page.uncheck(f'[name=bindings][value="{name}"]')
    page.check("[name=differ]")
    differing = {id for id in wanted if len({of[id] for of in kinds[:4] if id in of}) > 1}
    assert 0 < len(differing) < len(wanted)
    assert listed(page) == rows(differing, columns[:4])


def test_search_finds_ids_and_reasons(page, columns):
    cell(page, "", 0).click()
    reason = next(
        c["known"] for c in columns[0].cases.values() if kind(c) == "failing" and "known" in c
    )
    page.check('[name=show][value=""]')

    page.fill("[name=search]", "matmul FLOAT16")
    ids = [id for id in columns[0].cases if "MatMul" in id and "float16" in id]
    assert ids
    assert {*ids} <= {row[0] for row in listed(page)}
    assert all("matmul" in row[0].lower() for row in listed(page))

    page.fill("[name=search]", reason)
    ids = [id for id, case in columns[0].cases.items() if case.get("known") == reason]
    assert sorted(listed(page)) == rows(ids, columns)
    assert page.evaluate("document.activeElement.name") == "search"


def test_choice_of_columns_survives_reload_and_back(page):
    def headings():
        shown = page.locator("thead th:visible").all_text_contents()
        return [text.split()[0] for text in shown], texts(page, "#correctness td:visible")

    everything = headings()
    page.click("#no")
    assert page.inner_text("#hint") == "Choose a binding and a device above."
    page.check("[value=rust]")
    page.check("[value=tensorflow-java]")
    both = (
        ["rust", "tensorflow-java", *["cpu", "emulated-gpu"] * 2],
        everything[1][6:8] + everything[1][10:],
    )
    assert headings() == both

    page.uncheck("[value=emulated-gpu]")
    page.reload()
    assert ready(page).url.endswith("#bindings=rust,tensorflow-java&devices=cpu")
    assert headings() == (["rust", "tensorflow-java", "cpu", "cpu"], both[1][::2])
    assert page.locator("#runs img:visible").count() == 2

    page.go_back()
    page.wait_for_selector("[value=emulated-gpu]:checked")
    assert headings() == both
    page.click("#every")
    assert headings() == everything


def test_scores_stay_in_view_while_their_cases_are_read(page):
    cell(page, "ops", 11).click()
    heading = page.locator("[data-binding=tensorflow-java] div")
    assert is_in_view(page.locator(".case th").first)

    page.mouse.move(200, 600)
    page.mouse.wheel(0, 1500)
    for _ in range(100):  # the page's policy forbids the eval that wait_for_function needs
        if has_scrolled := page.locator(".case").first.bounding_box()["y"] < -1000:
            break
        page.wait_for_timeout(100)

    assert has_scrolled
    assert is_in_view(heading)
    assert "TensorFlow 2.18.0" in heading.inner_text()
    assert is_in_view(cell(page, "ops", 10))
    assert is_in_view(cell(page, "ops", 11))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_columns_fit_a_desktop_and_a_phone_says_that_there_are_more(page):
    seen = [is_in_view(one) for one in page.locator("#devices th").all()]

    assert all(seen) == (page.viewport_size == DESKTOP) == page.is_hidden("#hint")
    assert all(seen) or "all 12 columns" in page.inner_text("#hint")
    assert "emulated-gpu is not hardware" in page.inner_text("#key")


def test_keyboard(page):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        focused = page.locator(":focus")
        assert is_in_view(focused)
        return focused

    page.focus("[value=emulated-gpu]")
    press("Tab", "ArrowDown", "ArrowDown", "ArrowDown", "End", "Home", "ArrowRight", "Enter")
    assert "#open=eager&binding=tensorflow.net&device=cpu&show=failing" in page.url

    first, second = texts(page, ".case th")[:2]
    assert press("ArrowDown").inner_text() == first
    assert press("ArrowDown", "Enter").inner_text() == second
    assert page.locator("table [tabindex='0']").count() == 1
    assert page.locator("table button:not([tabindex])").count() == 0
    assert press("Escape").inner_text() == "eager"
    assert page.locator(".case").count() == 0
    assert page.url.endswith("#")
    assert press("Tab").get_attribute("href") == "badges/tensorflow.net-2.22.1-cpu.svg"


def test_focus_follows_an_overall_score_to_its_list(page):
    page.locator("#correctness button").first.press("Enter")

    assert is_in_view(page.locator(".open .chosen :focus"))


def test_page_is_small(board):
    assert board[0].stat().st_size < 500_000


@pytest.fixture
def page_of(tfparity, tmp_path, open_page):
    def page_of(report):
        (tmp_path / "report.json").write_bytes(msgspec.json.encode(report))
        assert tfparity("matrix", "report.json", "--out=site").status == 0
        return ready(open_page(tmp_path / "site/index.html"))

    return page_of


def test_missing_shard_shows(page_of):
    page = page_of(reports.report([reports.case()], shard=(1, 2)))

    assert texts(page, ".warning") == ["incomplete", "Shard 2 of 2 is missing."]


def test_foreign_text_stays_text(page_of):
    report = reports.hostile()
    report.cases[0].capability = report.cases[0].known = report.selection = reports.HOSTILE
    report.cases[0].device = report.devices[0].profile = reports.HOSTILE + ", and a comma"
    page = page_of(report)

    page.click("#no")
    page.click("#every")
    page.uncheck("[name=devices]")
    page.check("[name=devices]")
    page.locator("[data-capability] td button").last.click()
    page.click(".case button")
    page.reload()

    assert (ready(page).title(), page.locator("script").count()) == ("tfparity matrix", 2)
    assert page.inner_text(".case").count("<script>") >= 5
    assert "\x1b" not in page.inner_text("body")


def test_address_with_nonsense_shows_the_scores(page):
    page.evaluate("location.hash = 'open=eager&show=constructor&binding=%3Cb%3E&case=%'")

    page.wait_for_selector(".case")
    assert page.inner_text("#scope") == "eager: in any column shown"
