"""One `tfparity bench`, from the settings of its sides to its result."""

import contextlib
import dataclasses
import statistics
from collections import defaultdict
from collections.abc import Iterator

from ..errors import CannotRun
from ..plugin.launching import run_pytest, suites_folder
from ..render.progress import progress
from ..results.benchmarks import Benchmarks, Workload
from ..running.run import Run
from ..settings import Settings
from .gate import time_fresh_pair
from .recording import Recorded, Recorder

Side = dict[tuple[str, str], Recorded]  # the workloads that passed, by id and profile


def time_alone(result: Benchmarks, settings: Settings, benchmark_arguments: list[str]) -> None:
    """On pytest-benchmark, which prints its table and takes its own options."""
    arguments = ["-ppytest_benchmark.plugin", "-q", "--tb=no", *benchmark_arguments]
    with _checked(result, [settings], arguments) as ([run], [side]):
        result.subject = _subject(run)
        result.workloads = [Workload(*key, one.seconds) for key, one in side.items() if one.seconds]


def compare(result: Benchmarks, this: Settings, other: Settings) -> None:
    from .judging import judge

    pairs = defaultdict(list)
    with (
        _checked(result, [this, other], ["-pno:terminal"]) as (runs, sides),
        progress(result.processes, "pairs of processes") as advance,
    ):
        result.subject, result.against = map(_subject, runs)
        if not (keys := [key for key in sides[0] if key in sides[1]]):
            raise CannotRun("No workload runs on both sides.", "Give them a profile in common.")
        is_one_binding = len({run.testbed.identity.binding for run in runs}) == 1
        if is_one_binding and (lost := [key[0] for key in sides[1] if key not in sides[0]]):
            remedy = "Mend it, or leave the workload out with -k."
            raise CannotRun(f"{lost[0]} runs on the other side, but no longer on this.", remedy)
        for turn in range(result.processes):
            for profile in dict.fromkeys(profile for _, profile in keys):
                workers = [run.testbed.targets[profile].worker for run in runs]
                programs = {
                    key[0]: [program for side in sides if (program := side[key].program)]
                    for key in keys
                    if key[1] == profile
                }
                timed = time_fresh_pair(workers, programs, (0, 1) if turn % 2 else (1, 0))
                for workload, pair in timed.items():
                    pairs[workload, profile].append(pair)
            advance()
    for key in keys:
        seconds = statistics.geometric_mean(mine for mine, _ in pairs[key])
        comparison = judge(pairs[key], len(keys), result.threshold)
        result.workloads.append(Workload(*key, seconds, comparison))


@contextlib.contextmanager
def _checked(
    result: Benchmarks, sides: list[Settings], arguments: list[str]
) -> Iterator[tuple[list[Run], list[Side]]]:
    """Runs each workload once on each side, to check its result, and keeps the workers."""
    paths = (str(suites_folder() / "bench_workloads.py"),)
    runs = [Run(dataclasses.replace(side, timing=True, paths=paths)) for side in sides]
    recorder = Recorder(with_pytest_benchmark=len(sides) == 1)
    with contextlib.ExitStack() as open_runs:
        for run in runs:
            open_runs.callback(run.close)
            run.launch()
        run_pytest(runs, [recorder], arguments)
        yield runs, [_passed(result, run, recorder) for run in runs]


def _passed(result: Benchmarks, run: Run, recorder: Recorder) -> Side:
    if run.problem or run.planned is None:
        raise CannotRun(run.problem or "pytest did not start.\nCheck the --benchmark options.")
    side, binding = {}, run.testbed.identity.binding
    for case in run.report.cases:
        if case.is_failure:
            cause = f"{case.id} {case.outcome} with {_subject(run)}: {case.complaint}"
            raise CannotRun(
                cause, "A wrong result cannot be timed. Mend it, or leave it out with -k."
            )
        if case.outcome == "passed":
            side[case.key] = recorder.recorded[run.testbed.targets[case.device], case.id]
        else:
            result.left_out[f"{case.name} on {case.device}"] = f"{binding}: {case.observed}"
    if not side:
        remedy = "Its adapter must claim `timing`."
        raise CannotRun(f"No workload runs with {_subject(run)}.", remedy)
    return side


def _subject(run: Run) -> str:
    testbed, identity = run.testbed, run.testbed.identity
    devices = "; ".join(f"{device.profile}: {device.description}" for device in run.report.devices)
    library = f"TensorFlow {testbed.library_version}, {testbed.library}"
    return f"{identity.binding} {identity.version} on {library}; {devices}"
