"""Measures a device's tables with the reference binding, and says how they differ from fixtures/.

    python scripts/measure_device.py gpu measured/

It writes kernels.tsv, in the form of the fixture, and outcomes.tsv, with the device's column of
placement.tsv and ownership.tsv. No expectation is consulted while it measures.
"""

import argparse
import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from tfparity.cases.modes import EagerMode
from tfparity.client.connection import Connection
from tfparity.contract.values import Refused
from tfparity.judging.attempt import Attempt
from tfparity.judging.expectations import measured_rows
from tfparity.machine.profiles import HOST, Profile
from tfparity.machine.tables import table
from tfparity.plugin.launching import run_pytest
from tfparity.running.run import Run
from tfparity.settings import Settings
from tfparity.suites.op_values import OPS


def kernel_code(profile: Profile, op: str, dtype: str, connection: Connection) -> str:
    """As the heading of fixtures/kernels.tsv explains."""
    mode = EagerMode(connection.binding, profile.config(), HOST, by_wrapper=False)
    results = {}
    for device in (HOST, profile.device):
        with contextlib.suppress(Refused):
            results[device] = mode.op(op, *OPS[op].use(dtype).inputs, device=device)
    if profile.device not in results:
        return "c" if results else "-"
    code = "H" if results[profile.device].backing_device == HOST else "G"
    if HOST not in results:
        return f"{code}!"
    is_equal = np.array_equal(*(result.numpy() for result in results.values()), equal_nan=True)
    return code if is_equal else f"{code}~"


class Recorder:
    """A pytest plugin. Its `measured` notes the outcome, where the usual one expects it."""

    def __init__(self) -> None:
        self.outcomes: dict[str, str] = {}

    @pytest.fixture
    def measured(self, attempt: Attempt) -> Any:
        note = functools.partial(self.outcomes.__setitem__, attempt.case.id)

        class Anything:
            def __eq__(self, observed: object) -> bool:
                note(str(observed))
                return True

        @contextlib.contextmanager
        def measured(*verbs: str) -> Iterator[Anything]:
            try:
                yield Anything()
            except Refused as error:
                attempt.compare(Anything(), "==", f"refused {error.code_name}".strip())

        return measured


def write(path: Path, rows: list[list[str]]) -> None:
    path.write_text("".join("\t".join(row) + "\n" for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("device", help="gpu, emulated-gpu, or plugin along with --plugin")
    parser.add_argument("out", type=Path)
    parser.add_argument("--library", type=Path)
    parser.add_argument("--plugin", type=Path)
    given, recorder = parser.parse_args(), Recorder()
    settings = Settings(
        given.library, devices=(given.device,), plugin=given.plugin, cases=tuple(measured_rows())
    )
    [_, *dtypes], codes = table("kernels.tsv")[0], {}

    with Run(settings) as run:
        run.launch()
        run_pytest([run], [recorder])
        for target in run.testbed.targets.values():
            for op in (row["op"] for row in table("kernels.tsv")):
                probes = (functools.partial(kernel_code, target.profile, op, d) for d in dtypes)
                codes[op] = list(map(target.worker.ask, probes))
    if run.problem:
        parser.exit(2, f"{run.problem}\n")

    given.out.mkdir(parents=True, exist_ok=True)
    write(given.out / "kernels.tsv", [["op", *dtypes], *([op, *codes[op]] for op in codes)])
    write(
        given.out / "outcomes.tsv", [["case", given.device], *map(list, recorder.outcomes.items())]
    )
    for row in table("kernels.tsv"):
        for dtype, code in zip(dtypes, codes[row["op"]], strict=True):
            if code.strip("~") != row[dtype].strip("~"):
                print(f"{row['op']} {dtype}: {code}, and the H100 {row[dtype]}")
    for case, [row] in measured_rows().items():
        if (outcome := recorder.outcomes.get(case, "not measured")) != row["gpu"]:
            print(f"{case}: {outcome}, and the H100 {row['gpu']}")


if __name__ == "__main__":
    main()
