"""`tfparity doctor`: what a run would find here, and what to do about what is missing."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..settings import Settings
from .options import taking

if TYPE_CHECKING:
    from rich.console import Console

    from ..results.case import Case
    from ..testbed.starting import Testbed
    from ..testbed.target import Target


@taking("library", "binding", "adapter", "devices", "plugin", "timeout", "no_monitor")
def doctor(settings: Settings) -> int:
    """Show the library, headers and devices that a run would use, and try a binding's verbs."""
    from rich.console import Console

    from ..render.terminal import show_lines
    from ..testbed.starting import Testbed

    with Testbed(settings) as testbed:
        show_lines(Console(), _findings(testbed))
        first, *_ = testbed.targets.values()
        return _try_verbs(first) if settings.binding or settings.adapter else 0


def _findings(testbed: "Testbed") -> Iterator[tuple[str, str]]:
    """Each is shown as it is found, so that a later failure does not hide it."""
    from ..machine.compiler import find_compiler
    from ..machine.library import find_headers
    from ..testbed.plugins import KERNELS_REACHED

    yield "Library", str(testbed.library)
    testbed.launch()
    testbed.inspect_library()
    build = "GPU" if testbed.gpu_build else "CPU"
    yield "Version", f"TensorFlow {testbed.library_version}, a {build} build"
    yield (
        "Headers",
        str(find_headers(testbed.library) or "none found; only emulated-gpu needs them"),
    )
    yield (
        "Compiler",
        shlex.join(find_compiler() or []) or "none found; the monitor and emulated-gpu need one",
    )
    testbed.find_targets()
    identity = testbed.identity
    yield "Binding", f"{identity.binding} {identity.version}: {', '.join(identity.capabilities)}"
    for name, target in testbed.targets.items():
        yield "Device", f"{name}: {target.profile.short_device}, {target.profile.description}"
        for instrument, why in target.instruments.items():
            if why and instrument != KERNELS_REACHED:  # no case has run
                yield "Missing", f"{instrument} on {name}: {why}"
    for name, absence in testbed.left_out.items():
        cause, _, log = absence.cause.partition("\n")
        yield "Missing", f"{name}: {cause} {absence.remedy}\n{log}".strip()


def _try_verbs(target: "Target") -> int:
    from rich.console import Console

    from ..judging.tour import TOUR, take_tour
    from ..render.terminal import show_lines

    console, steps, mistakes = Console(), [], 0
    claimed = target.connect().identity.capabilities
    for step in take_tour(target):
        steps.append(step)
        if step.is_failure or (step.id == "binding.tensor" and step.outcome != "passed"):
            mistakes += 1
            _show_mistake(console, mistakes, step, target)
    answered = sum(step.outcome == "passed" and step.id in TOUR for step in steps)
    counts = f"{answered} answered as they should" + f"; mistakes: {mistakes}" * bool(mistakes)
    show_lines(console, [*_lacks(steps, claimed), ("Verbs", counts)])
    return 1 if mistakes else 0


def _show_mistake(console: "Console", number: int, step: "Case", target: "Target") -> None:
    import msgspec

    from ..judging.checks import shorten
    from ..render.terminal import say

    mistake = f"{step.id}: expected {step.expected}; got {step.observed}"
    say(console, f"\nMistake {number}: {mistake}", "bold red")
    say(console, step.calls)
    connection = target.worker.connection
    for last in connection.program.requests[-1:] if connection else ():
        sent = msgspec.json.encode(last).decode()
        say(console, f"The last request: {shorten(sent, 1000)}", "dim")
    say(console, step.log, "dim")


def _lacks(steps: list["Case"], claimed: list[str]) -> Iterator[tuple[str, str]]:
    """The dearest first, so that the adapter's author knows what to add next."""
    from ..contract.capabilities import CAPABILITIES
    from ..judging.costs import cost_of_capability, cost_of_verb

    lacking, untried = [], defaultdict(list)
    for step in steps:
        if step.lack and step.lack.verb == step.id:
            lacking.append((cost_of_verb(step.id, claimed), step.id, f": {step.observed}"))
        elif not (step.is_failure or step.outcome == "passed"):
            untried[step.observed].append(step.id)
    for capability in CAPABILITIES.keys() - {*claimed, "c-api"}:
        lacking.append((cost_of_capability(capability), f"the capability {capability}", ""))
    for cost, name, why in sorted(lacking, reverse=True):
        share = f"about {cost:,} of a default run's cases" if cost else "no case of a default run"
        yield "Lacks", f"{name}, which costs {share}{why}"
    for why, verbs in untried.items():
        yield "Not tried", f"{', '.join(verbs)}: {why}"
