"""Patterns of case ids, as users write them in files."""

import functools
import re
from collections.abc import Callable, Collection

_CHOICE = re.compile(r"\{([^{},]*(?:,[^{},]*)+)\}")


def matches(pattern: str, case_id: str) -> bool:
    """Only `*` and one choice, `{a,b}`, are special: brackets are part of most ids."""
    return pattern == case_id if is_plain(pattern) else bool(_compile(pattern).fullmatch(case_id))


def matching(pattern: str, case_ids: Collection[str]) -> list[str]:
    """Quick for a plain id, of which a file may have thousands."""
    if is_plain(pattern):
        return [pattern] if pattern in case_ids else []
    return list(filter(_compile(pattern).fullmatch, case_ids))


@functools.lru_cache(1)
def matcher(case_ids: tuple[str, ...]) -> Callable[[str], list[str]]:
    """`matching` among these ids, for one who asks the same things many times."""
    ids = dict.fromkeys(case_ids)
    return functools.cache(lambda pattern: matching(pattern, ids))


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


@functools.cache
def _compile(pattern: str) -> re.Pattern[str]:
    before, *rest = _CHOICE.split(pattern, maxsplit=1)
    choices = [before + word + rest[1] for word in rest[0].split(",")] if rest else []
    # It also matches itself, since an id may have braces of its own.
    return re.compile("|".join(map(_expression, [*choices, pattern])))


def _expression(pattern: str) -> str:
    if "*" not in pattern:
        return re.escape(pattern)
    first, *middle, last = map(re.escape, pattern.split("*"))
    # Atomic groups, so that many stars cannot make it backtrack for ever.
    return first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}"
