"""The words that cases are written in. `fixtures` has the pytest fixtures."""

from ..contract import protos
from ..contract.values import (
    EmptyList,
    Refused,
    Release,
    Unsupported,
    View,
    dtype_name,
    numpy_dtype,
)
from ..judging.arrays import close_to, exactly
from ..judging.checks import Aspect
from ..judging.definition import Variant
from ..judging.expectations import where, where_each
from ..judging.repetition import NO_LEAK, STEADY
from ..machine.profiles import HOST
from ..machine.registry import DTYPE_NAMES, DTYPE_NUMBERS
from ..machine.tables import table
from .marks import (
    capability,
    each,
    large,
    needs_accelerator,
    needs_own_gradients,
    through_wrappers,
    upstream,
)

__all__ = [
    "DTYPE_NAMES",
    "DTYPE_NUMBERS",
    "HOST",
    "NO_LEAK",
    "STEADY",
    "Aspect",
    "EmptyList",
    "Refused",
    "Release",
    "Unsupported",
    "Variant",
    "View",
    "capability",
    "close_to",
    "dtype_name",
    "each",
    "exactly",
    "large",
    "needs_accelerator",
    "needs_own_gradients",
    "numpy_dtype",
    "protos",
    "table",
    "through_wrappers",
    "upstream",
    "where",
    "where_each",
]
