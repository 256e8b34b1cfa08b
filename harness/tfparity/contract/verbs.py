"""The contract. Each method here is a verb; the messages, the client and the dispatch follow.

In a graph, an operation goes by its name and an output by "name:index". The name alone means
output 0. A shape that may be partly known has -1 for an unknown size, and is None for an
unknown rank.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol

from .capabilities import needs
from .values import (
    Array,
    Attr,
    Called,
    Identity,
    Imported,
    Policy,
    Release,
    Reply,
    Request,
    Setup,
    Signature,
    View,
)


@needs("tensors")
class Worker(Protocol):
    """The adapter's process. It is object 0."""

    def hello(self, setup: Setup) -> Identity:
        """The first request: load the library, and the plugin if there is one."""

    def reset(self) -> None:
        """Ends each case: forget every object but 0 and 1, as if it went out of scope."""

    def ping(self) -> None:
        """Shows that the worker has survived a reset. Any answer will do, unsupported too."""

    @needs("memory")
    def forget(self, number: int) -> None:
        """Drop the adapter's reference to an object without closing it. Its number stays taken."""

    @needs("memory")
    def give_up(self, numbers: Sequence[int]) -> bool | None:
        """Make these objects temporaries, and collect on another thread until the next reset.

        The next request that uses one takes it out of the list before it calls the binding, and
        keeps no reference of its own. The collector may then take it during its last use.
        Returns true if references are counted, so that the harness need not wait for a collector.
        """

    @needs("memory")
    def collect(self) -> None:
        """Collect garbage, compacting where possible, and wait for finalizers."""

    @needs("memory")
    def heap_in_use(self) -> int | None:
        """The bytes in use on the C heap, or None if they cannot be read.

        That is uordblks + hblkhd from glibc's mallinfo2. It is sent only if there is no monitor.
        """

    def repeat(
        self, script: list[Request], objects: int, rounds: int, threads: int, collect: bool
    ) -> list[Reply]:
        """Answer the script `rounds` times on each of `threads` threads.

        Each round starts from the first `objects` objects, and forgets those that it made.
        With `collect`, collect after each request. Returns the replies that differ from one
        another, each with its request's id, errors being compared by their codes; at most 1000.
        Only cases of `memory` and `threads` send it.
        """

    @needs("hand-over")
    def switch_thread(self) -> None:
        """Answer the next request, and only that one, on a new OS thread that then ends.

        The objects that it makes are numbered and kept as usual. If the language forbids
        that request's objects to cross threads, it is that request which is unsupported.
        """

    @needs("timing")
    def time(self, script: list[Request], objects: int, rounds: int) -> float:
        """The seconds that `rounds` rounds of the script take, on one thread.

        Decode the requests before starting the clock, and encode no result: only the binding's
        own work is to be timed. As in `repeat`, each round forgets the objects that it made.
        """


