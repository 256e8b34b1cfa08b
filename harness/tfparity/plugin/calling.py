"""Carrying out a pytest item: its fixtures, and then its function."""

import contextlib
import inspect
from types import SimpleNamespace
from typing import Any

import pytest

from ..judging.checks import Mismatch
from ..results.case import Check


def carry_out(item: pytest.Function) -> None:
    """Whatever the case raises is for the run to judge."""
    try:
        (_by_pytest if _needs_pytest(item) else _directly)(item)
    except pytest.skip.Exception as skip:
        raise Mismatch(Check("feature", "", str(skip), "absence")) from None
    except pytest.fail.Exception as failure:
        raise Mismatch(Check("derived", "no failure", str(failure))) from None
    except (SystemExit, pytest.exit.Exception) as leaving:
        raise RuntimeError(f"the case tried to exit: {leaving}") from None


def _needs_pytest(item: pytest.Function) -> bool:
    """Its set-up costs more than many a case, so one that is marked `each` goes without."""
    if not any(mark.name == "each" for mark in item.own_markers):
        return True
    definitions = item._fixtureinfo.name2fixturedefs.values()
    return any(len(each) > 1 or each[0].scope != "function" for each in definitions)


def _by_pytest(item: pytest.Function) -> None:
    item._initrequest()  # forgets its fixtures, so that it can be carried out again
    try:
        item.ihook.pytest_runtest_setup(item=item)
        item.ihook.pytest_runtest_call(item=item)
    finally:
        item.ihook.pytest_runtest_teardown(item=item, nextitem=item.parent)  # its own fixtures
        item.funcargs.clear()


def _directly(item: pytest.Function) -> None:
    """A fixture's `request` has only its `param`."""
    fixtures, values = item._fixtureinfo, dict[str, Any]()

    def value_of(name: str) -> Any:
        if name not in values:
            [fixture] = fixtures.name2fixturedefs[name]
            request = SimpleNamespace(param=item.callspec.params.get(name))
            given = {n: request if n == "request" else value_of(n) for n in fixture.argnames}
            values[name] = value = fixture.func(**given)
            if inspect.isgenerator(value):
                values[name] = next(value)
                teardowns.callback(next, value, None)
        return values[name]

    with contextlib.ExitStack() as teardowns:
        for name in fixtures.initialnames:
            value_of(name)
        item.function(**{name: values[name] for name in fixtures.argnames})
