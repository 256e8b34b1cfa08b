"""The C API's signatures and ownership, as fixtures/c_api.tsv gives them.

A parameter that is one object is used by the call, and a `TF_Status*` gets its outcome. The
ownership column says the rest, in clauses of the form `VERB TARGET[COUNT] as TYPE`, where the
target is a parameter or `returned`, and the count, in C, makes it an array.

    uses     it must be alive throughout the call
    feeds    as uses, and the call reads the tensor's strings
    ends     the call deletes it
    makes    the caller must delete it
    finds    it is part of a graph, and goes with that
    passes   it is an object that the caller has already
    forgets  it is lent for a time that the monitor cannot follow
    drops    the string's old contents go
    reads    the status is looked at
    sets     the status is overwritten, though nothing failed
    names    it is the name of an op
    sizes    it is the length of a buffer for `dtype` and `dims`
    lends    `deallocator` will be called for it
    runs     the call runs it, unless the monitor has been asked to intercept ops
"""

import csv
import functools
import re
from importlib import resources

from msgspec import Struct


class Kind(Struct, frozen=True):
    """A kind of object."""

    name: str
    owner: str = ""  # the kind that it is made in
    needs_owner: bool = True
    pins_owner: bool = False  # the owner's parts stay as long as it does
    counted: bool = False  # one pointer may be handed out, and deleted, many times
    leaks: bool = True


OPERATION = Kind("TF_Operation", owner="TF_Graph", leaks=False)
HANDLE = Kind("TFE_TensorHandle", owner="TFE_Context", counted=True)
STRING = Kind("TF_TString")  # its heap part: short strings have none
MEMORY = Kind("memory", leaks=False)  # what a tensor borrows from the program
LOAN = Kind("loan", leaks=False)  # the call that is due to its deallocator
KINDS = (
    OPERATION,
    HANDLE,
    STRING,
    MEMORY,
    LOAN,
    Kind("TF_ApiDefMap"),
    Kind("TF_Buffer"),
    Kind("TF_CheckpointReader"),
    Kind("TF_DeprecatedSession"),
    Kind("TF_DeviceList"),
    Kind("TF_Function"),
    Kind("TF_Graph"),
    Kind("TF_ImportGraphDefOptions"),
    Kind("TF_ImportGraphDefResults", owner="TF_Graph", needs_owner=False),
    Kind("TF_Library", leaks=False),  # loaded for good, whatever becomes of the handle
    Kind("TF_OperationDescription", owner="TF_Graph"),
    Kind("TF_PRunHandle"),
    Kind("TF_Server"),
    Kind("TF_Session", owner="TF_Graph", needs_owner=False, pins_owner=True),
    Kind("TF_SessionOptions"),
    Kind("TF_Status"),
    Kind("TF_Tensor"),
    Kind("TFE_Context"),
    Kind("TFE_ContextOptions"),
    Kind("TFE_Executor"),
    Kind("TFE_Op", owner="TFE_Context"),
    Kind("TFE_TensorDebugInfo"),
)
PORTS = ("TF_Input", "TF_Output")  # structs that hold an operation
# These are recorded like calls of the C API, and numbered after them.
FREE, DEALLOCATOR, INLINE_COPY = "free", "deallocator", "TF_TString_Copy"

_CLAUSE = re.compile(r"(\w+) ([\w.*]+)(?:\[(.+)\])?(?: as (\w+))?")


class Clause(Struct, frozen=True):
    verb: str
    target: str
    count: str  # empty for one object
    type: str  # without const or stars


class Function(Struct, frozen=True):
    header: str
    name: str
    result: str
    parameters: dict[str, str]  # the type of each
    clauses: list[Clause]  # those that go without saying too

    def prototype(self, name: str = "") -> str:
        parameters = ", ".join(f"{type_} {name}" for name, type_ in self.parameters.items())
        return f"{self.result} {name or self.name}({parameters or 'void'})"


@functools.cache
def functions() -> list[Function]:
    lines = (resources.files("tfparity.fixtures") / "c_api.tsv").read_text().splitlines()
    return [_function(**row) for row in csv.DictReader(lines, delimiter="\t", restval="")]


@functools.cache
def call_names() -> list[str]:
    """By the number that a record has for each."""
    return [*(function.name for function in functions()), FREE, DEALLOCATOR, INLINE_COPY]


def bare(type_: str) -> str:
    return type_.replace("const", "").strip(" *")


def _function(header: str, function: str, result: str, parameters: str, ownership: str) -> Function:
    pairs = (parameter.rpartition(" ") for parameter in parameters.split(", ") if parameter)
    types = {name: type_ for type_, _, name in pairs}
    written = [
        _clause(text, types | {"returned": result}) for text in ownership.split("; ") if text
    ]
    implied = [
        Clause("fails" if type_ == "TF_Status*" else "uses", name, "", bare(type_))
        for name, type_ in types.items()
        if _is_one_object(type_) and all(clause.target != name for clause in written)
    ]
    return Function(header, function, result, types, implied + written)


def _clause(text: str, types: dict[str, str]) -> Clause:
    match = _CLAUSE.fullmatch(text)
    assert match, text
    verb, target, count, type_ = match.groups("")
    return Clause(verb, target, count, type_ or bare(types[target.lstrip("*")]))


def _is_one_object(type_: str) -> bool:
    names = {kind.name for kind in KINDS} - {STRING.name}  # a string may be uninitialized
    return type_ in PORTS or (bare(type_) in names and type_.count("*") == 1)
