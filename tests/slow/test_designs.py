"""A reasonable design is not punished, and declaring one hides no fault."""

import itertools
import re
import shlex
import sys

import pytest
from running import ROOT, cases, fake_adapter, variant

from tfparity.contract.capabilities import CAPABILITIES
from tfparity.judging.costs import ANY_CASE, cost_of_verb
from tfparity.judging.tour import TOUR

ON_LIFETIMES = "leaks or lifetimes or outlive or temporaries or threads"


def closing(*options):
    command = [sys.executable, str(ROOT / "tests/closing_adapter.py"), *options]
    return ["--device=cpu", "--adapter", shlex.join(command)]


def test_binding_that_must_be_closed_passes_when_it_says_so(tfparity):
    run = tfparity("run", *closing(), "-k", ON_LIFETIMES)

    assert (run.status, run.not_passed) == (0, [])
    assert "graph, session, context" in run.stdout
    assert tfparity("bench", *closing(), "-k", "graph_building or context_creation").status == 0


@pytest.mark.parametrize(
    ("option", "failing"),
    [
        ("silent", ["leaks::graph[dropped]", "leaks::import[imported]"]),
        ("silent", ["ownership::handle_outlives_its_context"]),
        ("keeps_graphs", ["leaks::graph[dropped]", "leaks::import[imported-closed]"]),
        ("keeps_handles", ["ownership::handle_outlives_its_context"]),
    ],
)
def test_design_must_be_declared_and_true(tfparity, option, failing):
    run = tfparity("run", *closing(option), *cases(*failing))

    assert run.outcomes == {(case, "cpu"): "failed" for case in failing}


def test_design_is_checked_without_copies_to_a_device(tfparity):
    case = cases("ownership::handle_outlives_its_context")

    assert tfparity("run", *closing("no_copies"), *case).status == 0
    assert tfparity("run", *closing("no_copies", "keeps_handles"), *case).status == 1


def test_borrowed_tensor_that_must_be_closed_is_closed(tfparity):
    case = cases("lifetimes::borrowed_memory_outlives_its_owner")

    run = tfparity("run", *closing("tensors_too"), *case)

    assert (run.status, run.not_passed) == (0, [])


def test_graph_of_a_model_is_closed_after_its_session(tfparity):
    script = ["worker.hello", "identity", '{"must_close": ["graph", "session"]}']
    script += ["worker.reset", "fault", "so that the report has the calls"]

    run = tfparity("run", *fake_adapter(*script), *cases("saved_model::graph_can_be_extended"))

    [case] = run.not_passed
    closed = re.findall(r"\b(graph|session)\d*\.close\(", case["calls"])
    assert [kind for kind, _ in itertools.groupby(closed)] == ["session", "graph"]


def test_doctor_names_a_broken_close_once(tfparity):
    script = ["worker.hello", "identity", '{"must_close": ["graph"]}', "graph.close", "fault", "no"]

    doctor = tfparity("doctor", *fake_adapter(*script))

    [mistake] = re.findall("^Mistake .*", doctor.stdout, re.M)
    assert (doctor.status, "graph.close went wrong" in mistake) == (1, True)


def test_benchmarks_need_no_list_of_devices(tfparity):
    adapter = fake_adapter("context.devices", "unsupported", "no")

    assert tfparity("bench", *adapter, "-k", "context_creation").status == 0


def test_import_that_closes_needs_no_declaration(tfparity):
    closed = cases("leaks::import[imported-closed]", "leaks::import[refused-closed]")

    assert tfparity("run", *closing("silent"), *closed).status == 0


def test_unknown_kind_is_named(tfparity):
    run = tfparity("run", *fake_adapter("worker.hello", "identity", '{"must_close": ["grahp"]}'))

    run.assert_could_not_run("grahp", "must_close")


@pytest.mark.parametrize(("ignores_devices", "status"), [(False, 0), (True, 2)])
def test_device_is_tried_where_none_can_be_listed(tfparity, compiler, ignores_devices, status):
    script = ["context.devices", "unsupported", "no", "session.devices", "unsupported", "no"]
    script += ["session.run", "result", "[]"] * ignores_devices
    adapter = fake_adapter(*script)[-2:]

    run = tfparity("run", *adapter, "--device=emulated-gpu", *cases("placement::new_handle"))

    assert run.status == status, run.stderr


def test_index_exception_refuses_an_axis(tfparity):
    run = tfparity("run", *variant("axis_is_a_tuples_index"), "-k", "ownership and (axis or dim)")

    assert "tensor.dim" in run.report["answered_verbs"]
    assert (run.status, run.not_passed) == (0, [])


def test_values_need_no_placement_verb_and_doctor_knows_the_cost(tfparity, compiler):
    script = ["handle.device", "unsupported", "no", "handle.backing_device", "unsupported", "no"]
    options = [*fake_adapter(*script), "--device=emulated-gpu"]
    # The count, which is of the whole suite, shows that what is left out here needs neither verb.
    small = "not (wrappers or derivatives or leaks or _arrays or attributes or op_grid::)"

    doctor = tfparity("doctor", *options)
    run = tfparity("run", *options, "-k", f"{small} or -Abs-")

    lost = [case for case in run.not_passed if case["capability"] != "c-api"]
    assert {case["outcome"] for case in lost} == {"unsupported"}
    suites = {case["id"].partition("::")[0] for case in lost}
    assert suites == {"placement", "eager", "accelerators", "lifetimes", "boundaries_counts"}
    said = re.search(r"Lacks +handle\.device, which costs about (\d+) ", doctor.stdout)
    assert int(said[1]) == pytest.approx(len(lost), rel=0.05)


def test_table_of_costs_keeps_up_with_the_suites(default_run):
    """If not, run scripts/count_verb_costs.py. Other releases have a few more or fewer cases."""
    scored = [case for case in default_run.report["cases"] if case["capability"] != "c-api"]
    answered = [verb for verb in default_run.report["answered_verbs"] if verb in TOUR]

    assert cost_of_verb(ANY_CASE, CAPABILITIES) == pytest.approx(len(scored), rel=0.05)
    free = {verb for verb in answered if not cost_of_verb(verb, CAPABILITIES)}
    assert free == {"worker.reset"}  # which no case sends itself
