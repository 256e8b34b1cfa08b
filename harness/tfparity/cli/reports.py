"""The commands that read stored reports."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from ..errors import CannotRun
from .options import Command

Reports = Annotated[
    list[Path],
    typer.Argument(metavar="REPORT...", help="report.json files, or their folders."),
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")]


def diff(
    old: Annotated[Path, typer.Argument(help="The earlier report.json, or its folder.")],
    new: Annotated[Path, typer.Argument(help="The later one.")],
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
) -> int:
    """Show what changed between two runs. Exit status: 1 on a regression."""
    from rich.console import Console

    from ..render import diff as render
    from ..results.diff import changes
    from ..results.loading import load

    before, after = load(old), load(new)
    found = changes(before, after)
    if markdown:
        print(render.markdown(before, after, found), end="")
    else:
        render.show(before, after, found, Console())
    return int(any(change.is_regression for change in found))


def matrix(reports: Reports, out: Out) -> None:
    """Write a site that scores bindings, library versions and devices side by side."""
    from ..render.files import write_all
    from ..render.matrix import site
    from ..results.loading import each_usable
    from ..results.matrix import columns

    gc.disable()  # reports have no cycles, and searching them for some takes a fifth of the time
    problems: list[CannotRun] = []
    table = columns(each_usable(reports, problems))
    write_all(site(table), out)
    incomplete = sum(bool(column.problem) for column in table)
    print(f"{out / 'index.html'}: {len(table)} columns, {incomplete} of them incomplete")
    if problems:
        raise CannotRun("\n".join(p.cause for p in problems), "The site has the other reports.")


def merge(reports: Reports, out: Out) -> int:
    """Join the shards of a run. The reports and the exit status are those of a single run."""
    from ..render.finishing import finish
    from ..results import merging
    from ..results.loading import each_usable

    problems: list[CannotRun] = []
    usable = list(each_usable(reports, problems))
    merged = merging.as_one_run(usable, [problem.cause for problem in problems])
    if merged.known_failures:
        merged.known_failures.repair_from(out)
    return finish(merged, out)


def repair(
    file: Annotated[Path, typer.Argument(help="The known-failures file.")],
    report: Annotated[Path, typer.Argument(help="A report.json, or its folder.")],
    add: Annotated[
        bool, typer.Option("--add", help="Also list whatever else did not pass.")
    ] = False,
) -> None:
    """Bring a known-failures file up to date with a run that used it."""
    from ..render.text import printable
    from ..results.loading import load
    from ..results.repair import repair
    from ..running.planning import NAMES

    changes = repair(file, load(report), add, NAMES)
    print(printable("\n".join(changes) or f"{file} is up to date"))


COMMANDS: list[Command] = [diff, matrix, merge, repair]
