"""Real bindings, the example adapter, and what helps the author of another."""

import json
import re
import shlex
import sys

import jsonschema
import pytest
from running import ROOT, fake_adapter

from tfparity.contract import values
from tfparity.contract.messages import VERBS
from tfparity.judging.tour import TOUR

ADAPTERS = ROOT / "harness/adapters"
EXAMPLE = ["--adapter", shlex.join([sys.executable, str(ADAPTERS / "example/adapter.py")])]


def test_example_adapter_passes(tfparity):
    assert tfparity("doctor", *EXAMPLE).status == 0
    assert tfparity("run", *EXAMPLE, "-k", "tensor or array").status == 0


def test_tour_has_every_verb_that_a_binding_can_claim():
    claimable = {name for name, verb in VERBS.items() if verb.capability != "c-api"}

    # Starting is hello, and a ping follows each reset.
    assert set(TOUR) == claimable - {"worker.hello", "worker.ping"}


def test_doctor_finds_nothing_wrong_with_the_reference(tfparity):
    doctor = tfparity("doctor", "--binding", "reference", "--device", "cpu")

    assert (doctor.status, doctor.stdout.split()[-5]) == (0, str(len(TOUR)))


@pytest.mark.parametrize(
    ("script", "phrase"),
    [
        (["tensor.shape", "result", "[3, 2]"], "tensor.shape: expected (2, 3); got (3, 2)"),
        (["tensor.rank", "result", '"2"'], "Expected `int`, got `str`"),
        (["binding.tensor", "result", "7"], "numbered from 2"),
        (["binding.tensor", "unsupported", "no"], "binding.tensor: "),
        (["graph.add", "crash"], "killed by SIGSEGV during graph.add"),
        (["worker.repeat", "result", "[]"], "no answer to 2 requests"),
    ],
)
def test_doctor_names_a_mistake(tfparity, script, phrase):
    doctor = tfparity("doctor", *fake_adapter(*script))

    assert doctor.status == 1
    [mistake] = re.findall("^Mistake .*", doctor.stdout, re.M)
    assert phrase in mistake


def test_doctor_lists_every_mistake_at_once(tfparity):
    script = ["tensor.rank", "result", "7", "graph.add", "hang", "", "handle.dtype", "crash"]

    doctor = tfparity("doctor", *fake_adapter(*script), "--timeout=1")

    blamed = re.findall(r"^Mistake \d+: (\S+):", doctor.stdout, re.M)
    assert (doctor.status, blamed) == (1, ["tensor.rank", "handle.dtype", "graph.add"])
    assert re.search("^Not tried .*session.run.*graph.add is broken", doctor.stdout, re.M)


def test_python_binding_needs_only_an_entry_point(tfparity, tmp_path):
    site = tmp_path / "site"
    (site / "mine-1.dist-info").mkdir(parents=True)
    (site / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (site / "mine-1.dist-info/entry_points.txt").write_text(
        "[tfparity.bindings]\nmine = mine:Mine\n"
    )
    (site / "mine.py").write_text(
        "from tfparity.worker.reference_adapter import ReferenceAdapter\n"
        "class Mine(ReferenceAdapter): binding_name = 'my own'\n"
    )

    run = tfparity(
        "run", "--binding=mine", "--case=tensors::allocated", env={"PYTHONPATH": str(site)}
    )

    assert (run.status, run.report["binding"]["name"]) == (0, "my own")


def test_transcript_in_the_manual_keeps_to_the_schema():
    schema = json.loads((ROOT / "docs/protocol.schema.json").read_text())
    pairs = re.findall(r"^> (.*)\n< @tfparity (.*)$", (ROOT / "docs/adapters.md").read_text(), re.M)

    assert len(pairs) > 5
    for request, reply in ((json.loads(a), json.loads(b)) for a, b in pairs):
        of_verb = schema["verbs"][request["verb"]]
        for value, part in (
            (request, schema),
            (request["args"], of_verb["args"]),
            (reply["result"], of_verb["result"]),
        ):
            jsonschema.validate(value, {**part, "$defs": schema["$defs"]})


def test_manual_shows_the_wire_form_of_every_record():
    definitions = json.loads((ROOT / "docs/protocol.schema.json").read_text())["$defs"]
    manual = (ROOT / "docs/adapters.md").read_text()
    shown = dict(re.findall(r"^\| `([A-Z]\w+)` \| `(\{.*?\})` \|", manual, re.M))
    records = vars(values).keys() & definitions.keys()

    assert shown.keys() == records - {"Request", "Reply", "Error", "Array", "Attr"}
    for name, example in shown.items():
        jsonschema.validate(json.loads(example), {**definitions[name], "$defs": definitions})
        assert json.loads(example).keys() == definitions[name]["properties"].keys()
