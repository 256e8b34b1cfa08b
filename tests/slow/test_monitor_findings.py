"""Each kind of finding, in a small C program and not in its correct twin."""

from collections import Counter

import pytest
from running import ROOT
from watching import FAULTY, ids, record

SYMBOLS = {
    "use-after-delete": """
        TF_NumDims TFE_TensorHandleDataType TF_SessionRun TF_NewTensor TF_StringGetDataPointer""",
    "double-delete": """
        TF_DeleteStatus TF_DeleteBuffer TF_DeleteTensor TF_DeleteGraph TF_DeleteFunction
        TF_DeleteImportGraphDefOptions TF_DeleteImportGraphDefResults TF_DeleteSessionOptions
        TF_DeleteSession TF_DeletePRunHandle TF_DeleteApiDefMap TFE_DeleteContextOptions
        TFE_DeleteContext TF_DeleteDeviceList TFE_DeleteOp TFE_DeleteTensorHandle
        TFE_DeleteTensorDebugInfo TF_StringDealloc""",
    "wrong-delete": "TF_DeleteTensor free",
    "wrong-type": "TF_TensorType",
    "use-after-owner": """
        TFE_OpSetAttrType TFE_TensorHandleDataType TF_OperationOutputType TF_OperationNumOutputs""",
    "use-after-finish": "TF_SetDevice",
    "deleted-in-use": "TF_DeleteStatus",
    "unread-status": "TF_SetConfig TFE_NewOp TF_LoadLibrary",
    "short-buffer": "TF_NewTensor TF_AllocateTensor",
    "deallocator-twice": "TF_NewTensor TF_NewTensor TF_NewTensor TF_NewTensor",
    "leak": """
        TF_AllocateTensor TF_StringCopy TF_TString_Copy TF_NewSession TFE_NewContext
        TFE_TensorHandleCopySharingTensor TF_NewBuffer TF_NewSession TF_NewGraph
        TF_NewSessionOptions""",
}


@pytest.mark.parametrize("kind", SYMBOLS)
def test_fault_is_found_and_its_twin_is_clean(kind, built, library):
    program = built(kind.replace("-", "_"))

    _, findings, _ = record(library, program, env=FAULTY, find_leaks=True)
    twin_status, twin_findings, twin = record(library, program, find_leaks=True)

    assert ids(findings) == Counter(f"{kind}::{symbol}" for symbol in SYMBOLS[kind].split())
    assert (twin_status, twin_findings) == (0, [])
    assert twin.functions
    if kind == "leak":
        tens = "TF_Tensor TF_TString TF_Session TF_SessionOptions TF_Graph TFE_Context TF_Buffer"
        counts = {(found.object, found.count) for found in findings}
        assert counts == {("TFE_TensorHandle", 100), *((name, 10) for name in tens.split())}


def test_finding_says_where_the_object_was_made_and_deleted(built, library):
    """With the callers' lines, though the process crashes."""
    _, findings, _ = record(library, built("use_after_delete"), env=FAULTY)

    [found] = [found for found in findings if found.symbol == "TF_NumDims"]
    lines = (ROOT / "tests/watched/use_after_delete.c").read_text().splitlines()
    called, made, deleted = found.events
    assert found.object == "TF_Tensor"
    assert "TF_NumDims(tensor)" in lines[called.frames[0].line - 1]
    assert "TF_DeleteTensor(tensor)" in lines[deleted.frames[0].line - 1]
    assert (made.what, made.function) == ("made", "TF_AllocateTensor")
    assert "*tensor = new_scalar()" in lines[made.frames[1].line - 1]
    assert [frame.function for frame in made.frames[:4]] == [
        "new_scalar",
        "tensor_whose_address_would_be_reused",
        "apart",
        "main",
    ]


@pytest.mark.parametrize("by", ["name", "path"])
def test_library_that_is_opened_is_watched(by, built, library):
    wanted = "libtensorflow.so" if by == "name" else library

    _, findings, recording = record(library, built("opened"), wanted, env=FAULTY)

    assert ids(findings) == {"double-delete::TF_DeleteBuffer": 1}
    assert recording.functions == {"TF_NewBuffer": 1, "TF_DeleteBuffer": 2}
