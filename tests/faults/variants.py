"""The reference binding with one fault that real bindings have had: variants.py NAME."""

import atexit
import ctypes
import gc
import sys
import threading
import time
import weakref

import numpy as np

from tfparity.reference import (
    attribute_getters,
    attributes,
    dtypes,
    native,
    signatures,
    strings,
    tensor,
)
from tfparity.reference.context import Context
from tfparity.reference.errors import StatusError
from tfparity.reference.graph import Graph
from tfparity.reference.handle import Handle
from tfparity.reference.library import Library
from tfparity.reference.op import Op
from tfparity.reference.session import PartialRun, Session
from tfparity.reference.tensor import Tensor
from tfparity.worker import meta_graphs

VARIANTS = {}  # name: (kind of fault, the case that must fail)
kept = []


def variant(kind, case):
    def register(plant):
        VARIANTS[plant.__name__] = kind, case
        return plant

    return register


def wrap(owner, name):
    """Replaces a function with the decorated one, which gets the original first."""

    def replace(replacement):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))

    return replace


def declare(name, position, ctype):
    signature = list(signatures.SIGNATURES[name])
    signature[position] = ctype
    signatures.SIGNATURES[name] = tuple(signature)


def keep_after_errors(owner, name, what):
    @wrap(owner, name)
    def _(original, *args, **kwargs):
        try:
            return original(*args, **kwargs)
        except StatusError:
            kept.append(what(*args, **kwargs))
            raise


def free_now(pointer):
    pointer.free(pointer)


def address_of(tensor):
    return tensor.api.TF_TensorData(tensor.pointer)


@variant("missing symbols", "host_arrays::string[22_bytes]")
def string_function_is_missing():
    wrap(native.Api, "exports")(lambda original, api, s: s != "TF_StringInit" and original(api, s))


@variant("broken packages", "graph_building::constant_evaluates_to_itself[scalar]")
def sessions_crash():
    Graph.session = lambda *_: ctypes.string_at(0)


@variant("leaks", "leaks::close_frees_at_once[tensor]")
def close_frees_nothing():
    Tensor.close = lambda self: None


@variant("leaks", "leaks::failing_op")
def failing_op_is_kept():
    keep_after_errors(Op, "execute", lambda op, *_: op.pointer)


@variant("leaks", "leaks::failing_run")
def failing_run_keeps_its_feeds():
    keep_after_errors(Session, "run", lambda _, fetches, feeds, targets: list(feeds.values()))


@variant("leaks", "leaks::every_result[closed]")
def later_results_are_kept():
    @wrap(Op, "execute")
    def _(original, *args):
        results = original(*args)
        kept.extend(result.pointer for result in results[1:])
        return results


@variant("leaks", "leaks::saved_model[closed]")
def model_is_loaded_twice():
    @wrap(Library, "load_saved_model")
    def _(original, *args):
        kept.append(original(*args))
        return original(*args)


@variant("leaks", "leaks::tensor[dropped-numbers]")
def no_finalizer():
    @wrap(Tensor, "__init__")
    def _(original, self, api, pointer):
        original(self, api, pointer)
        self.close = lambda: api.TF_DeleteTensor(pointer)
        pointer.free = None


@variant("freed in use", "lifetimes::session_outlives_its_collected_graph[numbers]")
def fetched_constant_is_scribbled_on():
    @wrap(Session, "run")
    def _(original, *args):
        results = original(*args)
        for result in results:
            weakref.finalize(result, ctypes.memset, address_of(result), 0, result.byte_size)
        return results


@variant("freed in use", "lifetimes::borrowed_memory_outlives_its_owner")
def borrowed_array_is_not_kept():
    @wrap(tensor, "_lend")
    def _(original, *args):
        lent = original(*args)
        last = max(tensor._loans)
        tensor._loans[last] = None, tensor._loans[last][1]
        return lent


