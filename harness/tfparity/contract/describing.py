"""The contract as documents for adapter authors: a verb reference and a JSON Schema."""

import inspect
import re
from typing import Any

import msgspec

from .capabilities import CAPABILITIES
from .messages import VERBS, Verb
from .values import Reply, Request
from .verbs import KINDS

_HEADER = """# Verbs

A verb is one kind of request to an [adapter](adapters.md). This page lists them by the kind of
object that they are sent to. An adapter needs only the verbs of the capabilities that it claims.

A request has every argument, by its name: `*inputs` is a list, and `**attrs` an object. A verb that
is shown without `()` has `"args":{}`. [Values](adapters.md#values) gives the JSON for each type.

`tfparity schema verbs` generates this page from `harness/tfparity/contract/verbs.py`.
"""


def verb_reference() -> str:
    lines = [_HEADER, "## Capabilities", "", "| Capability | The binding has |", "|---|---|"]
    lines += [f"| `{name}` | {meaning} |" for name, meaning in CAPABILITIES.items()]
    for kind, protocol in KINDS.items():
        lines += ["", f"## {kind}", "", f"{protocol.__doc__}", ""]
        lines += ["| Verb | Capability | Meaning |", "|---|---|---|"]
        verbs = [verb for verb in VERBS.values() if verb.kind == kind]
        for verb in sorted(verbs, key=lambda verb: list(CAPABILITIES).index(verb.capability)):
            meaning = " ".join((verb.method.__doc__ or "").split())
            lines.append(f"| `{_spelling(verb)}` | {verb.capability} | {meaning} |")
    return "\n".join(lines) + "\n"


def _spelling(verb: Verb) -> str:
    signature = inspect.signature(verb.method)
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    arguments = ", ".join(
        f"{stars.get(p.kind, '')}{p.name}: {p.annotation}"  # type: ignore[call-overload]
        for p in list(signature.parameters.values())[1:]
    )
    call = "" if verb.is_property else f"({arguments})"
    spelt = f"{verb.name}{call} → {signature.return_annotation}".replace("|", r"\|")
    return re.sub(r"\bSequence\b", "list", re.sub(r"\bMapping\b", "dict", spelt))


def protocol_schema() -> dict[str, Any]:
    """Validates a request or a reply; `verbs` has the schema of each one's args and result."""
    types = [wire for verb in VERBS.values() for wire in (verb.args_type, verb.result.wire)]
    (request, reply, *schemas), definitions = msgspec.json.schema_components(
        [Request, Reply, *types]
    )
    pairs = zip(VERBS, schemas[::2], schemas[1::2], strict=True)
    return {
        "anyOf": [request, reply],
        "verbs": {name: {"args": args, "result": result} for name, args, result in pairs},
        "$defs": definitions,
    }
