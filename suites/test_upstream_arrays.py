"""Upstream's managed tests of constants, array ops and strings, as raw ops in both modes."""

import numpy as np
import pytest

from tfparity.cases import exactly, through_wrappers, upstream

from .helpers import ported
from .samples import strings

pytestmark = through_wrappers()
i32, i64, f32 = np.int32, np.int64, np.float32
X = i32([[1, 2, 3], [4, 5, 6]])
BLOCKS = list(np.arange(1, 13, dtype=i32).reshape(3, 2, 2))
SIXES = np.arange(1, 7, dtype=i32).repeat(3).reshape(3, 2, 3)
RED = (237, 28, 36)


def counting(*shape, dtype=f32):
    return np.arange(np.prod(shape), dtype=dtype).reshape(shape)


def image(height, red_at):
    pixels = np.full((height, 3, 3), 255, f32)
    pixels[red_at] = RED
    return pixels


def reversal(test, name, array, axis):
    return ported(
        f"Unit/ArrayOpsTest.{test}", name, "ReverseV2", [array, i32([axis])], np.flip(array, axis)
    )


def gather(name, params, indices, axis):
    inputs = [params, indices, i32(axis)]
    return ported("Unit/ArrayOpsTest.Gather", name, "GatherV2", inputs, params.take(indices, axis))


def concat(test, name, parts, axis):
    return ported(test, name, "ConcatV2", [parts, axis], np.concatenate(parts, int(axis)))


def halves(dtype):
    return [X.astype(dtype), (X + 6).astype(dtype)]


PAIRS = i32([[n, 11 * n] for n in range(1, 9)]).reshape(2, 2, 1, 4)
PERMUTED = i32([1, 5, 3, 7, 11, 55, 33, 77, 2, 6, 4, 8, 22, 66, 44, 88]).reshape(4, 2, 1, 2)
SPACE = i32(
    [[0, 6, 1, 7, 2, 8], [12, 18, 13, 19, 14, 20], [3, 9, 4, 10, 5, 11], [15, 21, 16, 22, 17, 23]]
)
CONSTANT, OPERATE, CONCAT = "Unit/ConstantTest", "Unit/TensorOperate", "Kernel/concat_op_test"

SINGLE_OPS = [
    ported(f"{CONSTANT}.ZerosConst", "small", "Fill", [i32([3, 2]), i32(0)], np.zeros((3, 2), i32)),
    ported(
        f"{CONSTANT}.ZerosConst",
        "large",
        "Fill",
        [i32([200, 100]), i32(0)],
        np.zeros((200, 100), i32),
    ),
    ported(f"{CONSTANT}.OnesConst", "", "Fill", [i32([3, 2]), f32(1)], np.ones((3, 2), f32)),
    ported(f"{CONSTANT}.Reshape", "", "Reshape", [counting(3, 2), i32([2, 3])], counting(2, 3)),
    *(
        ported(
            "Unit/ArrayOpsTest.Slice",
            f"{a}x{b}x3",
            "Slice",
            [SIXES, i32([1, 0, 0]), i32([a, b, 3])],
            SIXES[1 : 1 + a, :b],
        )
        for a, b in [(1, 1), (1, 2), (2, 1)]
    ),
    gather("rows", counting(3, 4), i32([0, 2]), 0),
    gather("rank5", counting(5, 6, 7, 8), counting(10, 11, dtype=i32) % 7, 2),
    gather("axis0", counting(4, 3), i32([[0, 2]]), 0),
    gather("axis1", counting(4, 3), i32([[0, 2]]), 1),
    reversal("ReverseArray", "", counting(2, 3), -1),
    *(reversal("ReverseImgArray3D", f"axis{axis}", image(2, (0, 0)), axis) for axis in (0, 1)),
    # Upstream's two images mirror each other, which hides a mix-up of axes 0 and 2.
    *(
        reversal(
            test, f"axis{axis}", np.stack([image(height, (0, 0)), image(height, (0, 1))]), axis
        )
        for test, height in [("ReverseImgArray4D", 2), ("ReverseImgArray4D_3x3", 3)]
        for axis in (0, 1, 2)
    ),
    ported(f"{OPERATE}.TransposeTest", "matrix", "Transpose", [X, i32([1, 0])], X.T),
    ported(f"{OPERATE}.TransposeTest", "rank4", "Transpose", [PAIRS, i32([3, 1, 2, 0])], PERMUTED),
    concat(f"{OPERATE}.ConcatTest", "", BLOCKS, i32(0)),
    concat(f"{OPERATE}.ConcatDoubleTest", "", [np.float64(block) for block in BLOCKS], i32(0)),
    *(
        ported(f"{OPERATE}.TestOnesLike", f"{n}x3", "OnesLike", [X[:n]], np.ones((n, 3), i32))
        for n in (1, 2)
    ),
    *(
        ported(f"{OPERATE}.TestZerosLike", f"{n}x3", "ZerosLike", [X[:n]], np.zeros((n, 3), i32))
        for n in (1, 2)
    ),
    concat(f"{CONCAT}.testConcatEmpty", "", [i32([]), i32([])], i32(0)),
    *(
        concat(f"{CONCAT}.testConcatNegativeAxis", f"minus{n}", halves(i32), i32(-n))
        for n in (1, 2)
    ),
    *(
        concat(f"{CONCAT}.testConcatDtype", d, halves(d), i32(1))
        for d in ("int32", "int64", "uint32", "uint64")
    ),
    *(
        concat(f"{CONCAT}.testConcatAxisType", d, halves(i32), np.array(1, d))
        for d in ("int32", "int64")
    ),
    ported(
        "Graph/TensorTest.sparse_to_dense",
        "",
        "SparseToDense",
        [i32([[k, k] for k in range(5)]), i32([5, 5]), i32(1), i32(0)],
        np.eye(5, dtype=i32),
    ),
    ported(
        "Graph/TensorTest.sparse_tensor_to_dense",
        "",
        "SparseToDense",
        [i64([[0, 0], [1, 2]]), i64([3, 4]), i32([1, 2]), i32(0)],
        i32([[1, 0, 0, 0], [0, 0, 2, 0], [0] * 4]),
    ),
    ported(
        "Graph/SessionTest.Eval_SmallString_Scalar",
        "",
        "Substr",
        [b"123 heythere 123 ", i32(4), i32(8)],
        b"heythere",
    ),
    ported(
        "Graph/SessionTest.Eval_LargeString_Scalar",
        "",
        "Substr",
        [b"a" * 30000, i32(0), i32(25000)],
        b"a" * 25000,
    ),
]


