"""Objects that nothing but their last use keeps alive, as in `f(g(x))`.

A collector runs on another thread, and the monitor stays in each C call for a while. A binding
that lets go of an object too early then has it deleted under that call.
"""

import numpy as np
import pytest

from tfparity.cases import HOST, View, capability, exactly

from .helpers import placeholder
from .samples import strings

pytestmark = capability("memory")

VALUES = np.float32([1, 2, 3])
WORDS = strings([b"short", b"long enough to be held on the heap"])


@pytest.mark.parametrize("array", [VALUES, WORDS], ids=["numbers", "strings"])
def test_tensor_is_read(binding, temporaries, array):
    """A tensor lives until its values have been read."""
    tensor = binding.tensor(array)

    with temporaries(tensor):
        assert tensor.numpy() == exactly(array)


def test_handle_is_read(context, temporaries):
    """A handle, and the tensor that it resolves to, live until the values have been read."""
    handle = context.handle(VALUES)

    with temporaries(handle):
        assert handle.numpy() == exactly(VALUES)


def test_eager_input(context, temporaries):
    """An op's input lives until the op has it."""
    handle = context.handle(VALUES)

    with temporaries(handle):
        [negated] = context.execute("Neg", handle, device=HOST)

    assert negated.numpy() == exactly(-VALUES)


def test_feed(binding, graph, new_session, temporaries):
    """A feed lives until the run has ended."""
    x = placeholder(graph, "x", "float32")
    y, session, fed = graph.add("Neg", x, name="y"), new_session(graph), binding.tensor(VALUES)

    with temporaries(fed):
        [negated] = session.run([y], {x: fed})

    assert negated.numpy() == exactly(-VALUES)


@capability("views")
def test_contiguous_copy_of_a_view(binding, abandon, poisoned_heap):
    """A tensor made from a strided view outlives the contiguous copy that was made on the way."""
    columns_0_and_2 = View(shape=[3, 2], strides=[4, 2], offset=0, byte_swapped=False)
    tensor = binding.tensor_from_view(np.arange(12, dtype=np.int32), columns_0_and_2)

    abandon()

    assert tensor.numpy() == exactly(np.int32([[0, 2], [4, 6], [8, 10]]))
