"""What the monitor's meter counts of a JVM's use of the C heap."""

import os
import subprocess
import sys

import pytest
from running import compile_library

from tfparity.monitor import Recording

SIZE = 100_000
# A real JVM cannot be told when to compile. The meter knows it by its file's name alone.
JVM = """
#include <stdlib.h>
void *jvm_take(size_t size) { return malloc(size); }
void *jvm_resize(void *block, size_t size) { return realloc(block, size); }
void jvm_give_back(void *block) { free(block); }
"""
# Each line says which thread does what. Only the main thread calls the C API.
PROGRAM = f"""
import ctypes, sys
from concurrent.futures import ThreadPoolExecutor
jvm, libc = ctypes.CDLL(sys.argv[1]), ctypes.CDLL(None)
jvm.jvm_take.restype = jvm.jvm_resize.restype = ctypes.c_void_p
blocks, other = [], ThreadPoolExecutor(1)
actions = dict(
    nothing=lambda: None,
    take=lambda: blocks.append(jvm.jvm_take({SIZE})),
    take_small=lambda: [jvm.jvm_take({SIZE} // 10) for _ in range(10)],
    give_back_early=lambda: jvm.jvm_give_back(early),
    double=lambda: blocks.append(jvm.jvm_resize(ctypes.c_void_p(blocks.pop()), 2 * {SIZE})),
    give_back=lambda: jvm.jvm_give_back(ctypes.c_void_p(blocks.pop())),
    malloc=lambda: libc.malloc({SIZE}),
)
early = ctypes.c_void_p(jvm.jvm_take({SIZE}))
ctypes.CDLL(sys.argv[2]).TF_NewStatus()
for thread, action in map(str.split, sys.stdin):
    actions[action]() if thread == "main" else other.submit(actions[action]).result()
    print(flush=True)
"""


@pytest.fixture(scope="module")
def growth(compiler, library, tmp_path_factory):
    """Has the program carry out a line, and gives the heap's growth in blocks of SIZE."""
    jvm = compile_library(compiler, JVM, tmp_path_factory.mktemp("jvm") / "libjvm.so")
    command, pipe = [sys.executable, "-c", PROGRAM, jvm, library], subprocess.PIPE
    with Recording(meter_heap=True) as monitor:
        environment = os.environ | monitor.environment()
        with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as run:

            def heap_after(line):
                print(line, file=run.stdin, flush=True)
                run.stdout.readline()
                return monitor.heap_in_use()

            def growth(line):
                before = heap_after("other nothing")
                return round((heap_after(line) - before) / SIZE)

            yield growth


@pytest.mark.parametrize("owner", ["main", "other"])
def test_jvm_on_a_thread_of_its_own_is_left_out(growth, owner):
    """As a compiler's arena is, whichever thread then resizes and frees it."""
    lines = ["other take", f"{owner} double", f"{owner} give_back"]

    assert list(map(growth, lines)) == [0, 0, 0]


def test_small_blocks_of_the_jvm_are_left_out(growth):
    assert growth("main take_small") == 0


def test_block_from_before_the_first_call_hides_no_leak(growth):
    assert growth("other give_back_early") == 0


def test_large_block_of_the_jvm_on_the_programs_thread_counts(growth):
    """As a direct buffer does, which another thread frees."""
    assert list(map(growth, ["main take", "main double", "other give_back"])) == [1, 1, -2]


@pytest.mark.parametrize("thread", ["main", "other"])
def test_other_code_counts_on_every_thread(growth, thread):
    """The library's own threads never call the C API either."""
    assert growth(f"{thread} malloc") == 1
