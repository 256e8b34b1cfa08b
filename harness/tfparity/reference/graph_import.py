"""Importing a GraphDef, and reading what the import returns."""

from ctypes import byref, c_int
from typing import Any, TypedDict

from . import ports, signatures
from .native import Api, Pointer, agree, text


class Imported(TypedDict):
    outputs: list[str]
    operations: list[str]
    unused_mappings: list[str]  # keys of the input map that the GraphDef does not have


def import_into(
    api: Api, graph: Pointer, graph_def: bytes, options: Pointer, has_mappings: bool
) -> Imported:
    """Uses the simplest of the three C functions that can return what the options ask for."""
    source = graph, api.buffer(graph_def), options
    operation_count = api.TF_ImportGraphDefOptionsNumReturnOperations(options)
    if has_mappings or operation_count:
        imported = _read(api, api.own(api.TF_GraphImportGraphDefWithResults(*source), graph))
        agree(operation_count, len(imported["operations"]))
        return imported
    outputs = (signatures.Port * api.TF_ImportGraphDefOptionsNumReturnOutputs(options))()
    if len(outputs):
        api.TF_GraphImportGraphDefWithReturnOutputs(*source, outputs, len(outputs))
    else:
        api.TF_GraphImportGraphDef(*source)
    names = [ports.port_name(api, output) for output in outputs]
    return Imported(outputs=names, operations=[], unused_mappings=[])


def _read(api: Api, results: Pointer) -> Imported:
    def rows(read: Any, *column_types: Any) -> list[tuple[Any, ...]]:
        count, columns = c_int(), [column_type() for column_type in column_types]
        read(results, byref(count), *map(byref, columns))
        return [tuple(column[row] for column in columns) for row in range(count.value)]

    outputs = rows(api.TF_ImportGraphDefResultsReturnOutputs, signatures.Ports)
    operations = rows(api.TF_ImportGraphDefResultsReturnOperations, signatures.Operations)
    unused = rows(
        api.TF_ImportGraphDefResultsMissingUnusedInputMappings, signatures.Strings, signatures.Ints
    )
    return Imported(
        outputs=[ports.port_name(api, output) for (output,) in outputs],
        operations=[ports.operation_name(api, operation) for (operation,) in operations],
        unused_mappings=[f"{text(name)}:{index}" for name, index in unused],
    )
