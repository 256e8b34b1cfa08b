"""The matrix as a static site: one page, and a badge for each column."""

import base64
import gzip
from collections import defaultdict
from typing import NamedTuple

import msgspec

from ..results.case import FAILURES
from ..results.matrix import OPTIONAL, Column, Result
from ..results.wrappers import SUITE as WRAPPERS
from .html import templates
from .matrix_names import Heading, badge_paths, headings
from .text import grouped, printable

_DARK, _GREY, _GREEN, _ORANGE, _BLUE = "#444444", "#59636e", "#17722f", "#b35900", "#1f5fa8"
_PIXELS_A_CHARACTER, _PADDING = 7, 12


class _Shown(NamedTuple):
    column: Column
    heading: Heading
    badge_path: str
    badge: str


def percent(part: int, whole: int, decimals: int = 0) -> str:
    """Rounded down, so that 100% means all. And 0% means none."""
    steps = 10**decimals
    share = part * 100 * steps // whole if whole else 0
    return f"<{1 / steps:g}%" if part and not share else f"{share / steps:g}%"


def site(columns: list[Column]) -> dict[str, bytes]:
    """The contents of each file, by its path."""
    heading_of = headings(columns)
    shown = [
        _Shown(column, heading_of[column.subject], path, _badge(column, heading_of[column.subject]))
        for column, path in zip(columns, badge_paths(columns), strict=True)
    ]
    capabilities = dict.fromkeys(name for column in columns for name in column.scores)
    page = (
        templates()
        .get_template("matrix.html")
        .render(
            shown=shown,
            groups=grouped(shown, lambda one: one.heading),
            profiles={column.device.profile: column.device for column in columns},
            capabilities=sorted(capabilities, key=lambda name: name == OPTIONAL),
            optional=OPTIONAL,
            wrappers=WRAPPERS,
            percent=percent,
            count="{:,}".format,
            data=base64.b64encode(gzip.compress(_data(shown), 6, mtime=0)).decode(),
        )
    )
    files = {one.badge_path: one.badge for one in shown} | {"index.html": page}
    return {path: text.encode() for path, text in files.items()}


def _data(shown: list[_Shown]) -> bytes:
    """What the page makes its rows from. Each distinct promise and result is there once."""
    columns = [one.column for one in shown]
    promise_of: dict[str, str] = {}
    ids: dict[str, set[str]] = defaultdict(set)
    for column in columns:
        promise_of |= column.promises
        for capability, by_id in column.results.items():
            ids[capability].update(by_id)
    rows = {capability: sorted(of_capability) for capability, of_capability in ids.items()}
    promises = {text: n for n, text in enumerate(dict.fromkeys(promise_of.values()))}
    results: dict[Result | None, int] = {None: 0}

    def numbered(column: Column) -> list[int]:
        return [
            results.setdefault(result, len(results))
            for capability, its_ids in rows.items()
            for result in map(column.results.get(capability, {}).get, its_ids)
        ]

    return msgspec.json.encode(
        {
            "optional": OPTIONAL,
            "cases": [
                (printable(id_), printable(capability), promises[promise_of[id_]])
                for capability, its_ids in rows.items()
                for id_ in its_ids
            ],
            "promises": list(map(printable, promises)),
            "columns": [
                {
                    "binding": heading.key,
                    "device": printable(column.device.profile),
                    "name": printable(f"{heading.short} on {column.device.profile}"),
                    "missing": {printable(name): s.missing for name, s in column.scores.items()},
                    "cells": numbered(column),
                }
                for column, heading, *_ in shown
            ],
            "results": [result and _told(result) for result in results],
        }
    )


def _told(result: Result) -> dict[str, str]:
    is_failure = result.outcome in FAILURES
    note = f"Expected {result.expected}; got {result.observed}" if is_failure else result.observed
    return {
        "outcome": result.outcome,
        "kind": "failing" if is_failure else result.outcome,
        "note": printable(note),
        "known": printable(result.known),
    }


def _badge(column: Column, heading: Heading) -> str:
    score = column.overall
    parts = [(f"TensorFlow {heading.library} {column.device.profile}", _DARK)]
    if column.problem or not score.ran:
        parts.append(("incomplete" if column.problem else "nothing ran", _GREY))
    else:
        correct = f"{percent(score.passed, score.ran, 1)} correct"
        if column.selection:
            parts.append(("partial run", _GREY))
        parts += [
            (f"{correct}, {score.failing} failing", _ORANGE)
            if score.failing
            else (correct, _GREEN),
            (f"{percent(score.ran, score.total, 1)} supported", _BLUE),
        ]
    widths = [len(text) * _PIXELS_A_CHARACTER + _PADDING for text, _ in parts]
    return templates().get_template("badge.svg").render(parts=parts, widths=widths)
