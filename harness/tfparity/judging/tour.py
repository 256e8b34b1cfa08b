"""One plain use of each verb outside `c-api`, to find an adapter's mistakes before a run does."""

import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..contract import protos
from ..contract.messages import VERBS
from ..contract.values import Release, View
from ..machine.profiles import HOST
from ..results.case import Case
from ..testbed.target import Target
from .arrays import exactly
from .attempt import Attempt
from .case import run_case
from .definition import Definition
from .leaving import let_exit
from .refusals import refusal
from .repetition import STEADY, Repeater

MATRIX = np.array([[1, 2, 3], [4, 5, 6]], np.float32)
ROW = MATRIX[0]
_SAME, _NEGATED = exactly(MATRIX), exactly(-MATRIX)


class _Number(int):
    def __repr__(self) -> str:
        return f"object {int(self)}, since objects are numbered from 2 after each reset"


class _Objects:
    """What the steps work on, each made when it is first needed."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.config = attempt, attempt.target.profile.config()
        self.worker: Any = attempt.connection.worker
        self.binding: Any = attempt.connection.binding

    tensor: Any = cached_property(lambda self: self.binding.tensor(MATRIX))
    memory: Any = cached_property(lambda self: self.binding.memory(MATRIX))
    context: Any = cached_property(lambda self: self.binding.context(self.config))
    handle: Any = cached_property(lambda self: self.context.handle(MATRIX))
    session: Any = cached_property(lambda self: self.graph.session(self.config))
    function: Any = cached_property(lambda self: self.graph.to_function("Negate", ["x"], ["y"]))

    @cached_property
    def graph(self) -> Any:
        graph = self.binding.graph()
        graph.add("Neg", graph.add("Placeholder", name="x", dtype="float32"), name="y")
        return graph

    def negated(self) -> Any:
        return self.session.run(["y:0"], {"x:0": self.tensor})[0].numpy()

    def eager(self) -> Any:
        self.attempt.connection.require("eager")
        return self.context

    def taped(self) -> Any:
        tape = self.context.tape([self.handle])
        return tape.gradients(self.context.execute("Neg", self.handle), [self.handle])[0].numpy()

    def load_nothing(self, verb: str, *arguments: Any) -> None:
        with tempfile.TemporaryDirectory() as empty, refusal(self.attempt, [f"binding.{verb}"]):
            getattr(self.binding, verb)(f"{empty}/nothing", *arguments)

    def branched(self) -> Any:
        yes = self.graph.add("Const", name="yes", value=np.array(True), dtype="bool")
        chosen = self.graph.cond(yes, "Neg", "Square", "x", "chosen")
        return self.session.run([chosen], {"x:0": self.tensor})[0].numpy()

    def in_parts(self) -> Any:
        return self.session.partial_run(["y:0"], ["x:0"])

    def partitions(self) -> bool:
        options = protos.RunOptions(output_partition_graphs=True).SerializeToString()
        metadata = self.session.run_metadata(options, ["y:0"], {"x:0": self.tensor})
        return bool(protos.RunMetadata.FromString(metadata).partition_graphs)

    @cached_property
    def model(self) -> Any:
        x = protos.TensorInfo(name="x:0", dtype=1, tensor_shape={"dim": [{"size": -1}]})
        node = protos.NodeDef(name="x", op="Placeholder", attr={"dtype": protos.AttrValue(type=1)})
        meta_graph = protos.MetaGraphDef(
            meta_info_def={"tags": ["serve"]},
            graph_def={"node": [node], "versions": {"producer": 1000}},
            signature_def={"same": protos.SignatureDef(inputs={"in": x}, outputs={"out": x})},
        )
        model = protos.SavedModel(saved_model_schema_version=1, meta_graphs=[meta_graph])
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "saved_model.pb").write_bytes(model.SerializeToString())
            return self.binding.load_saved_model(folder, ["serve"], self.config)

    def timed(self) -> bool:
        program, _ = self.attempt.connection.record(self.binding.hold(ROW, 1).tensor)
        return bool(self.worker.time(program.requests, program.objects, 10) > 0)


_SHAPED = {"dtype": "float32", "shape": (2, 3), "rank": 2}

# verb: (what to do, what must come of it), in an order that builds on the verbs before
# fmt: off
TOUR: dict[str, tuple[Callable[[_Objects], Any], Any]] = {
    "binding.tensor": (lambda p: p.tensor.number, _Number(2)),
    "worker.reset": (lambda p: p.tensor.number, _Number(2)),
    **{f"tensor.{n}": (lambda p, n=n: getattr(p.tensor, n), v)
       for n, v in {**_SHAPED, "size": 6, "byte_size": 24}.items()},
    "tensor.dim": (lambda p: p.tensor.dim(1), 3),
    "tensor.numpy": (lambda p: p.tensor.numpy(), _SAME),
    "binding.allocate": (lambda p: p.binding.allocate("int32", [2, 1]).shape, (2, 1)),
    "binding.tensor_from_view": (
        lambda p: p.binding.tensor_from_view(ROW, View([2], [-1], 2, False)).numpy(),
        exactly(ROW[:0:-1])),
    "binding.tensor_after_zeros": (lambda p: p.binding.tensor_after_zeros(2, ROW).shape, (5,)),
    "binding.read_from": (
        lambda p: p.binding.read_from(p.binding.tensor(ROW), 1), exactly(ROW[1:])),
    "binding.memory": (lambda p: p.memory.number, _Number(2)),
    "memory.lend": (lambda p: p.memory.lend().numpy(), _SAME),
    "memory.overwrite": (
        lambda p: p.memory.overwrite(-MATRIX) or p.memory.lend().numpy(), _NEGATED),
    "memory.releases": (lambda p: p.memory.lend().close() or p.memory.releases, [Release(0, 24)]),
    "binding.context": (lambda p: p.context.number, _Number(2)),
    "context.devices": (lambda p: p.context.devices().get(HOST), "CPU"),
    "context.handle": (lambda p: p.handle.number, _Number(3)),
    **{f"handle.{n}": (lambda p, n=n: getattr(p.handle, n), v)
       for n, v in {**_SHAPED, "device": HOST, "backing_device": HOST}.items()},
    "handle.dim": (lambda p: p.handle.dim(1), 3),
    "handle.numpy": (lambda p: p.handle.numpy(), _SAME),
    "handle.resolve": (lambda p: p.handle.resolve().numpy(), _SAME),
    "handle.copy_to": (lambda p: p.handle.copy_to(HOST).numpy(), _SAME),
    "context.wrap": (lambda p: p.context.wrap(p.tensor).numpy(), _SAME),
    "context.execute": (lambda p: p.context.execute("Neg", p.handle)[0].numpy(), _NEGATED),
    "context.call": (lambda p: p.eager().call("Neg", p.handle)[0].numpy(), _NEGATED),
    "context.tape": (lambda p: p.context.tape([p.handle]).number, _Number(4)),
    "tape.gradients": (_Objects.taped, exactly(-np.ones_like(MATRIX))),
    "context.wait": (lambda p: p.context.wait(), None),
    "binding.graph": (lambda p: p.binding.graph().number, _Number(2)),
    "graph.add": (lambda p: p.graph.add("AddN", ["x", "y:0"], name="z"), "z"),
    "graph.call": (lambda p: len(p.graph.call("Neg", "x", name="z")["outputs"]), 1),
    "graph.session": (lambda p: p.session.number, _Number(3)),
    "session.run": (_Objects.negated, _NEGATED),
    "session.devices": (lambda p: p.session.devices().get(HOST), "CPU"),
    "session.run_with_options": (
        lambda p: p.session.run_with_options(b"", ["y:0"], {"x:0": p.tensor})[0].numpy(), _NEGATED),
    "session.run_metadata": (_Objects.partitions, True),
    "session.partial_run": (lambda p: p.in_parts().number, _Number(4)),
    "partial_run.run": (
        lambda p: p.in_parts().run(["y:0"], {"x:0": p.tensor})[0].numpy(), _NEGATED),
    "graph.operations": (lambda p: sorted(p.graph.operations()), ["x", "y"]),
    "graph.op_type": (lambda p: p.graph.op_type("y"), "Neg"),
    "graph.device": (lambda p: p.graph.device("y"), ""),
    "graph.inputs": (lambda p: p.graph.inputs("y"), ["x:0"]),
    "graph.outputs": (lambda p: p.graph.outputs("y"), ["y:0"]),
    "graph.consumers": (lambda p: p.graph.consumers("x"), ["y:0"]),
    "graph.control_inputs": (lambda p: p.graph.control_inputs("y"), []),
    "graph.control_outputs": (lambda p: p.graph.control_outputs("x"), []),
    "graph.attr": (lambda p: protos.AttrValue.FromString(p.graph.attr("y", "T")).type, 1),
    "graph.get_attr": (lambda p: p.graph.get_attr("y", "T", "type"), "float32"),
    "graph.dtype": (lambda p: p.graph.dtype("y:0"), "float32"),
    "graph.shape": (lambda p: p.graph.shape("x"), None),
    "graph.set_shape": (lambda p: p.graph.set_shape("x", (2, -1)) or p.graph.shape("x"), (2, -1)),
    "graph.graph_def": (lambda p: len(protos.GraphDef.FromString(p.graph.graph_def()).node), 2),
    "graph.import_graph_def": (
        lambda p: p.graph.import_graph_def(p.graph.graph_def(), "copy")["outputs"], []),
    "graph.while_loop": (lambda p: len(p.graph.while_loop("Less", "Mul", *"xxx", "loop")), 3),
    "graph.cond": (_Objects.branched, _NEGATED),
    "graph.gradients": (lambda p: len(p.graph.gradients(["y"], ["x"])), 1),
    "graph.to_function": (lambda p: p.function.number, _Number(3)),
    "function.name": (lambda p: "Negate" in p.function.name, True),
    "graph.add_function": (lambda p: p.graph.add_function(p.function), None),
    "context.add_function": (lambda p: p.context.add_function(p.function), None),
    "binding.load_ops": (lambda p: p.load_nothing("load_ops"), None),
    "binding.load_saved_model": (
        lambda p: p.load_nothing("load_saved_model", ["serve"], p.config), None),
    "binding.signature_outputs": (
        lambda p: p.binding.signature_outputs(p.model, "same"), {"out": "x:0"}),
    "binding.signatures": (
        lambda p: p.binding.signatures(p.model)["same"]["inputs"],
        {"in": {"name": "x:0", "dtype": "float32", "shape": (-1,)}}),
    "binding.model_graph": (lambda p: p.binding.model_graph(p.model).number, _Number(3)),
    **{f"{n}.close": (lambda p, n=n: getattr(p, n).close(), None)
       for n in ("tensor", "context", "handle", "graph", "session", "function")},
    "worker.forget": (lambda p: p.worker.forget(p.tensor.number), None),
    "worker.give_up": (lambda p: (p.worker.give_up([p.tensor.number]), p.tensor.numpy())[1], _SAME),
    "session.run_twice": (lambda p: p.session.run_twice(["y:0"], {"x:0": p.tensor}), None),
    "worker.collect": (lambda p: p.worker.collect(), None),
    "worker.heap_in_use": (lambda p: p.worker.heap_in_use() != 0, True),
    "worker.repeat": (lambda p: Repeater(p.attempt, lambda: p.tensor.shape).answers(3), STEADY),
    "worker.switch_thread": (lambda p: p.worker.switch_thread() or p.tensor.numpy(), _SAME),
    "binding.hold": (lambda p: p.binding.hold(ROW, 2).number, _Number(2)),
    "held.tensor": (lambda p: p.binding.hold(ROW, 2).tensor().shape, (6,)),
    "binding.read": (lambda p: p.binding.read(p.binding.tensor(ROW)), 3),
    "worker.time": (_Objects.timed, True),
}
# fmt: on


def take_tour(target: Target) -> Iterator[Case]:
    """A result for each verb that the binding claims, with the verb as its id; then the exit.

    A verb that has gone wrong is not sent again, so each mistake is met once, and so is a hang.
    """
    claimed = target.connect().identity.capabilities
    sound, broken = set[str](), set[str]()
    for verb in TOUR:
        if (capability := VERBS[verb].capability) not in claimed:
            continue
        target.connect().withheld = broken
        step = run_case(Definition(verb, target.profile.name, "", [capability]), target, _step)
        yield step
        if step.outcome == "passed":
            sound.add(verb)
        elif step.is_failure:
            [check] = step.checks
            culprit = verb if check.met == "value" else check.verb
            if culprit in ("worker.reset", "worker.ping"):  # no case can go without these
                return
            broken |= {culprit} - sound
    yield let_exit(target)


def _step(attempt: Attempt) -> None:
    action, expected = TOUR[attempt.case.id]
    attempt.compare(action(_Objects(attempt)), "==", expected)
