"""How a case is judged: its checks, its refusals, and its own mistakes."""

import re
import sys

import pytest
from running import cases, fake_adapter, run_cases, run_command

ASSERTS = """
    import numpy as np, pytest
    from tfparity.cases import exactly

    def test_second_condition(binding):
        a, b = 1, True
        assert a == 1 and not b
    def test_negated_comparison(binding):
        assert not binding.status().code == 0
    def test_wrong_part(binding):
        tensor = binding.tensor(np.float32([1, 2]))
        assert (tensor.dtype, tensor.shape, tensor.rank) == ("float32", (3,), 1)
    def test_wrong_dtype(binding):
        assert binding.tensor(np.int32(1)).numpy() == exactly(np.int64(1))
    def test_worked_out(binding):
        assert str(binding.tensor(np.float32([1, 2])).dim(0)) == "3"
    def test_after_an_error(binding, refused):
        "The message is right."
        tensor = binding.tensor(np.float32([1]))
        assert tensor.shape == (1,)
        with refused("tensor.dim") as error:
            tensor.dim(5)
        assert len(error.message) == 0
    def test_skip(binding):
        pytest.skip("no glibc")
    def test_unrefused(binding, refused):
        with refused("tensor.dim"):
            binding.tensor(np.float32([1])).dim(0)
    def test_refused_by_another_verb(binding, refused):
        with refused("tensor.dim"):
            binding.allocate("float32", [-1]).dim(5)
    def test_wrong_code(binding, refused):
        with refused("binding.load_ops", code="ABORTED"):
            binding.load_ops("/no/such/library.so")
"""


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    run = run_cases(tmp_path_factory.mktemp("asserts"), ASSERTS, env={"PYTHONOPTIMIZE": "1"})
    return {case["id"].removeprefix("mine::"): case for case in run.report["cases"]}


@pytest.mark.parametrize(
    ("name", "outcome", "expected", "observed"),
    [
        ("second_condition", "failed", "not b", "True"),
        ("negated_comparison", "failed", "not binding.status().code == 0", "True"),
        ("skip", "skipped", "", "no glibc"),
        ("unrefused", "failed", "refused", "no error"),
    ],
)
def test_report_says_what_was_expected(judged, name, outcome, expected, observed):
    case = judged[name]

    assert (case["outcome"], case["expected"], case["observed"]) == (outcome, expected, observed)


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("wrong_part", {"kind": "value", "verb": "tensor.shape", "object": 2}, "a wrong answer"),
        ("wrong_dtype", {"kind": "dtype", "verb": "tensor.numpy"}, "a wrong dtype"),
        ("worked_out", {"kind": "derived", "verb": "tensor.dim"}, "a wrong answer"),
        ("unrefused", {"kind": "refusal", "verb": "tensor.dim"}, "accepts what it must refuse"),
        ("refused_by_another_verb", {"met": "error", "verb": "binding.allocate"}, "raises: "),
        ("wrong_code", {"kind": "refusal", "code": "NOT_FOUND"}, "the wrong code"),
    ],
)
def test_check_is_data_and_gives_the_cause(judged, name, fields, cause):
    [check] = judged[name]["checks"]

    assert judged[name]["outcome"] == "failed"
    assert {field: check[field] for field in fields} == fields
    assert judged[name]["cause"].startswith(check["verb"])
    assert cause in judged[name]["cause"]


def test_no_verb_is_blamed_for_a_value_that_it_did_not_give(judged):
    assert judged["after_an_error"]["cause"] == "The message is right."


