"""The reference binding with a fault that shows only past some limit, or at one value or dtype.

The limits were drawn at random, evenly in their logarithm: counts from 3 to 1,500, lengths from 20
to 100,000, ranks from 3 to 64, sizes from 16 to 4,000,000 bytes and indices from 3 to 1,000.
Three more that were drawn lie past the cases' reach, and are not here: at 1,232 targets, at 1,036
results of a function, and at an array of 2,079,995 bytes.
"""

import ctypes
import sys

import numpy as np

from tfparity.reference import attribute_getters, attributes, native, ports, strings, tensor
from tfparity.reference.context import Context
from tfparity.reference.graph import Graph
from tfparity.reference.handle import Handle
from tfparity.reference.library import Library
from tfparity.reference.op import Op
from tfparity.reference.session import Session
from tfparity.reference.tensor import Tensor
from tfparity.worker.reference_adapter import ReferenceAdapter
from tfparity.worker.server import serve

from .variants import kept, wrap

CAUGHT_BY = {}  # name: the case that must fail


def caught_by(case):
    def register(plant):
        CAUGHT_BY[plant.__name__] = case
        return plant

    return register


def first(limit, items):
    if isinstance(items, dict):
        return dict(list(items.items())[:limit])
    return items and items[:limit]


def cut_argument(owner, name, position, limit):
    """`position` is a keyword, or an index that counts `self`."""

    @wrap(owner, name)
    def _(original, *args, **keywords):
        given = dict(enumerate(args)) | keywords
        given[position] = first(limit, given[position])
        return original(*[given.pop(index) for index in range(len(args))], **given)


def cut_result(owner, name, limit):
    wrap(owner, name)(lambda original, *args, **keywords: original(*args, **keywords)[:limit])


def change_eager_attrs(kind, change):
    wrap(Op, "set_attr")(
        lambda original, op, name, v: original(op, name, change(v) if type(v) is kind else v)
    )


def change_arrays_going_in(change):
    wrap(tensor, "copy")(lambda original, api, array: original(api, change(np.array(array))))


def change_arrays_going_out(change):
    wrap(Tensor, "numpy")(lambda original, self: change(original(self)))


@caught_by("boundaries_counts::input_list[eager-by_name-1025]")
def eager_inputs_repeat_after_23():
    @wrap(Op, "add_input")
    def _(original, op, value):
        is_list = isinstance(value, list)
        original(op, [value[n % 23] for n in range(len(value))] if is_list else value)


@caught_by("boundaries_counts::output_list[eager-by_name-to_257]")
def eager_outputs_after_48_are_reversed():
    wrap(Op, "execute")(lambda original, *args: (r := original(*args))[:48] + r[48:][::-1])


@caught_by("boundaries_runs::fetches[whole-1025]")
def fetches_after_140_get_the_first_result():
    wrap(Session, "run")(
        lambda original, *args: (r := original(*args))[:140] + r[:1] * len(r[140:])
    )


@caught_by("boundaries_runs::feeds[whole-1025]")
def at_most_274_feeds():
    cut_argument(Session, "run", 2, 274)


@caught_by("boundaries_counts::control_inputs[to_257]")
def at_most_3_control_inputs():
    wrap(Graph, "add")(
        lambda original, *args, control_inputs=(), **given: original(
            *args, control_inputs=control_inputs[:3], **given
        )
    )


@caught_by("boundaries_counts::edges_are_read[consumers-to_257]")
def at_most_14_consumers():
    cut_result(Graph, "consumers", 14)


@caught_by("boundaries_counts::operations[1025]")
def at_most_166_operations():
    cut_result(Graph, "operations", 166)


@caught_by("boundaries_models::tags[count]")
def at_most_40_tags():
    cut_argument(Library, "load_saved_model", 2, 40)


@caught_by("boundaries_counts::import_input_map[to_257]")
def at_most_3_mappings():
    cut_argument(Graph, "import_graph_def", 3, 3)


@caught_by("boundaries_attributes::list_reaches_the_kernel[eager-float-by_name-257]")
def eager_lists_end_at_31():
    change_eager_attrs(list, lambda values: values[:31])


@caught_by("boundaries_counts::gradient_sources[to_257]")
def at_most_133_derivatives():
    cut_result(Graph, "gradients", 133)


@caught_by("boundaries_attributes::read[get_attr-int_list-1025]")
def getters_end_lists_at_16():
    wrap(attribute_getters, "value")(
        lambda original, *args: v[:16] if isinstance(v := original(*args), list) else v
    )


@caught_by("boundaries_counts::devices[context-129]")
def at_most_22_devices():
    wrap(Context, "devices")(lambda original, context: first(22, original(context)))


