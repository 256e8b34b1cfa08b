"""Loading, running and reloading a SavedModel."""

import numpy as np
import pytest
from google.protobuf import text_format

from tfparity.cases import NO_LEAK, capability, exactly, protos

from .graph_defs import const, node
from .helpers import evaluate, placeholder
from .samples import M, strings
from .saved_models import (
    OUTPUTS,
    STYLES,
    WORDS,
    export,
    load,
    meta_graph,
    write,
    write_model,
)

pytestmark = capability("saved-model")
parametrize = pytest.mark.parametrize
styles, contents = parametrize("style", STYLES), capability("model-contents")
SERVE = ["serve"]


@pytest.fixture
def model(binding, new_session, folder):
    write_model(binding, new_session, folder / "modèle")
    return folder / "modèle"


def scaled(binding, session):
    return evaluate(session, "scaled", {"x": binding.tensor(np.float32(2))})


def test_every_output(binding, profile, model):
    """A model gives each of its outputs under its own name, with its variables restored."""
    results = load(binding, profile, model).run(
        ["scaled", "plus_one"], {"x": binding.tensor(np.float32(2))}
    )

    assert [result.numpy() for result in results] == [
        exactly(np.float32(20)),
        exactly(np.float32(3)),
    ]


def test_signature(binding, profile, model):
    """A loaded model's signature names every output."""
    outputs = binding.signature_outputs(load(binding, profile, model), "serving_default")

    assert dict(sorted(outputs.items())) == OUTPUTS


def test_configuration_is_used(binding, profile, device, model):
    """A model's session has the devices that its configuration asks for."""
    assert load(binding, profile, model).devices().get(device) == profile.device_type


def test_reload(binding, new_session, profile, model):
    """Loading again reads the files again, and leaves the first session as it was."""
    first = load(binding, profile, model)
    write_model(binding, new_session, model, factor=7)

    second = load(binding, profile, model)
    assert (scaled(binding, first), scaled(binding, second)) == (
        exactly(np.float32(20)),
        exactly(np.float32(14)),
    )

    first.close()
    assert scaled(binding, second) == exactly(np.float32(14))


@parametrize("missing", ["folder", "tag"])
def test_missing(binding, profile, model, missing, fails_with):
    """A folder or a tag that is not there is an error, and the next load works."""
    with fails_with("NOT_FOUND", "binding.load_saved_model"):
        if missing == "folder":
            load(binding, profile, model / "nothing")
        else:
            load(binding, profile, model, tags=["serve", "other"])

    assert scaled(binding, load(binding, profile, model)) == exactly(np.float32(20))


def serve(binding, session, signature, **inputs):
    """Each output of a signature, by its key."""
    feeds = {signature["inputs"][key]["name"]: binding.tensor(x) for key, x in inputs.items()}
    outputs = signature["outputs"]
    results = session.run([output["name"] for output in outputs.values()], feeds)
    return [result.numpy() for result in results]


def answers(binding, session, signatures):
    """What an exported model makes of 2, and of the word "two"."""
    _, product = serve(binding, session, signatures["serving_default"], x=np.float32(2))
    [ids] = serve(binding, session, signatures["lookup"], words=strings([b"two"]))
    return product.item(), ids.item()


@styles
def test_input_of_unknown_rank(binding, new_session, profile, folder, style):
    """One loaded model takes an input of any rank and size."""
    signature = export(binding, new_session, folder, style)["serving_default"]
    session = load(binding, profile, folder, SERVE)

    for x in (np.array(2, np.float32), M, M[0], M[:0], M.reshape(2, 1, 2, 1)):
        assert serve(binding, session, signature, x=x) == [exactly(x + 1), exactly(x * 10)]


@styles
def test_table_is_filled_from_its_asset(binding, new_session, profile, folder, style):
    """Loading runs the init op with the asset's path, so a table answers batches of any size."""
    signature = export(binding, new_session, folder / "é 1", style)["lookup"]
    session = load(binding, profile, folder / "é 1", SERVE)

    for words, ids in [([*WORDS[::-1], b""], [2, 1, 0, -1]), ([], []), ([b"x" * 99], [-1])]:
        assert serve(binding, session, signature, words=strings(words)) == [exactly(np.int64(ids))]


