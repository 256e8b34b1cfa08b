"""The reference binding with other wrappers: faulty_wrappers.py faulty|older|roundabout|unseen.

`faulty` has a fault in the wrapper of each op of FAULTS, in both modes. `roundabout` does right,
in other ways than the reference. `unseen` calls TFE_Execute behind the monitor's back.
`older` lacks each op's last optional attribute, ignores devices, and takes an unknown rank for 0.
"""

import ctypes
import functools
import itertools
import math
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tfparity.contract.values import Unsupported
from tfparity.machine.registry import Registry
from tfparity.reference.context import Context
from tfparity.reference.graph import Graph
from tfparity.reference.op import Op


@dataclass
class Wrapped:
    op: str
    inputs: list
    attrs: dict
    outputs: slice = field(default_factory=lambda: slice(None))


def swapping(first, second):
    names = {first: second, second: first}
    return lambda call: setattr(call, "attrs", {names.get(n, n): v for n, v in call.attrs.items()})


def defaulting(name, value):
    return lambda call: call.attrs.setdefault(name, value)


def as_singles(call):
    call.inputs = [*call.inputs[0], *call.inputs[1:]]


def lacking(call):
    raise Unsupported(f"there is no {call.op}")


def dropping(name, when):
    return lambda call: name in call.attrs and when(call.attrs[name]) and call.attrs.pop(name)


def older_than(name, fault):
    def faulted(call):
        if name in call.attrs:
            raise Unsupported("no such keyword")
        fault(call)

    return faulted


# Each op's fault, the case of it that must fail, and a word of what that must say.
FAULTS = {
    "Sub": (lambda call: call.inputs.reverse(), "defaults", "inputs"),
    "AddN": (lambda call: call.inputs[0].reverse(), "defaults", "inputs"),
    "Pack": (lambda call: call.inputs[0].pop(), "changed", "inputs"),
    "ConcatV2": (as_singles, "defaults", ""),
    "Sum": (lambda call: call.attrs.pop("keep_dims", 0), "changed", "keep_dims"),
    "Conv2D": (lambda call: call.attrs.pop("dilations", 0), "changed", "dilations"),
    "MatMul": (swapping("transpose_a", "transpose_b"), "changed", "transpose_a"),
    "RandomUniform": (swapping("seed", "seed2"), "changed", "seed2"),
    "AvgPool": (swapping("ksize", "strides"), "defaults", "ksize"),
    "VarHandleOp": (swapping("container", "shared_name"), "changed", "container"),
    "If": (swapping("then_branch", "else_branch"), "defaults", "then_branch"),
    "LeakyRelu": (defaulting("alpha", 0.3), "defaults", "alpha"),
    "NonMaxSuppressionV4": (defaulting("pad_to_max_output_size", True), "defaults", "pad_to"),
    "Squeeze": (defaulting("squeeze_dims", [0]), "defaults", "squeeze_dims"),
    "StringJoin": (defaulting("separator", b" "), "defaults", "separator"),
    "Placeholder": (defaulting("shape", ()), "defaults", "shape"),
    "ParameterizedTruncatedNormal": (defaulting("seed", 2**32), "defaults", "seed"),
    "LRN": (defaulting("bias", math.inf), "defaults", "bias"),
    "Cos": (lambda call: setattr(call, "op", "Cosh"), "defaults", "Cosh"),
    "Unique": (lambda call: setattr(call, "outputs", slice(1)), "defaults", "outputs"),
    "Split": (lambda call: setattr(call, "outputs", slice(None, None, -1)), "defaults", "outputs"),
    "OneHot": (dropping("axis", lambda axis: not axis), "changed", "axis: -1"),
    "Unpack": (dropping("axis", lambda axis: axis < 0), "changed", "axis: 0"),
    "LeakyReluGrad": (dropping("alpha", lambda alpha: not alpha), "changed", "alpha: 0.2"),
    "BatchMatMulV2": (older_than("grad_x", swapping("adj_x", "adj_y")), "changed", "adj_x"),
    "MaxPool": (older_than("data_format", dropping("explicit_paddings", bool)), "changed", ""),
    "Tan": (lacking, "defaults", "there is no Tan"),
}


