"""Exceptions in callbacks, finalizers and other threads, which Python by itself only prints."""

import os
import sys
import threading
import traceback
from typing import Any

_kept: list[str] = []


def keep() -> None:
    sys.unraisablehook = threading.excepthook = _keep


def _keep(raised: Any) -> None:
    traceback.print_exception(raised.exc_type, raised.exc_value, raised.exc_traceback)
    _kept.append(f"{raised.exc_type.__name__}: {raised.exc_value}")


def take() -> list[str]:
    return [_kept.pop(0) for _ in list(_kept)]


def exit_on_any() -> None:
    """For when no reply is left to carry one, so that the exit status must."""
    if _kept:
        sys.exit(1)
    sys.unraisablehook = threading.excepthook = sys.excepthook = _exit


def _exit(*raised: Any, write: Any = os.write, exit_at_once: Any = os._exit) -> None:
    """It needs no global, since the interpreter may have cleared those."""
    write(2, f"While exiting: {raised!r}\n".encode(errors="replace"))
    exit_at_once(1)
