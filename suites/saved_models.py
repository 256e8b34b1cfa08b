"""A tiny SavedModel: `plus_one` is x + 1, and `scaled` is x times a restored variable of 10."""

import numpy as np

from tfparity.cases import protos

from .helpers import constant
from .library_side import shape_proto, to_proto
from .samples import strings

FLOAT, STRING = {"type": 1}, {"type": 7}
OUTPUTS = {"plus_one": "plus_one:0", "scaled": "scaled:0"}


def node(name, op, *inputs, **attrs):
    # Before 6.30, protobuf takes no dict as the value of a map.
    values = {key: protos.AttrValue(**fields) for key, fields in attrs.items()}
    return protos.NodeDef(name=name, op=op, input=inputs, attr=values)


def const(name, array):
    proto = to_proto(array)
    return node(name, "Const", dtype={"type": proto.dtype}, value={"tensor": proto})


def write_model(binding, new_session, folder, factor=10, ballast=b""):
    """`ballast` makes the graph and the metagraph large, so that a leak of either shows."""
    nodes = [
        node("x", "Placeholder", dtype=FLOAT, _ballast={"s": ballast}),
        const("one", np.float32(1)),
        node("plus_one", "AddV2", "x", "one", T=FLOAT),
        node(
            "factor",
            "VarHandleOp",
            dtype=FLOAT,
            shape={"shape": shape_proto(())},
            shared_name={"s": b"factor"},
        ),
        node("read", "ReadVariableOp", "factor", dtype=FLOAT),
        node("scaled", "Mul", "x", "read", T=FLOAT),
        node("checkpoint", "Placeholder", dtype=STRING),
        const("names", strings([b"factor"])),
        const("slices", strings([b""])),
        node(
            "stored", "RestoreV2", "checkpoint", "names", "slices", dtypes={"list": {"type": [1]}}
        ),
        node("restore", "AssignVariableOp", "factor", "stored", dtype=FLOAT),
    ]
    signature = protos.SignatureDef(
        inputs={"x": protos.TensorInfo(name="x:0", dtype=1)},
        outputs={key: protos.TensorInfo(name=name, dtype=1) for key, name in OUTPUTS.items()},
    )
    meta_graph = protos.MetaGraphDef(
        meta_info_def={"tags": ["serve", "tiny"]},
        graph_def={"node": nodes, "versions": {"producer": 1000}},
        saver_def={
            "filename_tensor_name": "checkpoint:0",
            "save_tensor_name": "checkpoint:0",
            "restore_op_name": "restore",
            "version": 2,
        },
        signature_def={"serving_default": signature},
    )
    model = protos.SavedModel(saved_model_schema_version=1, meta_graphs=[meta_graph])
    (folder / "variables").mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    _write_checkpoint(binding.graph(), new_session, folder / "variables/variables", factor)


def _write_checkpoint(graph, new_session, prefix, factor):
    arguments = strings(bytes(prefix)), strings([b"factor"]), strings([b""])
    inputs = [constant(graph, f"argument{n}", array) for n, array in enumerate(arguments)]
    save = graph.add("SaveV2", *inputs, [constant(graph, "value", np.float32(factor))], name="save")
    new_session(graph).run(targets=[save])


def load(binding, profile, folder, tags=("serve", "tiny")):
    return binding.load_saved_model(str(folder), tags, profile.config())