@pytest.mark.parametrize(("op", "inputs", "expected", "attrs"), SINGLE_OPS)
def test_op(host, op, inputs, expected, attrs):
    """The op gives the whole result that upstream's test means to check."""
    assert host.run(op, *inputs, **attrs) == exactly(expected)


@pytest.mark.parametrize(
    "array",
    [
        *(
            pytest.param(scalar, id=scalar.dtype.name, marks=upstream(f"{CONSTANT}.ScalarConst"))
            for scalar in (i32(8), f32(6), np.float64(6))
        ),
        pytest.param(
            i32([[3, 1, 1], [2, 1, 3]]), id="matrix", marks=upstream(f"{CONSTANT}.NDimConst")
        ),
        pytest.param(X.reshape(2, 3, 1), id="rank3", marks=upstream(f"{OPERATE}.InitTensorTest")),
        pytest.param(
            b"\x41\xff\xd8\xff", id="bytes", marks=upstream("Unit/StringsApiTest.StringFromBytes")
        ),
    ],
)
def test_constant(binding, array):
    """A constant has the dtype, shape and values that it was made from."""
    assert binding.tensor(array).numpy() == exactly(array)


@upstream(f"{OPERATE}.ConcatAndSplitTest")
def test_split_undoes_concat(host):
    """Split gives three outputs, equal to what was joined."""
    joined = host.op("ConcatV2", BLOCKS, i32(0))

    assert host.run("Split", i32(0), joined, outputs=3, num_split=3) == list(map(exactly, BLOCKS))


@upstream("Graph/TensorTest.batch_to_space_nd")
def test_batch_to_space(host):
    """BatchToSpaceND interleaves four batches into one."""
    # Constants, since shape inference must know them.
    block, crops = (
        host.op("Const", value=v, dtype="int32") for v in (i32([2, 2]), np.zeros((2, 2), i32))
    )

    assert host.run("BatchToSpaceND", counting(4, 2, 3, dtype=i32), block, crops) == exactly(
        SPACE[None]
    )


@upstream("Graph/TensorTest.boolean_mask")
def test_boolean_mask(host):
    """Where, Squeeze and GatherV2 keep the elements under a mask."""
    indices = host.op(
        "Squeeze", host.op("Where", np.array([True, False, True, False])), squeeze_dims=[1]
    )

    assert host.run("GatherV2", i32([0, 1, 2, 3]), indices, i32(0)) == exactly(i32([0, 2]))


@upstream("Unit/StringsApiTest.StringEqual")
def test_string_equal(host):
    """Strings are equal by their whole contents."""
    stems = [host.op("Substr", word, i32(0), i32(5)) for word in (b"Hello1", b"Hello2")]

    assert host.run("Equal", b"Hello1", strings([b"Hello2", b"Hello1"])) == exactly([False, True])
    assert host.run("Equal", *stems) == exactly(True)


@upstream("Unit/StringsApiTest.ImageType")
def test_file_starts_like_a_jpeg(host, folder):
    """ReadFile gives a file's bytes, which are no text."""
    contents = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00"
    (folder / "image.jpg").write_bytes(contents)

    read = host.op("ReadFile", bytes(folder / "image.jpg"))

    assert host.read(read) == exactly(contents)
    assert host.run("Equal", host.op("Substr", read, i32(0), i32(3)), contents[:3]) == exactly(True)


@upstream("Unit/StringsApiTest.StringArray")
def test_string_array_elements(host):
    """Each element of a string vector can be sliced out."""
    words = [b"map_and_batch_fusion", b"noop_elimination", b"shuffle_and_repeat_fusion"]

    sliced = [
        host.run(
            "StridedSlice", strings(words), i32([n]), i32([n + 1]), i32([1]), shrink_axis_mask=1
        )
        for n in range(3)
    ]

    assert sliced == list(map(exactly, words))


@upstream("Unit/StringsApiTest.StringSplit")
def test_string_split(host):
    """StringSplitV2 gives each word, its place, and the dense shape."""
    lines = strings([b"hello world", b"tensorflow .net csharp", b"fsharp"])

    indices, words, shape = host.run("StringSplitV2", lines, b" ", outputs=3)

    assert indices == exactly(i64([[0, 0], [0, 1], [1, 0], [1, 1], [1, 2], [2, 0]]))
    assert (words, shape) == (exactly(strings(b" ".join(lines).split())), exactly(i64([3, 3])))
