"""From a pytest item to a case's definition."""

from collections import defaultdict
from typing import Any

import pytest

from ..contract.capabilities import CAPABILITIES
from ..errors import CannotRun
from ..judging.definition import Definition


def generate(metafunc: pytest.Metafunc, profiles: list[str]) -> None:
    """A case that uses the device is there for each profile, and any other for the first."""
    if "attempt" in metafunc.fixturenames:
        on_each = "device" in metafunc.fixturenames
        metafunc.parametrize("attempt", profiles if on_each else profiles[:1], indirect=True)


def define(item: pytest.Item) -> Definition:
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
    return Definition(
        id=_id_of(item, profile),
        profile=profile,
        promise=(item.function.__doc__ or "").partition("\n")[0],
        capabilities=[name for name in CAPABILITIES if name in ("tensors", *marks["capability"])],
        upstream=marks["upstream"],
        cell=(marks["cell"][0], marks["cell"][1]) if marks["cell"] else None,
        file=str(item.path),
        large=bool(marks["large"]),
        needs_kernels=bool(marks["needs_kernels"]),
        needs_accelerator=bool(marks["needs_accelerator"]),
        uses_device="device" in item.fixturenames,
        uses_table="measured" in item.fixturenames,
    )


def _id_of(item: pytest.Function, profile: str) -> str:
    """Unlike a node id, this is the same in a checkout and in an install."""
    # The profile is the last parameter, and is no part of the id.
    name = item.name.removesuffix(f"[{profile}]")
    if name.endswith(f"-{profile}]"):
        name = name.removesuffix(f"-{profile}]") + "]"
    return f"{item.path.stem.removeprefix('test_')}::{name.removeprefix('test_')}"