@needs("tensors")
class Binding(Protocol):
    """The binding itself. It is object 1."""

    def tensor(self, array: Array) -> Tensor:
        """A tensor made from the language's ordinary array of these values."""

    def allocate(self, dtype: str, shape: Sequence[int]) -> Tensor:
        """A tensor made from a dtype and a shape. Its values may be anything."""

    @needs("views")
    def tensor_from_view(self, flat: Array, view: View) -> Tensor:
        """A tensor made from a view on `flat`, which the adapter must not make contiguous."""

    @needs("borrow")
    def memory(self, array: Array, misalignment: int = 0) -> Memory:
        """Copy `array` to an address that is `misalignment` bytes past a multiple of 64."""

    @needs("timing")
    def hold(self, vector: Array, copies: int) -> Held:
        """Make and keep an array of the language's that repeats `vector` `copies` times."""

    @needs("timing")
    def read(self, tensor: Tensor) -> int:
        """Read a vector into a new array of the language's, and return just its length."""

    @needs("large")
    def tensor_after_zeros(self, zeros: int, tail: Array) -> Tensor:
        """A vector made from an array of the language's: `zeros` zeros, followed by `tail`."""

    @needs("large")
    def read_from(self, tensor: Tensor, start: int) -> Array:
        """Read a whole vector into the language's array, and return it from `start` on."""

    @needs("handles")
    def context(
        self,
        config: bytes,
        asynchronous: bool = False,
        soft_placement: bool | None = False,
        policy: Policy | None = None,
    ) -> Context:
        """An eager context. None leaves the library's default.

        `config` is a ConfigProto. It also has `soft_placement`; a binding that cannot make
        that take effect answers unsupported. `policy` is explicit, warn, silent or
        silent_for_int32.
        """

    @needs("graph")
    def graph(self) -> Graph:
        """An empty graph."""

    @needs("saved-model")
    def load_saved_model(self, folder: str, tags: Sequence[str], config: bytes) -> Session:
        """A session on the model's graph, with its variables restored."""

    @needs("saved-model")
    def signature_outputs(self, session: Session, signature: str) -> dict[str, str]:
        """The outputs of a loaded model's signature: each one's "name:index", by its key."""

    @needs("model-contents")
    def signatures(self, session: Session) -> dict[str, Signature]:
        """Every signature of a loaded model, by its key, as the binding's own types show it.

        Each is {inputs, outputs, method}. Inputs and outputs are {name, dtype, shape}, by their
        keys. Leave out a signature whose key starts with `__`: it names an operation, and has no
        dtype. Parse the MetaGraphDef only if that is all that the binding gives its users.
        """

    @needs("model-contents")
    def model_graph(self, session: Session) -> Graph:
        """The graph that a loaded model's session runs."""

    @needs("graph")
    def load_ops(self, path: str) -> None:
        """Load a library of custom ops."""

    @needs("c-api")
    def op_list(self) -> bytes:
        """Every registered op, as an OpList."""

    @needs("c-api")
    def handle(self, tensor: Tensor) -> Handle:
        """A handle made without any context."""

    @needs("c-api")
    def status(self) -> Status:
        """A new status."""

    @needs("c-api")
    def dtype_size(self, dtype: str) -> int:
        """TF_DataTypeSize."""

    @needs("c-api")
    def exports(self, symbol: str) -> bool:
        """Whether the library exports a symbol."""

    @needs("c-api")
    def kernels(self, op: str) -> bytes:
        """The op's registered kernels, as a KernelList."""

    @needs("c-api")
    def all_kernels(self) -> bytes:
        """Every registered kernel, as a KernelList."""


class Closeable(Protocol):
    def close(self) -> None:
        """Release it in the binding's own way. It keeps its number until the next reset."""


class Shaped(Protocol):
    @property
    def dtype(self) -> str:
        """The name of the element type."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Every dimension."""

    @property
    def rank(self) -> int:
        """The number of dimensions."""

    def dim(self, axis: int) -> int:
        """One dimension. An axis out of range is an error, which may be an index exception."""

    def numpy(self) -> Array:
        """The values, by way of the language's ordinary array."""


@needs("tensors")
class Tensor(Shaped, Closeable, Protocol):
    """A tensor in host memory."""

    @property
    def size(self) -> int:
        """The number of elements."""

    @property
    def byte_size(self) -> int:
        """The size of the data."""

    @needs("c-api")
    def string_storage(self) -> list[str]:
        """Each string's TF_StringGetType: "small", "large", "offset" or "view"."""

    @needs("c-api")
    def maybe_move(self) -> Tensor | None:
        """TF_TensorMaybeMove."""


@needs("timing")
class Held(Protocol):
    """An array that stays in the adapter, so that making it is no part of a timing."""

    def tensor(self) -> Tensor:
        """As `binding.tensor`."""


@needs("borrow")
class Memory(Protocol):
    """Memory that the adapter owns and watches."""

    def lend(self, shape: Sequence[int] | None = None, watched: bool = True) -> Tensor:
        """A tensor that borrows all of this memory, by default with the array's shape.

        If `watched`, give it a deallocator that records its calls. Otherwise give it none.
        """

    def overwrite(self, array: Array) -> None:
        """Write other values into this memory, without telling the library."""

    @property
    def releases(self) -> list[Release]:
        """The calls of the deallocator for this memory so far."""


