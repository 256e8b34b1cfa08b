"""`tfparity watch` on real bindings, which link the real library."""

import sys

import pytest
from running import ROOT
from watching import watch_json

PROGRAMS = ROOT / "tests/watched"


def found_in(finished):
    return {f"{found['kind']}::{found['symbol']}" for found in watch_json(finished)["findings"]}


@pytest.fixture
def go_run(program, compiler):
    return [program("go"), "run", "-C", PROGRAMS / "graft"]


def test_value_that_is_collected_while_it_is_read(tfparity, go_run):
    faulty = tfparity("watch", "--pause=20", "--", *go_run, "./value")
    assert found_in(faulty) == {"deleted-in-use::TF_DeleteTensor"}

    kept = tfparity("watch", "--pause=20", "--", *go_run, "./value", "-keep-alive")
    assert kept.status == 0, kept.stderr


def test_objects_that_await_their_finalizers_are_no_leak(tfparity, go_run):
    waiting = tfparity("watch", "--", *go_run, "./statuses")
    assert waiting.status == 0, waiting.stderr
    assert watch_json(waiting)["left"][0]["count"] == 1000

    lost = tfparity("watch", "--", *go_run, "./statuses", "-lose")
    assert found_in(lost) == {"leak::TF_NewStatus"}


@pytest.mark.parametrize(("statement", "expected"), [("kept.append", 0), ("str", 1)])
def test_address_in_a_python_int_counts_as_a_pointer(tfparity, compiler, statement, expected):
    script = f"""if True:
        import ctypes, os
        make, kept = ctypes.CDLL("libtensorflow.so").TF_NewGraph, []
        make.restype = ctypes.c_void_p
        for _ in range(50):
            {statement}(make())
        os._exit(0)
    """

    done = tfparity("watch", "--", sys.executable, "-c", script)

    assert (done.status, len(found_in(done))) == (expected, expected), done.stderr


def test_python_package_has_no_finding_and_sees_the_emulated_gpu(tfparity, compiler):
    command = [sys.executable, PROGRAMS / "application.py"]

    done = tfparity("watch", "--device=emulated-gpu", "--", *command)

    assert (done.status, done.stdout.split()) == (0, ["CPU", "GPU", "GPU"]), done.stderr
    assert "Placeholder" in watch_json(done)["ops"]


def test_library_other_than_the_one_asked_for(tfparity, compiler, library, tmp_path):
    (tmp_path / "other.so").touch()
    script = f"import ctypes; ctypes.CDLL({str(library)!r}).TF_Version()"

    done = tfparity("watch", "--library=other.so", "--", sys.executable, "-c", script)

    done.assert_could_not_run(f"loaded {library}, not")
