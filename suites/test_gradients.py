"""The native GradientsTest, as the C++ tests that it leaves empty intend."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly, upstream

from .helpers import attr_of, constant
from .samples import M

pytestmark = capability("gradients")
ONES = np.ones((2, 2), np.float32)


def with_and_without_seed(test):
    names = {True: "GradInputs", False: "NoGradInputs"}
    return pytest.mark.parametrize(
        "seeded",
        [
            pytest.param(s, id=n, marks=upstream(f"Native/GradientsTest.{test}_{n}"))
            for s, n in names.items()
        ],
    )


def differentiate(graph, op, factors, seed):
    xs = [constant(graph, f"Const_{n}", factor) for n, factor in enumerate(factors)]
    y = graph.add(op, *xs, name=op)
    return graph.gradients([y], xs, None if seed is None else [constant(graph, "GradInputs", seed)])


def evaluate_all(session, outputs):
    return [tensor.numpy() for tensor in session.run(outputs)]


@with_and_without_seed("Gradients")
def test_matmul(graph, new_session, seeded):
    """The gradients of a product are right in every element."""
    gradients = differentiate(
        graph, "MatMul", [M, np.eye(2, dtype=np.float32)], ONES if seeded else None
    )

    values = evaluate_all(new_session(graph), gradients)

    assert values == [exactly(ONES), exactly(np.float32([[4, 4], [6, 6]]))]


def test_seed_weighs_the_gradient(graph, new_session):
    """A seed that is not all ones is used, on factors that are not square."""
    a, b = np.float32([[1, 2, 3], [4, 5, 6]]), np.float32([[1], [-2], [4]])
    seed = np.float32([[3], [-5]])

    values = evaluate_all(new_session(graph), differentiate(graph, "MatMul", [a, b], seed))

    assert values == [exactly(seed @ b.T), exactly(a.T @ seed)]


@capability("c-api")
@with_and_without_seed("Gradients")
def test_nodes_that_are_added(graph, seeded):
    """Two transposed products are added, and a OnesLike where there is no seed."""
    first, second = differentiate(graph, "MatMul", [M, M], ONES if seeded else None)

    seed = "GradInputs:0" if seeded else "gradients/OnesLike:0"
    added = sorted(name for name in graph.operations() if name.startswith("gradients/"))
    assert (first, second) == ("gradients/MatMul:0", "gradients/MatMul_1:0")
    assert added[2:] == ([] if seeded else ["gradients/OnesLike"])
    assert [graph.inputs(name) for name in added[:2]] == [[seed, "Const_1:0"], ["Const_0:0", seed]]
    transposed = [
        [attr_of(graph, name, f"transpose_{side}").b for side in "ab"] for name in added[:2]
    ]
    assert transposed == [[False, True], [True, False]]


@capability("c-api")
@with_and_without_seed("OpWithNoGradientRegistered")
def test_op_without_a_gradient(graph, seeded, refused):
    """An op that has no gradient in C++ is an error that names it."""
    with refused("graph.gradients", code="NOT_FOUND") as error:
        differentiate(graph, "Rint", [M], ONES if seeded else None)

    assert error.message.partition(". ")[0] == "No gradient defined for op: Rint"
