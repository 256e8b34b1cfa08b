"""Made-up reports, for testing how they are shown."""

from tfparity.results.case import Case
from tfparity.results.report import Binding, Device, LibraryFile, Report

HOSTILE = "<script>document.title='owned'</script> `x` | [a](b) [red]\x1b[31m\x00 ]]> &amp; é"


def case(id="suite::case", device="cpu", outcome="passed", **fields):
    defaults = {"capability": "eager", "upstream": [], "duration": 0.001, "promise": "It holds."}
    defaults |= {"expected": "1", "observed": "1" if outcome == "passed" else "2"}
    return Case(id=id, device=device, outcome=outcome, **(defaults | fields))


def report(cases, **fields):
    devices = dict.fromkeys(case.device for case in cases)
    defaults = {
        "schema": 1,
        "tfparity": "0.1.0",
        "started": "2027-01-01T00:00:00+00:00",
        "platform": "Linux x86_64",
        "complete": True,
        "library": LibraryFile("2.22.1", "/usr/lib/libtensorflow.so"),
        "binding": Binding("example", "1.0", ["tensors", "eager"]),
        "devices": [Device(device, "XPU:0", "a device") for device in devices],
    }
    return Report(cases=cases, **(defaults | fields))


def mixed():
    return report(
        [
            case("copies::there", upstream=["Native/Class.Method"]),
            case("copies::there", "gpu", "failed", rerun="tfparity run --case copies::there"),
            case("copies::back", capability="handles"),
            case("copies::back", "gpu", capability="handles"),
            case("ops::crash", outcome="crashed", log="double free"),
            case("ops::hang", outcome="timeout"),
            case("ops::lacking", outcome="unsupported"),
            case("ops::too_big", outcome="skipped"),
        ]
    )


def hostile():
    fields = dict.fromkeys(["promise", "expected", "observed", "source", "log", "rerun"], HOSTILE)
    return report(
        [case(f"suite::{HOSTILE}", outcome="crashed", **fields)],
        binding=Binding(HOSTILE, HOSTILE, []),
        library=LibraryFile(HOSTILE, HOSTILE),
    )
