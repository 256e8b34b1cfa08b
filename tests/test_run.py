"""`tfparity run` and `pytest suites` on the real library."""

import re
import shlex

import pytest
from junitparser import JUnitXml
from running import REPORT_FILES, compile_library, fake_adapter

from tfparity.contract import protos
from tfparity.machine.emulator import build_emulator
from tfparity.machine.registry import Registry

A1 = [
    *("Context", "TensorHandle", "TensorHandleDevices", "Execute_MatMul_CPU", "Variables"),
    *("OpGetInputAndOutputLengths", "OpInferMixedTypeInputListAttrs"),
]
SHAPE_CASE = "eager::shape_result_stays_in_host_memory"


def test_default_run_passes(default_run):
    """Every case passes on cpu and emulated-gpu, and the report says what was left out."""
    report = default_run.report

    assert default_run.not_passed == []
    assert (default_run.status, report["schema"], report["complete"]) == (0, 1, True)
    assert [device["profile"] for device in report["devices"]] == ["cpu", "emulated-gpu"]
    assert report["left_out"]["gpu"] == "The library is a CPU build."
    assert sorted(path.name for path in default_run.out.iterdir()) == REPORT_FILES


def test_eager_tests_are_ported_on_every_profile(default_run):
    cases = default_run.report["cases"]
    ported = {(test, case["device"]) for case in cases for test in case["upstream"]}

    for device in ("cpu", "emulated-gpu"):
        assert {(f"Native/CApiEagerTest.{test}", device) for test in A1} <= ported


def test_every_case_states_its_promise_and_what_it_saw(default_run):
    cases = default_run.report["cases"]

    assert len(default_run.outcomes) == len(cases)
    assert [c["id"] for c in cases if not (c["promise"] and c["expected"] and c["observed"])] == []
    [shape] = [c for c in cases if (c["id"], c["device"]) == (SHAPE_CASE, "emulated-gpu")]
    assert shape["observed"] == "('…GPU:0', '…CPU:0')\nint32[2] [2, 2]"


def test_every_form_names_library_binding_and_devices(default_run, tf):
    forms = [default_run.stdout, *((default_run.out / name).read_text() for name in REPORT_FILES)]

    for form in forms:
        for phrase in (tf.version, "reference", "emulated-gpu", "not hardware"):
            assert phrase in form


def test_one_profile_alone_runs_the_host_cases_too(tfparity, compiler):
    run = tfparity("run", "--device", "emulated-gpu", "-k", "test_round_trip")

    assert (run.status, {device for _, device in run.outcomes}) == (0, {"emulated-gpu"})


def test_selection_by_upstream_name(tfparity):
    run = tfparity("run", "--device", "cpu", "-k", "Native/CApiEagerTest.TensorHandleDevices")

    assert {case for case, _ in run.outcomes} == {"eager::new_handle_is_on_the_host", SHAPE_CASE}
    assert run.report["selection"] == "-k Native/CApiEagerTest.TensorHandleDevices"


def test_failure_says_promise_and_observation_and_reruns_alone(tfparity):
    wrong = fake_adapter("handle.backing_device", "result", '"elsewhere"')
    run = tfparity("run", *wrong, "-k", "TensorHandleDevices or TensorHandle and resolves")

    [case] = [case for case in run.not_passed if case["id"] == SHAPE_CASE]
    assert run.status == 1
    assert (
        "Shape runs on the device, but the host backs its result. "
        "Expected ('…CPU:1', '…CPU:0'); got ('…CPU:1', 'elsewhere')"
    ) in run.stdout
    assert case["rerun"] in run.stdout
    assert "assert (shape.device, shape.backing_device)" in case["source"]

    alone = tfparity(*shlex.split(case["rerun"])[1:])
    assert alone.outcomes == {(SHAPE_CASE, "cpu"): "failed"}


def test_unsupported_is_no_failure_and_no_pass(tfparity):
    lacking = fake_adapter("handle.copy_to", "unsupported", "no copies here")

    some = tfparity("run", *lacking, "-k", "TensorHandleDevices")
    [case] = some.not_passed
    assert (some.status, case["outcome"], case["observed"]) == (0, "unsupported", "no copies here")

    none = tfparity("run", *lacking, "--case", SHAPE_CASE)
    assert (none.status, "nothing passed" in none.stdout) == (1, True)


