"""From a pytest item to the definitions of its cases."""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import pytest
from _pytest.mark import Expression, KeywordMatcher  # type: ignore[attr-defined]

from ..contract.capabilities import CAPABILITIES
from ..errors import CannotRun
from ..judging.definition import Definition, Variant

VariantsOf = Callable[[Any], list[Variant]]  # from the argument of the mark `each`


def generate(metafunc: pytest.Metafunc, profiles: list[str]) -> None:
    """A case that uses the device is there for each profile, and any other for the first."""
    if "attempt" in metafunc.fixturenames:
        on_each = "device" in metafunc.fixturenames
        metafunc.parametrize("attempt", profiles if on_each else profiles[:1], indirect=True)


def define(item: pytest.Item, variants_of: VariantsOf) -> list[Definition]:
    if not (isinstance(item, pytest.Function) and "attempt" in item.fixturenames):
        remedy = "Have it ask for a fixture such as `binding`, or run it apart from the cases."
        raise CannotRun(f"{item.nodeid} uses no binding, so it is not a case.", remedy)
    marks: dict[str, list[Any]] = defaultdict(list)
    for mark in item.iter_markers():
        marks[mark.name] += mark.args or [True]
    if unknown := {*marks["capability"]} - CAPABILITIES.keys():
        cause = f"{item.nodeid} needs {min(unknown)!r}, which is no capability."
        raise CannotRun(cause, f"Choose from {', '.join(CAPABILITIES)}.")
    profile = str(item.callspec.params["attempt"])
    id_ = _id_of(item, profile)
    case = functools.partial(
        Definition,
        profile=profile,
        promise=(item.function.__doc__ or "").partition("\n")[0],
        capabilities=[name for name in CAPABILITIES if name in ("tensors", *marks["capability"])],
        upstream=marks["upstream"],
        file=str(item.path),
        large=bool(marks["large"]),
        needs_accelerator=bool(marks["needs_accelerator"]),
        needs_own_gradients=bool(marks["needs_own_gradients"]),
        through_wrappers=bool(marks["through_wrappers"]),
        uses_device="device" in item.fixturenames,
        uses_table="measured" in item.fixturenames,
    )
    if not marks["each"]:
        return [case(id_)]
    start = f"{id_[:-1]}-" if id_.endswith("]") else f"{id_}["
    return [
        case(f"{start}{variant.id}]", cell=variant.cell, types=variant.types, variant=variant.value)
        for variant in variants_of(marks["each"][0])
    ]


def node_name(item: pytest.Function, case: Definition) -> str:
    """What pytest would call the case if it were an item by itself."""
    parameters = case.id.partition("[")[2][:-1]
    return f"{item.originalname}[{parameters}{'-' * bool(parameters)}{case.profile}]"


def chosen_by(keyword: str, cases: dict[Definition, pytest.Function]) -> list[Definition]:
    """-k, as in pytest, but case by case. It also matches ids and upstream names."""
    if not keyword.strip():
        return list(cases)
    try:
        expression = Expression.compile(keyword.strip())
    except SyntaxError as error:
        cause = f"Wrong expression passed to '-k': {keyword.strip()}: {error.msg}"
        raise CannotRun(cause, "Write it as for pytest.") from None
    of_item = functools.cache(lambda item: functools.cache(KeywordMatcher.from_item(item)))

    def is_chosen(case: Definition, item: pytest.Function) -> bool:
        names = " ".join([case.id, node_name(item, case), *case.upstream]).lower()
        return expression.evaluate(
            lambda word, /, **_: word.lower() in names or of_item(item)(word)
        )

    return [case for case, item in cases.items() if is_chosen(case, item)]


def _id_of(item: pytest.Function, profile: str) -> str:
    """Unlike a node id, this is the same in a checkout and in an install."""
    # The profile is the last parameter, and is no part of the id.
    name = item.name.removesuffix(f"[{profile}]")
    if name.endswith(f"-{profile}]"):
        name = name.removesuffix(f"-{profile}]") + "]"
    return f"{item.path.stem.removeprefix('test_')}::{name.removeprefix('test_')}"
