"""Known failures: green today, red on anything new, and a file that repairs itself."""

import shlex
import sys

import pytest
import reports
from hypothesis import given, settings
from hypothesis import strategies as st
from running import ROOT, cases, fake_adapter, run_command

from tfparity.errors import CannotRun
from tfparity.patterns import matcher, matches
from tfparity.results import repair as repairing
from tfparity.results.case import Check
from tfparity.results.known_failures import Entry, read_entries
from tfparity.running.planning import NAMES

FAILS, PASSES = "placement::default_policy", "placement::new_handle"
HOST_ONLY = "tensors::allocated"
BROKEN = fake_adapter("context.policy", "result", '"loud"')
THREE = cases(FAILS, PASSES, HOST_ONLY)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "known.txt"


@pytest.fixture
def run(tfparity, file):
    def run(text, *options):
        if text is not None:
            file.write_bytes(text.encode())
        return tfparity("run", "--known-failures", file.name, *(options or [*BROKEN, *THREE]))

    return run


def repair(tfparity, run):
    """By the command that the run printed."""
    command = run.stdout.partition("To repair the file:\n  $ ")[2].splitlines()[0]
    assert tfparity(*shlex.split(command)[1:]).status == 0


@pytest.mark.parametrize(
    "scope", [FAILS, "placement::default_*", f"{FAILS} device=cpu,gpu library>=2.12,<3"]
)
def test_listed_failure_is_green_and_still_a_failure(run, scope):
    known = run(f"{scope}  # says loud\n")

    [case] = known.not_passed
    assert (known.status, case["outcome"], case["known"]) == (0, "failed", "says loud")
    assert "2 passed, 1 failed; 1 of the failures known" in known.stdout
    assert "Known failure (says loud)" in (known.out / "junit.xml").read_text()


@pytest.mark.parametrize("scope", [f"{FAILS} device=gpu", f"{FAILS} library<2.12"])
def test_entry_for_another_profile_or_version_excuses_nothing(run, scope):
    other = run(f"{scope}  # not here\n")

    assert (other.status, "known" in other.not_passed[0], "repair" in other.stdout) == (
        1,
        False,
        False,
    )


CRASHING = [*fake_adapter("context.policy", "crash"), *THREE]


def test_entry_covers_only_its_outcome_and_repair_upgrades_it(tfparity, run, file):
    red = run(f"# Ours\n{FAILS} device=cpu  # says loud\n", *CRASHING)
    assert (red.status, "known" in red.not_passed[0]) == (1, False)

    repair(tfparity, red)

    assert file.read_text() == f"# Ours\n{FAILS} device=cpu outcome=crashed  # says loud\n"
    assert (run(None, *CRASHING).status, run(None).status) == (0, 1)


def test_flaky_entry_may_pass_fail_or_crash(run):
    entry = f"{FAILS} flaky  # undefined behaviour\n"

    runs = [run(entry, *options) for options in (["--device=cpu", *THREE], [], CRASHING)]

    assert [one.status for one in runs] == [0, 0, 0]
    assert runs[-1].not_passed[0]["flaky"] is True


def test_verb_that_becomes_unsupported_must_be_listed(tfparity, run, file):
    some = ["-k", "eager::"]
    lacking = [*fake_adapter("context.execute", "unsupported", "no ops"), *some]

    red = run("", *lacking)
    assert (red.status, 'errors="1"' in (red.out / "junit.xml").read_text()) == (1, True)
    repair(tfparity, red)
    assert file.read_text() == "verb=context.execute  # no ops\n"
    assert run(None, *lacking).status == 0

    mended = run(None, "--device=cpu", *some)
    assert (mended.status, "verb=context.execute is no longer lacking" in mended.stdout) == (
        1,
        True,
    )


def test_profile_that_the_binding_declines_must_be_listed(tfparity, run, file, compiler):
    _, _, *declining = *fake_adapter("worker.hello", "no_plugins"), "--no-monitor"

    red = run("", *declining, "--case", PASSES)
    assert red.status == 1
    repair(tfparity, red)

    assert file.read_text().startswith("* device=emulated-gpu outcome=unsupported  # ")
    assert run(None, *declining, "--case", PASSES).status == 0


