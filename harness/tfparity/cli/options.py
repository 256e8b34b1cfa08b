"""Giving a command some of the options that `Settings` declares."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ..settings import OPTIONS, Settings

Command = Callable[..., Any]


def taking(*names: str) -> Callable[[Command], Command]:
    """The command's first parameter then gets `Settings` with these fields as they were given."""

    def decorate(command: Command) -> Command:
        def with_settings(**given: Any) -> Any:
            return command(Settings.read({name: given.pop(name) for name in names}), **given)

        _, *own = inspect.signature(command).parameters.values()
        own = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own]
        vars(with_settings)["__signature__"] = inspect.Signature([*map(_parameter, names), *own])
        with_settings.__name__, with_settings.__doc__ = command.__name__, command.__doc__
        return with_settings

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    option = OPTIONS[name]
    given: Any = bool if not option.metavar else list[str] if option.repeatable else str
    declared = typer.Option(option.flag, metavar=option.metavar or None, help=option.help)
    annotation = Annotated[given | None, declared]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
