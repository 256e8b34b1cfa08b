"""The calls that sweep an op's wrapper, worked out from its OpDef and `fixtures/wrappers.tsv`."""

import ast
import functools
import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pytest

from tfparity.cases import EmptyList, table

from .samples import DTYPE_NUMBERS

NUMBERS = DTYPE_NUMBERS | {"resource": 20, "variant": 21}
DTYPES = {number: name for name, number in NUMBERS.items()}
# Those that most bindings have come first.
_COMMON = ("float32", "int64", "float64", "int32", "string", "bool", "uint8", "int16", "int8")
_PREFERRED = list(dict.fromkeys([*_COMMON, *NUMBERS]))
_LIST_LENGTH, _INT_LIST_LENGTH = 2, 4  # most lists of ints have one for each axis of an image


class Func(NamedTuple):
    """Stands for a function, until the case has made one."""

    name: str


def value_of(attr):
    """An AttrValue in the form that verbs take. A tensor stays a TensorProto."""
    kind = attr.WhichOneof("value")
    if kind in (None, "list"):
        return [_item(f.name, item) for f, items in attr.list.ListFields() for item in items]
    return _item(kind, getattr(attr, kind))


def _item(kind, item):
    match kind:
        case "type":
            return DTYPES.get(item, f"dtype {item}")
        case "shape":
            return None if item.unknown_rank else tuple(dim.size for dim in item.dim)
        case "func":
            return Func(item.name)
    return item


@functools.cache
def rows_of_ops():
    rows = defaultdict(list)
    for row in table("wrappers.tsv"):
        for op in row["ops"].split():
            rows[op].append(row)
    return dict(rows)


def why_not_swept(op, mode):
    """The reason, or "" if the op is swept in that mode."""
    for row in rows_of_ops().get(op.name, ()):
        if mode in row["not_in"].split():
            return row["why"]
    if mode == "eager" and any(arg.is_ref for arg in (*op.input_arg, *op.output_arg)):
        return "An eager op cannot take or give a reference."
    return ""


def public_ops(registry):
    return [
        op
        for name, op in sorted(registry.ops.items())
        if name[0] != "_" and not op.HasField("deprecation")
    ]


def _hints(op, changes):
    """The values that the table asks for: one set for each call."""
    columns = ("hints", "changed_hints") if changes else ("hints",)
    rows = rows_of_ops().get(op.name) or [dict.fromkeys(columns, "")]
    for text in dict.fromkeys("; ".join(row[column] for column in columns) for row in rows):
        pairs = (hint.split("=", 1) for hint in text.split("; ") if hint)
        yield {name: ast.literal_eval(value) for name, value in pairs}


def _inferred(op):
    """The attributes that follow from the inputs."""
    names = (
        n for arg in op.input_arg for n in (arg.type_attr, arg.number_attr, arg.type_list_attr)
    )
    return {*names} - {""}


class Call:
    """One call of a wrapper. `values` has every attribute, as it must arrive."""

    def __init__(self, op, values, left_out, hints):
        self.op, self.values, self.hints = op, values, hints
        self.given = {name: value for name, value in values.items() if name not in left_out}
        self.inferred = _inferred(op)
        self.inputs = [(arg, self._dtypes(arg)) for arg in op.input_arg]
        self.outputs = [dtype for arg in op.output_arg for dtype in self._dtypes(arg)]

    def _dtypes(self, arg):
        if arg.type_list_attr:
            return self.values[arg.type_list_attr]
        dtype = self.values[arg.type_attr] if arg.type_attr else DTYPES.get(arg.type)
        if dtype not in NUMBERS:
            pytest.skip(f"the sweep does not know the dtype of {arg.name}")
        return [dtype] * (self.values[arg.number_attr] if arg.number_attr else 1)

    def giving(self, attrs):
        left_out = self.values.keys() - self.given.keys() - attrs.keys()
        return Call(self.op, self.values | attrs, left_out, self.hints)

    def without(self, names):
        defaults = {a.name: value_of(a.default_value) for a in self.op.attr if a.name in names}
        left_out = self.values.keys() - self.given.keys() | defaults.keys()
        return Call(self.op, self.values | defaults, left_out, self.hints)

    def arguments(self, flat_inputs):
        """One for each of the op's inputs, and lists as lists."""
        rest = iter(flat_inputs)
        return [
            [next(rest) for _ in dtypes] if arg.number_attr or arg.type_list_attr else next(rest)
            for arg, dtypes in self.inputs
        ]


def calls_of(op, changes):
    """Calls with every attribute changed, or else with only those that have no default."""
    return [call for hints in _hints(op, changes) for call in _calls(op, changes, hints)]


