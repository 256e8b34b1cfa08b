// The table of cases: a row for each case, and a column for each profile.

const CHECKS_IN_A_CELL = 2;

const casesView = {
  noun: "case",

  /** New failures come first, then known ones. In each part, cases that differ between devices lead. */
  rows(matches) {
    const groups = [...groupBy(matches, (result) => result.id).values()];
    const place = (group) => {
      const rank = Math.min(...group.map((result) => result.rank));
      const difference = Object.keys(data.differences).indexOf(group[0].difference);
      return 10 * rank + (difference < 0 ? 9 : difference);
    };
    return [...groupBy(groups, place)].sort(([a], [b]) => a - b).flatMap(([, rows]) => rows);
  },

  table(rows, state) {
    const headings = profiles.map((profile) =>
      element("th", { scope: "col" }, deviceLabels.get(profile)),
    );
    return element(
      "table",
      { class: "case-table", style: `--devices: ${profiles.length}` },
      element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Case"), headings)),
      element(
        "tbody",
        {},
        rows.map((matches) => caseRow(matches, state)),
      ),
    );
  },
};

function caseRow(matches, state) {
  const [first] = matches;
  const heading = element(
    "a",
    { href: addressOf({ ...state, case: first.id }) },
    element("code", {}, first.id),
    element("small", {}, first.promise),
    differenceTag(first.difference),
  );
  const cells = profiles.map((profile) => {
    const result = resultOn(profile, resultsById.get(first.id));
    if (!result) return element("td", { class: "blank" }, whyNoResult(first, profile));
    const link = element(
      "a",
      { href: addressOf({ ...state, case: first.id, on: profile }) },
      badge(result),
      briefly(result),
    );
    return element(
      "td",
      {
        class: classes({ match: matches.includes(result), differs: result.differs }),
        "data-device": profile,
      },
      link,
    );
  });
  return element("tr", { "data-key": first.id }, element("th", { scope: "row" }, heading), cells);
}

function differenceTag(difference) {
  return (
    Object.hasOwn(data.differences, difference) &&
    element("span", { class: "tag" }, data.differences[difference])
  );
}

/** What happened, in a few lines. Of a pass's checks, those unlike the other devices' come first. */
function briefly(result) {
  if (result.isFailure) return checksOf(result).map(bothSides);
  if (result.outcome !== "passed") return labelled("because", result.observed);
  const others = resultsById
    .get(result.id)
    .filter((other) => other !== result)
    .map(checksOf);
  const checks = checksOf(result);
  const isUnlike = (check, n) => others.some((theirs) => theirs[n]?.observed !== check.observed);
  const telling = new Set([...checks.filter(isUnlike), ...checks]);
  const shown = new Set([...telling].slice(0, CHECKS_IN_A_CELL));
  const more = checks.length - shown.size;
  return [
    ...checks
      .filter((check) => shown.has(check))
      .map((check) => labelled(check.subject || "observed", check.observed)),
    more > 0 && element("small", {}, `and ${number(more)} more`),
  ];
}
