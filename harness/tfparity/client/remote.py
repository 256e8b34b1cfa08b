"""The objects that cases hold. Each has its kind's verbs as methods and properties."""

from collections.abc import Callable
from typing import Any

from ..contract.messages import VERBS, Verb
from ..contract.verbs import KINDS

Send = Callable[[Verb, int, dict[str, Any]], Any]


class Remote:
    def __init__(self, send: Send, number: int) -> None:
        self._send = send
        self.number = number

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def _member(verb: Verb) -> Any:
    def method(self: Remote, /, *args: Any, **kwargs: Any) -> Any:
        return self._send(verb, self.number, verb.bind(*args, **kwargs))

    return property(method) if verb.is_property else method


REMOTE_CLASSES = {
    kind: type(kind, (Remote,), {v.attribute: _member(v) for v in VERBS.values() if v.kind == kind})
    for kind in KINDS
}