def plain_call(op):
    return next(_calls(op, False, next(_hints(op, False))))


def calls_with_zeros(op):
    """At most one call. It gives 0 for a default that is not, and a negative int for one that is.

    "" and [] are left out, since a wrapper may well take those to mean the default.
    """
    lengths, numbers = {arg.number_attr for arg in (*op.input_arg, *op.output_arg)}, {}
    for attr in op.attr:
        if attr.type in ("int", "float") and attr.HasField("default_value"):
            zero = 0 if attr.type == "int" else 0.0
            number = zero if value_of(attr.default_value) else -2 if attr.type == "int" else None
            is_allowed = number is not None and not (attr.has_minimum and number < attr.minimum)
            if is_allowed and attr.name not in lengths:
                numbers[attr.name] = number
    return [plain_call(op).giving(numbers)] if numbers else []


def optional_values(calls):
    """Each attribute that has a default, with the first value that these calls give it."""
    given = {name: value for call in reversed(calls) for name, value in call.given.items()}
    optional = [attr.name for attr in calls[0].op.attr if attr.HasField("default_value")]
    return {name: given[name] for name in optional if name in given}


def _calls(op, changes, hints):
    """Attributes with few values, such as two bools, may have to share one.

    Then further calls follow, in which each such pair differs at least once, so that a swap shows.
    """
    chooser, left_out = _Chooser(op, hints), _inferred(op)
    lengths = left_out | {arg.number_attr for arg in op.output_arg}
    values, others, ties = {}, {}, defaultdict(list)
    # Lengths come first, to get the smallest numbers.
    for attr in sorted(op.attr, key=lambda attr: attr.name not in lengths):
        name = attr.name
        is_kept = hints[name] is ... if name in hints else not changes
        if attr.HasField("default_value") and is_kept:
            values[name] = value_of(attr.default_value)
            left_out.add(name)
            continue
        values[name], *other = chooser.choose(attr)
        if other:
            others[name] = other[0]
            ties[attr.type, values[name]].append(name)
    yield Call(op, values, left_out, hints)
    for bit in range((max(map(len, ties.values()), default=1) - 1).bit_length()):
        turned = [name for tie in ties.values() for n, name in enumerate(tie) if n >> bit & 1]
        yield Call(op, values | {name: others[name] for name in turned}, left_out, hints)


class _Chooser:
    """Gives an op's attributes values that are not their defaults, nor one another's."""

    def __init__(self, op, hints):
        self._hints, self._inferred = hints, _inferred(op)
        self._numbers = itertools.count(2)
        self._uses = defaultdict(int)

    def choose(self, attr):
        """Its value, and then another if it has only a few to choose from."""
        hint = self._hints.get(attr.name, ...)
        default = value_of(attr.default_value) if attr.HasField("default_value") else ...
        if attr.type.startswith("list("):
            return [self._list(attr, hint, default)]
        if hint is not ...:
            return [hint]
        value = self._single(attr, attr.type, default)
        return [value, *[o for o in _options(attr, attr.type) if o != value][:1]]

    def _list(self, attr, hint, default):
        kind = attr.type[len("list(") : -1]
        if isinstance(hint, list):
            return hint or EmptyList(kind)
        if hint is not ...:
            length = hint
        elif attr.name in self._inferred:
            length = self._fresh(attr.minimum, ...)
        else:
            usual = _INT_LIST_LENGTH if kind == "int" else _LIST_LENGTH
            length = max(attr.minimum, len(default) if default is not ... and default else usual)
        shunned = default[0] if default is not ... and default else ...
        return [self._single(attr, kind, shunned) for _ in range(length)] or EmptyList(kind)

    def _single(self, attr, kind, default):
        if options := _options(attr, kind):
            value = min(options, key=lambda option: (option == default, self._uses[option]))
            self._uses[value] += 1
            return value
        number = self._fresh(attr.minimum if attr.type == "int" else 0, default)
        match kind:
            case "int":
                return number
            case "float":
                return number / 64  # exact in 32 bits, and below 1 as a rate must be
            case "string":
                return f"{attr.name}{number}".encode()
            case "shape":
                return (number, 3)
            case "tensor":
                return np.int32([number, -number])
            case "func":
                return Func(f"Function{number}")
        pytest.skip(f"the sweep has no value for {attr.name}, a {attr.type}")

    def _fresh(self, minimum, default):
        return next(n for n in self._numbers if n >= minimum and default not in (n, n / 64))


def _options(attr, kind):
    """The values of a kind that has only a few."""
    allowed = value_of(attr.allowed_values)
    if kind == "type":
        return [dtype for dtype in _PREFERRED if dtype in allowed] if allowed else _COMMON
    return [True, False] if kind == "bool" else allowed