def test_entry_for_a_file_that_pytest_ignores_is_not_stale(file, tmp_path):
    file.write_text("leaks::tensor[*]  # leaks\n")
    options = ["--device=cpu", f"--case={PASSES}", f"--known-failures={file}", f"--out={tmp_path}"]

    run = run_command(
        ROOT,
        sys.executable,
        "-m",
        "pytest",
        "suites",
        "--ignore=suites/test_leaks.py",
        *options,
        out=tmp_path,
    )

    assert (run.status, run.report["selection"].split()[0]) == (0, "--ignore=suites/test_leaks.py")


def test_pattern_of_unsupported_cases_may_not_cover_a_pass(tfparity, run, file):
    lacking = [*fake_adapter("context.policy", "unsupported", "no"), "-k", "placement::de"]

    red = run("placement::de* device=cpu outcome=unsupported  # no policies\n", *lacking)
    assert "covers cases that pass" in red.stdout
    repair(tfparity, red)

    assert file.read_text() == "verb=context.policy  # no policies\n"


def test_repair_leaves_alone_a_file_that_the_run_did_not_use(tfparity, run, tmp_path):
    entry = f"{HOST_ONLY}  # fails in our other binding\n"
    (other := tmp_path / "other/known.txt").parent.mkdir()
    other.write_text(entry)
    assert "now passes" in run(entry).stdout

    tfparity("repair", other, "reports/latest").assert_could_not_run("did not use")
    assert other.read_text() == entry

    tfparity("repair", "--add", other, "reports/latest")
    assert other.read_text().startswith(f"{entry}{FAILS}  # ")


def test_pytest_agrees(file, tmp_path):
    file.write_text(f"{FAILS}  # says loud\n")
    options = [
        *BROKEN,
        *THREE,
        f"--known-failures={file}",
        f"--out={tmp_path}",
        "-pno:cacheprovider",
    ]

    assert run_command(ROOT, sys.executable, "-m", "pytest", "suites", *options).status == 0


def test_repair_drops_stale_entries_and_keeps_all_else(tfparity, run, file):
    kept = [
        "# Our faults\r\n",
        f"{FAILS}\t# still so\r\n",
        "\r\n",
        "tensors::from_array  # left out by --case\r\n",
        "tensors::*  # only one of them was tried\r\n",
        f"{PASSES} device=gpu  # another profile\r\n",
        "accelerators::op_on_the_second_device  # has no case on this profile\r\n",
        f"{HOST_ONLY} library<2.12  # another version\r\n",
        "# The end",
    ]
    stale = [f"{HOST_ONLY}  # now passes\r\n", "tensors::renamed  # is no case\r\n"]

    red = run("".join([*kept[:2], stale[0], *kept[2:5], stale[1], *kept[5:]]))
    assert red.status == 1
    assert f"{HOST_ONLY} now passes" in red.stdout
    assert "tensors::renamed matches no case" in red.stdout
    assert 'errors="1"' in (red.out / "junit.xml").read_text()

    repair(tfparity, red)
    assert file.read_bytes().decode() == "".join(kept)
    assert run(None).status == 0


def test_repair_keeps_an_entry_for_the_profiles_that_were_not_tried(tfparity, run, file):
    repair(tfparity, run(f"{FAILS}  # so\n{PASSES}  # on some device\n"))

    assert (
        file.read_text().splitlines()[1]
        == f"{PASSES} device=gpu,emulated-gpu,plugin  # on some device"
    )
    assert run(None).status == 0


