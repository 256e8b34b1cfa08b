"""Building the C programs in watched/, and running them under the monitor."""

import functools
import json
import os
import subprocess
from collections import Counter

from running import ROOT, compile_library

from tfparity.machine.library import find_headers
from tfparity.machine.prefix import prefix_environment
from tfparity.monitor import Recording
from tfparity.monitor.table import functions
from tfparity.system import adopting_orphans

FAULTY = {"FAULTY": "1"}


@functools.cache
def stand_in(compiler, folder):
    """To link against, which takes seconds with the real library. That is what gets loaded."""
    source = "\n".join(f"void {function.name}(void) {{}}" for function in functions())
    return compile_library(compiler, source, folder / "stand-in.so", "-Wl,-soname,libtensorflow.so")


@functools.cache
def compile_program(compiler, library, folder, name):
    command = [compiler, "-g", "-pthread", f"-I{find_headers(library)}", "-o", folder / name]
    linked = [] if name == "opened" else [stand_in(compiler, folder)]
    subprocess.run([*command, ROOT / f"tests/watched/{name}.c", *linked, "-ldl"], check=True)
    return folder / name


def environment_for(library, recording):
    return {**os.environ, **prefix_environment(library), **recording.environment()}


def record(library, *command, env=(), find_leaks=False):
    """The command's exit status, its findings and the finished recording."""
    with adopting_orphans(), Recording(library, find_leaks) as recording:
        environment = environment_for(library, recording) | dict(env)
        status = subprocess.run(command, env=environment, timeout=120).returncode
        findings = recording.finish()
    assert recording.problems == []
    return status, findings, recording


def ids(findings):
    return Counter(found.id for found in findings)


def watch_json(finished):
    return json.loads((finished.out / "watch.json").read_text())