@pytest.mark.parametrize(
    ("verb", "mode"),
    [("context.handle", "eager"), ("binding.tensor", "graph"), ("graph.add", "graph")],
)
def test_error_while_setting_up_is_no_refusal(tfparity, verb, mode):
    selection = f"{mode} and (other_dtypes or Rint-float16 or kernel_error)"

    run = tfparity("run", *fake_adapter(verb, "error", "broken"), "-k", selection)

    assert len(run.outcomes) > 50
    assert set(run.outcomes.values()) == {"failed"}


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        ("def test_slip(binding): assert binding.status().code == {}['x']", "KeyError"),
        ("def test_slip(binding): binding.status().cod", "AttributeError"),
        ("def test_slip(binding): pass", "checks nothing"),
        ("def test_slip(binding, no_such_fixture): assert binding", "went wrong by itself"),
        ("def test_slip(refused):\n with refused(): pass", "names the verbs"),
    ],
)
def test_mistake_in_a_case_is_not_the_bindings(tmp_path, source, phrase):
    source += "\ndef test_sound(binding): assert binding.status().code == 0"

    run = run_cases(tmp_path, source, *fake_adapter("no verb", "crash"))

    assert (run.status, phrase in run.report["problem"]) == (2, True)
    assert list(run.outcomes.values()) == ["skipped", "passed"]


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        ("def test_it(measured):\n with measured() as row: assert 1 == row", "no whole row"),
        ("import pytest\n@pytest.mark.capability('eagre')\ndef test_it(binding): 0", "'eagre'"),
        ("def test_it(): pass", "not a case"),
        ("def test_it(binding): assert (binding, 'oops')", "cannot fail"),
    ],
)
def test_case_that_cannot_be_planned(tmp_path, source, phrase):
    run_cases(tmp_path, source).assert_could_not_run(phrase)


def test_answers_that_do_not_fit_the_case_are_the_bindings(tfparity):
    case = "eager::shape_result_stays_in_host_memory"

    run = tfparity("run", *fake_adapter("context.execute", "result", "[]"), "--case", case)

    assert (run.status, run.outcomes) == (1, {(case, "cpu"): "failed"})


def test_answers_that_do_not_fit_are_a_failure_where_no_wheel_can_tell(tfparity, wrapped, tmp_path):
    (tmp_path / "tensorflow.py").touch()  # it hides the wheel
    environment = {"PLANTED_FAULT": "TF_GetBuffer", "PYTHONPATH": str(tmp_path)}

    run = tfparity(
        "run", "--library", wrapped, "--device=cpu", "--case=tensors::op_list", env=environment
    )

    assert (run.status, list(run.outcomes.values())) == (1, ["failed"])


@pytest.mark.parametrize("monitor", [[], ["--no-monitor"]], ids=["monitor", "no monitor"])
def test_deallocator_that_is_called_twice(tfparity, wrapped, monitor):
    options = [
        "--library",
        wrapped,
        "--device=cpu",
        "-k",
        "keeps_the_buffer or alignment",
        *monitor,
    ]

    run = tfparity("run", *options, env={"PLANTED_FAULT": "deallocator_called_twice"})

    assert set(run.outcomes.values()) == {"failed"}
    assert all(re.search("deallocator.* twice", case["observed"]) for case in run.not_passed)


@pytest.mark.parametrize(
    ("script", "ids"),
    [
        (["worker.hello", "identity", '{"library_version": "v"}'], ["tensors::version"]),
        (
            ["worker.repeat", "one_round"],
            [
                "leaks::every_round_is_played[graph]",
                "threads::every_thread_plays_every_round[eager]",
            ],
        ),
        (["tensor.maybe_move", "result", "null"], ["ownership::maybe_move[allocated]"]),
        (["memory.overwrite", "error", "no"], ["ownership::no_deallocator[4]"]),
    ],
)
def test_case_can_fail(tfparity, script, ids):
    run = tfparity("run", *fake_adapter(*script), *cases(*ids))

    assert (run.status, set(run.outcomes.values())) == (1, {"failed"})


def test_no_check_counts_the_calls_of_a_deallocator_that_is_not_there(default_run):
    assert [c["id"] for c in default_run.report["cases"] if "calls 0 0'" in c["expected"]] == []


def test_cases_are_run_and_judged_without_pytest(tmp_path):
    (tmp_path / "pytest.py").write_text("raise ImportError('pytest was imported')")
    doctor = [sys.executable, "-c", "from tfparity.cli import app; app()", "doctor"]

    run = run_command(tmp_path, *doctor, "--binding=reference", "--device=cpu")

    assert (run.status, "answered as they should" in run.stdout) == (0, True)
