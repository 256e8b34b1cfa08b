"""Compiling the monitor, once, into the user's cache folder."""

import platform
import subprocess
from importlib import resources
from pathlib import Path

from ..errors import CannotRun
from ..machine.cache import cached
from ..machine.emulator import find_compiler

PREFIX = "tfparity-monitor-"
_FLAGS = (
    *("-shared", "-fPIC", "-O2", "-std=gnu11", "-pthread", "-fvisibility=hidden"),
    # The keeper has no thread-local storage of its own, which these two would read.
    *("-fno-stack-protector", "-Wl,-z,now"),
    # A program may need a newer libgcc_s than the one that a preloaded library would bring.
    *("-static-libgcc", "-Wl,-Bsymbolic"),
)


def build_monitor() -> Path:
    """One build serves every libtensorflow: it needs no headers, and links to none."""
    if platform.system() != "Linux" or platform.libc_ver()[0] != "glibc":
        raise CannotRun("The monitor needs Linux with glibc.", "Use such a machine or container.")
    fixtures = Path(str(resources.files("tfparity.fixtures")))
    sources = sorted((fixtures / "monitor").glob("*.[ch]"))
    # Not the generated text, which takes longer to make than these do to read.
    makers = [Path(__file__).with_name(f"{name}.py") for name in ("generate", "layout", "table")]
    inputs = [*sources, *makers, Path(__file__), fixtures / "c_api.tsv"]
    name = f"{PREFIX}{platform.machine()}-{{}}.so"
    return cached(name, b"".join(map(Path.read_bytes, inputs)), lambda to, _: _compile(sources, to))


def _compile(sources: list[Path], output: Path) -> None:
    from . import generate

    remedy = "Install a C compiler such as gcc, or name one in CC."
    compiler = find_compiler()
    if compiler is None:
        raise CannotRun("There is no C compiler to build the monitor with.", remedy)
    output.with_name("generated.h").write_text(generate.header())
    (wrappers := output.with_name("wrappers.c")).write_text(generate.wrappers())
    files = [wrappers, *(source for source in sources if source.suffix == ".c")]
    folders = [f"-I{output.parent}", f"-I{sources[0].parent}"]
    command = [*compiler, *_FLAGS, *folders, *map(str, files), "-ldl", "-o", str(output)]
    build = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if build.returncode:
        said = build.stderr.strip()[-500:] or f"exit status {build.returncode}"
        raise CannotRun(f"{compiler[0]} could not build the monitor: {said}", remedy)