@styles
def test_outputs_of_each_signature(binding, new_session, profile, folder, style):
    """Each of several signatures has its own outputs, with their own indices."""
    signatures = export(binding, new_session, folder, style)
    session = load(binding, profile, folder, SERVE)

    for key, signature in signatures.items():
        expected = [(key, output["name"]) for key, output in signature["outputs"].items()]
        assert sorted(binding.signature_outputs(session, key).items()) == expected


@parametrize("mistake", ["dtype", "absent"])
def test_bad_input(binding, new_session, profile, folder, mistake, refused):
    """An input of the wrong type, or a missing one, is an error, and the next run works."""
    signatures = export(binding, new_session, folder, "tf2")
    session = load(binding, profile, folder, SERVE)
    inputs = {"x": strings([b"two"])} if mistake == "dtype" else {}

    with refused("session.run"):
        serve(binding, session, signatures["serving_default"], **inputs)

    assert answers(binding, session, signatures) == (20, 2)


# In the order of the file. Each metagraph's `which` is its index.
TAG_SETS = {
    "two": ["serve", "gpu"],
    "one": ["serve"],
    "other": ["train"],
    "none": [],
    "unusual": ["é∑", "two words", "a,b", "t" * 300],
    "many": [f"tag{number}" for number in range(40)],
}


def write_tagged(folder):
    sets = enumerate(TAG_SETS.values())
    return write(folder, *(meta_graph(const("which", np.int32(n)), tags=tags) for n, tags in sets))


@parametrize("tags", TAG_SETS)
def test_tags_pick_the_metagraph(binding, profile, folder, tags):
    """The metagraph that is loaded is the one with exactly these tags, in any order."""
    session = load(binding, profile, write_tagged(folder), TAG_SETS[tags][::-1])

    assert evaluate(session, "which") == exactly(np.int32(list(TAG_SETS).index(tags)))


@parametrize("tags", [[], ["serve"], ["tiny", ""]], ids=["none", "some", "empty"])
def test_tags_must_all_match(binding, profile, folder, tags, refused):
    """Too few tags are an error. None does not mean "serve", nor the only metagraph."""
    write(folder, meta_graph(const("which", np.int32(0)), tags=["serve", "tiny"]))

    with refused("binding.load_saved_model"):
        load(binding, profile, folder, tags)


@parametrize("form", ["trailing_slash", "link", "text", "newer_fields", "large"])
def test_frozen_model(binding, profile, folder, form):
    """A model with no variables and no signature loads, however the library would take it."""
    value = np.arange(2**18 if form == "large" else 3, dtype=np.float32)
    model, path = meta_graph(const("value", value)), str(folder / "model")
    if form == "newer_fields":
        model.MergeFromString(b"\xfa\x07\x03new")  # field 127
    file = write(folder / "model", model) / "saved_model.pb"
    if form == "text":
        text = text_format.MessageToString(protos.SavedModel.FromString(file.read_bytes()))
        file.rename(file.with_suffix(".pbtxt")).write_text(text)
    elif form == "link":
        (folder / "model").rename(folder / "1")
        (folder / "model").symlink_to("1")

    session = load(binding, profile, path + "/" * (form == "trailing_slash"), SERVE)

    assert evaluate(session, "value") == exactly(value)


DAMAGE = {
    "no_model_file": ("saved_model.pb", None),
    "cut_short": ("saved_model.pb", slice(100)),
    "no_variable_data": ("variables/variables.data-00000-of-00001", None),
    "no_asset": ("assets/words.txt", None),
}


@parametrize("damage", DAMAGE)
def test_damaged(binding, new_session, profile, folder, damage, refused):
    """A model that lacks a part is an error, however far loading has got."""
    export(binding, new_session, folder, "tf2")
    name, kept = DAMAGE[damage]
    if kept:
        (folder / name).write_bytes((folder / name).read_bytes()[kept])
    else:
        (folder / name).unlink()

    with refused("binding.load_saved_model"):
        load(binding, profile, folder, SERVE)


