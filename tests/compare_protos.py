"""Fails unless each declared field is TensorFlow's. Run apart, as it imports tensorflow."""

import contextlib

import tensorflow  # noqa: F401  (registers its messages)
from google.protobuf import descriptor_pool

from tfparity.contract import protos

compared = set()


def is_repeated(field):
    """Old releases of protobuf have only `label`, and new ones only `is_repeated`."""
    if hasattr(field, "is_repeated"):
        return field.is_repeated
    return field.label == field.LABEL_REPEATED


def compare(ours, theirs):
    if ours.full_name in compared:
        return
    compared.add(ours.full_name)
    for field in ours.fields:
        real = theirs.fields_by_name[field.name]
        real_type = field.TYPE_INT32 if real.enum_type else real.type
        assert (field.number, field.type) == (real.number, real_type), field.full_name
        assert is_repeated(field) == is_repeated(real), field.full_name
        if field.message_type:
            compare(field.message_type, real.message_type)


for name in protos.MESSAGES:
    real_message = None
    with contextlib.suppress(KeyError):  # a nested message is reached through its parent
        real_message = descriptor_pool.Default().FindMessageTypeByName(f"tensorflow.{name}")
    if real_message:
        compare(getattr(protos, name).DESCRIPTOR, real_message)

assert compared >= set(protos.MESSAGES)
