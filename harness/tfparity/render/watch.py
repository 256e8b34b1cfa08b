"""A watch on a terminal, and as JSON, HTML and JUnit XML."""

import shlex
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element

from rich.console import Console

from ..out_folder import RESULT_FILES
from ..results.findings import count_new
from ..results.watch import Watch
from ..system import describe_exit
from . import junit
from .files import json_file, write_all
from .findings import add_test_case, evidence_lines, show_findings, show_stale
from .html import templates
from .terminal import say, show_lines

_MAX_SHOWN = 20
_MAX_OPS = 12


def headline(watch: Watch) -> str:
    if not watch.complete:
        return "Incomplete: the watch did not run to its end"
    new = count_new(watch.findings)
    parts = [_some(new, "finding") if new else "no findings"] if watch.calls else []
    if known := len(watch.findings) - new:
        parts.append(f"{known} known")
    if not watch.calls:
        parts.append("no C call was seen")
    elif watch.problems:
        parts.append("not everything was seen")
    verdict = ("Passed", "Failed", "Incomplete")[watch.exit_status]
    return f"{verdict}: {'; '.join([*parts, _ending(watch.status)])}"


def _ending(status: int | None) -> str:
    if status is None:
        return "the command did not end"
    if status < 0:
        return f"the command failed: it {describe_exit(status)}"
    return f"the command failed with exit status {status}" if status else "the command succeeded"


def _some(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


def about(watch: Watch) -> list[tuple[str, str]]:
    libraries = {f"TensorFlow {p.version}, {p.library}" for p in watch.processes if p.library}
    lines = [("Command", shlex.join(watch.command))]
    lines += [("Library", library) for library in sorted(libraries)]
    if watch.device != "cpu":
        lines.append(("Device", watch.device))
    if watch.calls:
        reached = f"{len(watch.functions)} of {len(watch.functions) + len(watch.not_reached)}"
        processes = _some(len(watch.processes), "process", "es")
        lines.append(
            ("C API", f"{_some(watch.calls, 'call')} of {reached} functions, in {processes}")
        )
    if watch.ops:
        commonest = [op for op, _ in Counter(watch.ops).most_common(_MAX_OPS)]
        more = ["…"] * (len(watch.ops) > _MAX_OPS)
        lines.append(("Ops", f"{len(watch.ops)}: {', '.join(commonest + more)}"))
    kinds: Counter[str] = Counter()
    for left in watch.left:
        kinds[left.object] += left.count
    if kinds:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        lines.append(("Left", f"{_some(kinds.total(), 'object')} at exit: {counts}"))
    return lines + [("Note", note) for note in watch.notes]


def show(watch: Watch, folder: Path, console: Console) -> None:
    new = [found for found in watch.findings if not found.known]
    console.print()
    show_findings(new[:_MAX_SHOWN], console)
    for id_, count in Counter(found.id for found in new[_MAX_SHOWN:]).items():
        say(console, f"error {id_}  {count} more in the report", "bold red")
    show_stale(watch.stale, console, "yellow")
    show_lines(console, [*about(watch), ("Report", str(folder / "watch.html"))])
    say(console, headline(watch), ("bold green", "bold red", "bold yellow")[watch.exit_status])


def publish_watch(watch: Watch, folder: Path) -> None:
    page = templates().get_template("watch.html")
    html = page.render(
        watch=watch, headline=headline(watch), about=about(watch), evidence=evidence_lines
    )
    contents = json_file(watch), html.encode(), _junit(watch).encode()
    write_all(dict(zip(RESULT_FILES["watch"], contents, strict=True)), folder)


def _junit(watch: Watch) -> str:
    root = Element("testsuites", name="tfparity watch")
    suite = junit.add(root, "testsuite", name="watch")
    command = junit.add(suite, "testcase", classname="watch", name="command")
    if watch.status:
        junit.add(command, "failure", message=_ending(watch.status))
    seen = junit.add(suite, "testcase", classname="watch", name="monitor")
    if watch.problems or watch.exit_status == 2:
        junit.add(seen, "error", message="\n".join(watch.problems) or headline(watch))
    for found in watch.findings:
        add_test_case(suite, found)
    return junit.with_totals(root)
