"""Sessions, which run graphs."""

import functools
from collections.abc import Mapping, Sequence
from ctypes import c_char_p
from typing import Any

from . import ports, signatures
from .devices import DeviceList
from .native import Api, Pointer, Resource, c_array, c_name
from .tensor import Tensor


class Session(Resource):
    """A TF_Session. It sees operations that are added to its graph later."""

    def __init__(self, api: Api, pointer: Pointer, graph: Pointer, meta_graph: bytes = b"") -> None:
        super().__init__(api, pointer, graph)
        self._meta_graph = meta_graph
        # A name never comes to mean another operation, so it is looked up once.
        pointer.ports = functools.lru_cache(maxsize=128)(functools.partial(_look_up, api, graph))

    def meta_graph(self) -> bytes:
        """The serialized MetaGraphDef, if the session came from a SavedModel."""
        return self._meta_graph

    def run(
        self,
        fetches: Sequence[str] = (),
        feeds: Mapping[str, Tensor] | None = None,
        targets: Sequence[str] = (),
    ) -> list[Tensor]:
        """Compute `fetches`, and run `targets` for their effects."""
        api, session, feeds = self.api, self.pointer, feeds or {}
        fed, fetched, run = session.ports(
            tuple(feeds), ports.listed(fetches), ports.listed(targets)
        )
        values = c_array(signatures.Tensor, [Tensor.pointer_of(value) for value in feeds.values()])
        results = (signatures.Tensor * len(fetched))()
        api.TF_SessionRun(
            session,
            None,
            fed,
            values,
            len(fed),
            fetched,
            results,
            len(fetched),
            run,
            len(run),
            None,
        )
        return [Tensor(api, result) for result in results]

    def run_twice(self, fetches: Sequence[str], feeds: Mapping[str, Tensor]) -> None:
        """Run, and drop the results; then again."""
        for _ in range(2):
            self.run(fetches, feeds, ())

    def devices(self) -> dict[str, str]:
        """Each device's type, by its full name."""
        return DeviceList(self.api, self.api.TF_SessionListDevices(self.pointer)).types()

    def shut(self) -> None:
        """Cancel the runs in progress, and refuse any more."""
        self.api.TF_CloseSession(self.pointer)

    def close(self) -> None:
        session = self._pointer
        super().close()
        if session is not None:
            self.api.TF_CloseSession(session)


def _look_up(
    api: Api, graph: Pointer, feeds: Sequence[str], fetches: Sequence[str], targets: Sequence[str]
) -> tuple[Any, Any, Any]:
    fed, fetched = (ports.outputs(api, graph, names)[0] for names in (feeds, fetches))
    return fed, fetched, ports.operations(api, graph, targets)[0]


def session_options(api: Api, config: bytes) -> Pointer:
    options = api.own(api.TF_NewSessionOptions())
    api.TF_SetConfig(options, config, len(config))
    return options


def load_saved_model(api: Api, folder: str, tags: Sequence[str], config: bytes) -> Session:
    graph, meta_graph = api.own(api.TF_NewGraph()), api.own(api.TF_NewBuffer())
    wanted = c_array(c_char_p, [c_name(tag) for tag in tags])
    session = api.TF_LoadSessionFromSavedModel(
        session_options(api, config), None, c_name(folder), wanted, len(wanted), graph, meta_graph
    )
    return Session(api, session, graph, api.read(meta_graph))
