"""Values as the library has them. A round trip proves little, because errors cancel."""

import base64

import numpy as np

from tfparity.cases import HOST, numpy_dtype, protos

from .samples import DTYPE_NUMBERS


def as_the_library_sees(mode, value):
    """What arrived, by a way back that a binding's own mistakes cannot undo."""
    return _parse(_read_as_text(mode, mode.op("SerializeTensor", value, device=HOST)).item())


def all_as_the_library_sees(mode, values):
    """The same for several, with one result to read."""
    serialized = [mode.op("SerializeTensor", value, device=HOST) for value in values]
    return list(map(_parse, _read_as_text(mode, mode.pack(serialized))))


def _read_as_text(mode, serialized):
    return mode.run("EncodeBase64", serialized, device=HOST, pad=True)


def _parse(text):
    return from_proto(protos.TensorProto.FromString(base64.urlsafe_b64decode(text)))


def made_by_the_library(mode, array):
    """`array` as an op's result, so that only its way out depends on the binding."""
    proto = to_proto(array)
    text = base64.urlsafe_b64encode(proto.SerializeToString())
    serialized = mode.op("DecodeBase64", text, device=HOST)
    return mode.op("ParseTensor", serialized, device=HOST, out_type=_name_of_dtype(proto))


def shape_proto(shape):
    if shape is None:
        return protos.TensorShapeProto(unknown_rank=True)
    return protos.TensorShapeProto(dim=[{"size": size} for size in shape])


def to_proto(array):
    shape = shape_proto(array.shape)
    if array.dtype == object:
        return protos.TensorProto(dtype=7, tensor_shape=shape, string_val=list(array.flat))
    number = DTYPE_NUMBERS[array.dtype.name]
    return protos.TensorProto(dtype=number, tensor_shape=shape, tensor_content=array.tobytes())


def from_proto(proto):
    dtype, shape = numpy_dtype(_name_of_dtype(proto)), [dim.size for dim in proto.tensor_shape.dim]
    if proto.tensor_content:
        return np.frombuffer(proto.tensor_content, dtype).reshape(shape)
    return np.array([*proto.string_val, *proto.int_val, *proto.float_val], dtype).reshape(shape)


def _name_of_dtype(proto):
    return next(name for name, number in DTYPE_NUMBERS.items() if number == proto.dtype)
