"""Reading the report's page, and working out from `report.json` what it should show."""

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
FAILURES = ("failed", "crashed", "timeout")

_READ_EVERY_PAGE = """() => {
  const found = [];
  for (let next = true; next; next?.click()) {
    for (const cell of document.querySelectorAll("#table td.match")) {
      found.push([cell.parentElement.dataset.key, cell.dataset.device]);
    }
    next = [...document.querySelectorAll("#pages a")].find((link) => link.text === "Next");
  }
  return found;
}"""


def listed(page):
    """The id and the device of each result that is shown as a match, on any page."""
    return sorted(map(tuple, page.evaluate(_READ_EVERY_PAGE)))


def rows(page):
    return page.locator("#table tbody tr").evaluate_all("all => all.map(row => row.dataset.key)")


def count(page):
    return int(page.inner_text("#count").split()[0].replace(",", ""))


def choose(page, **filters):
    """Through the controls, as a reader would."""
    if page.is_visible("#unfold[aria-expanded=false]"):
        page.click("#unfold")
    for name, value in filters.items():
        (page.fill if name == "q" else page.select_option)(f"[name={name}]", value)


def values_of(case, name):
    """Those of the filter that select this entry of report.json."""
    is_failure = case["outcome"] in FAILURES
    return {
        "suite": [case["id"].partition("::")[0]],
        "device": [case["device"]],
        "capability": [case["capability"]],
        "outcome": [case["outcome"], *["failure"] * is_failure],
        "status": ["known"] if case.get("known") else ["new"] * is_failure,
    }[name]


def wanted(cases, q="", **filters):
    def has(case, word):
        texts = [case.get(field, "") for field in ("id", "promise", "expected", "observed")]
        texts += [case.get("known", ""), case.get("cause", ""), *case["upstream"]]
        return any(word in text.lower() for text in texts + case.get("cell", [])[:1])

    return sorted(
        (case["id"], case["device"])
        for case in cases
        if all(value in values_of(case, name) for name, value in filters.items())
        and all(has(case, word) for word in q.lower().split())
    )
