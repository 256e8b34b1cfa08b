"""Tiny SavedModels, laid out as TensorFlow's exporters lay theirs out."""

import collections

import numpy as np

from tfparity.cases import protos

from .graph_defs import Func, const, function, graph_def, node
from .helpers import constant
from .library_side import shape_proto
from .samples import DTYPE_NUMBERS, strings

OUTPUTS = {"plus_one": "plus_one:0", "scaled": "scaled:0"}
PREDICT = "tensorflow/serving/predict"
WORDS = [b"zero", "un é".encode(), b"two"]  # the lines of the asset
_VARIABLE = {"dtype": "float32", "shape": (), "shared_name": b"factor"}
_TABLE = {"key_dtype": "string", "value_dtype": "int64", "shared_name": b"words"}
_LINES_TO_NUMBERS = {"key_index": -2, "value_index": -1}


def info(name, dtype="float32", shape=None):
    """An input or output of a signature, as `binding.signatures` gives it."""
    return {"name": name, "dtype": dtype, "shape": shape}


def signature(inputs, outputs, method=PREDICT):
    return {"inputs": inputs, "outputs": outputs, "method": method}


def sources(signatures):
    """Nodes that have each input of these signatures. A binding may check that as it loads."""
    dtypes = collections.defaultdict(dict)
    for one in signatures.values():
        for wanted in one["inputs"].values():
            name, index = wanted["name"].split(":")
            dtypes[name][int(index)] = wanted["dtype"]
    # Unstage takes nothing, and has an output of unknown shape for each of `dtypes`.
    return [
        node(name, "Unstage", dtypes=[of.get(index, "int32") for index in range(max(of) + 1)])
        for name, of in dtypes.items()
    ]


def meta_graph(*parts, tags=("serve",), signatures=None, **fields):
    def infos(by_key):
        return {
            key: protos.TensorInfo(
                name=one["name"],
                dtype=DTYPE_NUMBERS[one["dtype"]],
                tensor_shape=shape_proto(one["shape"]),
            )
            for key, one in by_key.items()
        }

    signature_def = {
        key: protos.SignatureDef(
            inputs=infos(one["inputs"]), outputs=infos(one["outputs"]), method_name=one["method"]
        )
        for key, one in (signatures or {}).items()
    }
    return protos.MetaGraphDef(
        meta_info_def={"tags": tags},
        graph_def=graph_def(*parts),
        signature_def=signature_def,
        **fields,
    )


def write(folder, *meta_graphs):
    model = protos.SavedModel(saved_model_schema_version=1, meta_graphs=meta_graphs)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    return folder


def load(binding, profile, folder, tags=("serve", "tiny")):
    return binding.load_saved_model(str(folder), tags, profile.config())


def _saver(restore):
    return {
        "filename_tensor_name": "checkpoint:0",
        "save_tensor_name": "checkpoint:0",
        "restore_op_name": restore,
        "version": 2,
    }


def _stored_factor(suffix=""):
    """Inside a function, an input is spelt with a suffix."""
    inputs = "checkpoint", f"names{suffix}", f"slices{suffix}"
    return [
        const("names", strings([b"factor"])),
        const("slices", strings([b""])),
        node("stored", "RestoreV2", *inputs, dtypes=["float32"]),
    ]


def _write_checkpoint(graph, new_session, folder, factor):
    (folder / "variables").mkdir(exist_ok=True)
    prefix = bytes(folder / "variables/variables")
    arguments = strings(prefix), strings([b"factor"]), strings([b""])
    inputs = [constant(graph, f"argument{n}", array) for n, array in enumerate(arguments)]
    save = graph.add("SaveV2", *inputs, [constant(graph, "value", np.float32(factor))], name="save")
    new_session(graph).run(targets=[save])


def write_model(binding, new_session, folder, factor=10, ballast=b"", device=""):
    """`plus_one` is x + 1, and `scaled` is x times a restored variable.

    `ballast` makes the graph and the metagraph large, so that a leak of either shows.
    """
    outputs = {key: info(name) for key, name in OUTPUTS.items()}
    model = meta_graph(
        node("x", "Placeholder", dtype="float32", _ballast=ballast),
        const("one", np.float32(1)),
        node("plus_one", "AddV2", "x", "one", T="float32", device=device),
        node("factor", "VarHandleOp", **_VARIABLE, device=device),
        node("read", "ReadVariableOp", "factor", dtype="float32"),
        node("scaled", "Mul", "x", "read", T="float32", device=device),
        node("checkpoint", "Placeholder", dtype="string"),
        *_stored_factor(),
        node("restore", "AssignVariableOp", "factor", "stored", dtype="float32"),
        tags=["serve", "tiny"],
        signatures={"serving_default": signature({"x": info("x:0")}, outputs)},
        saver_def=_saver("restore"),
    )
    _write_checkpoint(binding.graph(), new_session, write(folder, model), factor)