@needs("handles")
class Context(Closeable, Protocol):
    """An eager context. Its handles outlive it, unless the adapter declares `closes_children`."""

    def devices(self) -> dict[str, str]:
        """Each device's type, by its full name."""

    def handle(self, array: Array) -> Handle:
        """A handle to these values, on the host."""

    def wrap(self, tensor: Tensor) -> Handle:
        """A handle to an existing tensor."""

    @needs("eager")
    def execute(
        self,
        op: str,
        /,
        *inputs: Handle | Sequence[Handle],
        device: str = "",
        outputs: int = 1,
        **attrs: Attr,
    ) -> list[Handle]:
        """Run an op or function that has `outputs` results.

        Attributes that follow from the inputs, such as `T`, are not sent.
        """

    @needs("wrappers")
    def call(
        self,
        op: str,
        /,
        *inputs: Handle | Sequence[Handle],
        device: str = "",
        outputs: int = 1,
        **attrs: Attr,
    ) -> list[Handle]:
        """As `execute`, through the op's own wrapper. Sent only if `eager` is claimed too.

        Returns whatever the wrapper does, lists flattened. An op with no wrapper is unsupported,
        and so is an attribute that its wrapper does not take.
        """

    @needs("tape")
    def tape(self, watched: Sequence[Handle]) -> Tape:
        """Record the ops that this context runs on these handles, until `gradients` or a reset."""

    @needs("eager")
    def wait(self) -> None:
        """As TFE_ContextAsyncWait: finish pending ops, report the first error once, and go on.

        A synchronous context has nothing pending.
        """

    @needs("functions")
    def add_function(self, function: Function) -> None:
        """Make a function callable by its name."""

    @property
    @needs("c-api")
    def policy(self) -> str:
        """The device placement policy."""

    @needs("c-api")
    def device_list(self) -> DeviceList:
        """TFE_ContextListDevices."""

    @needs("c-api")
    def op(self, op: str) -> Op:
        """TFE_NewOp."""


@needs("handles")
class Handle(Shaped, Closeable, Protocol):
    """An eager tensor."""

    @property
    def device(self) -> str:
        """The full name of the device whose op made it."""

    @property
    def backing_device(self) -> str:
        """The full name of the device whose memory holds it."""

    def resolve(self) -> Tensor:
        """A host tensor of its values."""

    def copy_to(self, device: str) -> Handle:
        """TFE_TensorHandleCopyToDevice."""


@needs("tape")
class Tape(Protocol):
    """A record of eager ops."""

    def gradients(
        self, ys: Sequence[Handle], xs: Sequence[Handle], seeds: Sequence[Handle] | None = None
    ) -> list[Handle | None]:
        """Stop recording, and give the derivatives, as `graph.gradients` does. It is sent once."""


@needs("c-api")
class Op(Closeable, Protocol):
    """An eager op that is being put together."""

    def set_device(self, device: str) -> None:
        """TFE_OpSetDevice."""

    def add_input(self, value: Handle | Sequence[Handle]) -> None:
        """TFE_OpAddInput, or TFE_OpAddInputList."""

    def set_attr(self, name: str, value: Attr) -> None:
        """The TFE_OpSetAttr function for the value's kind."""

    def attrs(self) -> bytes:
        """TFE_OpAttrsSerialize: a NameAttrList."""

    def input_count(self) -> int:
        """TFE_OpGetFlatInputCount."""

    def input_length(self, argument: str) -> int:
        """TFE_OpGetInputLength."""

    def output_length(self, argument: str) -> int:
        """TFE_OpGetOutputLength."""

    def execute(self, outputs: int = 1) -> list[Handle]:
        """TFE_Execute with room for `outputs` results; returns as many as it counted."""


@needs("c-api")
class DeviceList(Closeable, Protocol):
    """A TF_DeviceList."""

    def types(self) -> dict[str, str]:
        """Each device's type, by its full name."""


@needs("c-api")
class Status(Closeable, Protocol):
    """A TF_Status."""

    @property
    def code(self) -> int:
        """TF_GetCode."""

    @property
    def message(self) -> str:
        """TF_Message."""

    def set(self, code: int, message: str) -> None:
        """TF_SetStatus."""


