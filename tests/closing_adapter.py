"""The reference binding with another design: closing_adapter.py [OPTION]...

No collector frees a graph, a session or a context, and closing a context closes its handles.
"""

import sys
import weakref
from collections import defaultdict

from faults.variants import wrap

from tfparity.contract.values import Unsupported
from tfparity.reference.context import Context
from tfparity.reference.graph import Graph
from tfparity.reference.handle import Handle
from tfparity.reference.session import Session
from tfparity.reference.tensor import Tensor
from tfparity.worker.dispatch import Dispatcher
from tfparity.worker.reference_adapter import ReferenceAdapter
from tfparity.worker.server import serve

options = sys.argv[1:]
kinds = (Graph, Session, Context, *[Tensor] * ("tensors_too" in options))
still_open, handles_of = set(), defaultdict(list)


@wrap(Dispatcher, "carry_out")
def hold_what_is_made(carry_out, dispatcher, request):
    if request.verb == "handle.copy_to" and "no_copies" in options:
        raise Unsupported("it cannot copy")
    result = carry_out(dispatcher, request)
    target = dispatcher.objects[request.on]
    for made in result if isinstance(result, list) else [result]:
        if isinstance(made, kinds):
            still_open.add(made)
        elif isinstance(made, Handle) and "keeps_handles" not in options:
            context = target if isinstance(target, Context) else target.owner
            made.owner = context
            handles_of[context].append(weakref.ref(made))
    return result


def close(original, closed):
    for handle in filter(None, [held() for held in handles_of.pop(closed, ())]):
        handle.close()
    if not (isinstance(closed, Graph) and "keeps_graphs" in options):
        still_open.discard(closed)
        original(closed)


for kind in kinds:
    wrap(kind, "close")(close)

if "silent" not in options:
    ReferenceAdapter.must_close = [kind.__name__.lower() for kind in kinds]
    ReferenceAdapter.closes_children = ["context"]
server = serve(ReferenceAdapter)