@variant("freed in use", "ownership::handle_outlives_its_context")
def context_takes_its_handles_along():
    @wrap(Handle, "__init__")
    def _(original, self, api, pointer, context):
        original(self, api, pointer, context)
        kept.append(pointer)

    @wrap(Context, "close")
    def _(original, self):
        for pointer in kept:
            free_now(pointer)


@variant("freed in use", "lifetimes::feeds_survive_collection_during_a_run")
def feeds_are_held_in_one_shared_place():
    @wrap(Session, "run")
    def _(original, session, fetches, feeds, targets):
        for earlier in kept:
            ctypes.memset(address_of(earlier), 0, earlier.byte_size)
        kept[:] = feeds.values()
        return original(session, fetches, feeds, targets)


@variant("string ownership", "leaks::tensor[closed-strings]")
def strings_are_never_freed():
    @wrap(tensor, "_lend")
    def _(original, api, dtype, shape, memory, on_release):
        return original(api, dtype, shape, memory, None if dtype.hasobject else on_release)


@variant("string ownership", "leaks::handle_outliving_its_tensor[closed-strings]")
def strings_are_left_to_the_library():
    def from_strings(api, array):
        dims = native.c_array(ctypes.c_int64, array.shape)
        made = Tensor(api, api.TF_AllocateTensor(7, dims, array.ndim, 24 * array.size))
        for slot, string in zip(
            strings.slots_at(address_of(made), array.size), array.flat, strict=True
        ):
            api.TF_StringInit(slot)
            api.TF_StringCopy(slot, string, len(string))
        return made

    tensor._from_strings = from_strings


@variant("string ownership", "lifetimes::handle_outlives_its_tensor[closed-strings]")
def strings_are_freed_while_shared():
    @wrap(Tensor, "close")
    def _(original, self):
        for slot in strings.slots_at(address_of(self), self.size * (self.dtype == "string")):
            self.api.TF_StringDealloc(slot)
        original(self)


@variant("string bytes", "host_arrays::library_string_is_read[eager-not_utf8]")
def strings_are_read_as_text():
    wrap(strings, "bytes_at")(lambda original, *at: original(*at).decode(errors="replace").encode())


@variant("string bytes", "host_arrays::library_receives_the_string[eager-nul]")
def trailing_nul_is_stripped():
    wrap(strings, "encode")(lambda original, array: [s.rstrip(b"\0") for s in original(array)])


@variant("declarations", "sizes::result_dimension[5e9]")
def dimension_is_declared_as_int():
    declare("TFE_TensorHandleDim", 0, ctypes.c_int)


@variant("declarations", "attributes::stored_as_attr_value[graph-float]")
def float_is_declared_as_double():
    declare("TF_SetAttrFloat", 3, ctypes.c_double)


@variant("declarations", "lifetimes::borrowed_names_are_not_freed")
def borrowed_name_is_freed():
    declare("TF_OperationDevice", 0, ctypes.c_void_p)

    def device(self, operation):
        address = self.api.TF_OperationDevice(self._operation(operation))
        name = ctypes.string_at(address).decode()
        ctypes.CDLL(None).free(ctypes.c_void_p(address))
        return name

    Graph.device = device


@variant("attributes", "attributes::string_reaches_the_kernel[eager]")
def string_length_is_in_characters():
    attributes._KINDS["String"] = bytes, lambda api, value: (value, len(value.decode()))


@variant("attributes", "attributes::stored_as_attr_value[graph-string_list]")
def string_lengths_are_32_bits():
    @wrap(attributes, "_columns")
    def _(original, kind, items):
        pointers, _ = original(kind, items)
        narrow = (ctypes.c_int32 * 8)(*(length for _, length in items))
        return [pointers, ctypes.cast(narrow, signatures.Sizes)]


@variant("attributes", "attributes::stored_as_attr_value[graph-shape]")
def shape_is_sent_as_an_int_list():
    wrap(attributes, "marshal")(
        lambda original, api, v: original(api, list(v) if isinstance(v, tuple) else v)
    )


