"""Finding the changes in saved benchmark results, and telling them from noise.

A workload's times are divided into levels. The sums are over logarithms, so a step is a ratio, and
they use medians, so one wild run makes no step.
"""

import bisect
import itertools
import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .benchmarks import Benchmarks

FEWEST_RUNS = 5  # fewer say too little about the noise
SMALLEST_CHANGE = 0.05
_PLAIN_STEP = math.log(1.2)  # a workload is called steady only if a step of 20% would show
_HALF_A_STEP = _PLAIN_STEP / 2
_LEAST_NOISE = 0.005
_SHORTEST_LEVEL = 2

State = Literal[
    "slower",
    "slower in its last run",
    "faster",
    "changed back",
    "too noisy",
    "too few runs",
    "steady",
]


class Point(NamedTuple):
    run: int  # the index of its result
    seconds: float


class Level(NamedTuple):
    points: list[Point]

    @property
    def seconds(self) -> float:
        return statistics.median(point.seconds for point in self.points)


@dataclass(frozen=True)
class Trend:
    """One workload on one device."""

    name: str
    device: str
    points: list[Point]
    noise: float  # the usual difference from one run to the next; 0.02 is 2%
    levels: list[Level]  # none, if there are too few runs
    could_hide_a_step: bool
    last_stands_out: bool  # which the next run may or may not confirm

    @property
    def steps(self) -> list[tuple[Level, Level]]:
        return list(itertools.pairwise(self.levels))

    @property
    def state(self) -> State:
        if not self.levels:
            return "too few runs"
        first, last = self.levels[0].seconds, self.levels[-1].seconds
        before = self.levels[-2].seconds if self.steps else last
        if last > min(first, before) * (1 + SMALLEST_CHANGE):
            return "slower"
        if self.last_stands_out and self.points[-1].seconds > last:
            return "slower in its last run"
        if self.steps:
            return "faster" if _differ(first, last) else "changed back"
        return "too noisy" if self.could_hide_a_step else "steady"


def trends(saved: list[Benchmarks]) -> list[Trend]:
    series = defaultdict(list)
    for run, result in enumerate(saved):
        for workload in result.workloads:
            series[workload.name, workload.device].append(Point(run, workload.seconds))
    return [_trend(name, device, points) for (name, device), points in series.items()]


def _trend(name: str, device: str, points: list[Point]) -> Trend:
    if len(points) < FEWEST_RUNS:
        return Trend(name, device, points, 0, [], could_hide_a_step=True, last_stands_out=False)
    logs = [math.log(point.seconds) for point in points]
    noise = statistics.median(abs(b - a) for a, b in itertools.pairwise(logs))
    # What a step must explain. Many runs give chance more tries, and few may underrate the noise.
    # benchmarks/history_rates.py measures how well these numbers do.
    toll = max(noise, _LEAST_NOISE) * (3 + 1.6 * math.log(len(logs)) + 180 / len(logs) ** 2)
    levels: list[Level] = []
    for start, end in itertools.pairwise(_cuts(logs, toll)):
        level = Level(points[start:end])
        is_brief = len(levels) > 1 and len(levels[-1].points) == _SHORTEST_LEVEL
        if is_brief and not _differ(levels[-2].seconds, level.seconds):
            wild = levels.pop()  # two runs in a row, after which all was as before
            level = Level(levels.pop().points + wild.points + level.points)
        elif levels and not _differ(levels[-1].seconds, level.seconds):
            level = Level(levels.pop().points + level.points)
        levels.append(level)
    usual = levels[-1].seconds
    # A step near either end has too few runs to pay the toll, but must not pass for steady.
    late, early = logs[-1] - math.log(usual), math.log(usual) - max(logs[:_SHORTEST_LEVEL])
    is_far = abs(late) > toll or late > max(_HALF_A_STEP, 3 * noise)
    stands_out = is_far and _differ(usual, points[-1].seconds)
    # A step explains at most its size in each run after it, and noise takes about half of that.
    could_hide = toll > _PLAIN_STEP * min(len(points) // 2, 5) / 2
    is_first_fast = math.log(usual) - logs[0] > max(_HALF_A_STEP, 3 * noise)
    could_hide = could_hide or max(late, early) > _HALF_A_STEP or is_first_fast
    return Trend(name, device, points, math.expm1(min(noise, 100)), levels, could_hide, stands_out)


def _differ(a: float, b: float) -> bool:
    return max(a, b) / min(a, b) > 1 + SMALLEST_CHANGE


def _cuts(values: list[float], toll: float) -> list[int]:
    """Where parts start and end, for the least sum of distances to their medians and of tolls."""
    best: dict[int, tuple[float, list[int]]] = {0: (0, [0])}
    for end in range(_SHORTEST_LEVEL, len(values) + 1):
        part: list[float] = []
        distances, options = 0.0, []
        for start in reversed(range(end)):
            value = values[start]
            if part:  # the sum grows by the distance to the nearest median so far
                distances += max(
                    0, part[(len(part) - 1) // 2] - value, value - part[len(part) // 2]
                )
            bisect.insort(part, value)
            if len(part) >= _SHORTEST_LEVEL and start in best:
                options.append((best[start][0] + distances + toll, start))
        cost, start = min(options)
        best[end] = cost, [*best[start][1], end]
    return best[len(values)][1]
