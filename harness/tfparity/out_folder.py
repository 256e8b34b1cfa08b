"""The folder that --out names. No result of an earlier run may pass there for this run's.

This is used before anything slow is imported, so it imports nothing slow itself.
"""

import argparse
import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path

DEFAULT_OUT = Path("reports/latest")
_REPORT_FILES = ["report.json", "report.html", "junit.xml", "summary.md"]
RESULT_FILES = {
    "run": _REPORT_FILES,
    "merge": _REPORT_FILES,
    "watch": ["watch.json", "watch.html", "junit.xml"],
    "bench": ["bench.json", "bench.md", "bench.html"],
}


def withdraw(command: str, arguments: Sequence[str]) -> Path | None:
    """Removes the command's earlier result, however wrong its arguments are otherwise.

    Returns the folder, unless the command has no result or the folder holds one of its inputs.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--out", nargs="?")
    given, others = parser.parse_known_args(arguments)
    out = Path(given.out or DEFAULT_OUT)
    inputs = [Path(other).resolve() for other in others] if command == "merge" else []
    is_input = any(out.resolve() in (path, path.parent) for path in inputs)
    if command not in RESULT_FILES or is_input or (command == "merge" and not given.out):
        return None
    remove(RESULT_FILES[command], out)
    return out


def remove(names: Iterable[str], folder: Path) -> None:
    for name in names:
        with contextlib.suppress(OSError):  # writing the new one will say what is wrong
            (folder / name).unlink()
