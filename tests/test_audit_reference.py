"""The reference binding's signatures agree with the headers."""

import ctypes
from pathlib import Path

import pytest

from tfparity.audit import declarations as d
from tfparity.audit.bindings import check_declarations
from tfparity.audit.findings import Audit
from tfparity.audit.headers import Headers
from tfparity.machine.library import find_headers
from tfparity.reference import signatures
from tfparity.reference.signatures import SIGNATURES, Graph, Port


def translate(ctype):
    if ctype is None:
        return d.Void()
    if issubclass(ctype, ctypes.c_void_p):
        return d.Pointer()
    if issubclass(ctype, ctypes.c_char_p):
        return d.Pointer(d.Integer(8))
    if issubclass(ctype, ctypes._Pointer):
        return d.Pointer(translate(ctype._type_), managed=True)
    if issubclass(ctype, ctypes._CFuncPtr):
        return d.Pointer(signature(ctype._restype_, *ctype._argtypes_))
    if issubclass(ctype, ctypes.Structure):
        return d.Struct(ctypes.sizeof(ctype), tuple(flat_fields(ctype)))
    return (d.Float if ctype._type_ in "fd" else d.Integer)(ctypes.sizeof(ctype) * 8)


def flat_fields(struct, start=0):
    for name, ctype in struct._fields_:
        offset = start + getattr(struct, name).offset
        if issubclass(ctype, ctypes.Structure):
            yield from flat_fields(ctype, offset)
        else:
            yield offset, translate(ctype)


def signature(result, *arguments):
    return d.Signature(translate(result), tuple(map(translate, arguments)))


@pytest.fixture(scope="module")
def audit_table(library, tf):
    headers, source = Headers(find_headers(library)), Path(signatures.__file__)

    def audit_table(table):
        functions = [
            d.Function(name, signature(*types), d.Source(source, text=name), "tensorflow")
            for name, types in table.items()
        ]
        audit = Audit(library="", version="", headers="", paths=[])
        check_declarations(d.Declarations(functions), headers, tf.exports, audit)
        return audit

    return audit_table


def test_every_signature_agrees_with_its_header(audit_table):
    audit = audit_table(SIGNATURES)

    assert (audit.findings, audit.unresolved) == ([], [])
    assert audit.checked == len(SIGNATURES)


@pytest.mark.parametrize(
    ("kind", "symbol", "types"),
    [
        ("width", "TF_DataTypeSize", (ctypes.c_int, ctypes.c_int)),
        ("argument-count", "TF_NewGraph", (Graph, ctypes.c_int)),
        ("struct", "TF_AddInput", (None, ctypes.c_void_p, ctypes.POINTER(Port))),
        ("pointer-depth", "TF_DeleteGraph", (None, ctypes.POINTER(Graph))),
        ("missing-symbol", "TF_StringEncodedSize", (ctypes.c_size_t, ctypes.c_size_t)),
    ],
)
def test_a_signature_that_drifts_is_caught(audit_table, kind, symbol, types):
    audit = audit_table(SIGNATURES | {symbol: types})

    assert [found.id for found in audit.findings] == [f"{kind}::{symbol}"]
