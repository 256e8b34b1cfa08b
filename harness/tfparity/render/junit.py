"""The report as JUnit XML: a test suite for each device."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..results.case import Case
from ..results.report import Report
from .text import about, finding_lines, grouped, printable, repair_lines

_TAGS = {
    "failed": "failure",
    "crashed": "error",
    "timeout": "error",
    "unsupported": "skipped",
    "skipped": "skipped",
}
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites", name="tfparity", time=f"{report.duration:.3f}")
    for device, cases in grouped(report.cases, lambda case: case.device).items():
        suite = _suite(root, report, device)
        suite.set("time", f"{sum(case.duration for case in cases):.3f}")
        for case in cases:
            _add_case(suite, case)
    if report.exit_status and not report.new_failures:
        # A reader of this file alone must not take the run for a green one.
        run = add(_suite(root, report, "tfparity"), "testcase", classname="tfparity", name="run")
        add(
            run,
            "error",
            message=report.problem or "\n".join(repair_lines(report)) or "Nothing passed.",
        )
    return with_totals(root)


def with_totals(root: Element) -> str:
    """The whole document."""
    for parent in (root, *root):
        for total, tag in _TOTALS.items():
            parent.set(total, str(sum(1 for _ in parent.iter(tag))))
    del root.attrib["skipped"]  # Jenkins' junit-10.xsd allows it on a suite only
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=False) + "\n"


def add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {key: printable(value) for key, value in attributes.items()})
    element.text = printable(text)
    return element


def _suite(root: Element, report: Report, name: str) -> Element:
    suite = add(root, "testsuite", name=name, timestamp=report.started)
    properties = add(suite, "properties")
    for label, value in about(report):
        add(properties, "property", name=label.lower(), value=value)
    return suite


def _add_case(suite: Element, case: Case) -> None:
    names = {"classname": f"{case.device}.{case.suite}", "name": case.name}
    element = add(suite, "testcase", **names, time=f"{case.duration:.3f}")
    if case.is_failure:
        parts = case.source, case.calls, finding_lines(case), f"Rerun: {case.rerun}"
        details = "\n".join(filter(None, parts))
        add(element, _TAGS[case.outcome], details, type=case.outcome, message=_message(case))
        if case.log:
            add(element, "system-err", case.log)
    elif case.outcome != "passed":
        add(element, _TAGS[case.outcome], type=case.outcome, message=case.observed)


def _message(failure: Case) -> str:
    """It starts with the cause, so that a list of messages sorts into the report's groups."""
    known = f"Known failure ({failure.known}). " if failure.known else ""
    cause = "" if failure.cause in ("", failure.promise) else f"{failure.cause.rstrip('.')}. "
    return known + cause + failure.complaint
