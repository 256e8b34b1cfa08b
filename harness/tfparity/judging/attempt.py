"""A case while it runs: what it runs on, and the checks that it has passed."""

import operator
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from ..client.connection import Connection
from ..results.case import Check
from ..results.watch import CallFinding
from ..testbed import instruments
from ..testbed.target import Target
from . import checks
from .checks import Mismatch
from .definition import Definition

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": lambda item, items: item in items,
    "not in": lambda item, items: item not in items,
}


@dataclass(frozen=True)
class Attempt:
    case: Definition
    target: Target
    connection: Connection
    passed: list[Check] = field(default_factory=list)
    findings: list[CallFinding] = field(default_factory=list)  # besides those of the monitor's own
    provoked: set[str] = field(default_factory=set)  # kinds of finding that the case asks for

    def compare(self, observed: Any, relation: str, expected: Any, term: str = "") -> None:
        """What `assert observed <relation> expected` does in a case."""
        holds = _OPERATORS[relation](observed, expected)
        check = checks.of_comparison(observed, relation, expected, self.connection.results, term)
        self._conclude(check, holds)

    def affirm(self, value: Any, source: str, wanted: bool) -> None:
        """What `assert value` or `assert not value` does. `source` is the condition as written."""
        check = checks.of_comparison(value, "==", wanted, self.connection.results)
        self._conclude(replace(check, expected=checks.shorten(source)), bool(value) == wanted)

    def _conclude(self, check: Check, holds: Any) -> None:
        if not holds:
            raise Mismatch(check)
        self.passed.append(check)

    def has(self, instrument: str) -> bool:
        """Whether the instrument has proved itself on this worker."""
        tried = self.target.instruments
        if instrument == instruments.HEAP_MEASURE and instrument not in tried:
            tried[instrument] = instruments.try_heap_measure(self.target)
        return not tried[instrument]

    def require(self, instrument: str) -> None:
        """Skips the case without it."""
        if not self.has(instrument):
            why = self.target.instruments[instrument]
            raise Mismatch(Check("feature", "", f"no {instrument}: {why}", "absence"))


CURRENT: ContextVar[Attempt] = ContextVar("attempt")
