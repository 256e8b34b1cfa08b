"""The `plugin` profile, on a device of a type that TensorFlow does not know."""

import pytest
from running import compile_library

SQUARES = ["--device", "plugin", "-k", "op_grid and Square-float32"]


@pytest.fixture(scope="module")
def sloppy(vendors_plugin):
    return vendors_plugin("1e-4f")


@pytest.fixture
def stating(tmp_path, sloppy):
    def stating(text):
        (tmp_path / "expected.toml").write_text(text)
        return ["--plugin", sloppy, "--expectations", "expected.toml"]

    return stating


def test_kernel_that_it_has_must_match_numpy(tfparity, sloppy):
    run = tfparity("run", "--plugin", sloppy, *SQUARES)

    assert list(run.outcomes.values()) == ["failed", "failed"]
    assert f"--plugin {sloppy} --device plugin" in run.not_passed[0]["rerun"]


def test_known_failures_of_a_vendors_device_name_it(tfparity, sloppy, tmp_path):
    tfparity("run", "--plugin", sloppy, *SQUARES)
    tfparity("repair", "--add", "known.txt", "reports/latest")

    on_cpu = tfparity("run", *SQUARES[2:], "--known-failures=known.txt")

    assert (tmp_path / "known.txt").read_text().count(" device=plugin  # ") == 2
    assert on_cpu.status == 0


@pytest.mark.parametrize(
    ("tolerances", "status"),
    [
        ("float32 = 1e-3", 0),
        ("Square.float32 = 1e-3", 0),
        ("float32 = 1e-3\nSquare.float32 = 1e-5", 1),
    ],
)
def test_stated_tolerance(tfparity, stating, tolerances, status):
    assert tfparity("run", *stating(f"[tolerances]\n{tolerances}"), *SQUARES).status == status


def test_stated_placement_is_held_to(tfparity, stating):
    text = """\ufeff[placement]\r
        "op_grid::op[*-Neg-*]" = "XPU:0"\r
        "op_grid::op[*-Neg-float16]" = "refused"\r
        "placement::identity[float32]" = "CPU:0"\r
    """
    cases = [f"op_grid::op[eager-Neg-{dtype}]" for dtype in ("float32", "float64", "float16")]
    selection = [f"--case={case}" for case in (*cases, "placement::identity[float32]")]

    run = tfparity("run", *stating(text), "--device", "plugin", *selection)

    assert [case["id"] for case in run.not_passed] == [cases[1], "placement::identity[float32]"]
    assert sorted(run.outcomes.values()) == ["failed", "failed", "passed", "passed"]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("[placement", "not an expectations file"),
        ("[tolerance]", "unknown field `tolerance`"),
        ("[tolerances]\nfloat32 = -1", "not an expectations file"),
        ("[tolerances]\nfloat23 = 0.1", "name float23"),
        ('[placement]\n"op_grid::op[*-Negate-*]" = "XPU:0"', "which no case has"),
        pytest.param("#" * 2**21, "over the limit of 1 MiB", id="large"),
    ],
)
def test_bad_expectations(tfparity, stating, text, phrase):
    tfparity("run", *stating(text), "--device", "plugin").assert_could_not_run(phrase)


def test_bad_plugins(tfparity, compiler, tmp_path):
    no_device = compile_library(compiler, "int nothing;", tmp_path / "libnothing.so")

    tfparity("run", "--plugin", "nowhere.so").assert_could_not_run("cannot be read")
    tfparity("run", "--plugin", __file__).assert_could_not_run("invalid ELF header")
    tfparity("run", "--plugin", no_device).assert_could_not_run(
        "registers no device, and no kernel or graph optimizer", "tensorflow-plugins"
    )
    tfparity("run", "--device", "plugin").assert_could_not_run("--plugin")
