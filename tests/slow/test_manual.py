"""The manual's examples work, and its links lead somewhere.

A test claims an example by calling `example`, and one that no test claims is a failure. Commands
run on stand-ins for the reader's own files, and are narrowed to a few cases.
"""

import json
import os
import re
import shlex
import shutil
import sys
import tomllib

import manual
import msgspec
import numpy as np
import pytest
import typer
from manual import Place, assert_shows
from running import ROOT, TFPARITY, compile_library, run_cases, run_command
from timings import runs_taking
from watching import stand_in

from tfparity.cli.commands import application
from tfparity.machine.library import find_headers
from tfparity.settings import OPTIONS
from tfparity.suites.op_values import OPS
from tfparity.suites.op_values.entry import Op

# These would take too long. Their `tfparity` commands are still parsed, and their cases looked up.
NOT_RUN = {
    Place("README", "", "sh", 0): "test_install.py installs and runs",
    Place("README", "", "sh", 1): ".ci/run has this line",
    Place("development", "", "sh"): ".ci/run does the same",
    Place("vendors", "Plugins from PyPI", "sh"): "it downloads a plugin and a TensorFlow",
    Place("running", "", "sh"): "it needs a GPU",
    Place("libraries", "", "sh"): "test_archives.py has stand-ins for such archives",
    Place("audit", "", "sh"): "test_audit.py has stand-ins for such files",
    Place("watch", "", "sh"): "test_watch_bindings.py watches real programs in these ways",
    Place("adapters", "", "sh"): "test_adapters.py has doctor and run on the example adapter",
    Place("cases", "", "sh"): "it only selects cases",
    Place("wrappers", "", "sh"): "it only selects cases",
    Place("benchmarks", "", "sh"): "test_bench_gate.py runs the gate",
    Place("benchmarks", "One side alone", "sh"): "test_bench.py saves and compares",
    Place("reports", "Links", ""): "test_html.py opens such addresses",
    Place("ci", "Scaling out", "sh"): "test_scale_out.py merges shards",
}
CLAIMED = set()
FEW_CASES = "--device cpu -k tensors::"
EXAMPLE_ADAPTER = f"exec {sys.executable} {ROOT}/harness/adapters/example/adapter.py"


def example(*place):
    """Call it on import, so that it counts whichever tests are selected."""
    CLAIMED.add(Place(*place))
    return manual.examples()[Place(*place)]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def write_script(path, line):
    write(path, f"#!/bin/sh\n{line}\n").chmod(0o755)


@pytest.fixture
def follow(tmp_path):
    """Runs each line in a shell. `narrowing` gives further options, by tfparity's command."""
    write_script(tmp_path / "my-adapter", EXAMPLE_ADAPTER)
    path = os.pathsep.join([str(tmp_path / "bin"), str(TFPARITY.parent), os.environ["PATH"]])

    def follow(script, env=None, **narrowing):
        lines = [line.partition(" #")[0] for line in script.splitlines()]
        lines = [f"{line} {narrowing.get(line.split()[1], '')} < /dev/null" for line in lines]
        env = {"PATH": path, **(env or {})}
        return [run_command(tmp_path, "sh", "-c", line, env=env) for line in lines]

    return follow


def assert_statuses(finished, *statuses):
    assert [one.status for one in finished] == [*statuses], [f.stdout + f.stderr for f in finished]


def test_every_example_is_claimed():
    assert set(manual.examples()) == CLAIMED | set(NOT_RUN)


@pytest.mark.parametrize(
    "page", manual.PAGES + manual.OTHER_PAGES, ids=lambda page: str(page.relative_to(ROOT))
)
def test_links(page):
    for link in manual.links(page):
        if not link.startswith("https://"):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in manual.anchors(target), link


def command_lines():
    """The words after each `tfparity` in a block of commands."""
    blocks = [
        text for place, text in manual.examples().items() if place.language in ("sh", "console")
    ]
    found = re.findall(r"(?:^|^\$ |bin/)tfparity (.*)", "".join(blocks), re.M)
    return [shlex.split(line, comments=True) for line in dict.fromkeys(found)]


@pytest.fixture(scope="module")
def commands():
    return typer.main.get_command(application()).commands


def options_of(command):
    return {flag for parameter in command.params for flag in parameter.opts}


@pytest.mark.parametrize("words", command_lines(), ids=" ".join)
def test_command_line_is_understood(commands, words):
    name, *arguments = words
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments

    given = commands[name].make_context(name, list(arguments)).params

    flags = {word.partition("=")[0] for word in own if re.match("-(?!-benchmark-)", word)}
    assert flags <= options_of(commands[name])
    for key, value in given.items():
        if key in OPTIONS and isinstance(value, str):
            OPTIONS[key].value_of(value)


