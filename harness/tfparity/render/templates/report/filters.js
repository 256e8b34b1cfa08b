// Which results the address asks for, and the controls that show and change that.

const form = $("#filters");

/** For each filter, the values that select a result. */
const VALUES = {
  suite: (result) => [result.suite],
  device: (result) => [result.device],
  outcome: (result) => (result.isFailure ? [result.outcome, "failure"] : [result.outcome]),
  status: (result) => [result.status],
  differ: ({ difference }) =>
    difference && difference !== "none" ? [difference, "any"] : [difference],
  capability: (result) => [result.capability],
  cause: (result) => [result.cause],
  reason: (result) => [result.known],
  op: (result) => [result.op],
};
const CHIPS = { cause: "Cause", reason: "Known reason", op: "Op" };
const SEARCHED = ["id", "op", "upstream", "known", "cause", "promise", "expected", "observed"];
let lowerTexts;

/** Each word must occur in one of the searched fields. Each text is read once, however often used. */
function search(query) {
  let found = results;
  for (const word of query.toLowerCase().split(/\s+/).filter(Boolean)) {
    lowerTexts ??= data.texts.map((text) => text.toLowerCase());
    const has = lowerTexts.map((text) => text.includes(word));
    const columns = SEARCHED.map((name) => data.fields[name]);
    found = found.filter(({ index }) => columns.some((column) => has[column[index]]));
  }
  return found;
}

/** The results that match, and for each menu how many would with each of its values. */
function select(state) {
  const active = Object.keys(VALUES).filter((name) => state[name]);
  const menus = [...form.querySelectorAll("select")].map((menu) => menu.name);
  const counts = Object.fromEntries(menus.map((name) => [name, new Map()]));
  const matches = [];
  for (const result of search(state.q ?? "")) {
    if (state.view === "grid" && !result.column) continue;
    const missed = active.filter((name) => !VALUES[name](result).includes(state[name]));
    if (missed.length > 1) continue;
    if (!missed.length) matches.push(result);
    for (const name of missed.length ? missed : menus) {
      const ofMenu = counts[name];
      for (const value of ofMenu ? VALUES[name](result) : [])
        ofMenu.set(value, (ofMenu.get(value) ?? 0) + 1);
    }
  }
  return { matches, counts };
}

function drawFilters(state, counts) {
  if (form.elements.q.value !== (state.q ?? "")) form.elements.q.value = state.q ?? "";
  for (const menu of form.querySelectorAll("select")) {
    const wanted = state[menu.name] ?? "";
    // A link may name what this report lacks. The menu must still show why nothing matches.
    if (![...menu.options].some(({ value }) => value === wanted))
      menu.add(new Option(wanted, wanted));
    for (const option of [...menu.options].slice(1)) {
      option.dataset.name ??= option.text;
      option.text = `${option.dataset.name} (${number(counts[menu.name].get(option.value) ?? 0)})`;
    }
    menu.value = wanted;
    menu.classList.toggle("set", Boolean(wanted));
  }
  const link = (changes, attributes, text) =>
    element("a", { href: addressOf({ ...state, page: "", ...changes }), ...attributes }, text);
  const chips = Object.entries(CHIPS)
    .filter(([name]) => state[name])
    .map(([name, label]) =>
      link(
        { [name]: "" },
        { class: "chip", title: "Remove this filter" },
        `${label}: ${state[name]}`,
      ),
    );
  const isFiltered = ["q", ...Object.keys(VALUES)].some((name) => state[name]);
  const clear = element(
    "a",
    { href: addressOf({ view: state.view }), id: "clear" },
    "Clear filters",
  );
  $("#chips").replaceChildren(...chips, isFiltered ? clear : "");
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = addressOf({ ...state, page: "", view: tab.dataset.view });
    tab.ariaCurrent = String((tab.dataset.view === "grid") === (state.view === "grid"));
  }
}

// One step back undoes all of a search, not its last letter.
let isTyping = false;
addEventListener("hashchange", () => (isTyping = false));
form.addEventListener("focusout", () => (isTyping = false));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  const isSearch = target.name === "q";
  go(addressOf({ ...readAddress(), page: "", [target.name]: target.value }), isSearch && isTyping);
  isTyping = isSearch;
  keepTableInView();
});
$("#unfold").addEventListener("click", ({ target }) => {
  target.ariaExpanded = String(target.ariaExpanded !== "true");
});
