"""Benchmark results for the terminal, as Markdown and as a page."""

import math
from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..results.benchmarks import Benchmarks, Workload
from . import markdown
from .files import json_file
from .html import templates
from .scale import Scale
from .terminal import say, show_lines
from .text import printable

_STYLES = {"slower": "bold red", "faster": "green", "too noisy": "yellow"}
_LEAST_REACH, _MARGIN = 1.3, 1.1
_TABLE_WIDTH = 110  # a log has no width of its own, and would have the table squeezed


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def change(ratio: float) -> str:
    """A ratio of times, in words that follow "takes"."""
    if ratio >= 2 or ratio <= 0.1:
        return f"{float(f'{ratio:.2g}'):g} times as long"
    size = 100 * abs(ratio - 1)
    return f"{size:.{0 if size >= 10 else 1}f}% {'longer' if ratio >= 1 else 'less time'}"


def headline(result: Benchmarks) -> str:
    if result.problem:
        return "Incomplete"
    verdicts = Counter(w.comparison.verdict for w in result.workloads if w.comparison)
    counted = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    if not verdicts:
        return f"Workloads timed: {len(result.workloads)}"
    return f"{'Slower' if result.exit_status else 'No slowdown found'}: {counted}"


def about(result: Benchmarks) -> list[tuple[str, str]]:
    lines = [("Timed", result.subject)]
    if result.against:
        method = f"{result.processes} pairs of processes, threshold {result.threshold:.3g}"
        lines += [("Against", result.against), ("Method", method)]
    lines += [("Left out", f"{what}: {why}") for what, why in result.left_out.items()]
    return [*lines, ("Run", f"{result.started}, {result.machine}")]


def _header(result: Benchmarks) -> list[str]:
    return ["Workload", "Device", "Time", *["Against", "Ratio", "Verdict"] * bool(result.against)]


def _row(workload: Workload) -> list[str]:
    row = [workload.name, workload.device, duration(workload.seconds)]
    if found := workload.comparison:
        ratio = f"{found.ratio:.2f} ({found.low:.2f} to {found.high:.2f})"
        row += [duration(found.against_seconds), ratio, found.verdict]
    return row


def show(result: Benchmarks, console: Console) -> None:
    show_lines(console, about(result))
    if result.against and result.workloads:  # alone, pytest-benchmark has shown its own table
        table = Table(*_header(result), box=box.SIMPLE_HEAD)
        for row in map(_row, result.workloads):
            table.add_row(*(Text(printable(cell)) for cell in row), style=_STYLES.get(row[-1]))
        Console(file=console.file, width=max(console.width, _TABLE_WIDTH)).print(table)
    say(console, headline(result), "bold red" if result.exit_status else "bold")


def files(result: Benchmarks) -> dict[str, bytes]:
    lines = [f"## tfparity bench. {headline(result)}", ""]
    lines += [f"> {markdown.code(result.problem)}", ""] if result.problem else []
    lines += [f"- {label}: {markdown.code(value)}" for label, value in about(result)]
    rows = [[markdown.code(name), *rest] for name, *rest in map(_row, result.workloads)]
    return {
        "bench.json": json_file(result),
        "bench.md": "\n".join([*lines, "", *markdown.table(_header(result), rows), ""]).encode(),
        "bench.html": _page(result).encode(),
    }


def _page(result: Benchmarks) -> str:
    found = [workload.comparison for workload in result.workloads if workload.comparison]
    limit = 1 + result.threshold
    # Every ratio is on the scale. A very wide interval runs off it, and does not squeeze the rest.
    needed = [_MARGIN * _size(ratio) for ratio in (limit, *(one.ratio for one in found))]
    wanted = [min(_size(end), 2) for one in found for end in (one.low, one.high)]
    reach = max(_LEAST_REACH, *needed, *wanted)
    template = templates().get_template("bench.html")
    return template.render(
        result=result,
        headline=headline(result),
        about=about(result),
        scale=Scale(1 / reach, reach),
        limit=limit,
        duration=duration,
        change=change,
    )


def _size(ratio: float) -> float:
    """How far it is from 1, in either direction."""
    return max(ratio, 1 / ratio) if ratio > 0 else math.inf
