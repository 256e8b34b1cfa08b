"""An audit on a terminal and as JSON."""

import json

import msgspec
from rich.console import Console

from ..render.findings import show_findings, show_stale
from ..render.terminal import say, show_lines
from ..render.text import grouped
from .findings import Audit, place_in


def show(audit: Audit, console: Console) -> None:
    show_findings(audit.findings, console)
    for why, left in grouped(audit.unresolved, lambda left: left.message).items():
        say(console, f"Not checked: {why}", "cyan")
        for one in left:
            say(console, f"  {one.symbol}  {place_in(one.file, one.line)}", "dim")
    show_stale(audit.stale, console)
    if audit.unresolved or audit.stale:
        console.print()
    show_lines(console, _about(audit))
    known = sum(bool(found.known) for found in audit.findings)
    counts = {"errors": audit.count("error"), "warnings": audit.count("warning"), "known": known}
    counts |= {"stale": len(audit.stale), "not checked": len(audit.unresolved)}
    summary = ", ".join(f"{name}: {n}" for name, n in counts.items() if n or name == "errors")
    style = "bold red" if audit.exit_status else "bold yellow" if audit.unresolved else "bold green"
    say(console, f"Declarations: {audit.checked}, {summary}", style)


def _about(audit: Audit) -> list[tuple[str, str]]:
    lines = [("Library", f"TensorFlow {audit.version or 'of unknown version'}, {audit.library}")]
    if audit.coverage:
        covered = sum(header.covered for header in audit.coverage)
        total = sum(header.functions for header in audit.coverage)
        verb = "The binding declares" if audit.paths else "The library exports"
        lines.append(("Headers", audit.headers))
        lines.append(("C API", f"{verb} {covered} of {total} functions"))
        lines += [
            ("", f"{h.covered:4} of {h.functions:3} in {h.header}")
            for h in audit.coverage
            if h.covered
        ]
    return lines


def as_json(audit: Audit) -> str:
    # Not msgspec's encoder: this one escapes all that could steer a terminal.
    return json.dumps({"schema": 1, **msgspec.to_builtins(audit)}, indent=2)
