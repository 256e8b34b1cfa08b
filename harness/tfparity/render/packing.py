"""A report's results, packed for its page: each text once, and a column of numbers for each field.

templates/report/data.js unpacks them.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from ..results import across_devices
from ..results.case import Case
from ..results.report import Report
from . import text

# From the gravest. A case that differs in several ways, on several profiles, counts for the first.
DIFFERENCES = {
    "outcome": "another outcome",
    "value": "another value",
    "refusal": "refused on one device",
    "place": "result in other memory",
}
_DTYPE = re.compile(r"(q?u?int|b?float|complex)\d\w*|bool|string|others")
_PLAIN = ["id", "suite", "device", "capability", "outcome", "op", "promise", "expected", "observed"]
_AFTER_A_FAILURE = ["known", "source", "calls", "log", "rerun"]


class Comparison(NamedTuple):
    by_id: dict[str, str]  # how each case differs that ran on `cpu` and on another profile
    unlike_cpu: dict[tuple[str, str], str]  # how each result does, if it does


def compare(report: Report) -> Comparison:
    comparison, order = Comparison({}, {}), [*DIFFERENCES, "none"]
    for case, difference in across_devices.differences(report):
        earlier = comparison.by_id.get(case.id, "none")
        comparison.by_id[case.id] = min(earlier, difference, key=order.index)
        if difference != "none":
            comparison.unlike_cpu[case.key] = difference
    return comparison


def pack(report: Report, comparison: Comparison) -> dict[str, object]:
    is_new = {case.key for case in (*report.new_failures, *report.unlisted)}
    fields: dict[str, Callable[[Case], str]] = {
        **{name: attrgetter(name) for name in (*_PLAIN, *_AFTER_A_FAILURE)},
        "column": lambda case: column(case.cell[1]) if case.cell else "",
        "upstream": lambda case: ", ".join(case.upstream),
        "subjects": _subjects,
        "cause": lambda case: (case.cause or case.promise) if case.is_failure else "",
        "findings": lambda case: text.finding_lines(case) if case.findings else "",
        "status": lambda case: "known" if case.known else "new" if case.key in is_new else "",
        "flaky": lambda case: "yes" * case.flaky,
        "refused": lambda case: "yes" if case.cell and across_devices.is_refused(case) else "",
        "difference": lambda case: comparison.by_id.get(case.id, ""),
        "differs": lambda case: comparison.unlike_cpu.get(case.key, ""),
    }
    numbers: dict[str, int] = defaultdict(lambda: len(numbers), {"": 0})
    columns = {
        name: list(map(numbers.__getitem__, map(of, report.cases))) for name, of in fields.items()
    }
    return {"fields": columns, "texts": list(map(text.printable, numbers))}


def _subjects(case: Case) -> str:
    """A line for each check, which says what its values are."""
    return "\n".join([c.term or ("" if c.kind == "derived" else c.verb) for c in case.checks])


@functools.cache
def column(name: str) -> str:
    """Edges such as "empty" share a column of the grid, since most belong to only a few ops."""
    return name if _DTYPE.fullmatch(name) else "edges"
