"""Input pipelines. Their ops pass variants and resources, and take types, shapes and functions."""

import numpy as np

from tfparity.cases import capability, exactly

from .graph_defs import Func, const, function, imported, node
from .helpers import evaluate, unary_function, unique_name
from .samples import strings

NUMBERS, WORDS = np.float32([1, 2, 3, 4, 5]), strings([b"", b"a", b"b" * 30, b"c", b"d"])
SCALARS = {"output_types": ["float32"], "output_shapes": [()]}
BATCHES = {"output_types": ["float32"], "output_shapes": [(-1,)]}


class Iterator:
    def __init__(self, mode, dataset, structure):
        self._mode, self._dataset, self._structure = mode, dataset, structure
        self._handle = mode.op("IteratorV2", shared_name=unique_name(), container=b"", **structure)
        self.rewind()

    def rewind(self):
        self._mode.op("MakeIterator", self._dataset, self._handle, outputs=0)

    def next(self):
        count = len(self._structure["output_types"])
        return self._mode.run("IteratorGetNext", self._handle, outputs=count, **self._structure)


def numbers(mode):
    return mode.op("TensorSliceDataset", [NUMBERS], output_shapes=[()])


def in_twos(mode, dataset, structure=BATCHES, drop_remainder=False):
    size, drop = np.int64(2), np.bool_(drop_remainder)
    return Iterator(mode, mode.op("BatchDatasetV2", dataset, size, drop, **structure), structure)


def test_batch(host, fails_with):
    """Batches come in order, the last one short. Then comes the end, as often as is asked."""
    batches = in_twos(host, numbers(host))

    for start in (0, 2, 4):
        assert batches.next() == exactly(NUMBERS[start : start + 2])
    for _ in range(2):
        with fails_with("OUT_OF_RANGE", *host.verbs):
            batches.next()


def test_second_epoch(host, refused):
    """An iterator that has reached its end can start again."""
    structure = {"output_types": ["float32"], "output_shapes": [(2,)]}
    batches = in_twos(host, numbers(host), structure, drop_remainder=True)

    for _ in range(2):
        assert (batches.next(), batches.next()) == (exactly(NUMBERS[:2]), exactly(NUMBERS[2:4]))
        with refused(*host.verbs):
            batches.next()
        batches.rewind()


def test_several_components(host):
    """Each component of an element has its own type and rank."""
    images = np.arange(30, dtype=np.int32).reshape(5, 2, 3)
    slices = host.op("TensorSliceDataset", [images, WORDS], output_shapes=[(2, 3), ()])
    structure = {"output_types": ["int32", "string"], "output_shapes": [(-1, 2, 3), None]}
    batches = in_twos(host, slices, structure)

    assert batches.next() == [exactly(images[:2]), exactly(WORDS[:2])]
    assert batches.next() == [exactly(images[2:4]), exactly(WORDS[2:4])]


def test_list_of_datasets(host):
    """An op takes datasets as a list."""
    counting = {"output_types": ["int64"], "output_shapes": [()]}
    indices = host.op("RangeDataset", *np.int64([7, 0, -1]), **counting)
    pairs = {"output_types": ["int64", "float32"], "output_shapes": [(), ()]}
    zipped = Iterator(host, host.op("ZipDataset", [indices, numbers(host)], **pairs), pairs)

    assert zipped.next() == [exactly(np.int64(7)), exactly(NUMBERS[0])]
    assert zipped.next() == [exactly(np.int64(6)), exactly(NUMBERS[1])]


def test_optional(host):
    """A variant that one op makes reaches the ops that look into it."""
    some, none = host.op("OptionalFromValue", [NUMBERS]), host.op("OptionalNone")

    assert [host.run("OptionalHasValue", x).item() for x in (some, none)] == [True, False]
    assert host.run("OptionalGetValue", some, **BATCHES) == exactly(NUMBERS)


@capability("functions")
def test_map_and_batch(binding, host, refused):
    """A function that the binding made is applied to each element. It captures an empty list."""
    square = unary_function(binding, "Square", f"Square_{unique_name().decode()}")
    host.add_function(square)
    squares = host.op("MapDataset", numbers(host), [], f=square, **SCALARS)
    batches = in_twos(host, squares)

    for start in (0, 2, 4):
        assert batches.next() == exactly(NUMBERS[start : start + 2] ** 2)
    with refused(*host.verbs):
        batches.next()


def imported_pipeline(graph):
    """Of the fed `words`, parsed, plus a captured 100, in twos."""
    parse = function(
        "parse",
        {"word": "string", "offset": "float32"},
        {"sum:z:0": "float32"},
        node("number", "StringToNumber", "word"),
        node("sum", "AddV2", "number:output:0", "offset", T="float32"),
    )
    return imported(
        graph,
        parse,
        node("words", "Placeholder", dtype="string"),
        const("offset", np.float32(100)),
        const("size", np.int64(2)),
        const("drop", np.False_),
        node("slices", "TensorSliceDataset", "words", Toutput_types=["string"], output_shapes=[()]),
        node(
            "map", "MapDataset", "slices", "offset", f=Func("parse"), Targuments=["float32"],
            **SCALARS,
        ),
        node("batch", "BatchDatasetV2", "map", "size", "drop", **BATCHES),
        node("iterator", "IteratorV2", shared_name=b"", container=b"", **BATCHES),
        node("start", "MakeIterator", "batch", "iterator"),
        node("next", "IteratorGetNext", "iterator", **BATCHES),
    )  # fmt: skip


@capability("import")
def test_imported_map_and_batch(binding, graph, new_session, fails_with):
    """An imported pipeline keeps its function, and its fed source for as long as it runs."""
    session = new_session(imported_pipeline(graph))
    words = binding.tensor(strings([b"1", b"2", b"3." + b"0" * 25]))
    session.run(feeds={"words": words}, targets=["start"])
    words.close()

    assert evaluate(session, "next") == exactly(np.float32([101, 102]))
    assert evaluate(session, "next") == exactly(np.float32([103]))
    with fails_with("OUT_OF_RANGE", "session.run"):
        evaluate(session, "next")


@capability("import")
def test_error_is_not_the_end(binding, graph, new_session, fails_with):
    """An element that the function fails on is an error of its own, and so is not starting."""
    session = new_session(imported_pipeline(graph))
    with fails_with("FAILED_PRECONDITION", "session.run"):
        evaluate(session, "next")
    session.run(feeds={"words": binding.tensor(strings([b"1", b"two"]))}, targets=["start"])

    with fails_with("INVALID_ARGUMENT", "session.run"):
        evaluate(session, "next")