def test_pattern_is_stale_only_when_every_shard_has_passed_it(tfparity, run, tmp_path):
    shards = [f"shard{index}" for index in (1, 2)]
    for index, out in enumerate(shards, 1):
        options = ["--device=cpu", "-k", "tensors::", f"--shard={index}/2", f"--out={out}"]
        assert run("tensors::*  # all mended\n", *options).status == 0

    merged = tfparity("merge", *shards, "--out", "reports/latest")

    assert (merged.status, "tensors::* now passes" in merged.stdout) == (1, True)
    repair(tfparity, merged)
    assert (tmp_path / "known.txt").read_text() == ""


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (
            Check(
                "answer", "", "", "error", "session.run", message="No 'T' in [2] [[{{node n8}}]]"
            ),
            "session.run raises: No 'T' in [2]",
        ),
        (
            Check("value", "1, " * 99 + "2, " * 99, "1, " * 99 + "3", verb="handle.numpy"),
            "handle.numpy gives a wrong answer: expected …1, 1, 1, 1, 1, 2, *…; got …*1, 3",
        ),
    ],
)
def test_added_reason_keeps_what_was_particular_to_the_failure(file, check, reason):
    case = reports.case()
    case.conclude(check)

    repairing.repair(file, reports.report([case]), add=True, names={})

    [entry] = read_entries(file)
    assert matches(reason, entry.reason)


def test_day_one(tfparity, run, file):
    assert tfparity("run", *BROKEN, *THREE).status == 1

    tfparity("repair", "--add", file.name, "reports/latest")

    assert (
        file.read_text()
        == f"{FAILS}  # context.policy gives a wrong answer: expected 'silent'; got 'loud'\n"
    )
    assert run(None).status == 0


@pytest.mark.parametrize(
    "text",
    [
        "a::b[c] device=cpu,gpu library>=2.20,<2.22 # why #1\n",
        "\ufeff  a::b[c]\tdevice = cpu, gpu\tlibrary >= 2.20, < 2.22\t#\twhy  #1  \r\n\r\n",
        "# note\ra::b[c] Library>=2.20,<2.22 DEVICE=CPU,GPU #why #1",
    ],
)
def test_file_as_people_save_it(file, text):
    file.write_bytes(text.encode())

    assert read_entries(file) == [Entry("a::b[c]", ("cpu", "gpu"), ">=2.20,<2.22", "why #1")]


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        (b"a::b", "line 2: the entry has no reason"),
        (b"a::b because", "'because' is neither"),
        (b"a::b device=tpu # why", "no profile called tpu"),
        (b"a::b outcome=segfault # why", "no outcome called segfault"),
        (b"a::b outcome=passed # why", "no outcome called passed"),
        (b"capability=eagre # why", "no capability called eagre"),
        (b"verb=context.run # why", "no verb called context.run"),
        (b"a::b verb=context.execute # why", "one pattern, capability or verb"),
        (b"capability=eager device=cpu # why", "only a library range"),
        (b"a::b flaky sometimes # why", "'sometimes' is neither"),
        (b"a::b library=2 # why", "not a range of versions"),
        (b"a::b device=cpu device=gpu # why", "twice"),
        ("a::b # why".encode("utf-16"), "not UTF-8"),
        pytest.param(b"#" * 2**21, "over the limit", id="large"),
    ],
)
def test_bad_line_is_named(file, line, phrase):
    file.write_bytes(b"# fine\n" + line)

    with pytest.raises(CannotRun, match=phrase):
        read_entries(file, NAMES)


@pytest.mark.parametrize(
    "line",
    [
        "a::flaky[verb=1] device=cpu library>=2.20 outcome=crashed,timeout flaky  # why",
        "capability=error-codes library<2.20  # why",
        "verb=handle.copy_to  # why",
    ],
)
def test_entry_is_written_as_it_was_read(file, line):
    file.write_text(line)

    assert list(map(str, read_entries(file, NAMES))) == [line]


def test_missing_file(run):
    run(None).assert_could_not_run("known.txt cannot be read")


def test_only_the_star_is_special():
    assert matches("a::b[*-int8]", "a::b[eager-Neg-int8]")
    assert not matches("a::b[*-int8]", "a::b[eager-Neg-uint8]")
    assert not matches("a::b[xy]", "a::bx")
    assert not matches("*a" * 30 + "*b", "a" * 200)


@given(st.text("ab*{,}", max_size=7), st.sets(st.text("ab{,}", max_size=4), max_size=30))
@settings(max_examples=300)
def test_quick_search_finds_what_matches(pattern, ids):
    assert matcher(tuple(ids))(pattern) == sorted(one for one in ids if matches(pattern, one))
