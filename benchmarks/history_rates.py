"""How often `tfparity history` finds a step in made-up times, with and without one."""

import random

from tfparity.results.benchmarks import Benchmarks, Workload
from tfparity.results.history import Trend, trends

TRIALS = 1000
WILD = 0.05  # the share of runs that a busy machine slows by up to a half


def made_up(runs: int, noise: float, step: float) -> list[Trend]:
    """`step` is the ratio of the second half to the first."""
    generator = random.Random(0)
    saved = [Benchmarks.empty(problem="") for _ in range(runs)]
    for run, result in enumerate(saved):
        for trial in range(TRIALS):
            seconds = generator.lognormvariate(0, noise) * (step if run >= runs // 2 else 1)
            wild = generator.uniform(1, 1.5) if generator.random() < WILD else 1
            result.workloads.append(Workload(f"made_up::{trial}", "cpu", seconds * wild))
    return trends(saved)


def main() -> None:
    print(
        "| Runs | Noise | False change | Step found | Step called steady |\n|--:|--:|--:|--:|--:|"
    )
    for runs in (6, 12, 30):
        for noise in (0.01, 0.03, 0.1):
            level, stepped = made_up(runs, noise, 1), made_up(runs, noise, 1.2)
            counts = [
                sum(bool(trend.steps) for trend in level),
                sum(trend.state == "slower" for trend in stepped),
                sum(trend.state == "steady" for trend in stepped),
            ]
            rates = " | ".join(f"{count / TRIALS:.1%}" for count in counts)
            print(f"| {runs} | {noise:.0%} | {rates} |")


if __name__ == "__main__":
    main()
