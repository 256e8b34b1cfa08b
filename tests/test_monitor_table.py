"""The table of the C API agrees with the headers."""

import pytest

from tfparity.audit.compiler import compile_headers, first_error
from tfparity.audit.headers import Headers
from tfparity.machine.library import find_headers
from tfparity.monitor.layout import Record
from tfparity.monitor.table import KINDS, PORTS, STRING, bare, call_names, functions

STABLE = {"c_api.h", "eager/c_api.h"} | {
    f"tf_{name}.h" for name in ("buffer", "datatype", "status", "tensor", "tstring")
}
OBJECTS = {kind.name for kind in KINDS if kind is not STRING} | set(PORTS)


@pytest.fixture(scope="module")
def declared(library):
    """Each function's header."""
    headers = Headers(find_headers(library))
    return {
        name: headers.name(function.source.file).removeprefix("tensorflow/c/")
        for name, function in headers.functions.items()
    }


def test_table_has_every_function_of_the_stable_headers(declared):
    listed = {function.name: function.header for function in functions()}

    assert {name for name, header in declared.items() if header in STABLE} <= listed.keys()
    assert listed.items() <= declared.items()
    assert len(call_names()) <= Record.calls_of.size // 8


def redeclare(library, folder, prototypes):
    """The compiler's first error: a second declaration must not differ from the first."""
    folder.mkdir()
    for part in find_headers(library).iterdir():
        (folder / part.name).symlink_to(part)
    source = [
        *(f'#include "tensorflow/c/{h}"' for h in sorted({f.header for f in functions()})),
        "typedef void (*Deallocator)(void *, size_t, void *), (*Listener)(const char *);",
        *(f'extern "C" {prototype};' for prototype in prototypes),
    ]
    (folder / "table.h").write_text("\n".join(source))
    return first_error(compile_headers(folder, [folder / "table.h"]))


def test_signatures_are_the_headers(library, tmp_path):
    prototypes = [function.prototype() for function in functions()]
    drifted = [prototype.replace("int dim_index", "long dim_index") for prototype in prototypes]

    assert redeclare(library, tmp_path / "table", prototypes) is None
    assert "TF_Dim" in redeclare(library, tmp_path / "drifted", drifted).text


def test_every_object_that_crosses_has_its_ownership_stated():
    """An array or a result that was left out would be seen wrongly, or not at all."""
    unstated = [
        (function.name, name)
        for function in functions()
        for name, type_ in {**function.parameters, "returned": function.result}.items()
        if bare(type_) in OBJECTS
        and type_ != "TF_Buffer"  # a copy, by value
        and name not in {clause.target.lstrip("*") for clause in function.clauses}
    ]

    assert unstated == []


def test_every_kind_that_is_made_can_be_deleted():
    clauses = [clause for function in functions() for clause in function.clauses]

    made, ended = ({c.type for c in clauses if c.verb == verb} for verb in ("makes", "ends"))

    assert made == ended
