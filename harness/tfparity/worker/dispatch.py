"""Carrying out requests on a table of Python objects."""

import dis
import sys
import traceback
from typing import Any

from ..contract.messages import VERBS, Verb
from ..contract.values import Error, Refused, Reply, Request, Unsupported
from .adapter import Adapter
from .source import Source

# What Python raises for a slip in the code.
_SLIPS = (ArithmeticError, AttributeError, LookupError, NameError, TypeError, ValueError)
_USED_BY_ANY_CODE = {*sys.stdlib_module_names, "numpy"}


class Dispatcher:
    def __init__(self, objects: list[Any], adapter: type[Adapter]) -> None:
        self.objects = objects
        self.temporaries: set[int] = set()  # the next use of each takes it out of `objects`
        self._adapter = adapter

    def fork(self, count: int) -> "Dispatcher":
        """One that starts from the first `count` objects."""
        return Dispatcher(self.objects[:count], self._adapter)

    def number_of(self, value: Any, kind: str) -> int:
        self.objects.append(value)
        return len(self.objects) - 1

    def object_at(self, number: int, kind: str) -> Any:
        if not 0 <= number < len(self.objects):
            raise LookupError(f"there is no object {number}")
        return self.objects[number]

    def _take(self, number: int) -> Any:
        found = self.object_at(number, "")
        if number in self.temporaries:
            self.objects[number] = None
        return found

    def answer(self, request: Request) -> Reply:
        try:
            result = self.carry_out(request)
            return Reply(request.id, VERBS[request.verb].encode_result(result, self))
        except Unsupported as lack:
            return Reply(request.id, unsupported=lack.message)
        except Exception as error:
            if refusal := self._refusal(request.verb, error):
                return Reply(request.id, error=Error(refusal.message, refusal.code))
            traceback.print_exc()
            return Reply(request.id, fault=f"{type(error).__name__}: {error}")

    def carry_out(self, request: Request) -> Any:
        if request.verb not in VERBS:
            raise Unsupported(f"there is no verb {request.verb}")
        verb = VERBS[request.verb]
        if not _has(self.object_at(request.on, verb.kind), verb.attribute):
            raise Unsupported(f"the binding has no {verb.name}")
        if self.temporaries:  # `invoke` would keep each argument alive to the end of the call
            source = Source("take({})")
            return eval(source.expression(request), {"take": self._take, **source.constants})
        return verb.invoke(self.objects[request.on], verb.decode_args(request.args, self))

    def _refusal(self, verb: str, error: Exception) -> Refused | None:
        if isinstance(error, Refused):
            return error
        if isinstance(error, IndexError) and verb.endswith(".dim"):  # the caller gave the index
            return Refused(str(error))
        return None if self._is_own_slip(error) else self._adapter.refusal(error)

    def _is_own_slip(self, error: Exception) -> bool:
        """Whether Python raised it for a mistake in the server's or the adapter's own code."""
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        modules = [frame.f_globals.get("__name__", "") for frame in frames]
        if not any(frame.f_code is Verb.invoke.__code__ for frame in frames):
            return True  # the request or the result does not fit the verb
        if type(error).__module__ != "builtins":
            return False
        if package := self._adapter.binding_package:
            return package not in {module.partition(".")[0] for module in modules}
        while len(modules) > 1 and modules[-1].partition(".")[0] in _USED_BY_ANY_CODE:
            del modules[-1], frames[-1]
        is_adapters = modules[-1] in {base.__module__ for base in self._adapter.__mro__}
        last = frames[-1]
        on_purpose = dis.opname[last.f_code.co_code[last.f_lasti]] in ("RAISE_VARARGS", "RERAISE")
        is_miscalled = last.f_code is Verb.invoke.__code__ and isinstance(error, TypeError)
        return is_miscalled or (is_adapters and isinstance(error, _SLIPS) and not on_purpose)


def _has(target: Any, attribute: str) -> bool:
    """The class first: asking the object would run a property."""
    return hasattr(type(target), attribute) or hasattr(target, attribute)
