"""What an entry says of an op."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tfparity.cases import DTYPE_NAMES, DTYPE_NUMBERS, dtype_name, numpy_dtype

from .drawing import Draw

FLOATS, HALVES = "float32 float64", "float32 float16"
NUMBERS, COMPLEXES = "float32 int64", "complex64 complex128"
MEASURED = ""  # all that `fixtures/kernels.tsv` has for the op


class InVariable(NamedTuple):
    """An input that the op gets as a resource variable. Its new value is one of the results."""

    value: np.ndarray


class Constant(NamedTuple):
    """An input that the op needs to know while a graph is being built."""

    value: np.ndarray


class Op(NamedTuple):
    name: str
    inputs: Callable  # from a Draw to a list of arrays, or of lists of them
    # From those, with floats made float64, and the attributes that are not types, to the result.
    # A tuple stands for several, and None for one that is unspecified.
    oracle: Callable
    dtypes: str = FLOATS  # the first one meets the edges
    attrs: dict = {}  # noqa: RUF012  (never changed)
    also: dict = {}  # noqa: RUF012  # further cases, by name: attributes in place of those above
    rounds: float = 0  # it may be off by this many tolerances of the dtype, relative to each value
    sums: float = 0  # or relative to the largest, since terms may cancel
    never: str = ""  # edges that the op refuses, or whose result is unspecified
    gradient: tuple = ()  # the inputs by which the C API can differentiate it
    view: Callable | None = None  # from results that are not unique, to what the oracle gives
    outputs: int | None = None  # where that is not as many as the oracle gives

    def edges(self, dtype):
        draw = Draw(dtype, "", self.attrs)
        self.inputs(draw)
        return [edge for edge in (*draw.edges, *self.also) if edge not in self.never.split()]

    def use(self, dtype, edge=""):
        attrs = self.attrs | self.also.get(edge, {})
        # An attribute may depend on the dtype.
        attrs = {name: value(dtype) if callable(value) else value for name, value in attrs.items()}
        return Use(self, self.inputs(Draw(dtype, "" if edge in self.also else edge, attrs)), attrs)


class Use(NamedTuple):
    """An op on particular inputs."""

    op: Op
    inputs: list
    attrs: dict

    def types(self, op_def):
        """The value of each type attribute: its default, what an input implies, or as given."""
        types = {a.name: a.default_value.type for a in op_def.attr if a.type == "type"}
        for argument, given in zip(op_def.input_arg, self.inputs, strict=True):
            if argument.type_attr:
                array = given[0] if isinstance(given, list | tuple) else given
                types[argument.type_attr] = DTYPE_NUMBERS[dtype_name(array)]
        return types | {n: DTYPE_NUMBERS[v] for n, v in self.attrs.items() if isinstance(v, str)}

    def exact_results(self):
        attrs = {name: value for name, value in self.attrs.items() if not isinstance(value, str)}
        with np.errstate(all="ignore"):
            results = self.op.oracle(*map(widened, self.inputs), **attrs)
        return results if isinstance(results, tuple) else (results,)

    def expected(self, op_def):
        """The outputs, and then the variables, each rounded once to the dtype that it must have."""
        results = self.exact_results()
        variables = [x.value for x in self.inputs if isinstance(x, InVariable)]
        count = len(results) - len(variables)
        if self.op.view:
            return [np.asarray(result, self.inputs[0].dtype) for result in results]
        if any(argument.type_list_attr for argument in op_def.output_arg):
            dtypes = [array.dtype for array in self.inputs[0]]
        else:
            types = self.types(op_def)
            numbers = [argument.type or types[argument.type_attr] for argument in op_def.output_arg]
            dtypes = [numpy_dtype(DTYPE_NAMES[number]) for number in numbers]
            dtypes += dtypes[-1:] * (count - len(dtypes))  # the rest of a list
        dtypes += [variable.dtype for variable in variables]
        with np.errstate(all="ignore"):
            return [
                None if result is None else np.asarray(result, _as_given(result)).astype(dtype)
                for result, dtype in zip(results, dtypes, strict=True)
            ]


def _as_given(result):
    """NumPy's own strings would lose their trailing NULs."""
    return object if isinstance(result, bytes | list) else None


def widened(given):
    if given is None:  # a result that is unspecified, passed on
        return None
    if isinstance(given, list):
        return list(map(widened, given))
    is_wrapped = isinstance(given, InVariable | Constant)
    array = given.value if is_wrapped else np.asarray(given, _as_given(given))
    wide = {"f": np.float64, "c": np.complex128}.get(array.dtype.kind, array.dtype)
    return array.astype(wide)


def ints(*values):
    """An operand of int32: a scalar, or an array from a list."""
    return [np.array(value, np.int32) for value in values]


def same_dtype(dtype):
    return dtype


def special(name):
    """A function of SciPy's, which is slow to import."""

    def function(*arguments):
        import scipy.special

        return getattr(scipy.special, name)(*arguments)

    return function
