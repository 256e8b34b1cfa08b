"""Benchmark results for the terminal, as Markdown and as plots."""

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
from .terminal import say, show_lines
from .text import grouped, printable

_STYLES = {"slower": "bold red", "faster": "green", "too noisy": "yellow"}
_WIDEST_RATIO = 100
_TABLE_WIDTH = 110  # a log has no width of its own, and would have the table squeezed


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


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
    ends = [end for w in result.workloads if (c := w.comparison) for end in (c.low, c.high)]
    reach = min(max([1.25, *ends, *(1 / end for end in ends if end)]), _WIDEST_RATIO)

    def place(ratio: float) -> float:
        """On a logarithmic axis from 0 to 100, with 1 in the middle."""
        return round(50 + 48 * math.log(min(max(ratio, 1 / reach), reach), reach), 2)

    page = (
        templates()
        .get_template("bench.html")
        .render(
            result=result,
            headline=headline(result),
            about=about(result),
            header=_header(result),
            row=_row,
            place=place,
        )
    )
    return {
        "bench.json": json_file(result),
        "bench.md": "\n".join([*lines, "", *markdown.table(_header(result), rows), ""]).encode(),
        "bench.html": page.encode(),
    }


def history(saved: list[Benchmarks]) -> dict[str, bytes]:
    """A small plot for each workload, from zero to its slowest time."""
    points = [(n, result, w) for n, result in enumerate(saved) for w in result.workloads]
    page = (
        templates()
        .get_template("history.html")
        .render(
            saved=saved,
            machines=list(dict.fromkeys(result.machine for result in saved)),
            plots=grouped(points, lambda point: f"{point[2].name} on {point[2].device}"),
            duration=duration,
        )
    )
    return {"history.html": page.encode()}
