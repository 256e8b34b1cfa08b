"""Reading the files that users hand in, and replacing those that they keep."""

import os
import shutil
from pathlib import Path

from .errors import CannotRun


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > limit else file.read(limit + 1)
            too_large = max(len(data), path.stat().st_size) > limit
    except OSError as error:
        raise CannotRun(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    if too_large:
        raise CannotRun(f"{path} is over the limit of {limit >> 20} MiB.", "Check the path.")
    return data


def read_text(path: Path, limit: int) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise CannotRun(f"{path} is not UTF-8: {error}.", "Save it as UTF-8.") from None


def replace(path: Path, data: bytes) -> None:
    """In one step: no reader sees half of it, and a failure leaves the file as it was."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
