"""A request as the Python expression that a user would have written."""

from typing import Any

from ..contract.messages import VERBS
from ..contract.values import Request


class _Variable(str):
    """An object, as the source text that stands for it."""


class Source:
    def __init__(self, object_form: str) -> None:
        """`object_form` is how an object is written, with {} for its number."""
        self._object_form = object_form
        self.constants: dict[str, Any] = {}

    def number_of(self, value: Any, kind: str) -> int:
        raise NotImplementedError

    def object_at(self, number: int, kind: str) -> _Variable:
        return _Variable(self._object_form.format(number))

    def spell(self, value: Any) -> str:
        """Source text holds only names of our own making; each value is bound to one."""
        if isinstance(value, _Variable):
            return value
        if isinstance(value, list) and any(isinstance(item, _Variable | list) for item in value):
            return f"[{', '.join(map(self.spell, value))}]"
        if isinstance(value, dict) and any(isinstance(item, _Variable) for item in value.values()):
            return f"{{{', '.join(f'{self.spell(k)}: {self.spell(v)}' for k, v in value.items())}}}"
        name = f"constant{len(self.constants)}"
        self.constants[name] = value
        return name

    def expression(self, request: Request) -> str:
        verb = VERBS[request.verb]
        member = f"{self.object_at(request.on, verb.kind)}.{verb.attribute}"
        if verb.is_property:
            return member
        given = verb.decode_args(request.args, self)
        arguments: list[str] = []
        for name, parameter in verb.signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL:
                arguments += map(self.spell, given[name])
            elif parameter.kind is parameter.VAR_KEYWORD:
                arguments += [f"**{self.spell(given[name])}"] if given[name] else []
            else:
                keyword = f"{name}=" if parameter.kind is parameter.KEYWORD_ONLY else ""
                arguments.append(keyword + self.spell(given[name]))
        return f"{member}({', '.join(arguments)})"
