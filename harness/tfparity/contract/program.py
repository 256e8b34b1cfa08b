"""A case's requests and replies, as data: to show, to repeat, or to time on another worker."""

from msgspec import Struct

from .values import Reply, Request
from .verbs import BINDING


class Step(Struct):
    request: Request
    reply: Reply | None = None  # none came
    is_optional: bool = False  # the case would go on if it were unsupported


class Program(Struct):
    steps: list[Step] = []
    setup: list[Step] = []  # the steps before these, which make the objects that they use
    objects: int = BINDING + 1  # how many there are after the setup

    @property
    def requests(self) -> list[Request]:
        return [step.request for step in self.steps]
