"""What Jenkins' xUnit plugin asks of JUnit XML in its junit-10.xsd. It rejects any other file."""

import re
from xml.etree import ElementTree

import pytest
import reports

from tfparity.render import junit

TOTALS = {"tests", "failures", "errors"}
RESULTS = ["failure", "error", "skipped"]
# The attributes that an element must have, those that it may have, and its children.
RULES = {
    "testsuites": (set(), {"name", "time", *TOTALS}, {"testsuite"}),
    "testsuite": ({"name", *TOTALS}, {"time", "skipped", "timestamp"}, {"properties", "testcase"}),
    "properties": (set(), set(), {"property"}),
    "property": ({"name", "value"}, set(), set()),
    "testcase": ({"name"}, {"classname", "time"}, {*RESULTS, "system-err"}),
    "system-err": (set(), set(), set()),
    **{result: (set(), {"type", "message"}, set()) for result in RESULTS},
}


@pytest.mark.parametrize(
    "report",
    [reports.mixed(), reports.hostile(), reports.report([], complete=False)],
    ids=["mixed", "hostile", "incomplete"],
)
def test_junit_has_only_what_jenkins_allows(report):
    for element in ElementTree.fromstring(junit.render(report)).iter():
        required, optional, children = RULES[element.tag]

        assert required <= element.attrib.keys() <= required | optional
        assert {child.tag for child in element} <= children
        assert re.fullmatch(r"\d+(\.\d{1,3})?", element.get("time", "0"))