@needs("graph")
class Graph(Closeable, Protocol):
    """A graph."""

    def add(
        self,
        op: str,
        /,
        *inputs: str | Sequence[str],
        name: str,
        device: str = "",
        control_inputs: Sequence[str] = (),
        colocate_with: Sequence[str] = (),
        **attrs: Attr,
    ) -> str:
        """Add an operation, and return the name that it got.

        Attributes that follow from the inputs, such as `T`, are not sent.
        """

    @needs("wrappers")
    def call(
        self,
        op: str,
        /,
        *inputs: str | Sequence[str],
        name: str,
        device: str = "",
        **attrs: Attr,
    ) -> Called:
        """As `add`, through the op's own wrapper.

        An op with no wrapper is unsupported, and so is an attribute that its wrapper does not take.
        """

    @needs("introspection")
    def operations(self) -> list[str]:
        """Every operation's name, in any order."""

    @needs("introspection")
    def op_type(self, operation: str) -> str:
        """The op that an operation runs. Here and below, an unknown name is an error."""

    @needs("introspection")
    def device(self, operation: str) -> str:
        """The device that was asked for, or ""."""

    @needs("introspection")
    def inputs(self, operation: str) -> list[str]:
        """The outputs that it consumes, in order, each with its index."""

    @needs("introspection")
    def outputs(self, operation: str) -> list[str]:
        """Its outputs, in order, each with its index."""

    @needs("introspection")
    def control_inputs(self, operation: str) -> list[str]:
        """The operations that must run before it."""

    @needs("introspection")
    def attr(self, operation: str, name: str) -> bytes:
        """An attribute, as an AttrValue."""

    @needs("getters")
    def get_attr(self, operation: str, name: str, kind: str) -> Attr:
        """An attribute, through the binding's own getter and not by parsing an AttrValue.

        `kind` is as in an OpDef, such as "int" or "list(shape)", and never a func. It picks the
        getter; a binding with one getter for all kinds ignores it. The result has the kind of
        what the getter gave, except that an empty list may have any.
        """

    @needs("introspection")
    def dtype(self, output: str) -> str:
        """An output's element type."""

    @needs("introspection")
    def shape(self, output: str) -> tuple[int, ...] | None:
        """What is known of an output's shape before running."""

    @needs("introspection")
    def consumers(self, output: str) -> list[str]:
        """The inputs that an output feeds, as "name:index", in any order."""

    @needs("introspection")
    def control_outputs(self, operation: str) -> list[str]:
        """The operations that must run after it, in any order."""

    @needs("introspection")
    def set_shape(self, output: str, shape: tuple[int, ...] | None) -> None:
        """Add this shape to what the graph already knows about the output's shape."""

    @needs("import")
    def graph_def(self) -> bytes:
        """The graph as a GraphDef."""

    @needs("import")
    def import_graph_def(
        self,
        graph_def: bytes,
        prefix: str = "",
        input_map: Mapping[str, str] | None = None,
        control_inputs: Sequence[str] = (),
        control_map: Mapping[str, str] | None = None,
        return_outputs: Sequence[str] = (),
        return_operations: Sequence[str] = (),
    ) -> Imported:
        """Add a GraphDef's operations. The maps go from its names to this graph's."""

    @needs("control-flow")
    def while_loop(self, test: str, step: str, x: str, limit: str, by: str, name: str) -> list[str]:
        """Add `while test(x, limit): x = step(x, by)`, with the binding's own loop builder.

        `test` and `step` are ops of two inputs, such as Less and AddV2. All three outputs are
        variables of the loop. Returns what the loop leaves of each, in that order.
        """

    @needs("control-flow")
    def cond(self, predicate: str, then: str, otherwise: str, x: str, name: str) -> str:
        """Add `then(x) if predicate else otherwise(x)`, with the binding's own builder.

        `then` and `otherwise` are ops of one input, such as Neg. Returns the result's output.
        """

    @needs("gradients")
    def gradients(
        self, ys: Sequence[str], xs: Sequence[str], seeds: Sequence[str] | None = None
    ) -> list[str | None]:
        """Add the derivative of the sum of `ys` by each of `xs`. `seeds` default to ones.

        Each is a dense tensor, or None where the binding says that there is no derivative.
        """

    @needs("c-api")
    def node_def(self, operation: str) -> bytes:
        """TF_OperationToNodeDef."""

    @needs("c-api")
    def input_dtype(self, input: str) -> str:
        """TF_OperationInputType, of the input "name:index"."""

    @needs("c-api")
    def input_length(self, operation: str, argument: str) -> int:
        """TF_OperationInputListLength."""

    @needs("c-api")
    def output_length(self, operation: str, argument: str) -> int:
        """TF_OperationOutputListLength."""

    @needs("c-api")
    def attr_metadata(self, operation: str, name: str) -> tuple[bool, int, str, int]:
        """TF_OperationGetAttrMetadata: is_list, list_size, the kind's name and total_size."""

    @needs("c-api")
    def attr_value(self, operation: str, name: str) -> Attr:
        """The TF_OperationGetAttr function for the kind that the metadata gives."""

    @needs("c-api")
    def dims(self, output: str, rank: int) -> tuple[int, ...]:
        """TF_GraphGetTensorShape, with this rank."""

    @needs("c-api")
    def update_edge(self, source: str, input: str) -> None:
        """TF_UpdateEdge, of the input "name:index"."""

    def session(self, config: bytes) -> Session:
        """A session on this graph. `config` is a ConfigProto."""

    @needs("functions")
    def to_function(
        self,
        name: str,
        inputs: Sequence[str],
        outputs: Sequence[str],
        output_names: Sequence[str] | None = None,
    ) -> Function:
        """The whole graph as a function of `inputs`."""

    @needs("functions")
    def add_function(self, function: Function) -> None:
        """Make a function usable as an op, by its name."""


