"""The report as one self-contained page."""

import functools
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

import jinja2
import msgspec
from markupsafe import Markup

from ..results import across_devices
from ..results.case import OUTCOMES, tally
from ..results.report import Device, Report
from . import packing, text


@functools.cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tfparity.render"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.printable(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(text=text, tally=tally, outcomes=OUTCOMES)
    return environment


def render(report: Report) -> str:
    comparison = packing.compare(report)
    columns = {packing.column(case.cell[1]) for case in report.cases if case.cell}
    is_shard = bool(report.shard and report.shard[1] > 1)
    data = packing.pack(report, comparison) | {
        "devices": [
            {"profile": text.printable(device.profile), "label": _label(device)}
            for device in report.devices
        ],
        "columns": sorted(columns, key=_by_name_and_width),
        "differences": packing.DIFFERENCES,
        "complete": report.complete,
        "selection": text.printable(report.selection),
        "isShard": is_shard,
        "rerun": text.printable(report.rerun or ""),
    }
    return (
        templates()
        .get_template("report.html")
        .render(
            report=report,
            # With no "<", nothing in it can end its element.
            data=Markup(msgspec.json.encode(data).decode().replace("<", r"\u003c")),
            differences=packing.DIFFERENCES,
            compared=Counter(comparison.by_id.values()),
            others=[device for device in report.devices if device.profile != across_devices.BASE],
            suites=sorted({case.suite for case in report.cases}),
            capabilities=sorted({case.capability for case in report.cases}),
            is_shard=is_shard,
            has_grid=bool(columns),
            label=_label,
            link=_link,
            source=_source,
        )
    )


def _source(name: str) -> Markup:
    """A style sheet or script as it is. `include` would take long to find that it has no tags."""
    return Markup((Path(__file__).with_name("templates") / name).read_text(encoding="utf-8"))


def _label(device: Device) -> str:
    is_emulated = device.profile == "emulated-gpu"
    return text.printable(device.profile) + " (not hardware)" * is_emulated


def _link(**filters: str) -> str:
    return "#" + urlencode({name: text.printable(value) for name, value in filters.items()})


def _by_name_and_width(dtype: str) -> tuple[bool, bool, str, int, str]:
    return dtype == "edges", dtype == "others", dtype.rstrip("0123456789"), len(dtype), dtype
