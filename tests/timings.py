"""Made-up benchmark results, for testing how they are shown."""

import itertools

from tfparity.results.benchmarks import Benchmarks, Workload


def runs_taking(**seconds):
    """A result for each night, from each workload's times. None is a night without it."""
    saved = []
    for night, times in enumerate(itertools.zip_longest(*seconds.values()), 1):
        result = Benchmarks.empty(problem="")
        result.started, result.subject = f"2027-01-{night:02}T03:00:00+00:00", "example 1.0"
        result.workloads = [
            Workload(f"bench::{name}", "cpu", time)
            for name, time in zip(seconds, times, strict=True)
            if time
        ]
        saved.append(result)
    return saved
