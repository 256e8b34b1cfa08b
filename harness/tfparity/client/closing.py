"""Which objects a careful user would still close, where the binding makes closing mandatory."""

from collections.abc import Iterator

import msgspec

from ..contract.values import Identity, Request
from .remote import Remote


def left_open(results: list[tuple[Request, object]], identity: Identity) -> list[Remote]:
    """Newest first, but graphs last: even a loaded model's must come after its session."""
    made: dict[int, Remote] = {}
    parents: dict[int, int] = {}
    closed, out_of_reach = set[int](), set[int]()
    for request, result in results:
        if request.verb.endswith(".close"):
            closed.add(request.on)
        elif request.verb in ("worker.forget", "worker.give_up"):
            args = msgspec.json.decode(request.args)
            out_of_reach.update(args["numbers"] if "numbers" in args else [args["number"]])
        for one in result if isinstance(result, list) else [result]:
            if isinstance(one, Remote):
                made[one.number], parents[one.number] = one, request.on

    def owners(number: int) -> Iterator[Remote]:
        while (number := parents[number]) in made:
            yield made[number]

    still_open = [
        one
        for one in made.values()
        if one.kind in identity.must_close
        and one.number not in closed
        and not any(
            owner.number in closed and owner.kind in identity.closes_children
            for owner in owners(one.number)
        )
    ]
    # Closing an owner may wait for its children, and nobody can close one that was abandoned.
    abandoned = out_of_reach & {one.number for one in still_open}
    out_of_reach |= {owner.number for number in abandoned for owner in owners(number)}
    in_reach = (one for one in reversed(still_open) if one.number not in out_of_reach)
    return sorted(in_reach, key=lambda one: one.kind == "graph")
