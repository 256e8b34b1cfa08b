"""What a run asks of a recording while its worker goes on."""

import contextlib
import subprocess
import sys

import pytest
from faults import wrapper
from running import compile_library
from watching import FAULTY, environment_for, ids, record, stand_in

from tfparity.errors import CannotRun
from tfparity.machine.prefix import prefix_environment
from tfparity.monitor import Recording, build_monitor
from tfparity.system import loaded_files


@pytest.fixture
def recording(library, compiler):
    with Recording(library) as recording:
        yield recording


@pytest.fixture
def start(recording, built, library):
    """Starts a puppet, and gives the function that has it do things."""

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        environment = environment_for(library, recording)
        child = stack.enter_context(subprocess.Popen(built("puppet"), env=environment, **pipes))

        def do(*words):
            for word in words:
                child.stdin.write(f"{word}\n".encode())
                child.stdout.readline()
            return child

        do("nothing")
        return do

    with contextlib.ExitStack() as stack:
        yield start


def test_findings_are_taken_once_and_again_when_they_recur(recording, start):
    do = start()

    do("twice", "fail")
    assert ids(recording.take_findings(idle=False)) == {"double-delete::TF_DeleteBuffer": 1}
    assert ids(recording.take_findings()) == {"unread-status::TF_LoadLibrary": 1}
    assert recording.take_findings() == []
    do("twice", "twice")
    assert [found.count for found in recording.take_findings()] == [2]


def test_calls_between_marks_survive_a_crash_and_a_restart(recording, start, library):
    do = start()
    first = recording.mark()
    assert library in loaded_files(do("keep").pid)
    second = recording.mark()
    do("crash").wait()
    start()
    third = recording.mark()

    assert recording.calls_between(first, second) == ["TF_AllocateTensor", "TF_TensorData"]
    assert recording.calls_between(second, third) == ["TF_Version", "TF_NewStatus"]
    assert {origin.kind for origin in recording.live_objects()} == {"TF_Status"}


def test_live_objects_are_exact_after_threads_have_churned(recording, start):
    do = start()
    before = recording.live_objects()

    do("keep", "churn", "keep", "keep")

    [(origin, count)] = (recording.live_objects() - before).items()
    assert (origin.kind, origin.made.function, count) == ("TF_Tensor", "TF_AllocateTensor", 3)
    assert recording.named(origin.made).frames[0].function == "new_scalar"
    assert recording.take_findings() == []


def test_pause_holds_a_call_open_for_a_collector(recording, start):
    do = start()

    recording.pause(0.5)
    do("race")
    recording.pause(0)

    [found] = recording.take_findings()
    assert found.id == "deleted-in-use::TF_DeleteTensor"
    assert "TF_NumDims" in found.message


def test_record_that_fills_up_says_so(recording, start):
    start()("overflow")

    recording.take_findings()

    assert "filled its record" in recording.problems[0]


def test_library_that_wraps_the_real_one_keeps_its_faults(compiler, library, built, tmp_path):
    linked = ["-Wl,--no-as-needed", stand_in(compiler, tmp_path)]
    wrapping = compile_library(compiler, wrapper.source(), tmp_path / "wrap.so", *linked)
    script = """if True:
        import ctypes, sys
        tf = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
        tf.TF_Version.restype = ctypes.c_char_p
        assert tf.TF_Version() == b"wrong"
        assert not hasattr(ctypes.CDLL("libm.so.6"), "TF_Version")
    """
    real = prefix_environment(library)
    planted = real | {"PLANTED_FAULT": "TF_Version"}

    status, _, recording = record(wrapping, sys.executable, "-c", script, wrapping, env=planted)
    _, findings, _ = record(wrapping, built("opened"), wrapping, env=real | FAULTY)

    assert (status, recording.functions) == (0, {"TF_Version": 1})
    assert ids(findings) == {"double-delete::TF_DeleteBuffer": 1}


def test_function_is_missing_where_no_library_is_loaded(library, compiler):
    script = "import ctypes; assert not hasattr(ctypes.CDLL(None), 'TF_Version')"

    assert record(library, sys.executable, "-c", script)[0] == 0


def test_without_a_compiler_it_cannot_run(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("CC", "no-such-compiler")

    with pytest.raises(CannotRun, match="no C compiler"):
        build_monitor()
