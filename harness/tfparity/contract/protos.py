"""The messages of `protos.proto`, each as an attribute of this module."""

from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, message_factory

DESCRIPTOR_SET = Path(__file__).with_suffix(".binpb")

# In a pool of their own, apart from TensorFlow's, should that be loaded.
MESSAGES = message_factory.GetMessages(
    descriptor_pb2.FileDescriptorSet.FromString(DESCRIPTOR_SET.read_bytes()).file
)


def __getattr__(name: str) -> Any:
    if name not in MESSAGES:
        raise AttributeError(name)
    return MESSAGES[name]
