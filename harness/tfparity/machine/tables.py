"""The tables in `fixtures/`."""

import csv
import functools
from importlib import resources

Row = dict[str, str]


@functools.cache
def table(name: str) -> list[Row]:
    lines = (resources.files("tfparity.fixtures") / name).read_text("utf-8").splitlines()
    return list(csv.DictReader((line for line in lines if line[:1] != "#"), delimiter="\t"))


@functools.cache
def rows_by(key: str, *names: str) -> dict[str, list[Row]]:
    grouped: dict[str, list[Row]] = {}
    for name in names:
        for row in table(name):
            grouped.setdefault(row[key], []).append(row)
    return grouped


def upstream_tests(status: str | None = None) -> list[str]:
    """TensorFlow.NET's tests: all, or those that are "ported" or "not applicable"."""
    rows = [row for row in table("upstream.tsv") if status in (None, row["status"])]
    return [f"{row['class']}.{method}" for row in rows for method in row["methods"].split()]
