"""The folder that --out names. No result of an earlier run may pass there for this run's.

This is used before anything slow is imported, so it imports nothing slow itself.
"""

import argparse
import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path

DEFAULT_OUT = Path("reports/latest")
RESULT_FILES = {
    "run": ["report.json", "report.html", "junit.xml", "summary.md"],
    "bench": ["bench.json", "bench.md", "bench.html"],
}


def named_in(arguments: Sequence[str]) -> Path:
    """From a command line that may be wrong in any other way."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--out", nargs="?")
    return Path(parser.parse_known_args(arguments)[0].out or DEFAULT_OUT)


def remove(names: Iterable[str], folder: Path) -> None:
    for name in names:
        with contextlib.suppress(OSError):  # writing the new one will say what is wrong
            (folder / name).unlink()
