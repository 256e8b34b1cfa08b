"""An audit on a terminal, as JSON and as SARIF."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from rich.console import Console

from .. import __version__
from ..render.findings import show_findings, show_stale
from ..render.terminal import say, show_lines
from ..render.text import grouped
from .findings import KINDS, Audit, SourceFinding, place_in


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


def as_sarif(audit: Audit) -> str:
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in KINDS.items()]
    notes = [
        {"level": "note", "message": {"text": f"{left.symbol} is not checked: {left.message}"}}
        | {"locations": [_location(left.file, left.line)]}
        for left in audit.unresolved
    ]
    notes += [{"level": "error", "message": {"text": f"{entry} is stale"}} for entry in audit.stale]
    run = {
        "tool": {"driver": {"name": "tfparity", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": list(map(_result, audit.findings)),
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)


def _result(found: SourceFinding) -> dict[str, Any]:
    sides = [f"{side}: {text}" for side, text in found.evidence]
    return {
        "ruleId": found.kind,
        "level": found.severity,
        "message": {"text": "\n".join([f"{found.symbol}: {found.message}", *sides])},
        "locations": [_location(found.file, found.line)],
        "suppressions": [{"kind": "external", "justification": found.known}] if found.known else [],
    }


def _location(file: str, line: int | None) -> dict[str, Any]:
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(file)
    region = {"region": {"startLine": line}} if line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}
