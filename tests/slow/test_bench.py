"""Benchmarks. No test here depends on how fast the machine is: the times are a fake adapter's."""

import json
import math
import random

import msgspec
import pytest
from running import ROOT, TWO_WORKLOADS, adapter_taking, fake_adapter

from tfparity.bench.judging import judge
from tfparity.results.benchmarks import load_history


def test_protocol_is_in_no_figure_and_pytest_benchmark_works_as_usual(tfparity, tmp_path):
    options = ["bench", "--adapter", adapter_taking(5e-6), *TWO_WORKLOADS]

    first = tfparity(*options, "--benchmark-json=plain.json", "--benchmark-autosave")
    second = tfparity(*options, "--benchmark-compare")

    plain = json.loads((tmp_path / "plain.json").read_text())["benchmarks"]
    assert [one["stats"]["median"] for one in plain] == pytest.approx([5e-6] * 2)
    assert [one["seconds"] for one in first.bench["workloads"]] == pytest.approx([5e-6] * 2)
    assert "test_eager_add[cpu] (0001" in second.stdout


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (
            [
                *fake_adapter(
                    "handle.numpy", "result", '{"dtype":"float32","shape":[],"data":"AAAAAA=="}'
                )
            ],
            "A wrong result",
        ),
        (["--against-library", "nowhere"], "nowhere does not exist"),
        (["--against-plugin", "x.so"], "Give --plugin too"),
        (["--frobnicate"], "does not understand --frobnicate"),
        (fake_adapter("worker.time", "unsupported", "no clock"), "No workload runs"),
        (fake_adapter("worker.time", "result", "0"), "a time above 0"),
        (
            [*fake_adapter("context.execute", "unsupported", "no"), "--against-binding=reference"],
            "no longer on this",
        ),
    ],
    ids=["wrong result", "library", "plugin", "option", "unsupported", "no time", "lost workload"],
)
def test_cannot_be_timed(tfparity, options, phrase):
    run = tfparity("bench", *TWO_WORKLOADS, *options)

    run.assert_could_not_run(phrase)
    assert phrase in run.bench["problem"]


def noisy_pairs(generator, ratio, noise):
    return [(ratio * math.exp(generator.gauss(0, noise)), 1.0) for _ in range(10)]


def test_noise_is_never_shown_as_same():
    assert judge(noisy_pairs(random.Random(1), 1, 0.3), 17, 0.05).verdict == "too noisy"
    assert judge(noisy_pairs(random.Random(1), 1, 0.01), 17, 0.05).verdict == "same"


def test_false_alarms_are_bounded_across_all_workloads():
    """Even with every workload right at the threshold. Uncorrected, most runs would have one."""
    generator = random.Random(2)

    def has_alarm():
        return any(
            judge(noisy_pairs(generator, 1.05, 0.05), 17, 0.05).verdict == "slower"
            for _ in range(17)
        )

    assert sum(has_alarm() for _ in range(100)) <= 10


def test_result_of_format_1_opens_whole():
    """Never regenerate that file: it stands for the results that users have stored."""
    stored = ROOT / "tests/stored/bench-format-1.json"

    [result] = load_history([stored], across_machines=False)

    assert msgspec.to_builtins(result) == json.loads(stored.read_text())
