"""`tfparity serve`, and what the server makes of a Python adapter's exceptions."""

import json
import pathlib
import shlex
import subprocess
import sys
import threading

import msgspec
import packaging.version
import pytest
from running import TFPARITY

from tfparity.contract.values import Refused, Request
from tfparity.worker.adapter import Adapter
from tfparity.worker.server import Server

SETUP = {"setup": {"protocol": 1, "library": "", "config": "", "plugin": None}}


def test_is_an_adapter_like_any_other(tfparity):
    adapter = shlex.join([str(TFPARITY), "serve", "--binding", "reference"])

    run = tfparity("run", "--device=cpu", "--adapter", adapter, "-k", "tensors::")

    assert (run.status, run.not_passed, run.report["binding"]["name"]) == (0, [], "reference")
    tfparity("serve", "--binding", "cobol").assert_could_not_run("no binding called cobol")


def test_answers_an_author_who_types(library):
    lines = [
        {"id": 1, "verb": "binding.status", "on": 1, "args": {}},
        {
            "id": 2,
            "verb": "worker.hello",
            "on": 0,
            "args": {"setup": SETUP["setup"] | {"library": str(library)}},
        },
        {"id": 3, "verb": "binding.dtype_size", "on": 1, "args": {"dtype": "int16"}},
        {"id": 4, "verb": "binding.fly", "on": 1, "args": {}},
    ]
    typed = "\n".join([*map(json.dumps, lines), "", "hello?"])

    served = subprocess.run([TFPARITY, "serve"], input=typed, text=True, capture_output=True)

    early, hello, size, unknown, nonsense = (
        json.loads(line.removeprefix("@tfparity ")) for line in served.stdout.splitlines()
    )
    assert (served.returncode, hello["result"]["binding"], size["result"]) == (0, "reference", 2)
    assert unknown.get("unsupported") == "there is no verb binding.fly"
    assert "no object 1" in early["fault"]
    assert "not a request" in nonsense["fault"]


class Doomed:
    def __del__(self):
        raise RuntimeError("from a finalizer")


class Lenient(Adapter):
    """It takes every exception for the binding's way of saying no."""

    binding_name = binding_version = library_version = ""
    capabilities = ()
    refusal = staticmethod(lambda error: Refused(str(error)))

    def dtype_size(self, dtype):
        match dtype:
            case "slip":
                return {}[dtype]
            case "slip in the standard library":
                return pathlib.Path(None)
            case "raise":
                raise ValueError("no such dtype")
            case "binding":
                return packaging.version.Version("")
            case "finalizer":
                Doomed()
            case "thread":
                thread = threading.Thread(target=lambda: 1 / 0)
                thread.start()
                thread.join()
        return 1


@pytest.fixture
def ask(monkeypatch):
    for module, hook in ((sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(module, hook, getattr(module, hook))  # to be put back
    server = Server(Lenient)

    def ask(verb, on, args):
        return server.answer(Request(1, verb, on, msgspec.Raw(json.dumps(args))))

    ask("worker.hello", 0, SETUP)
    return ask


@pytest.mark.parametrize("dtype", ["raise", "binding"])
def test_error_that_is_meant_is_a_refusal(ask, dtype):
    assert ask("binding.dtype_size", 1, {"dtype": dtype}).error


@pytest.mark.parametrize(
    ("dtype", "phrase"),
    [
        ("slip", "KeyError"),
        ("slip in the standard library", "TypeError"),
        (5, "Expected `str`"),
        ("finalizer", "from a finalizer"),
        ("thread", "ZeroDivisionError"),
    ],
)
def test_accident_is_a_fault(ask, dtype, phrase):
    assert phrase in (ask("binding.dtype_size", 1, {"dtype": dtype}).fault or "")
    assert ask("binding.dtype_size", 1, {"dtype": "sound"}).fault is None


@pytest.mark.parametrize("ending", ["os.abort()", "1 / 0"])
def test_finalizers_run_when_the_worker_exits(tfparity, tmp_path, ending):
    (tmp_path / "doomed.py").write_text(
        "import os, sys\n"
        "from tfparity.reference.tensor import Tensor\n"
        "from tfparity.worker.reference_adapter import ReferenceAdapter\n"
        "from tfparity.worker.server import serve\n"
        f"Tensor.__del__ = lambda self, sys=sys, os=os: sys.is_finalizing() and {ending}\n"
        "server = serve(ReferenceAdapter)\n"
    )
    options = ["--device=cpu", "--adapter", shlex.join([sys.executable, "doomed.py"])]

    [case] = tfparity("run", *options, "-k", "worker_exit").not_passed

    assert case["outcome"] == ("crashed" if "abort" in ending else "failed")


def test_slip_in_the_python_packages_adapter_is_no_refusal(tfparity, tmp_path):
    (tmp_path / "slipping.py").write_text(
        "from tfparity.worker.server import serve\n"
        "from tfparity.worker.tensorflow_binding import adapter, ops\n"
        "ops._parameters = lambda op: {}[op]\n"
        "server = serve(adapter.TensorFlowAdapter)\n"
    )
    options = ["--device=cpu", "--adapter", shlex.join([sys.executable, "slipping.py"])]

    run = tfparity("run", *options, "--case=op_grid::other_dtypes[eager-Neg]")

    [case] = run.not_passed
    assert "went wrong: KeyError" in case["observed"]