def test_unknown_op(binding, profile, folder, refused):
    """A model with a custom op that has not been loaded is an error that names the op."""
    write(folder, meta_graph(node("tokens", "SentencepieceOpThatIsAbsent")))

    with refused("binding.load_saved_model") as error:
        load(binding, profile, folder, SERVE)

    assert ("SentencepieceOpThatIsAbsent" in error.message) is True


@capability("memory")
def test_failing_load_leaks_nothing(binding, profile, folder, repeated, refused):
    """A load that fails frees its graph, its options and its copy of the tags."""
    write(folder, meta_graph(const("which", np.int32(0))))

    def fail():
        with refused("binding.load_saved_model"):
            load(binding, profile, folder, ["t" * 20_000])

    assert repeated(fail).growth(rounds=4, allowance=10_000) == NO_LEAK


@styles
@parametrize("thread", ["same_thread", pytest.param("other_thread", marks=capability("hand-over"))])
def test_two_at_once(binding, connection, new_session, profile, folder, style, thread):
    """Two models whose every name is the same keep their own variables, tables and sessions."""
    signatures = export(binding, new_session, folder / "1", style)
    export(binding, new_session, folder / "2", style, factor=7, words=WORDS[::-1])
    first = load(binding, profile, folder / "1", SERVE)
    if thread == "other_thread":
        connection.worker.switch_thread()
    second = load(binding, profile, folder / "2", SERVE)

    assert [answers(binding, one, signatures) for one in (first, second)] == [(20, 2), (14, 0)]
    first.close()
    assert answers(binding, second, signatures) == (14, 0)


def test_other_graphs_are_left_alone(binding, graph, new_session, profile, model):
    """A graph that is being built when a model is loaded neither gets its nodes nor loses any."""
    x = placeholder(graph, "x", "float32")
    session = load(binding, profile, model)
    graph.add("Neg", x, name="scaled")

    assert scaled(binding, new_session(graph)) == exactly(np.float32(-2))
    assert scaled(binding, session) == exactly(np.float32(20))


def test_on_the_device(binding, new_session, profile, device, folder):
    """A model that was exported for a device restores its variable there, and runs."""
    write_model(binding, new_session, folder, device=device)

    assert scaled(binding, load(binding, profile, folder)) == exactly(np.float32(20))


def test_soft_placement_is_used(binding, profile, folder):
    """With soft placement in its configuration, a model for an absent device runs."""
    value = node("value", "Identity", "stored", T="float32", device="/device:GPU:99")
    write(folder, meta_graph(const("stored", M), value))

    session = binding.load_saved_model(str(folder), SERVE, profile.config(soft_placement=True))

    assert evaluate(session, "value") == exactly(M)


@contents
@capability("introspection")
def test_graph_can_be_read(binding, new_session, profile, folder):
    """A model's graph has its operations, with the types and shapes that were exported."""
    export(binding, new_session, folder, "tf2")

    graph = binding.model_graph(load(binding, profile, folder, SERVE))

    assert ({"lookup_words", "table", "init"} <= {*graph.operations()}) is True
    assert (graph.shape("lookup_words"), graph.shape("serving_default_x")) == ((-1,), None)
    assert (graph.dtype("StatefulPartitionedCall_1"), graph.dtype("table")) == ("int64", "resource")
    assert len(graph.outputs("StatefulPartitionedCall")) == 2


@contents
def test_graph_can_be_extended(binding, profile, model):
    """A model's session runs operations that are added to its graph, on its own variables."""
    session = load(binding, profile, model)
    graph, seven = binding.model_graph(session), binding.tensor(np.float32(7))
    value = placeholder(graph, "new_factor", "float32")
    assign = graph.add("AssignVariableOp", "factor", value, name="assign")

    session.run(feeds={value: seven}, targets=[assign])

    assert scaled(binding, session) == exactly(np.float32(14))


@contents
@capability("memory")
def test_session_outlives_its_collected_graph(binding, profile, model, abandon):
    """A model runs when the graph that it once handed out has been collected."""
    session = load(binding, profile, model)

    abandon(binding.model_graph(session))

    assert scaled(binding, session) == exactly(np.float32(20))
