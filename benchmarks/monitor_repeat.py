"""Watches real programs again and again on a loaded machine. Exit status 1 on any surprise.

The reference binding and TensorFlow's Python package need nothing more; graft's Value fault
needs Go. To include graft's or the Rust crate's own tests, name a checkout.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TFPARITY = Path(sys.executable).with_name("tfparity")
KNOWN = ROOT / "reports/watch"
VALUE = ["--pause=5", "--", "go", "run", "./value"]
# The crate's build script would download a library, but for private-docs-rs.
CARGO_TEST = """
    linked="-C link-arg=-ltensorflow -C link-arg=-ltensorflow_framework"
    RUSTFLAGS="-L $TFPARITY_PREFIX/lib $linked" \
    CARGO_PROFILE_TEST_DEBUG=0 CARGO_PROFILE_DEV_DEBUG=0 cargo test --lib \
    --features eager,experimental,ndarray,tensorflow_unstable,tensorflow-sys/private-docs-rs
"""


def subjects(options, scratch):
    """Each one's folder, its arguments to watch, and the findings that it must have."""
    python_faults = ROOT / "harness/adapters/python/known-failures.txt"
    python_run = ["run", "--binding=tensorflow", "--known-failures", python_faults]
    known = {name: ["--known-failures", KNOWN / f"{name}.txt"] for name in ("reference", "rust")}
    go_test = ["go", "test", "-count=1", "-vet=off", "./tensorflow", "./tensorflow/op"]
    programs = ROOT / "tests/watched"
    return {
        "reference": (scratch, [*known["reference"], "--", TFPARITY, "run"], []),
        "python-suites": (scratch, ["--", TFPARITY, *python_run, "-k", "not temporaries"], []),
        "python-application": (programs, ["--", sys.executable, "application.py"], []),
        "graft": (options.graft, ["--", *go_test], []),
        "rust": (options.rust, [*known["rust"], "--", "sh", "-c", CARGO_TEST], []),
        "value": (programs / "graft", VALUE, ["deleted-in-use::TF_DeleteTensor"]),
        "value-kept-alive": (programs / "graft", [*VALUE, "-keep-alive"], []),
    }


def surprise(folder, arguments, expected, out):
    """Empty if there is none."""
    command = [TFPARITY, "watch", "--out", out, *arguments]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    watch = json.loads((out / "watch.json").read_text())
    found = sorted({f"{f['kind']}::{f['symbol']}" for f in watch["findings"] if not f["known"]})
    if found != expected:
        return f"found {', '.join(found) or 'nothing'}"
    if watch["status"] and not expected:
        return f"the command's status was {watch['status']}"
    return " ".join(watch["problems"])


@contextlib.contextmanager
def load(processes):
    spinners = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(processes)
    ]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the subjects; by default, all")
    parser.add_argument("--graft", type=Path, metavar="CHECKOUT")
    parser.add_argument("--rust", type=Path, metavar="CHECKOUT")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--load", type=int, default=os.cpu_count(), help="busy processes")
    options = parser.parse_args()
    surprised = False
    with tempfile.TemporaryDirectory() as scratch, load(options.load):
        known = {name: s for name, s in subjects(options, Path(scratch)).items() if s[0]}
        if unknown := set(options.names) - known.keys():
            parser.error(f"{min(unknown)} is not among: {', '.join(known)}")
        for name in options.names or known:
            runs = Counter(
                surprise(*known[name], Path(scratch, "out")) for _ in range(options.runs)
            )
            print(f"{name:20}{runs.pop('', 0)} of {options.runs} as expected", flush=True)
            for what, count in runs.items():
                print(f"{'':20}{count}: {what}", flush=True)
            surprised |= bool(runs)
    return surprised


if __name__ == "__main__":
    sys.exit(main())