def _of_tf1():
    """As tf.compat.v1.saved_model.Builder: plain nodes, a reference variable, a collection."""
    signatures = _signatures("x:0", "plus_one:0", "scaled:0", "words:0", "ids:0")
    parts = [
        node("x", "Placeholder", dtype="float32"),
        const("one", np.float32(1)),
        node("plus_one", "AddV2", "x", "one", T="float32"),
        node("factor", "VariableV2", **_VARIABLE),
        node("scaled", "Mul", "x", "factor", T="float32"),
        *_stored_factor(),
        node("restore", "Assign", "factor", "stored", T="float32"),
        node("words", "Placeholder", dtype="string", shape=(-1,)),
        node("ids", "LookupTableFindV2", "table", "words", "absent", Tin="string", Tout="int64"),
        node("init", "InitializeTableFromTextFileV2", "table", "asset", **_LINES_TO_NUMBERS),
    ]
    return parts, signatures, "legacy_init_op"


def _call(name, f, inputs, outputs):
    types = {"Tin": list(inputs.values()), "Tout": outputs}
    return node(
        name, "StatefulPartitionedCall", *inputs, f=Func(f), **types, _collective_manager_ids=[]
    )


def _of_tf2():
    """As tf.saved_model.save: every part a function, and each signature a call within a call."""
    scaling, floats = {"x": "float32", "factor": "resource"}, ["float32", "float32"]
    lookup = {"words": "string", "table": "resource", "absent": "int64"}
    filling = {"asset": "string", "table": "resource"}
    restoring = {"checkpoint": "string", "factor": "resource"}
    call, second_call = "StatefulPartitionedCall", "StatefulPartitionedCall_1"
    signatures = _signatures(
        "serving_default_x:0", f"{call}:0", f"{call}:1", "lookup_words:0", f"{second_call}:0"
    )
    parts = [
        function(
            "__inference_scale_1",
            scaling,
            {"add:z:0": "float32", "mul:z:0": "float32"},
            const("add/y", np.float32(1)),
            node("add", "AddV2", "x", "add/y:output:0", T="float32"),
            node("read", "ReadVariableOp", "factor", dtype="float32"),
            node("mul", "Mul", "x", "read:value:0", T="float32"),
            effects=["read"],
        ),
        function(
            "__inference_signature_wrapper_2",
            scaling,
            {"inner:output:0": "float32", "inner:output:1": "float32"},
            _call("inner", "__inference_scale_1", scaling, floats),
            effects=["inner"],
        ),
        function(
            "__inference_lookup_3",
            lookup,
            {"find:values:0": "int64"},
            node(
                "find", "LookupTableFindV2", "table", "words", "absent", Tin="string", Tout="int64"
            ),
            effects=["find"],
        ),
        function(
            "__inference__initializer_4",
            filling,
            {"asset": "string"},
            node("fill", "InitializeTableFromTextFileV2", "table", "asset", **_LINES_TO_NUMBERS),
            effects=["fill"],
        ),
        function(
            "__inference__traced_restore_5",
            restoring,
            {"checkpoint": "string"},
            *_stored_factor(":output:0"),
            node("assign", "AssignVariableOp", "factor", "stored:tensors:0", dtype="float32"),
            effects=["assign"],
        ),
        node("factor", "VarHandleOp", **_VARIABLE),
        node("serving_default_x", "Placeholder", dtype="float32"),
        node("lookup_words", "Placeholder", dtype="string", shape=(-1,)),
        _call(
            call,
            "__inference_signature_wrapper_2",
            {"serving_default_x": "float32", "factor": "resource"},
            floats,
        ),
        _call(
            second_call,
            "__inference_lookup_3",
            {"lookup_words": "string", "table": "resource", "absent": "int64"},
            ["int64"],
        ),
        _call("fill", "__inference__initializer_4", filling, ["string"]),
        node("init", "NoOp", "^fill"),
        _call("restore", "__inference__traced_restore_5", restoring, ["string"]),
    ]
    return parts, signatures, "saved_model_main_op"


def _signatures(x, plus_one, scaled, words, ids):
    return {
        "lookup": signature(
            {"words": info(words, "string", (-1,))}, {"ids": info(ids, "int64", (-1,))}
        ),
        "serving_default": signature(
            {"x": info(x)}, {"plus_one": info(plus_one), "scaled": info(scaled)}
        ),
    }


STYLES = {"tf1": _of_tf1, "tf2": _of_tf2}


def export(binding, new_session, folder, style, factor=10, words=WORDS):
    """As `write_model`, with a second signature: a word's line in an asset, or -1.

    Returns the signatures. The model's one tag is "serve".
    """
    parts, signatures, collection = STYLES[style]()
    model = meta_graph(
        node("checkpoint", "Placeholder", dtype="string", shape=()),
        node("asset", "Placeholder", dtype="string", shape=()),
        node("table", "HashTableV2", **_TABLE),
        const("absent", np.int64(-1)),
        *parts,
        signatures=signatures,
        saver_def=_saver("restore"),
        asset_file_def=[{"tensor_info": {"name": "asset:0"}, "filename": "words.txt"}],
    )
    model.collection_def[collection].node_list.value.append("init")
    if style == "tf2":  # an output with no index and no dtype
        init = model.signature_def["__saved_model_init_op"].outputs["__saved_model_init_op"]
        init.name, init.tensor_shape.unknown_rank = "init", True
    (write(folder, model) / "assets").mkdir(exist_ok=True)
    (folder / "assets/words.txt").write_bytes(b"\n".join(words))
    _write_checkpoint(binding.graph(), new_session, folder, factor)
    return signatures
