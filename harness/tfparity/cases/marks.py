"""What a case can say about itself."""

from typing import Any

import pytest

MARKS = {
    "upstream": "the TensorFlow.NET tests that the case ports, as Project/Class.Method",
    "capability": "a capability that the binding must claim",
    "needs_kernels": "the case means nothing on a device without arithmetic kernels",
    "needs_accelerator": "the case means nothing on a CPU",
    "large": "the case needs over 2 GiB, and runs only with --large",
    "cell": "the case's place in the grid of ops: an op and a dtype",
}


def _mark(name: str) -> Any:
    """Looked up when it is used, by which time pytest has been told of it."""
    return lambda *arguments: getattr(pytest.mark, name)(*arguments)


upstream, capability, needs_kernels, needs_accelerator, large, cell = map(_mark, MARKS)
