"""The GitHub Action's shell steps, started as a runner starts them, and the recipes that use it."""

import re
import sys
import textwrap
from pathlib import Path

import pytest
from running import ROOT, run_command

ACTION = (ROOT / "action.yml").read_text()
DEFAULTS = dict(
    re.findall(r'^  (\w+):\n    description: .*\n    default: "?(.*?)"?$', ACTION, re.M)
)
RECIPES = sorted((ROOT / "docs/ci").glob("github*.yml"))
ONE_TEST = "--device cpu -k 'missing_op_library and code'"
# It makes environments whose Python only notes what it is asked.
PYTHON = """#!/bin/sh
mkdir "$3/{bin}"
printf '#!/bin/sh\\nprintf "%%s\\\\n" "$@" > asked\\n' > "$3/{bin}/python"
chmod +x "$3/{bin}/python"
"""


@pytest.fixture
def step(tmp_path, program):
    def run_step(name, **inputs):
        [text] = [part for part in ACTION.split("\n    - ") if part.startswith(f"id: {name}\n")]
        values = {f"inputs.{key}": value for key, value in (DEFAULTS | inputs).items()}
        values["steps.install.outputs.bin"] = str(Path(sys.executable).parent)
        env = {key: values[of] for key, of in re.findall(r"(\w+): \$\{\{ (\S+) \}\}", text)}
        env |= {
            "GITHUB_ACTION_PATH": "/the action",
            "GITHUB_OUTPUT": str(tmp_path / "outputs"),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "page"),
            "RUNNER_TEMP": str(tmp_path),
        }
        script = textwrap.dedent(text.partition("run: |\n")[2])
        assert "${{" not in script
        shell = [program("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
        return run_command(tmp_path, *shell, env=env, out=values["inputs.out"])

    return run_step


@pytest.mark.parametrize(
    ("folder", "extras", "wanted"),
    [("bin", "cpu,audit", "/the action[cpu,audit]"), ("Scripts", "", "/the action")],
)
def test_it_installs_its_own_version(step, tmp_path, folder, extras, wanted):
    (python := tmp_path / "a python").write_text(PYTHON.format(bin=folder))
    python.chmod(0o755)

    done = step("install", python=str(python), extras=extras, packages=".\nnumpy<3")

    *_, packages, itself = (tmp_path / "asked").read_text().splitlines()
    assert (done.status, itself, Path(packages).read_text()) == (0, wanted, ".\nnumpy<3\n")
    assert (tmp_path / "outputs").read_text() == f"bin={Path(packages).with_name(folder)}\n"


def test_green_run_is_summarized(step, tmp_path):
    run = step("tfparity", arguments=ONE_TEST.replace(" -k", "\n-k"), out="my results")

    assert (run.status, set(run.outcomes.values())) == (0, {"passed"})
    assert step("summary", out="my results").status == 0
    assert (tmp_path / "page").read_text() == (run.out / "summary.md").read_text()


def test_no_shell_reads_the_arguments_and_a_red_run_is_summarized(step, tmp_path):
    run = step("tfparity", arguments="--library '$(touch expanded)'")

    run.assert_could_not_run("$(touch expanded) does not exist")
    assert not (tmp_path / "expanded").exists()
    assert step("summary").status == 0
    assert "does not exist" in (tmp_path / "page").read_text()


def test_a_run_that_is_not_as_expected_fails_the_step(step, tmp_path):
    (tmp_path / "known.txt").write_text("no_such::case  # so the entry is stale\n")

    assert step("tfparity", arguments=f"{ONE_TEST} --known-failures known.txt").status == 1


def test_unclosed_quote_is_one_message(step):
    run = step("tfparity", arguments="-k 'open")

    assert (run.status, run.stderr.count("\n"), "No closing quotation" in run.stderr) == (
        2,
        1,
        True,
    )
    assert step("summary").status == 0


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.name)
def test_recipe_gives_inputs_that_exist_and_needs_nothing_that_a_fork_lacks(recipe):
    before, _, after = recipe.read_text().partition("uses: OWNER/tfparity@COMMIT")

    assert set() < set(re.findall(r"^ {10}(\w+):", after, re.M)) <= DEFAULTS.keys()
    assert not re.search(r"\b(vars|secrets)\.", before + after)
    assert ("--device gpu" in after) == bool(re.search(r"runs-on: .*\bgpu\b", before))