@variant("attributes", "attributes::float_reaches_the_kernel[eager]")
def eager_floats_are_dropped():
    wrap(Op, "set_attr")(
        lambda original, op, name, v: isinstance(v, float) or original(op, name, v)
    )


@variant("attributes", "attributes::stored_as_attr_value[graph-int_list_empty]")
def empty_lists_are_dropped():
    wrap(Graph, "add")(
        lambda original, *args, **given: original(
            *args, **{k: v for k, v in given.items() if v != [] or k[0] != "_"}
        )
    )


@variant("dtypes", "host_arrays::library_receives_the_values[eager-uint16]")
def uint16_and_int16_are_swapped_both_ways():
    dtypes._NAMES |= {5: "uint16", 17: "int16"}
    dtypes._NUMBERS |= {"uint16": 5, "int16": 17}


@variant("dtypes", "host_arrays::round_trip[int64]")
def int64_goes_through_a_double():
    wrap(tensor, "copy")(
        lambda original, api, a: original(api, (a.astype(float) // 2 * 2).astype(a.dtype))
    )


@variant("shapes", "host_arrays::scalar[float32]")
def scalar_becomes_a_vector():
    wrap(tensor, "copy")(lambda original, api, array: original(api, np.atleast_1d(array)))


@variant("shapes", "host_arrays::shape[2x0x3]")
def size_skips_zero_dimensions():
    Tensor.size = property(lambda self: int(np.prod([size or 1 for size in self.shape])))


@variant("deallocators", "ownership::alignment[4]")
def release_is_reported_again_on_close():
    @wrap(tensor, "borrow")
    def _(original, api, array, shape, on_release):
        lent = original(api, array, shape, on_release)
        weakref.finalize(lent.pointer, on_release, array.ctypes.data, array.nbytes)
        return lent


@variant("deallocators", "lifetimes::closing_twice_frees_once[tensor]")
def every_close_frees():
    @wrap(Tensor, "__init__")
    def _(original, self, api, pointer):
        original(self, api, pointer)
        self.close = lambda: api.TF_DeleteTensor(pointer)


@variant("deallocators", "lifetimes::tensors_outlive_their_source_arrays")
def source_is_assumed_to_be_copied():
    def copy(api, array):
        memory = tensor.aligned_bytes(2048)[: array.nbytes].view(array.dtype)
        memory[:] = array
        lent = tensor.borrow(api, memory, None, None)
        tensor._loans[max(tensor._loans)] = None, None
        return lent

    tensor.copy = copy


@variant("threads", "threads::errors_stay_with_their_thread[eager]")
def one_status_for_all_threads():
    def raising(api, function, position):
        kept.append(api.TF_NewStatus())

        def call(*arguments):
            api.TF_SetStatus(kept[0], 0, b"")
            result = function(*arguments[:position], kept[0], *arguments[position:])
            time.sleep(0)
            if code := api.TF_GetCode(kept[0]):
                raise StatusError(code, "")
            return result

        return call

    native.Api._raising = raising


@variant("threads", "threads::each_thread_builds_its_own_graph")
def one_default_graph_for_all_threads():
    @wrap(Library, "graph")
    def _(original, library):
        kept[:] = [original(library)]
        time.sleep(0.001)
        return kept[0]

    wrap(Graph, "add")(lambda original, graph, *args, **given: original(kept[0], *args, **given))


@variant("placement", "placement::identity[float32]")
def eager_device_is_ignored():
    Op.set_device = lambda op, device: None


@variant("placement", "saved_model::configuration_is_used")
def model_ignores_its_configuration():
    wrap(Library, "load_saved_model")(
        lambda original, tf, folder, tags, _: original(tf, folder, tags)
    )


@variant("outputs", "outputs::every_output_in_order[eager-300]")
def at_most_256_outputs():
    wrap(Op, "execute")(lambda original, op, outputs: original(op, outputs)[:256])


@variant("outputs", "outputs::fetches_come_in_the_order_asked")
def fetches_are_sorted():
    wrap(Session, "run")(
        lambda original, session, fetches, *rest: original(session, sorted(fetches), *rest)
    )


@variant("outputs", "outputs::each_control_input_runs")
def only_the_last_control_input_counts():
    @wrap(Graph, "add")
    def _(original, *args, control_inputs, **given):
        return original(*args, control_inputs=control_inputs[-1:], **given)


@variant("errors", "errors::missing_op_library[raised]")
def failed_load_is_ignored():
    @wrap(Library, "load_ops")
    def _(original, *args):
        try:
            original(*args)
        except StatusError as error:
            print(error)


@variant("errors", "errors::error_does_not_linger")
def status_is_never_cleared():
    @wrap(native.Api, "_raising")
    def _(original, api, function, position):
        def remember(*arguments):
            api._clean_statuses.append(arguments[position])
            return function(*arguments)

        return original(api, remember, position)


@variant("errors", "ownership::dimension_out_of_range[tensor-2]")
def axis_is_not_checked():
    tensor.checked_axis = lambda axis, rank: axis


@variant("shutdown", "worker_exit::with_live_objects")
def contexts_are_freed_again_at_exit():
    @wrap(Context, "__init__")
    def _(original, self, api, *args):
        original(self, api, *args)
        atexit.register(lambda pointer=self.pointer: [api.TFE_DeleteContext(pointer) for _ in "12"])


@variant("element order", "host_arrays::view[transposed-float32]")
def strides_are_ignored():
    wrap(tensor, "copy")(lambda original, api, a: original(api, a.ravel("K").reshape(a.shape)))


@variant("element order", "host_arrays::library_receives_the_shape[eager-2x3]")
def column_order_both_ways():
    def reordered(array, reading, writing):
        return array.ravel(reading).reshape(array.shape, order=writing)

    wrap(tensor, "copy")(lambda original, api, array: original(api, reordered(array, "F", "C")))
    wrap(Tensor, "numpy")(lambda original, self: reordered(original(self), "C", "F"))


@variant("element order", "host_arrays::byte_swapped[offset-int16]")
def byte_order_is_ignored():
    wrap(tensor, "copy")(lambda original, api, a: original(api, a.view(a.dtype.newbyteorder("="))))


@variant("over 2 GiB", "sizes::tensor_dimension[2e31]")
def dimensions_are_passed_in_32_bits():
    wrap(tensor, "c_dims")(lambda original, shape: original([size & 0x7FFFFFFF for size in shape]))


@variant("shapes", "signatures::shape[unknown]")
def signature_has_a_scalar_for_an_unknown_rank():
    wrap(meta_graphs, "_shape")(lambda original, proto: original(proto) or ())


@variant("outputs", "saved_model::tags_must_all_match[none]")
def no_tags_means_the_usual_ones():
    @wrap(Library, "load_saved_model")
    def _(original, tf, folder, tags, config):
        return original(tf, folder, tags or ["serve", "tiny"], config)


@variant("threads", "saved_model::two_at_once[other_thread-tf2]")
def models_load_on_the_first_thread_only():
    local = threading.local()
    local.load = Library.load_saved_model
    Library.load_saved_model = lambda *args: local.load(*args)


@variant("threads", "hand_over::context_outlives_its_thread")
def context_ends_with_its_thread():
    local = threading.local()

    @wrap(Library, "context")
    def _(original, *args):
        local.owner = threading.Event()  # any object that can be referred to weakly
        weakref.finalize(local.owner, (context := original(*args)).close)
        return context


@variant("attributes", "getters::default[empty_int_list]")
def getter_takes_the_first_of_an_empty_list():
    @wrap(attribute_getters, "value")
    def _(original, *args):
        value = original(*args)
        return [value[0], *value[1:]] if isinstance(value, list) else value


@variant("attributes", "checkpoints::round_trip[graph-usual_dtypes]")
def list_of_types_is_sorted():
    @wrap(attributes, "marshal")
    def _(original, api, value):
        is_types = isinstance(value, list) and all(isinstance(item, str) for item in value)
        return original(api, sorted(value) if is_types else value)


@variant("errors", "datasets::batch[graph-raised]")
def end_of_a_dataset_is_swallowed():
    @wrap(Session, "run")
    def _(original, session, fetches, *args):
        try:
            return original(session, fetches, *args)
        except StatusError:
            return [tensor.zeros(session.api, "float32", [0]) for _ in fetches]


@variant("errors", "errors::message_that_is_no_text[eager-raised-invalid_utf8]")
def message_must_be_utf8():
    native.text = bytes.decode


@variant("errors", "errors::message_is_verbatim[graph-braces]")
def message_is_a_format():
    wrap(native, "text")(lambda original, value: original(value).format())


@variant("attributes", "control_flow::if_op[graph-If]")
def branches_are_swapped():
    @wrap(Graph, "_set_attr")
    def _(original, graph, name, value):
        swapped = {"then_branch": "else_branch", "else_branch": "then_branch"}
        return original(graph, swapped.get(name, name), value)


@variant("outputs", "partial_runs::feeds_alone_and_fetches_alone")
def part_gives_results_in_the_order_of_their_names():
    wrap(PartialRun, "run")(
        lambda original, step, names, *args: original(step, sorted(names), *args)
    )


@variant("outputs", "run_options::metadata[3]")
def metadata_piles_up():
    wrap(Session, "run_metadata")(lambda original, *args: original(*args) * args[-1])


# Those below are not in VARIANTS. Tests of the instruments ask for them by name.


def fail_unread(api):
    status = api.own(api.TF_NewStatus())
    api._library.TF_LoadLibrary(b"/no/such/library.so", status)


def failure_is_never_read():
    """Every answer is right all the same."""
    wrap(Library, "tensor")(lambda original, tf, array: fail_unread(tf.api) or original(tf, array))


def failure_at_the_start_is_never_read():
    wrap(Library, "__init__")(lambda original, tf, api: original(tf, api) or fail_unread(api))


def copy_that_takes_no_heap_is_kept():
    """As a copy on a real device does not: this one shares its source's memory."""

    @wrap(Handle, "copy_to")
    def _(original, handle, device):
        kept[:] = kept or [Context(handle.api, b"", False, None, None).handle(np.float32(1))]
        original(kept[0], "CPU:0").pointer.free = None
        return original(handle, device)


def inputs_are_dropped_before_the_call():
    def execute(self, op, /, *inputs, device, outputs):
        inputs = [signatures.Handle(handle.pointer.value) for handle in inputs]
        made = self.op(op)
        for address in inputs:
            self.api.TFE_OpAddInput(made.pointer, address)
        return made.execute(outputs)

    Context.execute = execute


def each_run_leaks_134_bytes():
    wrap(Session, "run")(lambda original, *args: ctypes.CDLL(None).malloc(134) and original(*args))


def axis_is_a_tuples_index():
    """No fault: an index exception is an ordinary way to refuse an index."""
    Tensor.dim = lambda self, axis: self.shape[axis if axis >= 0 else self.rank]


def backing_device_is_the_device():
    Handle.backing_device = Handle.device


def backing_device_is_the_host():
    Handle.backing_device = property(lambda _: "/job:localhost/replica:0/task:0/device:CPU:0")


def close_waits_for_the_collector():
    """No fault, but no closing either."""
    gc.disable()

    def close(self):
        cycle = [self._pointer]
        cycle.append(cycle)
        self._pointer = None

    Tensor.close = close


if __name__ == "__main__":
    from tfparity.worker.reference_adapter import ReferenceAdapter
    from tfparity.worker.server import serve

    for name in sys.argv[1:]:
        globals()[name]()
    server = serve(ReferenceAdapter)
