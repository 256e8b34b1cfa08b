"""A loaded model's signatures, as the binding's own types show them."""

import pytest

from tfparity.cases import Variant, capability, each, protos

from .graph_defs import node
from .samples import DTYPE_NUMBERS, DTYPES, shape_id
from .saved_models import STYLES, export, info, load, meta_graph, signature, sources, write

pytestmark = capability("model-contents")
X = node("x", "Placeholder", dtype="float32")


def in_order(value):
    """A map's order is the binding's own affair, and need not be the same on every run."""
    if not isinstance(value, dict):
        return value
    return {key: in_order(value[key]) for key in sorted(value)}


@pytest.fixture
def shown(binding, profile, folder):
    """Gives the signatures of a model of this metagraph."""

    def shown(model):
        return in_order(binding.signatures(load(binding, profile, write(folder, model), ["serve"])))

    return shown


def with_sources(signatures):
    return meta_graph(*sources(signatures), signatures=signatures)


def one_each_way(**keywords):
    return signature({"in": info("x:0", **keywords)}, {"out": info("x:0", **keywords)})


@pytest.mark.parametrize("style", STYLES)
def test_as_exported(binding, new_session, profile, folder, style):
    """An exported model shows each signature, beside the one that only names its init op."""
    expected = export(binding, new_session, folder, style)

    signatures = binding.signatures(load(binding, profile, folder, ["serve"]))

    for key, one in expected.items():
        for side in ("inputs", "outputs"):
            named = {key: found["name"] for key, found in signatures[key][side].items()}
            assert in_order(named) == {key: found["name"] for key, found in one[side].items()}
    assert sorted(signatures) == sorted(expected)


SHAPES = [None, (), (1,), (-1,), (0,), (-1, 224, 224, 3), (2, -1, 0), (2**32 + 5, 2), (1,) * 33]


@each(lambda _: [Variant(shape_id(shape), shape) for shape in SHAPES])
def test_shape(shown, variant):
    """An unknown rank, a scalar, an unknown size and a size of 0 or 2**32 all stay apart."""
    [found] = shown(meta_graph(X, signatures={"s": one_each_way(shape=variant)})).values()

    assert (found["inputs"]["in"]["shape"], found["outputs"]["out"]["shape"]) == (variant, variant)


@each(lambda _: [Variant(dtype, dtype) for dtype in [*DTYPES, "quint8", "resource", "variant"]])
def test_dtype(shown, variant):
    """Each input and output has its dtype."""
    [found] = shown(with_sources({"s": one_each_way(dtype=variant)})).values()

    assert (found["inputs"]["in"]["dtype"], found["outputs"]["out"]["dtype"]) == (variant, variant)


def scalars(*names):
    return {f"key{n}": info(name, shape=()) for n, name in enumerate(names)}


X0 = scalars("x:0")
SIGNATURES = {
    "none": {},
    "no_inputs": {"s": signature({}, X0)},
    "no_outputs": {"s": signature(X0, {})},
    "indices": {"s": signature(X0, scalars("y:0", "y:1", "y:10", "y:257", "y:65537"))},
    "scoped_names": {"s": signature(scalars("a/b.c-d_1/2:0"), scalars("0/1:2"))},
    "one_key_both_ways": {"s": signature(X0, scalars("y:1"))},
    "one_output_under_two_keys": {"s": signature(X0, scalars("y:0", "y:0"))},
    "methods": {
        "classify": signature(X0, X0, "tensorflow/serving/classify"),
        "custom": signature(X0, X0, "é/∑"),
        "unnamed": signature(X0, X0, ""),
    },
    "unusual_keys": {
        key: signature({key: X0["key0"]}, X0) for key in ("", "é∑", "a:0", "S", "s", "k" * 300)
    },
    "many": {f"s{n}": signature(X0, scalars(*[f"y:{n}"] * n)) for n in range(1, 20)},
}


@each(lambda _: [Variant(*item) for item in SIGNATURES.items()])
def test_keys_and_names(shown, variant):
    """Every signature, input and output is there under its own key, with its own name."""
    assert shown(with_sources(variant)) == in_order(variant)


def test_beside_a_sparse_input(shown):
    """A sparse input has three names in place of one. That spoils nothing else of the model."""
    plain = signature(X0, X0)
    model = meta_graph(X, signatures={"plain": plain, "sparse": plain})
    parts = {f"{part}_tensor_name": "x:0" for part in ("values", "indices", "dense_shape")}
    sparse = protos.TensorInfo(coo_sparse=parts, dtype=DTYPE_NUMBERS["float32"])
    model.signature_def["sparse"].inputs["features"].CopyFrom(sparse)

    assert shown(model)["plain"] == in_order(plain)


def test_of_the_chosen_metagraph(binding, profile, folder):
    """Each loaded model has the signatures of its own metagraph, and keeps them."""
    tags = ["train", "serve"]
    write(folder, *(meta_graph(X, tags=[t], signatures={t: signature(X0, X0)}) for t in tags))

    sessions = [load(binding, profile, folder, [tag]) for tag in tags]

    assert [list(binding.signatures(session)) for session in sessions] == [["train"], ["serve"]]
