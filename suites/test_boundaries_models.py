"""A SavedModel's tags, path and signatures, and configurations, across their limits."""

import numpy as np
import pytest

from tfparity.cases import capability, exactly, protos

from .boundaries import (
    DIMENSIONS,
    choice,
    listing,
    name,
    over,
    shape_of_rank,
    shuffled,
    text,
)
from .graph_defs import const, graph_def
from .helpers import evaluate
from .library_side import shape_proto
from .samples import DTYPE_NUMBERS, DTYPES
from .saved_models import sources

graphs, models = capability("graph"), capability("saved-model")


def write_models(folder, metagraphs):
    """Each of the metagraphs is its tags and its signatures. Its `which` gives its index."""
    model = protos.SavedModel(saved_model_schema_version=1)
    for index, (tags, signatures) in enumerate(metagraphs):
        model.meta_graphs.add(
            meta_info_def={"tags": tags},
            graph_def=graph_def(const("which", np.int32([index])), *sources(signatures)),
            signature_def={key: signature_def(**parts) for key, parts in signatures.items()},
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    return str(folder)


def signature_def(inputs, outputs, method):
    def proto(name, dtype, shape):
        number = DTYPE_NUMBERS[dtype]
        return protos.TensorInfo(name=name, dtype=number, tensor_shape=shape_proto(shape))

    inputs, outputs = ({k: proto(**info) for k, info in side.items()} for side in (inputs, outputs))
    return protos.SignatureDef(inputs=inputs, outputs=outputs, method_name=method)


@choice("owner", context="handles", session="graph", model="saved-model")
def test_configuration_size(binding, profile, folder, owner):
    """A configuration counts to its last field, past any NUL."""
    make = {
        "context": binding.context,
        "session": lambda config: binding.graph().session(config),
        "model": lambda config: binding.load_saved_model(
            write_models(folder, [(["serve"], {})]), ["serve"], config
        ),
    }[owner]
    for size in (128, 256, 4097, 65537):
        parts = [protos.ConfigProto(device_count=n) for n in ({name(size): 0}, {"CPU": 3})]

        devices = make(profile.config() + b"".join(p.SerializeToString() for p in parts)).devices()

        assert (size, list(devices.values()).count("CPU")) == (size, 3)


TAGS = {
    "count": [[f"tag{number}" for number in range(count)] for count in (1, 2, 9, 17, 65, 257)],
    "length": [[name(length)] for length in (64, 256, 4097)],
    "multibyte": [[text("multibyte", length).decode()] for length in (23, 257)],
}


@models
@over(TAGS)
def test_tags(binding, profile, folder, variant):
    """Every tag counts, and all of it, in choosing a metagraph."""
    path = write_models(folder, [(tags, {}) for tags in variant])

    for index, tags in enumerate(variant):
        session = binding.load_saved_model(path, shuffled(tags), profile.config())

        assert evaluate(session, "which") == exactly(np.int32([index]))


@models
@over({"ascii": name(200), "multibyte": "é∑😀" * 22})
def test_path_of_a_model(binding, profile, folder, variant):
    """A model is loaded from a folder with a long path."""
    for depth in (1, 2, 4):  # macOS allows 1,024 bytes
        path = write_models(folder.joinpath(*[variant] * depth), [(["serve"], {})])

        session = binding.load_saved_model(path, ["serve"], profile.config())

        assert evaluate(session, "which") == exactly(np.int32([0]))


def signature(infos, method="predict"):
    return {"inputs": infos, "outputs": infos, "method": method}


def info(name="source:0", dtype="int32", shape=()):
    return {"name": name, "dtype": dtype, "shape": shape}


def numbered(count):
    return signature({f"key{number}": info(f"source:{number}") for number in range(count)})


def of_shapes(shapes):
    return {"shapes": signature({f"key{n}": info(shape=shape) for n, shape in enumerate(shapes)})}


SIGNATURES = {
    "count": lambda: {f"signature{number}": numbered(1 + number % 2) for number in range(65)},
    "tensors": lambda: {f"with{count}": numbered(count) for count in (0, 1, 9, 257)},
    "length": lambda: {
        name(n): signature({name(n + 1): info(f"{name(n + 2)}:0")}, name(n + 3))
        for n in (64, 256, 4097)
    },
    "multibyte": lambda: {"é∑😀" * n: signature({"😀∑é" * n: info()}, "∑" * n) for n in (1, 29)},
}
TENSOR_INFOS = {
    "rank": lambda: of_shapes(map(shape_of_rank, [0, 1, 9, 17, 33, 253])),
    "dimension": lambda: of_shapes((-1, n) for sizes in DIMENSIONS.values() for n in sizes),
    "dtype": lambda: {"dtypes": signature({dtype: info(f"{dtype}:0", dtype) for dtype in DTYPES})},
}


@pytest.fixture
def model(binding, profile, folder, variant):
    path = write_models(folder, [(["serve"], variant())])
    return binding.load_saved_model(path, ["serve"], profile.config())


@models
@over(SIGNATURES)
def test_signature_outputs(binding, model, variant):
    """A signature is found by its whole name, and names every output."""
    for key, wanted in sorted(variant().items())[-3:]:
        found = binding.signature_outputs(model, key)

        assert sorted(found.items()) == sorted((k, v["name"]) for k, v in wanted["outputs"].items())


def entries(signatures):
    """One line for each tensor, in an order that is the same for every binding."""
    lines = [f"{key} {signature['method']}" for key, signature in signatures.items()]
    lines += [
        f"{info['shape']} {info['dtype']} {info['name']} {tensor} {side} {key}"
        for key, signature in signatures.items()
        for side in ("inputs", "outputs")
        for tensor, info in signature[side].items()
    ]
    return listing(sorted(lines))


@capability("model-contents")
@over(SIGNATURES | TENSOR_INFOS)
def test_signatures(binding, model, variant):
    """A model has every signature, and each of them every tensor with its dtype and shape."""
    assert entries(binding.signatures(model)) == exactly(entries(variant()))
