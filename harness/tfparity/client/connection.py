"""The conversation with one worker process."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgspec

from .. import system
from ..contract import verbs
from ..contract.messages import VERBS, Verb
from ..contract.program import Program, Step
from ..contract.values import Fault, Identity, NoResult, Refused, Reply, Request, Setup, Unsupported
from .closing import left_open
from .process import Crashed, Process
from .remote import REMOTE_CLASSES, Remote

Result = TypeVar("Result")
_REPLIES = msgspec.json.Decoder(Reply)


class NotClaimed(Unsupported):
    def __init__(self, capability: str) -> None:
        super().__init__(f"the capability {capability} is not claimed")
        self.capability = capability


class Connection:
    identity: Identity  # known after `await_hello`

    def __init__(self, process: Process, setup: Setup) -> None:
        """Says hello without waiting, so that workers can start side by side."""
        self.process = process
        self.answered_verbs: set[str] = set()  # with a result or an error
        self.withheld: set[str] = set()  # verbs that are known to be broken, and are not sent
        self.mark: Callable[[], Any] = dict  # how far a watcher of the process has got
        self._ids = itertools.count(1)
        self._forget_case()
        self.worker: verbs.Worker = self.object_at(verbs.WORKER, "worker")
        self.binding: verbs.Binding = self.object_at(verbs.BINDING, "binding")
        self._hello = self._send(self._request(VERBS["worker.hello"], 0, {"setup": setup}))

    def await_hello(self) -> None:
        self.identity = self._receive(self._hello)

    def start_case(self) -> None:
        self._forget_case()
        self.process.log.clear()

    def _forget_case(self) -> None:
        self.program = Program()
        self.results: list[tuple[Request, Any]] = []  # tells which verb a value came from
        self.marks: dict[int, Any] = {}  # before each request, by its id
        self._object_count = self.program.objects
        self._needs_reset = False

    def end_case(self) -> None:
        """Have the worker let go of the case's objects, and make sure that it survives that."""
        if not self._needs_reset or self.process.end_is_known:
            return
        try:
            try:
                for request in self._closing():
                    self._receive(self._send(request))
            finally:
                if not self.process.end_is_known:
                    self._reset()
        finally:
            self._needs_reset = False

    def _reset(self) -> None:
        self.worker.reset()
        with contextlib.suppress(Unsupported, Fault, Refused):  # any answer shows life
            self.worker.ping()
        del self.program.steps[-2:]

    def _closing(self, first: int = 0) -> list[Request]:
        """The requests that close what must be closed, from the object numbered `first` on."""
        still_open = left_open(self.results, self.identity) if self.identity.must_close else []
        return [
            self._request(VERBS[f"{one.kind}.close"], one.number, {})
            for one in still_open
            if one.number >= first and f"{one.kind}.close" not in self.withheld
        ]

    def record(self, action: Callable[[], Result]) -> tuple[Program, Result]:
        """The part of the case that `action` carries out, and what it returns.

        The part ends by closing what must be closed, though the case can still use that.
        """
        setup, objects = list(self.program.steps), self._object_count
        result = action()
        closing = [Step(request, Reply(request.id)) for request in self._closing(objects)]
        return Program([*self.program.steps[len(setup) :], *closing], setup, objects), result

    @contextlib.contextmanager
    def if_supported(self) -> Iterator[None]:
        """The case goes on without this block's checks if the binding lacks one of its verbs."""
        start = len(self.program.steps)
        with contextlib.suppress(Unsupported):
            yield
        for step in self.program.steps[start:]:
            step.is_optional = True

    def set_up(self, program: Program) -> None:
        """Make the objects that a program from another case uses. They get the same numbers."""
        for step in program.setup:
            self._receive(self._send(step.request))

    def exit(self) -> int:
        """End its input with every object still alive, and return its exit status."""
        self.process.end_input()
        if (status := self.process.wait()) < 0:
            raise Crashed(system.describe_exit(status))
        return status

    def require(self, capability: str) -> None:
        if capability not in self.identity.capabilities:
            raise NotClaimed(capability)

    def number_of(self, value: Remote, kind: str) -> int:
        return value.number

    def object_at(self, number: int, kind: str) -> Any:
        self._object_count = max(self._object_count, number + 1)
        return REMOTE_CLASSES[kind](self._call, number)

    def _call(self, verb: Verb, on: int, arguments: dict[str, Any]) -> Any:
        self.require(verb.capability)
        if verb.name in self.withheld:
            raise Unsupported(f"{verb.name} is broken")
        return self._receive(self._send(self._request(verb, on, arguments)))

    def _request(self, verb: Verb, on: int, arguments: dict[str, Any]) -> Request:
        return Request(next(self._ids), verb.name, on, verb.encode_args(arguments, self))

    def _send(self, request: Request) -> Step:
        self._needs_reset, self.marks[request.id] = True, self.mark()
        self.program.steps.append(step := Step(request))
        self.process.send(msgspec.json.encode(request))
        return step

    def _receive(self, step: Step) -> Any:
        try:
            result = self._result(step, self.process.receive())
        except NoResult as error:
            error.request = step.request
            self.results.append((step.request, None))
            raise
        self.results.append((step.request, result))
        return result

    def _result(self, step: Step, line: bytes) -> Any:
        request = step.request
        try:
            reply = step.reply = _REPLIES.decode(line)
            if reply.id != request.id:
                raise ValueError(f"the reply to request {request.id} has id {reply.id}")
            if reply.fault is not None:
                raise Fault(reply.fault)
            if reply.unsupported is not None and not reply.error:
                raise Unsupported(reply.unsupported)
            self.answered_verbs.add(request.verb)
            if reply.error:
                raise Refused(reply.error.message, reply.error.code)
            return VERBS[request.verb].decode_result(reply.result, self)
        except (ValueError, TypeError, RecursionError) as error:
            raise self.process.broke_protocol(f"{error}, in {line[:120].strip()!r}") from None
