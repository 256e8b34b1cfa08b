"""What a case says of itself, before it runs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..machine.registry import Types

# An op, and a dtype, an edge, or "others" for the dtypes that no device has it for.
Cell = tuple[str, str]


class Variant(NamedTuple):
    """One of the many cases that a function marked `each` stands for."""

    id: str
    value: Any  # what the fixture `variant` gives
    cell: Cell | None = None
    types: Types | None = None  # those of the cell's op, which decide its kernel


@dataclass(eq=False, slots=True)
class Definition:
    """One case on one profile."""

    id: str
    profile: str
    promise: str
    capabilities: list[str]  # all that it needs, from general to particular
    upstream: list[str] = field(default_factory=list)
    cell: Cell | None = None
    types: Types | None = None
    variant: Any = None
    file: str = ""  # that has its code
    large: bool = False
    needs_accelerator: bool = False
    needs_own_gradients: bool = False
    through_wrappers: bool = False
    uses_device: bool = False  # it runs on each profile, and not just on the first
    uses_table: bool = False  # what it expects depends on the device
