"""The audit of a binding's declarations."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ..render.text import grouped
from .compare import Discrepancy, EnumUse, compare
from .declarations import Constant, Declarations, Enum, Function
from .findings import Audit
from .headers import Headers

Exports = Callable[[str], bool]

_TENSORFLOW = re.compile(
    r"(.*[/\\])?(lib)?tensorflow([-_]?(c|cc|framework|cpu|gpu))?(\.(so|dylib|dll|\d+))*", re.I
)
MISSING = "the library does not export it"


def check_declarations(
    binding: Declarations, headers: Headers, exports: Exports, audit: Audit
) -> dict[Path, set[str]]:
    """Returns the symbols that each file takes from TensorFlow."""
    namesakes = {_plain(name): enum for name, enum in headers.enums.items()}
    enums = [
        EnumUse(e, namesakes[name]) for e in binding.enums if (name := _plain(e.name)) in namesakes
    ]
    symbols = defaultdict(set)
    for source, builds in grouped(dict.fromkeys(binding.functions), lambda f: f.source).items():
        ours = [
            f for f in builds if f.symbol in headers.functions or _TENSORFLOW.fullmatch(f.library)
        ]
        audit.checked += bool(ours)
        for function in ours:
            symbols[source.file].add(function.symbol)
            enums += _check_function(
                function, headers.functions.get(function.symbol), exports, audit
            )
        if not ours and (library := builds[0].library):
            audit.leave(builds[0].symbol, f"it comes from another library, {library}", source)
        elif not ours and builds[0].refusals:
            audit.leave(builds[0].symbol, builds[0].refusals[0], source)
        elif not ours:
            audit.leave(builds[0].symbol, "its library's name is not resolved", source)
    for use in dict.fromkeys(enums):
        _check_enum(use.ours, use.theirs, audit)
    for place in binding.unread:
        audit.leave(place.file.name, place.text, place)
    return symbols


def _check_function(
    ours: Function, theirs: Function | None, exports: Exports, audit: Audit
) -> list[EnumUse]:
    symbol, header = ours.symbol, theirs.source if theirs else None
    if not exports(symbol):
        audit.report("missing-symbol", symbol, MISSING, ours.source, header)
    elif not theirs:
        audit.leave(symbol, "the library exports it, but no header declares it", ours.source)
    for why in ours.refusals:
        audit.report("uncallable", symbol, why, ours.source, header)
    enums = []
    for remark in compare(symbol, ours.signature, theirs.signature) if theirs else ():
        if isinstance(remark, Discrepancy):
            audit.report(remark.kind, symbol, remark.message, ours.source, header, remark.severity)
        elif isinstance(remark, EnumUse):
            enums.append(remark)
        else:
            audit.leave(symbol, remark.why, ours.source)
    return enums


def _check_enum(ours: Enum, theirs: Enum, audit: Audit) -> None:
    by_name, unmatched = _spellings(theirs), []
    for constant in ours.constants:
        other = by_name.get(_plain(constant.name))
        if other is None:
            unmatched.append(constant)
        elif constant.value is None:
            audit.leave(other.name, "its value could not be worked out", constant.source)
        elif constant.value != other.value:
            message = (
                f"{ours.name}.{constant.name} is {constant.value}; {theirs.name} has {other.value}"
            )
            audit.report("enum-value", other.name, message, constant.source, other.source)
    if unmatched:
        names = ", ".join(constant.name for constant in unmatched)
        audit.leave(theirs.name, f"the header has no constants like {names}", unmatched[0].source)


def _spellings(enum: Enum) -> dict[str, Constant]:
    """Bindings drop some or all of the words that the constants share: TF_ATTR_INT may be Int."""
    words = [constant.name.split("_") for constant in enum.constants]
    columns = zip(*(name[:-1] for name in words), strict=False)
    shared = len(list(itertools.takewhile(lambda column: len(set(column)) == 1, columns)))
    spellings = {
        _plain("".join(name[dropped:])): constant
        for dropped in range(shared, -1, -1)
        for name, constant in zip(words, enum.constants, strict=True)
    }
    # Macros give the constants of TSL_Code their public names, such as TF_OK.
    return spellings | {_plain(c.name.replace("TSL_", "TF_")): c for c in enum.constants}


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
