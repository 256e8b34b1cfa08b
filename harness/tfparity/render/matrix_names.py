"""The names in a matrix: headings that differ, keys for the address, and the badges' paths."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..results.matrix import Column, Subject
from .text import grouped

_LONGEST_SLUG = 100
_HASH_DIGITS = 8


class Heading(NamedTuple):
    key: str  # in the page's address
    binding: str
    version: str
    library: str
    run: str  # only if the same was run twice
    has_namesake: bool

    def __str__(self) -> str:
        run = f", {self.run}" if self.run else ""
        return f"{self.binding} {self.version} with TensorFlow {self.library}{run}"

    @property
    def short(self) -> str:
        return str(self) if self.has_namesake else self.binding


def headings(columns: list[Column]) -> dict[Subject, Heading]:
    builds = _builds(columns)
    subjects = list(dict.fromkeys(column.subject for column in columns))
    namesakes = Counter(subject.binding for subject in subjects)
    # A name alone where that will do, so that a link outlives a release.
    keys = _slugs(
        f"{s.binding} {s.version} {s.library_version} {builds[s]}"
        if namesakes[s.binding] > 1
        else s.binding
        for s in subjects
    )
    return {
        s: Heading(
            key,
            s.binding,
            s.version,
            f"{s.library_version} ({builds[s]})" if builds[s] else s.library_version,
            f"run {s.repeat}" if s._replace(repeat=max(2, s.repeat)) in subjects else "",
            namesakes[s.binding] > 1,
        )
        for s, key in zip(subjects, keys, strict=True)
    }


def badge_paths(columns: list[Column]) -> list[str]:
    """Users link to these. So they lack the binding's version, and name a build only if needed."""

    def plain(column: Column) -> tuple[str, str, str]:
        return column.subject.binding, column.library.version, column.device.profile

    builds = {words: _builds(rivals) for words, rivals in grouped(columns, plain).items()}
    slugs = _slugs(" ".join([*plain(c), builds[plain(c)][c.subject]]) for c in columns)
    return [f"badges/{slug}.svg" for slug in slugs]


def _builds(columns: list[Column]) -> dict[Subject, str]:
    """A word for each subject's library. It is empty if no other library has that version."""
    builds: dict[Subject, str] = {}
    for rivals in grouped(columns, lambda column: column.library.version).values():
        by_path = sorted(rivals, key=lambda column: column.library.path)
        words = _tell_apart({c.subject.library_id: c.library.path for c in by_path})
        builds |= {column.subject: words[column.subject.library_id] for column in rivals}
    return builds


def _tell_apart(paths: dict[str, str]) -> dict[str, str]:
    """By the last part in which all the paths differ, which outlives a rebuild, or else by id."""
    if len(paths) == 1:
        return dict.fromkeys(paths, "")
    for parts in zip(*(re.split(r"[\\/]", path)[::-1] for path in paths.values()), strict=False):
        if len(set(parts)) == len(parts) and all(parts):
            return dict(zip(paths, parts, strict=True))
    return {id_: path if id_ == path else id_[:_HASH_DIGITS] for id_, path in paths.items()}


def _slugs(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    slugs = []
    for name in names:
        slug = re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip("-.")[:_LONGEST_SLUG] or "unnamed"
        seen[slug] += 1
        slugs.append(f"{slug}_{seen[slug]}" if seen[slug] > 1 else slug)
    return slugs
