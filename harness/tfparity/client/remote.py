"""The objects that cases hold. Each has its kind's verbs as methods and properties."""

from collections.abc import Callable
from typing import Any

from ..contract.messages import VERBS, Verb
from ..contract.verbs import KINDS

Send = Callable[[Verb, int, dict[str, Any]], Any]


class Remote:
    kind: str

    def __init__(self, send: Send, number: int) -> None:
        self._send = send
        self.number = number

    def __repr__(self) -> str:
        return f"<{self.kind}>"


def _member(verb: Verb) -> Any:
    def method(self: Remote, /, *args: Any, **kwargs: Any) -> Any:
        return self._send(verb, self.number, verb.bind(*args, **kwargs))

    return property(method) if verb.is_property else method


def _class_of(kind: str) -> type:
    members = {verb.attribute: _member(verb) for verb in VERBS.values() if verb.kind == kind}
    return type(kind, (Remote,), {"kind": kind, **members})


REMOTE_CLASSES = {kind: _class_of(kind) for kind in KINDS}