@needs("graph")
class Session(Closeable, Protocol):
    """A session. It sees operations that are added to its graph later."""

    def run(
        self,
        fetches: Sequence[str] = (),
        feeds: Mapping[str, Tensor] | None = None,
        targets: Sequence[str] = (),
    ) -> list[Tensor]:
        """Compute the outputs `fetches`, and run the operations `targets` for their effects."""

    @needs("memory")
    def run_twice(self, fetches: Sequence[str], feeds: Mapping[str, Tensor]) -> None:
        """Put a run's arguments together once, run them twice, and take none of the results."""

    @needs("run-options")
    def run_with_options(
        self,
        options: bytes,
        fetches: Sequence[str] = (),
        feeds: Mapping[str, Tensor] | None = None,
        targets: Sequence[str] = (),
    ) -> list[Tensor]:
        """As `run`, with a RunOptions, and asking for no metadata."""

    @needs("run-options")
    def run_metadata(
        self, options: bytes, fetches: Sequence[str], feeds: Mapping[str, Tensor], times: int = 1
    ) -> bytes:
        """Put a run's arguments together once, with a RunOptions and a request for metadata.

        Run them that many times, take none of the results, and return the last RunMetadata.
        """

    @needs("partial-runs")
    def partial_run(
        self, fetches: Sequence[str], feeds: Sequence[str] = (), targets: Sequence[str] = ()
    ) -> PartialRun:
        """Start a step, naming all that its parts will fetch, feed and run."""

    def devices(self) -> dict[str, str]:
        """Each device's type, by its full name."""

    @needs("c-api")
    def shut(self) -> None:
        """TF_CloseSession alone."""


@needs("partial-runs")
class PartialRun(Protocol):
    """A step in progress. A case may leave it unfinished."""

    def run(
        self,
        fetches: Sequence[str] = (),
        feeds: Mapping[str, Tensor] | None = None,
        targets: Sequence[str] = (),
    ) -> list[Tensor]:
        """As `session.run`, going on from what the earlier parts fed and computed."""


@needs("functions")
class Function(Closeable, Protocol):
    """A function."""

    @property
    def name(self) -> str:
        """The name to call it by."""

    @needs("c-api")
    def function_def(self) -> bytes:
        """TF_FunctionToFunctionDef."""


KINDS: dict[str, type] = {
    "worker": Worker,
    "binding": Binding,
    "tensor": Tensor,
    "held": Held,
    "memory": Memory,
    "context": Context,
    "handle": Handle,
    "tape": Tape,
    "op": Op,
    "device_list": DeviceList,
    "status": Status,
    "graph": Graph,
    "session": Session,
    "partial_run": PartialRun,
    "function": Function,
}
# The two objects that are always there. Others take the next number, from 2 after each reset.
WORKER, BINDING = 0, 1
