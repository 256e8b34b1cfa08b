"""What the sweep of wrappers covers, and how its results are shown and listed."""

import itertools
from collections import defaultdict

import pytest
import reports

from tfparity.machine.registry import Registry
from tfparity.patterns import matches
from tfparity.render import html, markdown
from tfparity.render import matrix as site
from tfparity.results import matrix, wrappers
from tfparity.results.case import Check
from tfparity.results.known_failures import read_entries
from tfparity.results.repair import repair
from tfparity.suites.wrapper_calls import calls_of, public_ops, rows_of_ops, value_of, why_not_swept


@pytest.fixture(scope="module")
def ops(tf):
    return {op.name: op for op in public_ops(Registry.parse(tf.op_list(), b""))}


@pytest.mark.parametrize(("mode", "least"), [("graph", 1500), ("eager", 1400)])
def test_every_op_is_swept_or_has_a_reason(default_run, ops, mode, least):
    passed = {id_ for (id_, _), outcome in default_run.outcomes.items() if outcome == "passed"}
    swept = {name for name in ops if f"wrappers::{mode}[{name}-defaults]" in passed}

    assert ops.keys() - swept == {name for name, op in ops.items() if why_not_swept(op, mode)}
    assert len(swept) >= least


def test_table_names_only_ops_and_gives_reasons(ops):
    assert rows_of_ops().keys() <= ops.keys()
    assert all(row["why"] for rows in rows_of_ops().values() for row in rows)


def test_every_attribute_leaves_its_default_and_any_swap_would_show(ops):
    unchanged, alike = [], []
    for op in ops.values():
        calls, of_kind = calls_of(op, changes=True), defaultdict(list)
        for attr in op.attr:
            if len(value_of(attr.allowed_values)) == 1:
                continue
            values = [repr(call.values[attr.name]) for call in calls]
            if attr.HasField("default_value") and {*values} == {repr(value_of(attr.default_value))}:
                unchanged.append(f"{op.name}.{attr.name}")
            if attr.name not in calls[0].inferred:
                of_kind[attr.type].append((attr.name, values))
        for (a, first), (b, second) in itertools.chain.from_iterable(
            itertools.combinations(attrs, 2) for attrs in of_kind.values()
        ):
            alike += [f"{op.name}.{a}/{b}"] * (first == second)

    assert (unchanged, alike) == (["XlaCallModule.function_list"], [])


@pytest.mark.parametrize("op", ["Const", "HostConst"])
def test_constant_is_given_the_dtype_of_its_value(ops, op):
    [call] = calls_of(ops[op], changes=False)

    assert call.given["dtype"] == call.given["value"].dtype.name


def swept(mode, op, outcome="passed", **lack):
    checks = [Check("feature", "", "none", "unsupported", **lack)] if lack else []
    id_ = f"wrappers::{mode}[{op}-defaults]"
    return reports.case(id_, outcome=outcome, capability="wrappers", checks=checks)


def lacking(mode, op):
    return swept(mode, op, "unsupported", verb="graph.call" if mode == "graph" else "context.call")


def test_share_counts_the_wrappers_that_were_called(open_page, tmp_path):
    graph = [swept("graph", "A"), swept("graph", "B", "failed"), lacking("graph", "C")]
    eager = [swept("eager", "A", "unsupported", capability="eager")]
    report = reports.report([*graph, swept("graph", "D", "skipped"), *eager])
    (tmp_path / "report.html").write_text(html.render(report))
    (tmp_path / "index.html").write_bytes(site.site(matrix.columns([report]))["index.html"])
    share = "graph: 2 of 3 ops (66%)"

    assert wrappers.shares(report.cases) == {"graph": (2, 3)}
    assert f"- Wrappers: `{share}`" in markdown.render(report)
    assert open_page(tmp_path / "index.html").get_by_title(share).inner_text() == "graph 66%"
    page = open_page(tmp_path / "report.html")
    assert share in page.text_content("#about")


@pytest.mark.parametrize(
    ("id_", "expected"),
    [("s::a[Ab-x]", True), ("s::a[Cde-x]", True), ("s::a[Abc-x]", False), ("s::a[-x]", False)],
)
def test_pattern_with_a_choice(id_, expected):
    assert matches("s::*[{Ab,Cd*}-*]", id_) == expected
    assert matches("s::a[{Ab,Cde}-x]", id_) == expected


def test_repair_keeps_the_adapters_reasons(tmp_path):
    said = {op: f"no wrapper of {op}" for op in ("RiscAbs", "RiscAdd", "RiscCos")}
    results = [swept("graph", "Neg")]
    for op, reason in (said | {"RiscPad": "it takes other inputs"}).items():
        results.append(lacking("graph", op))
        results[-1].observed = reason
    report = reports.report(results, answered_verbs=["graph.call"])

    repair(tmp_path / "known.txt", report, add=True, names={})

    assert {entry.pattern: entry.reason for entry in read_entries(tmp_path / "known.txt")} == {
        "wrappers::*[{RiscAbs,RiscAdd,RiscCos}-*]": "no wrapper of OP",
        "wrappers::*[RiscPad-*]": "it takes other inputs",
    }


def test_missing_wrappers_take_few_lines_that_cover_no_pass(ops, tmp_path):
    absent = {name for n, name in enumerate(ops) if n % 7 == 0 or name.startswith("Risc")}
    results = [
        (lacking if name in absent or (mode, name) == ("eager", "Neg") else swept)(mode, name)
        for mode in ("graph", "eager")
        for name in ops
    ]
    report = reports.report(results, answered_verbs=["graph.call", "context.call"])

    repair(tmp_path / "known.txt", report, add=True, names={})

    entries = read_entries(tmp_path / "known.txt")
    assert len(entries) < 30 < 250 < len(absent)
    assert any("Risc*" in entry.pattern for entry in entries)
    for case in results:
        assert any(e.is_about(case, "2.22.1") for e in entries) == (case.outcome != "passed")
