"""Carrying out requests on a table of Python objects."""

import dis
import traceback
from typing import Any

from ..contract.messages import VERBS
from ..contract.values import Error, Refused, Reply, Request, Unsupported
from .adapter import Adapter

# What Python raises for a slip in the code.
_SLIPS = (ArithmeticError, AttributeError, LookupError, NameError, TypeError, ValueError)


class Dispatcher:
    def __init__(self, objects: list[Any], adapter: type[Adapter]) -> None:
        self.objects = objects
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

    def answer(self, request: Request) -> Reply:
        try:
            result = self.carry_out(request)
            return Reply(request.id, VERBS[request.verb].encode_result(result, self))
        except Unsupported as lack:
            return Reply(request.id, unsupported=lack.message)
        except Exception as error:
            if refusal := self._refusal(error):
                return Reply(request.id, error=Error(refusal.message, refusal.code))
            traceback.print_exc()
            return Reply(request.id, fault=f"{type(error).__name__}: {error}")

    def carry_out(self, request: Request) -> Any:
        if request.verb not in VERBS:
            raise Unsupported(f"there is no verb {request.verb}")
        verb = VERBS[request.verb]
        target = self.object_at(request.on, verb.kind)
        # The class first: asking the object would run a property.
        if not (hasattr(type(target), verb.attribute) or hasattr(target, verb.attribute)):
            raise Unsupported(f"the binding has no {verb.name}")
        return verb.invoke(target, verb.decode_args(request.args, self))

    def _refusal(self, error: Exception) -> Refused | None:
        if isinstance(error, Refused):
            return error
        return None if self._is_own_slip(error) else self._adapter.refusal(error)

    def _is_own_slip(self, error: Exception) -> bool:
        """Whether it arose in the server's code, or by accident in the adapter's."""
        origin = error.__traceback__
        while origin and origin.tb_next:
            origin = origin.tb_next
        assert origin
        frame = origin.tb_frame
        module = frame.f_globals.get("__name__", "")
        if module == __name__ or module.startswith("tfparity.contract."):
            is_from_c = frame.f_code.co_name == "invoke"  # the verb is a C function of the binding
            return not is_from_c or isinstance(error, TypeError)
        is_adapters = any(module == base.__module__ for base in self._adapter.__mro__)
        on_purpose = dis.opname[frame.f_code.co_code[origin.tb_lasti]] == "RAISE_VARARGS"
        is_builtin = type(error).__module__ == "builtins"
        return is_adapters and is_builtin and isinstance(error, _SLIPS) and not on_purpose
