"""What `tfparity history` calls a change, and how it says so."""

import random

import pytest
from timings import runs_taking

from tfparity.render.history import summary
from tfparity.render.scale import Scale
from tfparity.results.history import trends


def noisy(times, noise=0.01, seed=1):
    generator = random.Random(seed)
    return [seconds * generator.lognormvariate(0, noise) for seconds in times]


@pytest.mark.parametrize(
    ("times", "state", "starts"),
    [
        ([1] * 12, "steady", []),
        ([1] * 7 + [1.2] * 5, "slower", [7]),
        ([1] * 10 + [1.2] * 2, "slower", [10]),
        ([1] * 3 + [1.2] * 3, "slower", [3]),
        ([1] * 11 + [1.2], "slower in its last run", []),
        ([1] + [1.2] * 11, "too noisy", []),
        ([1] * 6 + [0.8] * 6, "faster", [6]),
        ([2] * 4 + [1] * 4 + [1.2] * 4, "slower", [4, 8]),
        ([1] * 4 + [2] * 4 + [1.2] * 4, "slower", [4, 8]),
        ([1] * 4 + [1.3] * 4 + [1] * 4, "changed back", [4, 8]),
        ([1] * 20 + [1.03] * 20, "steady", []),
        ([1] * 5 + [9] + [1] * 6, "steady", []),
        ([1] * 5 + [2, 2] + [1] * 5, "steady", []),
        ([1, 9] + [1] * 6 + [1.2] * 6, "slower", [8]),
        ([1, 1.3, 0.9, 1.1, 0.8, 1.2, 1, 1.25], "too noisy", []),
        ([1, 1, 2, 2], "too few runs", []),
    ],
)
def test_changes(times, state, starts):
    [trend] = trends(runs_taking(add=noisy(times)))

    assert (trend.state, [after.points[0].run for _, after in trend.steps]) == (state, starts)


def test_slow_drift_is_found():
    [trend] = trends(runs_taking(add=noisy([1.01**n for n in range(20)])))

    assert trend.state == "slower"


@pytest.mark.parametrize("noise", [0.02, 0.2])
@pytest.mark.parametrize("runs", [5, 20])
def test_noise_is_seldom_called_a_change(noise, runs):
    workloads = {f"work{seed}": noisy([1] * runs, noise, seed) for seed in range(200)}

    assert sum(bool(trend.steps) for trend in trends(runs_taking(**workloads))) <= 4


@pytest.mark.parametrize("slow_runs", [1, 2, 3, 10])
def test_slowdown_near_either_end_is_seldom_called_steady(slow_runs):
    times = [1] * (12 - slow_runs) + [1.2] * slow_runs
    workloads = {f"work{seed}": noisy(times, 0.03, seed) for seed in range(100)}

    assert sum(trend.state == "steady" for trend in trends(runs_taking(**workloads))) <= 2


def test_noise_alone_is_mostly_called_steady():
    workloads = {f"work{seed}": noisy([1] * 12, 0.03, seed) for seed in range(100)}

    assert sum(trend.state == "steady" for trend in trends(runs_taking(**workloads))) >= 90


def test_words_say_what_when_and_how_much():
    saved = runs_taking(add=[5e-6] * 4 + [6e-6] * 3, copy=[0.002] * 6 + [0.005])
    for result in saved[4:]:
        result.machine = "another"

    assert summary(saved, trends(saved)) == [
        "copy on cpu took 2.5 times as long in run 7 (2027-01-07 03:00): 5 ms, against 2 ms before."
        " One run is not yet a change.",
        "add on cpu took 20% longer starting with run 5 (2027-01-05 03:00): 6 µs, against 5 µs"
        " before. That run also changed the machine.",
        "1 slower, 1 slower in its last run",
    ]


@pytest.mark.parametrize("low", [1e-9, 4.7e-6, 0.77, 9.5])
@pytest.mark.parametrize("reach", [1.32, 1.7, 2.9, 3, 4, 12, 100, 1e4, 1e9])
def test_scale_has_ticks_to_read(low, reach):
    scale = Scale(low, low * reach)

    assert 2 <= len(scale.ticks) <= 6
    assert scale.place(low * reach**0.25) == pytest.approx(25)
