"""Sessions, which run graphs."""

import functools
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p
from typing import Any

from . import ports, signatures
from .devices import DeviceList
from .errors import UsageError
from .native import Api, Pointer, Resource, c_array, c_name
from .tensor import Tensor


class Session(Resource):
    """A TF_Session. It sees operations that are added to its graph later."""

    def __init__(self, api: Api, pointer: Pointer, graph: Pointer, meta_graph: bytes = b"") -> None:
        super().__init__(api, pointer, graph)
        self._meta_graph = meta_graph
        pointer.graph = graph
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
        return self._run(None, None, fetches, feeds, targets)

    def run_with_options(
        self,
        options: bytes,
        fetches: Sequence[str] = (),
        feeds: Mapping[str, Tensor] | None = None,
        targets: Sequence[str] = (),
    ) -> list[Tensor]:
        """As `run`, with a serialized RunOptions."""
        return self._run(self.api.buffer(options), None, fetches, feeds, targets)

    def run_metadata(
        self, options: bytes, fetches: Sequence[str], feeds: Mapping[str, Tensor], times: int = 1
    ) -> bytes:
        """The serialized RunMetadata of the last of these runs. Their results are dropped."""
        api = self.api
        for _ in range(max(times, 1)):
            metadata = api.own(api.TF_NewBuffer())  # the library takes only an empty one
            self._run(api.buffer(options), metadata, fetches, feeds, ())
        return api.read(metadata)

    def _run(
        self,
        options: Pointer,
        metadata: Pointer,
        fetches: Sequence[str],
        feeds: Mapping[str, Tensor] | None,
        targets: Sequence[str],
    ) -> list[Tensor]:
        api, session = self.api, self.pointer
        arguments, results = _marshal(session, fetches, feeds or {}, targets)
        api.TF_SessionRun(session, options, *arguments, metadata)
        return [Tensor(api, result) for result in results]

    def partial_run(
        self, fetches: Sequence[str], feeds: Sequence[str] = (), targets: Sequence[str] = ()
    ) -> "PartialRun":
        """Start a step, naming all that its parts will fetch, feed and run."""
        session, handle = self.pointer, signatures.PartialRun()
        fed, fetched, run = session.ports(*map(ports.listed, (feeds, fetches, targets)))
        self.api.TF_SessionPRunSetup(
            session, fed, len(fed), fetched, len(fetched), run, len(run), byref(handle)
        )
        return PartialRun(self, handle)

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


class PartialRun(Resource):
    """A step in progress. If it is left unfinished, its state stays until the session goes."""

    def __init__(self, session: Session, handle: Pointer) -> None:
        super().__init__(session.api, handle)
        self._session = session

    def run(
        self,
        fetches: Sequence[str] = (),
        feeds: Mapping[str, Tensor] | None = None,
        targets: Sequence[str] = (),
    ) -> list[Tensor]:
        """As a session's `run`, going on from what the earlier parts fed and computed."""
        api, session = self.api, self._session.pointer
        if len({*map(ports.split, ports.listed(fetches))}) < len(fetches):
            raise UsageError("a part that fetches one output twice would wait for ever")
        arguments, results = _marshal(session, fetches, feeds or {}, targets)
        api.TF_SessionPRun(session, self.pointer, *arguments)
        return [Tensor(api, result) for result in results]


def _marshal(
    session: Pointer, fetches: Sequence[str], feeds: Mapping[str, Tensor], targets: Sequence[str]
) -> tuple[tuple[Any, ...], Any]:
    """The arguments that whole and partial runs share, and the array that gets the results."""
    fed, fetched, run = session.ports(tuple(feeds), ports.listed(fetches), ports.listed(targets))
    values = c_array(signatures.Tensor, [Tensor.pointer_of(value) for value in feeds.values()])
    results = (signatures.Tensor * len(fetched))()
    return (fed, values, len(fed), fetched, results, len(fetched), run, len(run)), results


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
