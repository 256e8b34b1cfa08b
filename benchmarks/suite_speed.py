"""How long the suites take, as ratios to `import tensorflow` in the same run."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5


def seconds(command: list[str], folder: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    run = [str(Path(sys.executable).with_name("tfparity")), "run"]
    yardstick = [sys.executable, "-c", "import tensorflow"]
    targets = {"native tests": ([*run, "-k", "Native/"], 0.5), "default run": (run, 4.0)}
    with tempfile.TemporaryDirectory() as folder:
        seconds(run, folder)  # fills the caches, and comes first so that the peak is its own
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"largest process: {peak:.0f} MiB (target: under 1024)")
        for name, (command, target) in targets.items():
            pairs = [(seconds(command, folder), seconds(yardstick, folder)) for _ in range(ROUNDS)]
            ratios = [ours / theirs for ours, theirs in pairs]
            print(
                f"{name}: {statistics.median(ours for ours, _ in pairs):.2f} s, "
                f"{statistics.median(ratios):.2f} times `import tensorflow` "
                f"({min(ratios):.2f} to {max(ratios):.2f}; target: under {target})"
            )
        both_have = [*run, "-n", "auto", "-k", "not wrappers::eager"]  # those need the monitor
        pairs = [
            (seconds(both_have, folder), seconds([*both_have, "--no-monitor"], folder))
            for _ in range(ROUNDS)
        ]
        ratios = [watched / bare for watched, bare in pairs]
        print(
            f"the monitor: {statistics.median(ratios):.3f} times the run without it "
            f"({min(ratios):.2f} to {max(ratios):.2f}; target: under 1.1)"
        )


if __name__ == "__main__":
    main()
