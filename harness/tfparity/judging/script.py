"""A program as a script that a person can read."""

import itertools
from collections.abc import Mapping
from typing import Any

from ..contract.messages import VERBS, Verb
from ..contract.program import Program, Step
from ..contract.values import Request
from ..contract.verbs import BINDING, WORKER
from .checks import shorten, show

_MAX_STEPS = 30
_MAX_VALUE = 100
_MAX_C_CALLS = 100
_STATUS_PLUMBING = {"TF_NewStatus", "TF_GetCode", "TF_DeleteStatus"}


class _Name(str):
    def __repr__(self) -> str:
        return str(self)


class _Names:
    """Objects as the variables of a script."""

    def number_of(self, value: Any, kind: str) -> int:
        raise NotImplementedError

    def object_at(self, number: int, kind: str) -> _Name:
        return _Name(kind if number in (WORKER, BINDING) else f"{kind}{number}")


def script(program: Program, c_calls: Mapping[int, list[str]]) -> str:
    """`c_calls`: the C functions that each request led to, by its id."""
    earlier = len(program.steps) - _MAX_STEPS
    lines = [f"# … {earlier} earlier calls"] if earlier > 0 else []
    for step in program.steps[-_MAX_STEPS:]:
        lines += [_line(step), *_under(c_calls.get(step.request.id, []))]
    return "\n".join(lines)


def _under(calls: list[str]) -> list[str]:
    told = (name for name in calls[-_MAX_C_CALLS:] if name not in _STATUS_PLUMBING)
    runs = ((name, len(list(run))) for name, run in itertools.groupby(told))
    words = ["…"] * (len(calls) > _MAX_C_CALLS) + [n + f" ({k} times)" * (k > 1) for n, k in runs]
    return [f"    # C: {', '.join(words)}"] if words else []


def _line(step: Step) -> str:
    verb, reply = VERBS[step.request.verb], step.reply
    line = f"{_Names().object_at(step.request.on, verb.kind)}.{verb.attribute}"
    if not verb.is_property:
        try:
            arguments = ", ".join(_arguments(verb, verb.decode_args(step.request.args, _Names())))
        except ValueError:  # the case has passed on a wrong answer, such as None for an output
            arguments = shorten(bytes(step.request.args).decode(), _MAX_VALUE)
        line += f"({arguments})"
    if reply is None:
        return f"{line}  # no answer"
    if said := (reply.error and reply.error.message) or reply.unsupported or reply.fault:
        return f"{line}  # raises: {shorten(said, _MAX_VALUE)}"
    try:
        result = verb.decode_result(reply.result, _Names())
    except (ValueError, TypeError):
        return f"{line}  # (not of the verb's type)"
    if isinstance(result, _Name) or (isinstance(result, list) and _Name in map(type, result)):
        return f"{_spell(result)} = {line}"
    return line if result is None or verb.name == "worker.repeat" else f"{line}  # {_spell(result)}"


def _arguments(verb: Verb, arguments: dict[str, Any]) -> list[str]:
    spelt: list[str] = []
    for name, parameter in verb.signature.parameters.items():
        value, default = arguments[name], parameter.default
        if parameter.kind is parameter.VAR_POSITIONAL:
            spelt += map(_spell, value)
        elif parameter.kind is parameter.VAR_KEYWORD:
            spelt += [f"{attr}={_spell(given)}" for attr, given in value.items()]
        elif name == "config":
            spelt.append(name)
        elif verb.kind == "worker" or parameter.kind is parameter.KEYWORD_ONLY:
            spelt += [f"{name}={_spell(value)}"] if value != default and value != [] else []
        elif default is parameter.empty:
            spelt.append(_spell(value))
        elif value != (list(default) if default == () else default):
            spelt.append(f"{name}={_spell(value)}")
    return spelt


def _spell(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], Request):
        value = [_Name(request.verb) for request in value]
    return shorten(show(value), _MAX_VALUE)
