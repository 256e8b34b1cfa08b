"""What the sweep's results, such as `wrappers::graph[Conv2D-changed]`, say about each op."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from .case import Case

SUITE = "wrappers"
_ID = re.compile(rf"{SUITE}::(graph|eager)\[(\w+)-\w+\]")
_CALLS = ("graph.call", "context.call")
_FAMILY = 3  # ops that start alike, before a star stands for them
_NAMES_WIDTH = 200

ByOp = dict[str, list[Case]]


class Share(NamedTuple):
    wrapped: int  # ops whose wrapper was called, rightly or not
    total: int

    def __str__(self) -> str:
        return f"{self.wrapped:,} of {self.total:,} ops ({100 * self.wrapped // self.total}%)"


def by_mode_and_op(cases: Iterable[Case]) -> dict[str, ByOp]:
    modes: dict[str, ByOp] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        if match := _ID.fullmatch(case.id):
            modes[match[1]][match[2]].append(case)
    return modes


def shares(cases: Iterable[Case]) -> dict[str, Share]:
    """By mode. A skip says nothing of an op, and nor does a mode that is not claimed."""
    found = {}
    for mode, ops in by_mode_and_op(c for c in cases if c.outcome != "skipped").items():
        lacks = [[case.lack for case in of_op] for of_op in ops.values()]
        if not all(lack and lack.capability for of_op in lacks for lack in of_op):
            found[mode] = Share(sum(not all(of_op) for of_op in lacks), len(ops))
    return found


def lacking(cases: list[Case], unlisted: Collection[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """A few patterns for the unlisted ops that cannot be called, each with the adapter's reason.

    They cover no other result.
    """
    modes = by_mode_and_op(cases)
    both: ByOp = defaultdict(list)
    for op, of_op in (item for ops in modes.values() for item in ops.items()):
        both[op] += of_op
    done: set[str] = set()
    # First those that every mode lacks.
    for mode, ops in [("*", both), *modes.items()]:
        by_reason = defaultdict(set)
        for op, of_op in ops.items():
            if all(map(_lacks_wrapper, of_op)):
                by_reason[_reason(op, of_op)].add(op)
        for reason, absent in by_reason.items():
            wanted = {op for op in absent - done if any(case.key in unlisted for case in ops[op])}
            done |= wanted if mode == "*" else set()
            for names in _lines(_families(wanted, ops.keys() - absent)):
                yield f"{SUITE}::{mode}[{f'{{{names}}}' if ',' in names else names}-*]", reason


def _reason(op: str, cases: list[Case]) -> str:
    """Without the op's name, so that many ops can share it."""
    return "; ".join(sorted({re.sub(rf"\b{op}\b", "OP", case.observed) for case in cases}))


def _lacks_wrapper(case: Case) -> bool:
    return bool(case.lack and case.lack.verb in _CALLS)


def _families(wanted: set[str], others: set[str]) -> Iterator[str]:
    """Each name, or its first words and a star where no other op starts with those."""
    left = sorted(wanted)
    while left:
        name, size = left[0], 1
        for word in re.finditer(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|$", name):
            start = name[: word.start()]
            count = sum(op.startswith(start) for op in left)
            if count >= _FAMILY and not any(op.startswith(start) for op in others):
                name, size = f"{start}*", count
                break
        yield name
        del left[:size]


def _lines(names: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for name in names:
        if lines and len(lines[-1]) + len(name) < _NAMES_WIDTH:
            lines[-1] += f",{name}"
        else:
            lines.append(name)
    return lines
