"""Patterns of case ids, as users write them in files."""

import bisect
import functools
import re
from collections.abc import Callable

_CHOICE = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")


def matches(pattern: str, case_id: str) -> bool:
    """Only `*` and one choice, `{a,b}`, are special: brackets are part of most ids."""
    return pattern == case_id if is_plain(pattern) else bool(_compile(pattern).fullmatch(case_id))


@functools.lru_cache(1)
def matcher(case_ids: tuple[str, ...]) -> Callable[[str], list[str]]:
    """Gives the ids that a pattern matches, sorted. It is quick for thousands of each."""
    ids = sorted(case_ids)

    @functools.cache
    def matching(pattern: str) -> list[str]:
        found = set[str]()
        for start in {one.partition("*")[0] for one in _alternatives(pattern)}:
            first, last = bisect.bisect_left(ids, start), bisect.bisect(ids, f"{start}\U0010ffff")
            found.update(ids[first:last])
        is_match = pattern.__eq__ if is_plain(pattern) else _compile(pattern).fullmatch
        return sorted(filter(is_match, found))

    return matching


@functools.cache
def is_plain(pattern: str) -> bool:
    return "*" not in pattern and not _CHOICE.search(pattern)


def patterns_around(case_id: str) -> list[str]:
    """The id itself, and ever wider patterns that match it."""
    function, _, parameters = case_id.partition("[")
    parts = parameters.removesuffix("]").split("-") if parameters else []
    runs = [(i, i + n) for n in reversed(range(1, len(parts))) for i in range(len(parts) - n + 1)]
    kept = ["-".join(["*"] * (i > 0) + parts[i:j] + ["*"] * (j < len(parts))) for i, j in runs]
    of_function = [f"{function}[{some}]" for some in [*kept, "*"]] if parts else []
    of_last_part = [f"*{'-' if parts[1:] else '['}{last}]" for last in parts[-1:]]
    return [case_id, *of_function, *of_last_part, f"{case_id.partition('::')[0]}::*"]


def _alternatives(pattern: str) -> list[str]:
    """One for each choice, and the pattern itself, since an id may have braces of its own."""
    before, *rest = _CHOICE.split(pattern, maxsplit=1)
    choices = [before + word + rest[1] for word in rest[0].split(",")] if rest else []
    return [*choices, pattern]


@functools.cache
def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join(map(_expression, _alternatives(pattern))))


def _expression(pattern: str) -> str:
    if "*" not in pattern:
        return re.escape(pattern)
    first, *middle, last = map(re.escape, pattern.split("*"))
    # Atomic groups, so that many stars cannot make it backtrack for ever.
    return first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}"
