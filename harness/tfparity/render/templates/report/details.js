// The dialog that shows one case, or the cases of one cell of the grid, on every profile.

const dialog = $("#details");

function drawDetails(state) {
  if (!state.case && !state.cell) return dialog.close();
  const [op, column] = (state.cell ?? "").split("/");
  const shown = (state.case ? resultsById.get(state.case) : resultsByCell.get(state.cell)) ?? [];
  const cases = [...groupBy(shown, (result) => result.id).keys()].map((id) => resultsById.get(id));
  const isInGrid =
    !state.case && data.columns.includes(column) && gridResults.some((result) => result.op === op);
  const blank = element(
    "p",
    {},
    isInGrid ? whyNoCase(op, column) : "This report has no such case.",
  );
  $("#details-title").textContent = state.case ?? [op, column].join(", ");
  $("#details-body").replaceChildren(
    ...(cases.length ? cases.map((one) => caseDetails(one, state)) : [blank]),
  );
  if (!dialog.open) dialog.showModal();
  $("#details-body").scrollTop = 0;
}

function caseDetails(ofOneCase, state) {
  const [first] = ofOneCase;
  const facts = [
    `Needs the capability ${first.capability}.`,
    first.upstream && `Ports ${first.upstream}.`,
  ];
  const columns = profiles.map((profile) => {
    const result = resultOn(profile, ofOneCase);
    const heading = element("h3", {}, deviceLabels.get(profile), " ", result && badge(result));
    if (!result)
      return element("section", { class: "blank" }, heading, whyNoResult(first, profile));
    const link = location.href.split("#")[0] + addressOf({ case: result.id, on: profile });
    heading.append(copyButton("Copy link", link));
    const attributes = { class: classes({ chosen: state.on === profile }), "data-device": profile };
    return element("section", attributes, heading, resultDetails(result));
  });
  return element(
    "article",
    {},
    !state.case && element("h3", {}, element("code", {}, first.id)),
    element("p", {}, first.promise, " ", differenceTag(first.difference)),
    element("p", { class: "faint" }, facts.filter(Boolean).join(" ")),
    element("div", { class: "side-by-side" }, columns),
  );
}

function resultDetails(result) {
  const block = (label, text, style) =>
    text ? [element("h4", {}, label), element("pre", { class: style }, text)] : [];
  const line = (label, text) => text && element("p", {}, element("b", {}, `${label}: `), text);
  const hasChecks = result.isFailure || result.outcome === "passed";
  const isWhole = result.rerun || data.rerun;
  return [
    line("Cause", result.cause),
    line(result.flaky ? "Known to be flaky" : "Known", result.known),
    ...(hasChecks ? checksOf(result).map(bothSides) : [line("Because", result.observed)]),
    element("h4", {}, "Rerun this case", copyButton("Copy command", rerunOf(result))),
    element("pre", { class: "command" }, rerunOf(result)),
    !isWhole &&
      element(
        "p",
        { class: "faint" },
        "Add the options that name your library and binding: this report does not have them.",
      ),
    ...block("The line of the case that failed", result.source),
    ...block("What the monitor found", result.findings),
    ...block("The calls that led to it", result.calls, "unwrapped"),
    ...block("What the worker printed", result.log),
  ];
}

function rerunOf(result) {
  const quoted = (word) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
  return (
    result.rerun ||
    `${data.rerun || "tfparity run"} --device ${quoted(result.device)} --case ${quoted(result.id)}`
  );
}

function copyButton(label, text) {
  const button = element("button", { type: "button", "aria-live": "polite" }, label);
  button.addEventListener("blur", () => (button.textContent = label));
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      prompt("This page may not use the clipboard. Copy from here:", text);
    }
  });
  return button;
}

function leaveDetails() {
  go(addressOf(withoutDetails(readAddress())));
}

$("#close").addEventListener("click", leaveDetails);
dialog.addEventListener("click", ({ target }) => target === dialog && leaveDetails());
dialog.addEventListener("cancel", leaveDetails);
