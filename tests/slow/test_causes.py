"""One planted fault is one cause, named for its verb, in every form of the report."""

import re

import pytest
from junitparser import JUnitXml
from running import variant

ASK_FOR_DEVICES = "placement:: or copies:: or accelerators:: or eager:: or borrowed_names or -Abs-"


@pytest.mark.parametrize("fault", ["backing_device_is_the_device", "backing_device_is_the_host"])
def test_wrong_backing_device_is_one_cause(tfparity, open_page, compiler, fault):
    cause = "handle.backing_device gives a wrong answer"

    run = tfparity("run", *variant(fault), "--device", "emulated-gpu", "-k", ASK_FOR_DEVICES)

    count = len(run.not_passed)
    assert len({case["promise"] for case in run.not_passed}) >= 7
    assert {case["cause"] for case in run.not_passed} == {cause}
    assert f"\n{cause} ({count} failed)\n" in run.stdout
    assert re.findall("\n### (.*)", (run.out / "summary.md").read_text()) == [f"`{cause}`"]
    junit = JUnitXml.fromfile(str(run.out / "junit.xml"))
    messages = [result.message for suite in junit for case in suite for result in case.result]
    assert [message[: len(cause)] for message in messages] == [cause] * count
    page = open_page(run.out / "report.html")
    assert page.locator(".cause").all_inner_texts() == [cause]
    page.click(".cause")
    assert page.inner_text("#count").startswith(f"{count} results")