def test_commands_in_sentences_exist(commands):
    spans = [code.split() for page in manual.PAGES for code in manual.inline_code(page)]
    mentions = [words[1:] for words in spans if words[0] == "tfparity" and words[1:]]

    assert mentions
    for name, *arguments in mentions:
        flags = {word for word in arguments if re.match(r"--?\w", word)}
        assert flags <= options_of(commands[name]), name


def test_readme_has_the_command_that_ci_runs():
    assert manual.examples()["README", "", "sh", 1].strip() in (ROOT / ".ci/run").read_text()


A_RUN = example("README", "What a run looks like", "console")


def test_what_a_run_looks_like(follow):
    command, _, output = A_RUN.removeprefix("$ ").partition("\n")

    [run] = follow(command, run="--timeout 120")

    assert run.status == 1
    assert_shows(output.replace("2.22.1", run.report["library"]["version"]), run.stdout)


WAYS_IN = example("README", "Testing your binding", "sh")
WRONG_WIDTH = example("audit", "", "")
MISSING_SYMBOL = example("audit", "Compiled bindings and plugins", "")
LATE_USE, ITS_FINDING = example("watch", "", "c"), example("watch", "", "text")


def test_ways_in_find_what_their_pages_show(follow, tmp_path, compiler, library):
    line, declaration = re.search(r":(\d+)\n.*\n  binding (.*)", WRONG_WIDTH).groups()
    source = "class SafeEagerTensorHandle : SafeHandle {} class SafeStatusHandle : SafeHandle {}"
    source += "\n" * (int(line) - 1)
    source += f'class C {{ [DllImport("tensorflow")] static extern {declaration}; }}'
    write(tmp_path / "src/Eager/c_api.eager.cs", source)
    [symbol] = re.findall(r"_ZN\w+", MISSING_SYMBOL)
    importer = f"void {symbol}(void); void f(void) {{ {symbol}(); }}"
    compile_library(compiler, importer, tmp_path / "src/libjnitensorflow.so")
    write(tmp_path / "example.c", LATE_USE)
    build = ["-g", f"-I{find_headers(library)}", "example.c", stand_in(compiler, tmp_path)]
    assert_statuses([run_command(tmp_path, compiler, *build, "-o", "example")], 0)
    write_script(tmp_path / "bin/go", "exec ./example")

    audit, watch, run = follow(WAYS_IN, run=FEW_CASES)

    assert_statuses([audit, watch, run], 1, 1, 0)
    assert_shows(WRONG_WIDTH, audit.stdout)
    assert_shows(MISSING_SYMBOL, audit.stdout)
    assert_shows(ITS_FINDING, watch.stderr)


ACCEPTED_FINDINGS = example("audit", "Accepting findings", "")


def test_accepted_findings(tfparity, tmp_path):
    write(tmp_path / "known.txt", ACCEPTED_FINDINGS)
    source = 'class C { [DllImport("tensorflow")] static extern void TFE_TapeSetNew(); }'
    write(tmp_path / "C.cs", source)

    audit = tfparity("audit", "C.cs", "--known-failures=known.txt", "--json")

    assert [found["known"] for found in json.loads(audit.stdout)["findings"]] == ["never called"]


REFERENCE = example("reference", "", "python")


def test_reference_binding(library):
    program = REFERENCE.replace("/usr/local/lib/libtensorflow.so", str(library))

    shown = run_command(ROOT, sys.executable, "-c", program)

    assert shown.stdout.splitlines() == re.findall(r"print\(.*# (.*)", REFERENCE) != []


CASE = example("cases", "Writing a case", "python")
TRANSCRIPT = example("adapters", "The conversation", "transcript")


def test_case_passes_and_has_the_conversation(tmp_path):
    def messages(lines):
        """Without what differs from one machine or release to the next."""
        return [re.sub(r'"(library|\w*version|pid)":[^,}]+', "", line) for line in lines]

    recorder = f"tee requests | {shlex.quote(str(TFPARITY))} serve | tee replies"

    run = run_cases(tmp_path, CASE, f"--adapter={shlex.join(['sh', '-c', recorder])}")

    assert (run.status, [*run.outcomes.values()]) == (0, ["passed"])
    for mark, file in ((">", "requests"), ("<", "replies")):
        real = filter(None, (tmp_path / file).read_text().splitlines())
        assert messages(re.findall(f"^{mark} (.*)", TRANSCRIPT, re.M)) == messages(real)


ENTRY, ONE_OP = example("ops", "Adding an op", "python"), example("ops", "", "sh")


def test_entry_is_the_suites_own_and_passes(follow):
    def contents(op):
        uses = [op.use(t, edge) for t in op.dtypes.split() for edge in ("", *op.edges(t))]
        return op._replace(inputs=[np.array(use.inputs).tobytes() for use in uses])

    entry = eval(ENTRY, {"Op": Op, "np": np})

    assert contents(entry) == contents(OPS[entry.name])
    assert_statuses(follow(ONE_OP, run="--device cpu"), 0)