def test_binding_with_tensors_alone(tfparity):
    """Every case of another capability is unsupported, and none fails."""
    run = tfparity("run", *fake_adapter("worker.hello", "identity", '{"capabilities":["tensors"]}'))

    by_claim = {(c["capability"] == "tensors", c["outcome"]) for c in run.report["cases"]}
    assert (run.status, by_claim) == (0, {(True, "passed"), (False, "unsupported")})


def test_error_without_a_code_passes_only_the_first_case(tfparity):
    run = tfparity("run", *fake_adapter("session.run", "error", "no"), "-k", "unassigned and graph")

    assert sorted(run.outcomes.values()) == ["passed", "unsupported"]


def test_without_a_compiler_the_emulated_gpu_is_left_out(tfparity, tmp_path):
    bare = {"CC": "no-such-compiler", "XDG_CACHE_HOME": str(tmp_path / "cache")}

    run = tfparity("run", "--case", SHAPE_CASE, env=bare)
    assert (run.status, list(run.outcomes)) == (0, [(SHAPE_CASE, "cpu")])
    for absent in ("emulated-gpu", "monitor"):
        assert "no C compiler" in run.report["left_out"][absent]

    asked = tfparity("run", "--device", "emulated-gpu", env=bare)
    asked.assert_could_not_run("no C compiler", "Install")


def test_each_build_of_the_library_gets_an_emulator_of_its_own(tmp_path, compiler):
    def emulator_for(build):
        (folder := tmp_path / build).mkdir()
        library = compile_library(compiler, f"int {build};", folder / "libtensorflow.so")
        return build_emulator(library, lambda: Registry([protos.OpDef(name="NoKernels")]))

    assert emulator_for("wheel") != emulator_for("conda")


def test_doctor_says_what_is_there_and_what_to_do(tfparity, library, tf, compiler):
    doctor = tfparity("doctor")

    assert doctor.status == 0
    for phrase in (str(library), tf.version, str(library.parent / "include"), "cpu: CPU:1"):
        assert phrase in doctor.stdout
    assert "gpu: The library is a CPU build. Use a GPU build" in doctor.stdout
    assert not doctor.out.exists()
    tfparity("doctor", "--library", "nowhere").assert_could_not_run("does not exist")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (["handle.backing_device", "result", '"x"'], "handle.backing_device gives a wrong answer"),
        (["handle.copy_to", "error", "no luck"], "handle.copy_to raises: no luck"),
        (["handle.copy_to", "crash"], "The worker was killed by SIGSEGV during handle.copy_to"),
    ],
)
def test_failures_with_one_cause_share_a_heading(tfparity, script, cause):
    cases = [SHAPE_CASE, "placement::copy[int8]", "copies::to_the_same_device[sync]"]

    run = tfparity("run", *fake_adapter(*script), *(f"--case={case}" for case in cases))

    assert [case["cause"] for case in run.not_passed] == [cause] * 3
    assert f"\n{cause} (3 " in run.stdout
    assert (run.out / "report.html").read_text().count('class="cause"') == 1
    assert (run.out / "summary.md").read_text().count("\n### ") == 1


def test_failure_has_the_calls_that_led_to_it(tfparity):
    run = tfparity("run", *fake_adapter("context.execute", "crash"), "--case", SHAPE_CASE)

    assert [line for line in run.not_passed[0]["calls"].splitlines() if "# C:" not in line] == [
        "context2 = binding.context(config)",
        "handle3 = context2.handle(float32[2, 2] [[1.0, 2.0], [3.0, 4.0]])",
        "handle4 = handle3.copy_to('…CPU:1')",
        "context2.execute('Shape', handle4, device='…CPU:1')  # no answer",
    ]


def test_real_junit_reader_counts_every_case(default_run):
    xml = JUnitXml.fromfile(str(default_run.out / "junit.xml"))

    assert sum(case.is_passed for suite in xml for case in suite) == len(default_run.outcomes)


def test_ids_can_be_written_in_a_known_failures_file(default_run):
    assert [case for case, _ in default_run.outcomes if re.search(r"[\s#*]", case)] == []
