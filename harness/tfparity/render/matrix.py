"""The matrix as a static site: one page, and a badge for each column."""

import math
import re
from collections import Counter
from typing import Any

from ..results import wrappers
from ..results.case import OUTCOMES
from ..results.matrix import UNSCORED, Column
from .html import templates

_ABSENT = "-"
_LETTERS = dict(zip(OUTCOMES, "pfctus", strict=True))
_BADGE_PIXELS_A_CHARACTER = 7


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(share * 100 + 1e-9)}%"


def site(columns: list[Column]) -> dict[str, bytes]:
    """The contents of each file, by its path."""
    badges = _badge_paths(columns)
    capabilities = list(dict.fromkeys(name for column in columns for name in column.scores))
    page = (
        templates()
        .get_template("matrix.html")
        .render(
            columns=columns,
            badges=badges,
            capabilities=sorted(capabilities, key=lambda name: name == UNSCORED),
            unscored=UNSCORED,
            percent=percent,
            shares=[wrappers.shares(column.report.cases) for column in columns],
            data=_data(columns),
        )
    )
    files = {path: _badge(column) for path, column in zip(badges, columns, strict=True)}
    return {path: text.encode() for path, text in {**files, "index.html": page}.items()}


def _data(columns: list[Column]) -> dict[str, Any]:
    """The page makes rows only when they are opened, from a letter for each case and column."""
    cases = {case.id: case for column in columns for case in column.cases}
    rows = {case: row for row, case in enumerate(sorted(cases))}
    notes: dict[str, int] = {}  # each distinct text once
    outcomes, details = [], []
    for column in columns:
        letters, said = [_ABSENT] * len(rows), {}
        for case in column.cases:
            letters[rows[case.id]] = _LETTERS[case.outcome]
            if case.outcome != "passed":
                note = (
                    f"Expected {case.expected}; got {case.observed}"
                    if case.is_failure
                    else case.observed
                )
                known = f"\nKnown failure: {case.known}" if case.known else ""
                said[rows[case.id]] = notes.setdefault(note + known, len(notes))
        outcomes.append("".join(letters))
        details.append(said)
    promises = [notes.setdefault(cases[case].promise, len(notes)) for case in rows]
    return {
        "cases": [[id_, cases[id_].capability, promises[row]] for id_, row in rows.items()],
        "outcomes": outcomes,
        "details": details,
        "notes": list(notes),
        "names": {letter: outcome for outcome, letter in _LETTERS.items()},
    }


def _badge_paths(columns: list[Column]) -> list[str]:
    """Without the binding's version, so that a link to a badge outlives a release."""
    seen: Counter[str] = Counter()
    paths = []
    for column in columns:
        assert column.report.binding
        words = f"{column.report.binding.name} {column.library} {column.device.profile}"
        slug = re.sub(r"[^a-z0-9.]+", "-", words.lower()).strip("-.")[:100]
        seen[slug] += 1
        paths.append(f"badges/{slug}{f'_{seen[slug]}' if seen[slug] > 1 else ''}.svg")
    return paths


def _badge(column: Column) -> str:
    label = f"TensorFlow {column.library} {column.device.profile}"
    failing = sum(case.is_failure for case in column.cases)
    value = percent(column.overall) + (f", {failing} failing" if failing else "")
    colour = "#b35900" if failing else "#17722f" if column.overall >= 0.5 else "#59636e"
    if not column.report.complete:
        value, colour = "incomplete", "#59636e"
    left, right = (len(text) * _BADGE_PIXELS_A_CHARACTER + 12 for text in (label, value))
    badge = templates().get_template("badge.svg")
    return badge.render(label=label, value=value, colour=colour, left=left, right=right)