RUST_NAMES = {"ops::add_n", "ops::concat_v2"}  # these only look like ids
KNOWN_FAILURES = [
    example("ci", "Known failures", "known-failures"),
    example("wrappers", "Ops with no wrapper", "known-failures"),
]


def test_known_failures_are_read_and_every_case_that_is_named_exists(tfparity, tmp_path):
    spans = [code for page in manual.PAGES for code in manual.inline_code(page)]
    suites = "|".join(path.stem.removeprefix("test_") for path in ROOT.glob("suites/test_*.py"))
    words = [*spans, *(word for words in command_lines() for word in words)]
    named = {word for word in words if re.fullmatch(rf"({suites})::(\w+(\[[^…]+\])?)?", word)}
    patterns = [
        name.replace("MODE[OP", "*[Conv2D") if name.endswith("]") else f"{name}*"
        for name in named - RUST_NAMES
    ]
    lines = [*KNOWN_FAILURES, *(f"{pattern}  # named\n" for pattern in patterns)]
    write(tmp_path / "known.txt", "".join(lines))

    run = tfparity("run", "--device=cpu", "--case=tensors::allocated", "--known-failures=known.txt")

    entries = run.report["known_failures"]["entries"]
    assert len(entries) == "".join(lines).count("\n") > 20
    assert [listed["entry"] for listed in entries if not listed["matches_a_case"]] == []


DAY_ONE, DIFF = example("ci", "", "sh"), example("ci", "Comparing two runs", "sh")
MATRIX = example("ci", "A matrix for your users", "sh")
ACTION = example("ci", "The GitHub Action", "yaml")


def test_gating_ci(follow, tmp_path):
    assert_statuses(follow(DAY_ONE, run=FEW_CASES), 0, 0, 0)
    assert "capability=" in (tmp_path / "known-failures.txt").read_text()

    shutil.copytree(tmp_path / "reports/latest", tmp_path / "reports/before")
    assert_statuses(follow(DIFF + MATRIX), 0, 0, 0)


def test_action_runs_the_last_command_of_day_one():
    [(name, arguments)] = re.findall(r"^    (\w+): (.*)", ACTION, re.M)

    assert f"\n  {name}:\n" in (ROOT / "action.yml").read_text()
    assert DAY_ONE.endswith(f"tfparity run {arguments}\n")


HISTORY = example("benchmarks", "The history", "sh")
A_CHANGE = example("benchmarks", "The history", "text")


def test_history(follow, tmp_path):
    for n, result in enumerate(runs_taking(eager_add=[4.05e-6] * 9 + [4.89e-6] * 3)):
        write(tmp_path / f"saved/{n}/bench.json", msgspec.json.encode(result).decode())

    [history] = follow(HISTORY)

    assert_statuses([history], 0)
    assert_shows(A_CHANGE, history.stdout)


MANIFEST = example("adapters", "The manifest", "toml")


def test_manifest(follow, tmp_path):
    write(tmp_path / "mine/adapter.toml", MANIFEST)
    build = "mkdir -p target/debug && cp ../my-adapter target/debug"
    write_script(tmp_path / "bin/cargo", build)

    assert_statuses(follow("tfparity doctor --adapter mine --device cpu"), 0)


ENTRY_POINT = example("adapters", "Python bindings", "toml")
PYTHON_BINDING = example("adapters", "Python bindings", "sh")


def test_python_binding_is_served(follow, tmp_path):
    """test_adapters.py has a run of such a binding."""
    [(group, entries)] = tomllib.loads(ENTRY_POINT)["project"]["entry-points"].items()
    [(name, target)] = entries.items()
    module, adapter = target.split(":")
    site = tmp_path / "site"
    write(site / "mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    write(site / "mine-1.dist-info/entry_points.txt", f"[{group}]\n{name} = {target}\n")
    source = f"from tfparity.worker.reference_adapter import ReferenceAdapter as {adapter}"
    write(site / f"{module.replace('.', '/')}.py", source)
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))

    assert_statuses(follow(PYTHON_BINDING.splitlines()[-1], {"PYTHONPATH": path}), 0)


PLUGIN, EXPECTATIONS = example("vendors", "", "sh"), example("vendors", "Expectations", "toml")


def test_vendors_expectations(follow, tmp_path, vendors_plugin):
    """The stand-in has no kernel for AddV2, which the expectations promise."""
    shutil.copy(vendors_plugin("0"), tmp_path / "libmy_device.so")
    write(tmp_path / "expected.toml", EXPECTATIONS)

    [run] = follow(PLUGIN, run="--device plugin --case 'op_grid::op[eager-AddV2-float32]'")

    assert_statuses([run], 1)
    assert [*run.outcomes.values()] == ["failed"]
