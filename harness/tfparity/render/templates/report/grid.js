// The grid of ops by dtype. A cell has a mark for each profile, one above the other.

const MARKS = {
  new: ["✕", "new failure"],
  known: ["△", "known failure"],
  absent: ["–", "unsupported or skipped"],
  value: ["≈", "passed, with other values than on cpu"],
  place: ["◐", "passed, with the result in other memory"],
  passed: ["●", "passed"],
  refused: ["○", "refused, as expected"],
  none: ["·", "no case: open the cell to see why"],
};

const gridView = {
  noun: "op",

  rows(matches) {
    const byOp = groupBy(matches, (result) => result.op);
    return [...byOp.keys()].sort().map((op) => byOp.get(op));
  },

  table(rows, state, matches) {
    const used = new Set(matches.map((result) => result.column));
    const columns = data.columns.filter((column) => used.has(column));
    const headings = ["Op", "Device", ...columns].map((name) =>
      element("th", { scope: "col" }, element("span", {}, name)),
    );
    return element(
      "table",
      { class: "op-grid" },
      element("thead", {}, element("tr", {}, headings)),
      element(
        "tbody",
        {},
        rows.map((row) => opRow(row, columns, state)),
      ),
    );
  },
};

function opRow(matches, columns, state) {
  const { op } = matches[0];
  const heading = element(
    "a",
    { href: addressOf({ ...state, view: "", page: "", op }), title: `List the cases of ${op}` },
    op,
  );
  return element(
    "tr",
    { "data-key": op },
    element("th", { scope: "row" }, heading),
    element(
      "td",
      { class: "devices" },
      profiles.map((profile) => element("span", {}, profile)),
    ),
    columns.map((column) => gridCell(op, column, matches, state)),
  );
}

function gridCell(op, column, matches, state) {
  const cell = `${op}/${column}`;
  const all = resultsByCell.get(cell) ?? [];
  const marks = profiles.map((profile) => {
    const own = all.filter((result) => result.device === profile);
    const matching = own.filter((result) => matches.includes(result));
    const mark = markOf(matching.length ? matching : own);
    const why = all.length ? whyNoResult(all[0], profile) : whyNoCase(op, column);
    return {
      mark,
      isMatch: matching.length > 0,
      words: `${profile}: ${own.length ? MARKS[mark][1] : why}`,
    };
  });
  const differs = all.some(
    (result) => result.differs && (!state.differ || matches.some(({ id }) => id === result.id)),
  );
  const title = [
    `${op}, ${column}`,
    ...(all.length ? marks.map(({ words }) => words) : [whyNoCase(op, column)]),
  ].join("\n");
  const spans = marks.map(({ mark, isMatch }) =>
    element("span", { class: `mark-${mark}${isMatch ? " match" : ""}` }, MARKS[mark][0]),
  );
  return element(
    "td",
    { class: classes({ differs }), "data-column": column },
    element("a", { href: addressOf({ ...state, cell }), title, "aria-label": title }, spans),
  );
}

/** The worst among the results, which are those of each mode or each edge. */
function markOf(ofOneCell) {
  const marks = ofOneCell.map((result) => {
    if (result.isFailure) return result.status;
    if (result.outcome !== "passed") return "absent";
    if (result.refused) return "refused";
    return ["value", "place"].includes(result.differs) ? result.differs : "passed";
  });
  return Object.keys(MARKS).find((mark) => marks.includes(mark)) ?? "none";
}

$("#legend").prepend(
  ...Object.entries(MARKS).map(([mark, [sign, words]]) =>
    element("span", {}, element("span", { class: `mark-${mark}` }, sign), ` ${words}`),
  ),
);