def _faulted(op, inputs, attrs):
    call = Wrapped(op, list(inputs), attrs)
    if op in FAULTS:
        FAULTS[op][0](call)
    return call


def faulty():
    Op._fill = lambda *_: None  # the reference's own check of lists

    def in_graph(graph, op, /, *inputs, **keywords):
        call = _faulted(op, inputs, keywords)
        if op == "Cumsum":
            call.attrs.pop("device", "")
        name = graph.add(call.op, *call.inputs, **call.attrs)
        return {"operation": name, "outputs": graph.outputs(name)[call.outputs]}

    def eagerly(context, op, /, *inputs, **keywords):
        call = _faulted(op, inputs, keywords)
        return context.execute(call.op, *call.inputs, **call.attrs)[call.outputs]

    Graph.call, Context.call = in_graph, eagerly


def older():
    add = Graph.add

    @functools.cache
    def newest(api):
        ops = Registry.parse(api.read(api.own(api.TF_GetAllOpList())), b"").ops.values()
        return {op.name: a.name for op in ops for a in op.attr if a.HasField("default_value")}

    def carelessly(graph, op, /, *inputs, device="", **keywords):
        if op == "VariableV2" and keywords["shape"] is None:
            keywords["shape"] = ()
        return add(graph, op, *inputs, **keywords)

    def lacking_the_newest(call):
        def wrapper(owner, op, /, *inputs, **keywords):
            if newest(owner.api).get(op) in keywords:
                raise Unsupported("no such keyword")
            return call(owner, op, *inputs, **keywords)

        return wrapper

    Graph.add = carelessly
    Graph.call, Context.call = lacking_the_newest(Graph.call), lacking_the_newest(Context.call)


def _mapped(change, inputs):
    return [[*map(change, each)] if isinstance(each, list) else change(each) for each in inputs]


def roundabout():
    """An Identity on the way in and out, an attribute of its own, and another name."""
    numbers = itertools.count()

    def in_graph(graph, op, /, *inputs, name, **keywords):
        def copy(output):
            if graph.dtype(output).endswith("_ref"):
                return output
            return graph.add("Identity", output, name=f"copy{next(numbers)}") + ":0"

        name = graph.add(op, *_mapped(copy, inputs), name=f"my/{name}", _mine=1, **keywords)
        return {"operation": name, "outputs": [*map(copy, graph.outputs(name))]}

    def eagerly(context, op, /, *inputs, outputs, **keywords):
        def copy(handle):
            return context.execute("Identity", handle)[0]

        inputs = _mapped(copy, inputs)
        return [*map(copy, context.execute(op, *inputs, outputs=outputs + 3, _mine=1, **keywords))]

    Graph.call, Context.call = in_graph, eagerly


def unseen():
    """Says so if it is asked for any op but the harmless ones."""
    dlvsym, execute = ctypes.CDLL(None).dlvsym, Context.execute
    dlvsym.restype, dlvsym.argtypes = ctypes.c_void_p, [ctypes.c_void_p, *[ctypes.c_char_p] * 2]

    def eagerly(context, op, /, *inputs, **keywords):
        with Path("asked.txt").open("a") as file:
            print(op, file=file)
        assert op in ("Neg", "Abs", "Square", "Identity", "Relu")
        library = ctypes.CDLL(os.environ["TFPARITY_LIBRARY"])
        real = dlvsym(library._handle, b"TFE_Execute", b"tensorflow")
        run = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)(real)
        api, watched = context.api, context.api.TFE_Execute
        status = api.own(api.TF_NewStatus())
        api.TFE_Execute = lambda *arguments: run(*arguments, status)
        try:
            return execute(context, op, *inputs, **keywords)
        finally:
            api.TFE_Execute = watched

    Context.call = eagerly


if __name__ == "__main__":
    from tfparity.worker.reference_adapter import ReferenceAdapter
    from tfparity.worker.server import serve

    {"faulty": faulty, "older": older, "roundabout": roundabout, "unseen": unseen}[sys.argv[1]]()
    serve(ReferenceAdapter)
