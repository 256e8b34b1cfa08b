const { cases, outcomes, details, notes, names } = JSON.parse(document.getElementById("data").text);
const filters = document.getElementById("filters");
const groups = [...document.querySelectorAll("tbody[data-capability]")];
const MARKS = { p: "●", f: "✕", c: "✕", t: "✕", u: "–", s: "–" };
const PAGE_ROWS = Math.max(20, Math.floor(2000 / outcomes.length));

function rowsOf(capability) {
  const { search, differ, failing } = filters.elements;
  const words = search.value.toLowerCase().split(/\s+/);
  return [...cases.keys()].filter((row) => {
    const [id, itsCapability] = cases[row];
    if (itsCapability !== capability) return false;
    const letters = outcomes.map((column) => column[row]).filter((letter) => letter in MARKS);
    return (
      words.every((word) => id.toLowerCase().includes(word)) &&
      (!differ.checked || new Set(letters).size > 1) &&
      (!failing.checked || letters.some((letter) => MARKS[letter] === "✕"))
    );
  });
}

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function showDetails(row, column) {
  const [id, , promise] = cases[row];
  const note = notes[details[column][row]] ?? "";
  const popover = document.getElementById("cell");
  popover.textContent = `${id}: ${names[outcomes[column][row]]}\n${notes[promise]}\n${note}`.trim();
  popover.showPopover();
}

function addRows(group, rows) {
  for (const row of rows.slice(0, PAGE_ROWS)) {
    const line = add(group, "tr", { className: "case" });
    add(line, "th", { textContent: cases[row][0], title: notes[cases[row][2]] });
    outcomes.forEach((letters, column) => {
      const [cell, outcome] = [add(line, "td"), names[letters[row]]];
      if (!outcome) return;
      const onclick = () => showDetails(row, column);
      add(cell, "button", { className: outcome, title: outcome, textContent: MARKS[letters[row]], onclick });
    });
  }
  if (rows.length > PAGE_ROWS) {
    const line = add(group, "tr", { className: "more" });
    const onclick = () => (line.remove(), addRows(group, rows.slice(PAGE_ROWS)));
    add(add(line, "th"), "button", { textContent: `Show more of ${rows.length - PAGE_ROWS}`, onclick });
  }
}

function draw(group, open) {
  const rows = rowsOf(group.dataset.capability);
  group.replaceChildren(group.rows[0]);
  group.querySelector("button").ariaExpanded = open;
  if (open) addRows(group, rows);
  return rows.length;
}

for (const group of groups) {
  const toggle = group.querySelector("button");
  toggle.onclick = () => draw(group, toggle.ariaExpanded !== "true");
}
filters.onsubmit = (event) => event.preventDefault();
filters.oninput = () => {
  const { search, differ, failing } = filters.elements;
  const narrowed = Boolean(search.value || differ.checked || failing.checked);
  for (const group of groups) group.hidden = !draw(group, narrowed) && narrowed;
};
