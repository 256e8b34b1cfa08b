"""The adapter of TensorFlow's own Python package, which runs only on its own library."""

import os

# The package loads plugins while it is being imported.
if os.environ.get("TFPARITY_PLUGIN"):
    os.environ["TF_PLUGGABLE_DEVICE_LIBRARY_PATH"] = os.environ["TFPARITY_PLUGIN"]

import contextlib
from collections.abc import Sequence

import tensorflow as tf
from google.protobuf.message import DecodeError

from ...contract.capabilities import CAPABILITIES
from ...contract.values import Refused, Setup, Signature, Unsupported
from ..adapter import Adapter
from ..meta_graphs import signatures_of
from .eager import Context, Tensor, constant
from .graph import Graph
from .session import Session

# How the package says no before the library is asked.
_PYTHON_ERRORS = (TypeError, ValueError, KeyError, IndexError, OSError, RuntimeError, DecodeError)


class TensorFlowAdapter(Adapter):
    binding_name = binding_package = "tensorflow"
    binding_version = library_version = tf.__version__
    capabilities = tuple(c for c in CAPABILITIES if c not in ("borrow", "c-api"))
    tensor = staticmethod(constant)
    load_ops = staticmethod(tf.load_op_library)

    def __init__(self, setup: Setup) -> None:
        config = tf.compat.v1.ConfigProto.FromString(setup.config)
        self._recording = contextlib.ExitStack()  # the tapes that are still open
        self._device_count = config.device_count
        limits = {"CPU": [None] * config.device_count.get("CPU", 1)}
        for card in config.gpu_options.experimental.virtual_devices:
            limits["GPU"] = list(card.memory_limit_mb)
        for kind, sizes in limits.items():
            parts = list(map(tf.config.LogicalDeviceConfiguration, sizes))
            for first in tf.config.list_physical_devices(kind)[:1]:
                tf.config.set_logical_device_configuration(first, parts)
        tf.config.list_logical_devices()  # makes the one context, which `reset` needs

    @staticmethod
    def refusal(error: Exception) -> Refused | None:
        if isinstance(error, tf.errors.OpError):
            return Refused(error.message, error.error_code)
        if isinstance(error, UnicodeError):  # a ValueError, but the package does not mean it
            return None
        return Refused(str(error)) if isinstance(error, _PYTHON_ERRORS) else None

    def reset(self) -> None:
        self._recording.close()
        tf.experimental.async_clear_error()
        tf.config.experimental.set_synchronous_execution(True)
        tf.random.set_seed(None)  # drops the cached kernels, which hold the state of seeded ops

    def allocate(self, dtype: str, shape: Sequence[int]) -> Tensor:
        with tf.device("CPU:0"):
            return Tensor(tf.zeros(shape, dtype))

    def context(
        self, config: bytes, asynchronous: bool, soft_placement: bool, policy: None
    ) -> Context:
        if tf.compat.v1.ConfigProto.FromString(config).device_count != self._device_count:
            raise Unsupported("the one context has the devices that it started with")
        return Context(asynchronous, soft_placement, self._recording)

    def graph(self) -> Graph:
        return Graph(tf.Graph())

    def load_saved_model(self, folder: str, tags: Sequence[str], config: bytes) -> Session:
        session = Session(tf.Graph(), config)
        with session.wrapped.graph.as_default():
            session.loaded = tf.compat.v1.saved_model.load(session.wrapped, tags, folder)
        return session

    def model_graph(self, session: Session) -> Graph:
        return Graph(session.wrapped.graph)

    def signatures(self, session: Session) -> dict[str, Signature]:
        return signatures_of(session.loaded, lambda number: tf.DType(number).name)

    def signature_outputs(self, session: Session, signature: str) -> dict[str, str]:
        outputs = session.loaded.signature_def[signature].outputs
        return {key: output.name for key, output in outputs.items()}