@caught_by("leaks::long_lists[graph]")
def results_after_101_are_kept():
    wrap(Session, "run")(lambda original, *args: kept.extend((r := original(*args))[101:]) or r)


@caught_by("boundaries_arrays::into_the_library[eager-string_count]")
def strings_after_the_870th_are_empty():
    wrap(strings, "encode")(lambda original, a: (s := original(a))[:870] + [b""] * len(s[870:]))


@caught_by("boundaries_runs::feeds[in_one_part-257]")
def partial_runs_declare_113_feeds():
    cut_argument(Session, "partial_run", 2, 113)


@caught_by("boundaries_arrays::out_of_the_library[eager-strings-ascii-to_65537]")
def strings_are_read_to_61244_bytes():
    wrap(strings, "read")(lambda original, *args: [s[:61244] for s in original(*args)])


@caught_by("boundaries_attributes::string_reaches_the_kernel[eager-by_name-ascii]")
def eager_strings_end_at_46194_bytes():
    change_eager_attrs(bytes, lambda value: value[:46194])


@caught_by("boundaries_names::name_is_read[consumers-long]")
def names_are_read_to_1199_bytes():
    cut_result(ports, "operation_name", 1199)


@caught_by("boundaries_names::import_prefix[to_257]")
def prefix_ends_at_52_bytes():
    cut_argument(Graph, "import_graph_def", 2, 52)


@caught_by("boundaries_names::error_message[eager-ascii]")
def messages_end_at_2254_bytes():
    wrap(native, "StatusError")(lambda original, code, message: original(code, message[:2254]))


@caught_by("boundaries_models::configuration_size[session]")
def session_configuration_ends_at_28152_bytes():
    cut_argument(Graph, "session", 1, 28152)


@caught_by("boundaries_runs::size_of_options")
def run_options_end_at_89963_bytes():
    cut_argument(Session, "run_metadata", 1, 89963)


@caught_by("boundaries_models::path_of_a_model[ascii]")
def model_path_ends_at_469_bytes():
    cut_argument(Library, "load_saved_model", 1, 469)


@caught_by("boundaries_names::name_is_read[operation-long]")
def devices_are_read_to_11298_bytes():
    cut_result(Graph, "device", 11298)


@caught_by("boundaries_arrays::out_of_the_library[eager-rank-to_32]")
def past_rank_3_arrays_are_read_in_column_order():
    change_arrays_going_out(lambda a: a.ravel("F").reshape(a.shape) if a.ndim > 3 else a)


@caught_by("boundaries_arrays::shape_out_of_the_library[eager-rank-to_253]")
def handles_tell_15_dimensions():
    whole = Handle.shape.fget
    Handle.shape = property(lambda self: whole(self)[:15])


@caught_by("boundaries_attributes::shape_of_an_output[set_shape-rank-to_253]")
def shapes_past_rank_40_are_set_as_unknown():
    wrap(Graph, "set_shape")(
        lambda original, graph, output, s: original(graph, output, None if len(s or ()) > 40 else s)
    )


@caught_by("boundaries_attributes::int_reaches_the_kernel[eager-by_name-64_bits]")
def eager_ints_have_42_bits():
    change_eager_attrs(int, lambda value: (value + 2**41) % 2**42 - 2**41)


@caught_by("boundaries_attributes::shape_of_an_output[add-dimension-to_2e63]")
def graph_dimensions_have_55_bits():
    wrap(Graph, "dims")(lambda original, *args: tuple(min(n, 2**55) for n in original(*args)))


@caught_by("boundaries_names::graph_def_size[past_64KiB]")
def graph_def_is_exported_to_36254_bytes():
    cut_result(Graph, "graph_def", 36254)


@caught_by("boundaries_runs::fetches[whole-1025]")
def output_indices_wrap_at_331():
    wrap(ports, "split")(lambda original, name: ((n := original(name))[0], n[1] % 331))


@caught_by("boundaries_arrays::out_of_the_library[eager-values-float16]")
def one_float16_is_read_as_its_neighbour():
    def change(array):
        if array.dtype == np.float16:
            array.view(np.uint16)[array.view(np.uint16) == 43722] += 1
        return array

    change_arrays_going_out(change)


@caught_by("boundaries_attributes::stored[float-subnormal]")
def subnormal_float_attributes_are_zero():
    wrap(attributes, "marshal")(
        lambda original, api, v: original(api, 0.0 if type(v) is float and 0 < v < 1e-38 else v)
    )


@caught_by("leaks::results_of_each_dtype[eager-uint16]")
def reading_uint16_leaks_a_copy():
    def change(array):
        if array.dtype == np.uint16:
            ctypes.CDLL(None).malloc(array.nbytes)
        return array

    change_arrays_going_out(change)


def main():
    for name in sys.argv[1:]:
        globals()[name]()
    return serve(ReferenceAdapter)
