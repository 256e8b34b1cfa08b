"""What a case can say about itself."""

from collections.abc import Callable, Iterable
from typing import Any

import pytest

from ..judging.definition import Variant
from ..machine.registry import Registry

MARKS = {
    "upstream": "the TensorFlow.NET tests that the case ports, as Project/Class.Method",
    "capability": "a capability that the binding must claim",
    "needs_accelerator": "the case means nothing on a CPU",
    "needs_own_gradients": "the case means nothing for a binding that claims `c-api`",
    "through_wrappers": "`mode` calls each op's own wrapper, if the binding claims those",
    "large": "the case needs over 2 GiB, and runs only with --large",
    "each": "a function from the library's Registry to the Variants that the case stands for",
}


def _mark(name: str) -> Any:
    """Looked up when it is used, by which time pytest has been told of it."""
    return lambda *arguments: getattr(pytest.mark, name)(*arguments)


upstream, capability = _mark("upstream"), _mark("capability")
needs_accelerator, needs_own_gradients = _mark("needs_accelerator"), _mark("needs_own_gradients")
through_wrappers, large = _mark("through_wrappers"), _mark("large")


def each(variants: Callable[[Registry], Iterable[Variant]]) -> Any:
    """Like `parametrize`, for thousands of cases: one pytest item carries them all out."""
    return pytest.mark.each.with_args(variants)
