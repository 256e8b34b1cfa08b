"""The independent features that a binding may claim."""

from collections.abc import Callable
from typing import Any, TypeVar

# From general to particular. A case that needs several is scored under the last of them.
CAPABILITIES = {
    "tensors": "host tensors from and to the language's arrays; every binding has it",
    "handles": "eager contexts, tensor handles and copies between devices",
    "eager": "running ops eagerly",
    "graph": "building graphs and running sessions",
    "ops": "enough ops for the suite `op_grid`; the other suites' ops need only `eager` or `graph`",
    "wrappers": "a generated function for each op, which the adapter reaches by the op's name",
    "introspection": "reading a graph's operations, edges and attributes",
    "getters": "reading an operation's attributes as the language's own values",
    "import": "exporting and importing GraphDefs",
    "control-flow": "the binding's own builders of loops and branches in a graph",
    "gradients": "symbolic gradients",
    "tape": "gradients of eager ops",
    "saved-model": "loading a SavedModel",
    "model-contents": "a loaded model's graph, and its signatures with their types and shapes",
    "partial-runs": "running one step of a graph in several parts",
    "run-options": "a RunOptions for one run, and its RunMetadata",
    "views": "tensors from strided or byte-swapped arrays",
    "borrow": "tensors over the caller's memory, with a deallocator",
    "functions": "functions made from graphs",
    "large": "arrays of over 2 GiB",
    "memory": "forcing collection and measuring the C heap, to find leaks and early frees",
    "threads": "calls from several threads at once",
    "hand-over": "objects that one OS thread makes and another uses",
    "timing": "an adapter that can time a script, for benchmarks",
    "error-codes": "errors that carry the library's status code",
    "c-api": "the C API's own detail, which tests the library rather than the binding",
}

Marked = TypeVar("Marked", bound=Callable[..., Any])


def needs(capability: str) -> Callable[[Marked], Marked]:
    """Put a verb, or by default all of a kind's verbs, in a capability."""

    def mark(verb_or_kind: Marked) -> Marked:
        verb_or_kind.capability = capability  # type: ignore[attr-defined]
        return verb_or_kind

    return mark
