"""The Rust and Go adapters: built, run against their known failures, and linted."""

import shlex

import pytest
from running import ROOT, run_command

from tfparity.machine.prefix import prefix_environment

ADAPTERS = ROOT / "harness/adapters"
# language: (the command that runs the adapter, its linters, which must print nothing)
LANGUAGES = {
    "rust": (
        ["cargo", "run", "-q", "--manifest-path", str(ADAPTERS / "rust/Cargo.toml")],
        ["cargo fmt --check", "cargo clippy -q -- -D warnings"],
    ),
    "go": (["go", "run", "-C", str(ADAPTERS / "go"), "."], ["gofmt -l .", "go vet ./..."]),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_adapter(tfparity, program, compiler, library, language):
    """One test for each, so that two processes never build one adapter."""
    command, linters = LANGUAGES[language]
    program(command[0])
    folder = ADAPTERS / language
    options = ["--adapter", shlex.join(command), "--timeout=120"]

    doctor = tfparity("doctor", *options, "--device=cpu")
    run = tfparity("run", *options, "--known-failures", folder / "known-failures.txt")

    assert (doctor.status, run.status) == (0, 0), doctor.stdout + doctor.stderr + run.stdout
    assert "failed" in run.outcomes.values()
    assert [device["profile"] for device in run.report["devices"]] == ["cpu", "emulated-gpu"]
    assert list(run.outcomes.values()).count("passed") > 1000
    is_collected_early = run.outcomes["temporaries::tensor_is_read[numbers]", "cpu"] in (
        "failed",
        "crashed",
    )
    assert is_collected_early == (language == "go")  # graft's Tensor.Value
    for linter in linters:
        linted = run_command(folder, *linter.split(), env=prefix_environment(library))
        assert (linted.status, linted.stdout) == (0, ""), linted.stderr
