"""What comes before the cases of the `gpu` profile, with stand-ins for CUDA and the card."""

import os
import shutil

import pytest
from running import ROOT, cases, compile_library

from tfparity import system

NEG = cases("op_grid::op[eager-Neg-float32]")


@pytest.fixture
def site(compiler, library, tmp_path):
    """Packages as pip lays them out."""
    site = tmp_path / "site packages"
    for folder in ("tensorflow", "nvidia/cusolver/lib", "nvidia/cuda_nvcc/nvvm/libdevice"):
        (site / folder).mkdir(parents=True)
    compile_library(compiler, "", site / "nvidia/cusolver/lib/libcusolver.so.0")
    build = site / "tensorflow/libtensorflow.so"
    folders = [ROOT / "tests", ROOT / "fixtures", library.parent / "include"]
    flags = [*(f"-I{folder}" for folder in folders), "-DSQUARE_ERROR=0", f'-DITSELF="{build}"']
    link = ["-Wl,--no-as-needed", library, f"-Wl,-rpath,{library.parent}"]
    link += library.parent.glob("libtensorflow_framework.so*")
    source = (ROOT / "tests/gpu_build.c").read_text()
    compile_library(compiler, source, build, *flags, *link)
    return site


@pytest.fixture
def with_card(tmp_path):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: NVIDIA H100 (UUID: GPU-0)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    return {"PATH": f"{tmp_path}:{os.environ['PATH']}"}


def test_pips_cuda_is_found_and_whole_kernels_are_kept_for_the_next_run(tfparity, site):
    options = ["run", "--library", site, "--device", "gpu", "--no-monitor", *NEG]

    first = tfparity(*options)
    assert first.status == 0, first.stdout + first.stderr
    assert "the driver compiles" in first.report["left_out"]["ptxas"]
    assert tfparity(*options, env={"IS_SECOND_RUN": "1"}).status == 0  # it would fail to compile


@pytest.mark.parametrize(
    ("package", "phrases"),
    [
        ("cusolver", ["has an NVIDIA GPU", "| Could not load dynamic library 'libcusolver"]),
        ("cuda_nvcc", ["cannot compile", "JIT compilation failed", "| error: libdevice not found"]),
    ],
)
def test_default_run_does_not_go_without_a_broken_gpu(tfparity, site, with_card, package, phrases):
    shutil.rmtree(site / "nvidia" / package)

    run = tfparity("run", "--library", site, *NEG, env=with_card)

    run.assert_could_not_run(*phrases, "and-cuda", "--device cpu")


def test_gpu_that_the_user_hides_is_left_out(tfparity, site, with_card):
    run = tfparity("run", "--library", site, *NEG, env={**with_card, "CUDA_VISIBLE_DEVICES": "-1"})

    assert (run.status, "hides every GPU" in run.report["left_out"]["gpu"]) == (0, True)


@pytest.mark.skipif(system.has_nvidia_gpu(), reason="needs a machine without a GPU")
def test_without_a_card_it_is_left_out_with_the_cause(tfparity, site):
    shutil.rmtree(site / "nvidia/cusolver")

    run = tfparity("run", "--library", site, *NEG)

    assert (run.status, "libcusolver" in run.report["left_out"]["gpu"]) == (0, True)
