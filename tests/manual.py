"""Reading the manual: its examples, its inline code, its links and its anchors."""

import functools
import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from running import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHER_PAGES = [
    ROOT / "CHANGELOG.md",
    ROOT / "reports/README.md",
    *sorted(ROOT.glob("reports/*/README.md")),
    *sorted(ROOT.glob("harness/adapters/*/README.md")),
]


class Place(NamedTuple):
    page: str  # its name, without .md
    heading: str  # empty at the top of the page
    language: str
    number: int = 0  # among the blocks of that language there


@functools.cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def _inline(page, *types):
    return [t for token in _tokens(page) for t in token.children or () if t.type in types]


@functools.cache
def examples():
    """Every block of code, by its place."""
    found = {}
    for page in PAGES:
        tokens, heading = _tokens(page), ""
        for n, token in enumerate(tokens):
            if token.type == "heading_open" and token.tag != "h1":
                heading = tokens[n + 1].content
            elif token.type in ("fence", "code_block") and token.info != "diagram":
                place = page.stem, heading, token.info
                found[Place(*place, sum(other[:3] == place for other in found))] = token.content
    return found


def inline_code(page):
    return [token.content for token in _inline(page, "code_inline")]


def links(page):
    tokens = _inline(page, "link_open", "image")
    return [token.attrs.get("href") or token.attrs["src"] for token in tokens]


def anchors(page):
    """As GitHub makes them."""
    tokens = _tokens(page)
    headings = [tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def assert_shows(excerpt, output):
    """The excerpt is part of the output. A `…` may stand for any text, and alone for any lines."""
    lines = [
        r"(?:.*\n)*?" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r" *\n"
        for line in excerpt.splitlines()
    ]
    assert re.search("^" + "".join(lines), output, re.M), output
