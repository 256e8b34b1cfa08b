"""Writing the files of a result."""

import json
from pathlib import Path

import msgspec

from .. import out_folder, user_files
from ..errors import CannotRun
from ..results.report import Report
from . import html, junit, markdown


def json_file(value: object) -> bytes:
    """Not by msgspec alone, which refuses a path whose bytes are not UTF-8."""
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return msgspec.json.format(text.encode(errors="replace"), indent=1) + b"\n"


def publish(report: Report, folder: Path) -> None:
    pages = (form.render(report).encode() for form in (html, junit, markdown))
    names = out_folder.RESULT_FILES["run"]
    write_all(dict(zip(names, [json_file(report), *pages], strict=True)), folder)


def write_all(contents: dict[str, bytes], folder: Path) -> None:
    try:
        for name, data in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            user_files.replace(folder / name, data)
    except OSError as error:
        out_folder.remove(contents, folder)  # an earlier result must not pass for this one
        raise CannotRun(
            f"The report cannot be written to {folder}: {error.strerror}.",
            "Choose another folder with --out. Any report that is there is from an earlier run.",
        ) from None
