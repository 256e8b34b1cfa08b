"""The `plugin` profile, on plugins that have no device."""

import pytest
from running import ROOT, cases, compile_library

NEG = [f"op_grid::op[{mode}-Neg-float32]" for mode in ("eager", "graph")]
SQUARE = [f"op_grid::op[{mode}-Square-float32]" for mode in ("eager", "graph")]
REACHED = "the plugin's kernels"


@pytest.fixture
def plugin(compiler, library, tmp_path):
    def build(*flags, more=""):
        source = (ROOT / "tests/cpu_plugin.c").read_text() + more
        common = [f"-I{ROOT / 'tests'}", f"-I{library.parent / 'include'}", "-DSQUARE_ERROR=1e-4f"]
        built = compile_library(compiler, source, tmp_path / "libcpu.so", *common, *flags)
        return ["--plugin", built, "--device", "plugin"]

    return build


def failed(run):
    return [case["id"] for case in run.not_passed]


def test_its_kernels_are_held_to_what_the_cpu_does(tfparity, plugin):
    refusal = "op_grid::other_dtypes[eager-Neg]"

    run = tfparity("run", *plugin("-DKERNELS"), *cases(*NEG, *SQUARE, refusal))

    assert (run.status, len(run.outcomes), failed(run)) == (1, 5, SQUARE)
    assert "no device, so its work is tested on CPU:0" in run.report["devices"][0]["description"]
    assert REACHED in run.report["instruments"]
    assert "op_kernel.cc" not in str(run.not_passed)


def test_report_says_which_of_its_ops_were_reached(tfparity, plugin):
    options = plugin("-DKERNELS")

    one = tfparity("run", *options, *cases(*NEG)).report["left_out"][REACHED]
    none = tfparity("run", *options, "-k", "op_grid and Abs-float32").report["left_out"][REACHED]
    divided = tfparity("run", *options, *cases(*NEG), "-n2").report["left_out"][REACHED]

    assert divided == "Only an undivided run counts them."
    assert one == "The cases reached 1 of its 2 ops: Neg."
    assert none == "The cases reached 0 of its 2 ops."


def test_its_optimizer_sees_every_graph(tfparity, plugin):
    run = tfparity("run", *plugin("-DOPTIMIZER"), *cases(*NEG, *SQUARE))

    assert (run.status, failed(run)) == (1, NEG[1:])


@pytest.mark.parametrize(("env", "status"), [({}, 1), ({"TF_ENABLE_ZENDNN_OPTS": "0"}, 0)])
def test_zendnn_is_switched_on_unless_the_user_says(tfparity, plugin, env, status):
    run = tfparity("run", *plugin("-DOPTIMIZER", "-DZENDNN"), *cases(*NEG), env=env)

    assert run.status == status
    assert f"TF_ENABLE_ZENDNN_OPTS={status}" in run.report["devices"][0]["description"]


def test_one_that_links_to_the_python_package_loads(tfparity, plugin, compiler, library, tmp_path):
    name = "_pywrap_tensorflow_internal.so"
    pythons = compile_library(compiler, "", tmp_path / name, f"-Wl,-soname,{name}")
    options = plugin("-DKERNELS", "-Wl,--no-as-needed", pythons)
    pythons.unlink()

    run = tfparity("run", *options, *cases(*NEG, *SQUARE))

    assert (run.status, failed(run)) == (1, SQUARE)


SILENT_DEVICE = """
#undef DEVICE_TYPE
#define DEVICE_TYPE "XPU"
#include <stdio.h>
#define SE_InitPlugin with_devices
#include "emulated_gpu.c"
#undef SE_InitPlugin
static void none(const SP_Platform *platform, int *count, TF_Status *status) {
  fputs("no XPU driver\\n", stderr);
  *count = 0;
}
void SE_InitPlugin(SE_PlatformRegistrationParams *params, TF_Status *status) {
  with_devices(params, status);
  params->platform_fns->get_device_count = none;
}
"""


@pytest.mark.parametrize(
    ("flags", "more", "phrases"),
    [
        ([], "", ["no kernel or graph optimizer for the CPU."]),
        (["-DKERNELS", "-DOPTIMIZER", '-DDEVICE_TYPE="GPU"'], "", ["its kernels are for GPU"]),
        (["-DKERNELS"], SILENT_DEVICE, ["any device of the plugin's", "| no XPU driver"]),
        ([], "void TF_Future(); void f() { TF_Future(); }", ["the release of TensorFlow"]),
        ([], "__attribute__((constructor)) void f() { abort(); }", ["SIGABRT", "Python binding"]),
    ],
    ids=["nothing", "for another device", "no driver", "another release", "a crash"],
)
def test_one_that_leaves_nothing_to_test(tfparity, plugin, flags, more, phrases):
    options = plugin(*flags, f"-I{ROOT / 'fixtures'}", more=more)

    tfparity("run", *options, *cases(*NEG)).assert_could_not_run(*phrases)


def test_one_for_macos(tfparity, tmp_path):
    (tmp_path / "libmetal.dylib").write_bytes(b"\xcf\xfa\xed\xfe".ljust(4096, b"\0"))

    tfparity("doctor", "--plugin", "libmetal.dylib").assert_could_not_run("built for macOS")
