"""What the user asked for. Each option is declared once, here, for every front that takes it."""
# ruff: noqa: RUF009  (`_option` makes a dataclass field)

import dataclasses
import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from . import system
from .errors import CannotRun
from .manifest import manifest_of
from .out_folder import DEFAULT_OUT

PROFILE_NAMES = ["cpu", "gpu", "emulated-gpu", "plugin"]
_MAX_SECONDS = 86400
_MAX_SHARDS = 1000
_USUAL_PROCESSES = 4  # each has a worker of about 500 MiB for each profile


class Option(NamedTuple):
    flag: str
    metavar: str  # empty for a switch
    help: str
    read: Callable[[str], Any] = str  # raises ValueError with the remedy
    repeatable: bool = False

    def value_of(self, text: str) -> Any:
        if not text.strip():
            raise CannotRun(f"{self.flag} is empty.", "Give it a value, or leave it out.")
        try:
            return self.read(text)
        except ValueError as remedy:
            raise CannotRun(f"{self.flag} cannot be {text}.", f"{remedy}.") from None


def _option(default: Any, *declaration: Any, repeatable: bool = False) -> Any:
    option = Option(*declaration)._replace(repeatable=repeatable)
    return dataclasses.field(default=default, metadata={"option": option})


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _command(text: str) -> str:
    if not manifest_of(text):
        system.split_command(text)
    return text


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= _MAX_SECONDS:
        raise ValueError(f"Give a number of seconds above 0, and at most {_MAX_SECONDS}")
    return seconds


def _shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]) <= _MAX_SHARDS:
        raise ValueError(f"Give I/N, from 1/N to N/N, with at most {_MAX_SHARDS} shards")
    return int(parts[1]), int(parts[2])


def _processes(text: str) -> int:
    if not re.fullmatch(r"auto|logical|\d{1,3}", text):
        raise ValueError("Give a number, or auto")
    return int(text) if text.isdigit() else system.cores()


@dataclasses.dataclass(frozen=True)
class Settings:
    # fmt: off
    library: Path | None = _option(None, "--library", "PATH",
        "A libtensorflow, or a folder that holds one. Default: the installed wheel's.", _path)
    binding: str | None = _option(None, "--binding", "NAME",
        "A Python binding: reference (the default), tensorflow, or another that is installed.")
    adapter: str | None = _option(None, "--adapter", "COMMAND",
        "Another binding's adapter: its command, or the folder of its adapter.toml.", _command)
    devices: tuple[str, ...] = _option((), "--device", "PROFILE",
        f"{', '.join(PROFILE_NAMES)}; repeat for several.", repeatable=True)
    plugin: Path | None = _option(None, "--plugin", "PATH",
        "A vendor's PluggableDevice, to run as the profile plugin.", _path)
    expectations: Path | None = _option(None, "--expectations", "FILE",
        "The placement and tolerances of the vendor's device.", _path)
    large: bool = _option(False, "--large", "",
        "Also run the cases that need over 2 GiB of memory.")
    no_monitor: bool = _option(False, "--no-monitor", "",
        "Do not watch the calls between the binding and the library.")
    keyword: str = _option("", "-k", "EXPR",
        "Run the cases that match, as in pytest.")
    cases: tuple[str, ...] = _option((), "--case", "ID",
        "Run just this case; repeat for several.", repeatable=True)
    processes: int | None = _option(None, "-n", "WORKERS",
        "Run in this many processes, or `auto`. Default: up to 4 for a whole run.", _processes)
    shard: tuple[int, int] | None = _option(None, "--shard", "I/N",
        "Run the Ith of N parts; `tfparity merge` joins their reports.", _shard)
    known_failures: Path | None = _option(None, "--known-failures", "FILE",
        "Whatever is expected not to pass, with the reasons.", _path)
    shuffle: str | None = _option(None, "--shuffle", "SEED",
        "Run the cases in a random order.")
    timeout: float = _option(30, "--timeout", "SECONDS",
        "The time limit of each case. Default: 30.", _seconds)
    out: Path = _option(DEFAULT_OUT, "--out", "DIR",
        f"The folder for the results. Default: {DEFAULT_OUT}.", Path)
    # fmt: on
    part: tuple[int, int] = (0, 1)  # which of the run's processes this is, and how many there are
    timing: bool = False  # the workers are to be timed, so nothing may slow them down
    paths: tuple[str, ...] = ()  # what pytest is to collect, if not the installed suites
    narrowing: tuple[str, ...] = ()  # pytest's own ways to leave cases out, such as files or -m

    def __post_init__(self) -> None:
        if self.binding and self.adapter:
            raise CannotRun("--binding and --adapter both name a binding.", "Give one of them.")
        if self.expectations and not self.plugin:
            raise CannotRun("--expectations is for a vendor's device.", "Give --plugin too.")

    @property
    def process_count(self) -> int:
        """One unless there are many cases. Only a single one can count a plugin's kernels."""
        if self.processes is not None:
            return self.processes
        return (
            1
            if self.keyword or self.cases or self.plugin
            else min(system.cores(), _USUAL_PROCESSES)
        )

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """From the command line's text for each field, or None where there is none."""
        values: dict[str, Any] = {}
        manifest = manifest_of(given.get("adapter"))
        defaults = manifest.options if manifest else {}
        for name, typed in given.items():
            option, text = OPTIONS[name], defaults.get(name) if typed is None else typed
            if option.repeatable:
                values[name] = tuple(map(option.value_of, text or ()))
            elif not option.metavar or name == "keyword":  # as in pytest, -k may be empty
                values[name] = text or getattr(cls, name)
            elif text is not None:
                values[name] = option.value_of(text)
        return cls(**values)

    def arguments(self, *names: str) -> list[str]:
        """These fields as command-line words, where they are not at their defaults."""
        words, manifest = [], manifest_of(self.adapter)
        for name in names:
            option, value = OPTIONS[name], getattr(self, name)
            if value != getattr(Settings, name) or (manifest and name in manifest.options):
                for one in value if option.repeatable else [value]:
                    words += [option.flag, str(one).strip()] if option.metavar else [option.flag]
        return words


OPTIONS: dict[str, Option] = {
    field.name: field.metadata["option"] for field in dataclasses.fields(Settings) if field.metadata
}
