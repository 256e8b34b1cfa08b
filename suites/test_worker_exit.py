"""Leaving the process. This file's name comes last, so that no worker has to start again."""

import contextlib

from tfparity.cases import Unsupported

from .helpers import constant, create_variable, unary_function
from .samples import M, strings


def test_with_live_objects(binding, new_context, new_session, device, connection):
    """A process that still holds objects of every kind exits cleanly."""

    def open_session():
        graph = binding.graph()
        new_session(graph).run(
            [graph.add("Identity", constant(graph, "m", M), name="y", device=device)]
        )

    def make_variable():
        context = new_context()
        create_variable(context, context.handle(M), device)

    binding.tensor(M)  # with no object at all, there would be nothing to try
    for leave_alive in (
        lambda: binding.tensor(strings([b"long enough to be held on the heap"])),
        lambda: new_context(asynchronous=True).wrap(binding.memory(M).lend()).copy_to(device),
        lambda: unary_function(binding, "Neg"),
        open_session,
        make_variable,
    ):
        with contextlib.suppress(Unsupported):
            leave_alive()

    assert connection.exit() == 0  # its exit status
