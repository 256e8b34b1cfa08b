"""An audit as SARIF 2.1.0, with all that GitHub's code scanning asks for."""

import hashlib
import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import __version__
from .findings import Audit, SourceFinding
from .kinds import KINDS, Kind

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def as_sarif(audit: Audit) -> str:
    notes = [
        {"level": "warning", "message": {"text": f"{left.symbol} is not checked: {left.message}"}}
        | {"locations": [_location(left.file, left.line)]}
        for left in audit.unresolved
    ]
    notes += [{"level": "error", "message": {"text": f"{entry} is stale"}} for entry in audit.stale]
    rules = [_rule(name, kind) for name, kind in KINDS.items()]
    run = {
        "tool": {"driver": {"name": "tfparity", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, audit.findings)),
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(name: str, kind: Kind) -> dict[str, Any]:
    accepting = f"To accept a finding, list {name}::SYMBOL in the file given to --known-failures."
    return {
        "id": name,
        "shortDescription": {"text": kind.summary},
        "fullDescription": {"text": f"{kind.summary} {kind.effect}"},
        "help": {"text": f"{kind.remedy} {accepting}"},
    }


def _result(found: SourceFinding) -> dict[str, Any]:
    sides = [f"{side}: {text}" for side, text in found.evidence]
    if "!/" in found.file:
        sides.append(f"in: {found.file}")
    text = "\n".join([f"{found.symbol}: {found.message}", *sides])
    result = {
        "ruleId": found.kind,
        "level": found.severity,
        "message": {"text": text},
        "locations": [_location(found.file, found.line, found.columns)],
        "suppressions": [{"kind": "external", "justification": found.known}] if found.known else [],
    }
    if not found.line or "!/" in found.file:
        # GitHub tells alerts apart by their lines' text, and a binary's all have one place.
        digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        result["partialFingerprints"] = {"primaryLocationLineHash": f"{digest}:1"}
    return result


def _location(
    file: str, line: int | None, columns: tuple[int, int] | None = None
) -> dict[str, Any]:
    """GitHub needs a region even in a binary or an archive, and so is given its start."""
    file, in_archive, _ = file.partition("!/")
    if in_archive or not line:
        line, columns = 1, None
    start, end = columns or (1, 1)
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(file)
    region = {"startLine": line, "startColumn": start, "endLine": line, "endColumn": end}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
