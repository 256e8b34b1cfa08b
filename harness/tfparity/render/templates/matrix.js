// The address holds all that a reader chose, and `draw` makes the page agree with it:
//   bindings, devices   the columns to show, with commas between them; absent for all
//   open                the capability whose cases are listed; empty for all cases
//   binding, device     the column that the list is about; absent for all that are shown
//   show, search, differ   what narrows the list
//   case                the case whose details are open
const MARKS = { passed: "●", failing: "✕", unsupported: "–", skipped: "○" };
const LIST = ["open", "binding", "device", "show", "search", "differ", "case"];
const CLOSED = Object.fromEntries(LIST.map((name) => [name, null]));
const PAGE_ROWS = 100;

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const number = (count) => count.toLocaleString("en");
const address = () => new URLSearchParams(location.hash.slice(1));
const [choices, frame, table] = ["#choices", "#frame", "#frame table"].map((name) => one(name));
const tools = document.importNode(one("tr", one("#tools").content), true);
const filters = one("form", tools);

let data; // see `_data` in matrix.py
let shown; // the columns that the reader chose
let drawn; // the address that the page agrees with

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** Changes the address. A null removes its part. */
function go(changes, method = "pushState") {
  const next = address();
  for (const [name, value] of Object.entries(changes)) {
    value === null ? next.delete(name) : next.set(name, value);
  }
  history[method](null, "", `#${next}`.replaceAll("%2C", ","));
  drawn = location.hash;
}

function draw() {
  drawn = location.hash;
  drawColumns();
  drawList();
  fit();
}

// The columns

function drawColumns() {
  const isTicked = (name, value) => address().get(name)?.split(",").includes(value) ?? true;
  for (const box of all("input", choices)) box.checked = isTicked(box.name, box.value);
  shown = data.columns.filter((c) => isTicked("bindings", c.binding) && isTicked("devices", c.device));
  table.style.setProperty("--columns", shown.length);
  table.hidden = !shown.length;
  for (const cell of all("[data-column]")) {
    const column = data.columns[cell.dataset.column];
    cell.hidden = !shown.includes(column);
    cell.classList.toggle("starts", isFirstOfBinding(column));
  }
  for (const heading of all("[data-binding]")) {
    const span = shown.filter((column) => column.binding === heading.dataset.binding).length;
    Object.assign(heading, { hidden: !span, colSpan: span }).style.gridColumn = `span ${span}`;
  }
}

function isFirstOfBinding(column) {
  return shown.find((other) => other.binding === column.binding) === column;
}

/** Columns that do not fit must not look absent, and the open scores stay below the headings. */
function fit() {
  const isWide = table.offsetWidth > frame.clientWidth + 1;
  frame.classList.toggle("wide", isWide);
  frame.style.setProperty("--head", `${table.tHead.offsetHeight}px`);
  one("#hint").hidden = shown.length > 0 && !isWide;
  one("#hint").textContent = isWide
    ? `Scroll sideways for all ${shown.length} columns, or choose fewer bindings or devices above.`
    : "Choose a binding and a device above.";
}

function chooseColumns(name) {
  const boxes = all(`[name=${name}]`, choices);
  const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
  go({ [name]: ticked.length < boxes.length ? ticked.join(",") : null });
  draw();
}

// The list of cases

const resultOf = (row, column) => data.results[column.cells[row]];

function chosenColumn() {
  const state = address();
  return shown.find((c) => c.binding === state.get("binding") && c.device === state.get("device"));
}

/** The rows that the address asks for, by each outcome that they have in `columns`. */
function rowsByOutcome(columns) {
  const state = address();
  const [open, differ] = [state.get("open"), state.has("differ")];
  const words = (state.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const found = { "": [], failing: [], passed: [], unsupported: [], skipped: [] };
  const resultsIn = (row, some) => some.map((column) => resultOf(row, column)).filter(Boolean);
  data.cases.forEach(([id, capability], row) => {
    if (open && capability !== open) return;
    let results = resultsIn(row, columns);
    // As in the overall scores, an optional case counts only where it ran.
    if (!open && capability === data.optional) {
      results = results.filter(({ kind }) => kind === "passed" || kind === "failing");
    }
    if (!results.length) return;
    if (differ && new Set(resultsIn(row, shown).map(({ kind }) => kind)).size < 2) return;
    if (words.length) {
      const text = [id, ...new Set(results.map(reason))].join("\n").toLowerCase();
      if (!words.every((word) => text.includes(word))) return;
    }
    for (const kind of new Set(["", ...results.map(({ kind }) => kind)])) found[kind].push(row);
  });
  return found;
}

function reason({ note, known }) {
  return known && known !== note ? `${note}\nKnown: ${known}` : note;
}

function drawList() {
  const state = address();
  const column = chosenColumn();
  const groups = all("tbody[data-capability]");
  const group = groups.find((each) => each.dataset.capability === state.get("open"));
  for (const line of all(".case, .more", table)) line.remove();
  one(".chosen", table)?.classList.remove("chosen");
  for (const each of groups) {
    one("button", each).ariaExpanded = each.classList.toggle("open", each === group);
  }
  if (group) {
    if (tools.parentNode !== group) group.append(tools); // moving it would lose the focus
    one(`[data-column="${data.columns.indexOf(column)}"]`, group)?.classList.add("chosen");
    const found = rowsByOutcome(column ? [column] : shown);
    const show = Object.hasOwn(found, state.get("show")) ? state.get("show") : "";
    drawTools(found, show, column);
    const linked = found[show].findIndex((row) => data.cases[row][0] === state.get("case"));
    addRows(group, found[show], Math.max(PAGE_ROWS, linked + 1));
  } else {
    tools.remove();
  }
  if (!tabStop?.checkVisibility()) setStop(one("button", group ?? groups[0]));
}

function drawTools(found, show, column) {
  const state = address();
  const open = state.get("open");
  const missing = Object.entries(column?.missing ?? {})
    .filter(([capability]) => (open ? capability === open : capability !== data.optional))
    .reduce((sum, [, count]) => sum + count, 0);
  one("#scope").textContent = `${open || "All cases"}: ${column?.name ?? "in any column shown"}`;
  one("#missing").textContent = missing ? `${number(missing)} more are not in this run.` : "";
  for (const count of all("[data-count]", tools)) {
    count.textContent = number(found[count.dataset.count].length);
  }
  one(`[name=show][value="${show}"]`, tools).checked = true;
  filters.elements.search.value = state.get("search") ?? "";
  filters.elements.differ.checked = state.has("differ");
}

function addRows(group, rows, count) {
  const [column, linked] = [chosenColumn(), address().get("case")];
  for (const row of rows.slice(0, count)) {
    const [id] = data.cases[row];
    const line = add(group, "tr", { role: "row", className: "case" });
    const button = add(add(line, "th", { role: "rowheader" }), "button", { tabIndex: -1, textContent: id });
    for (const each of shown) {
      const { kind, outcome = "not in this run" } = resultOf(row, each) ?? {};
      const cell = add(line, "td", { role: "gridcell", title: outcome, ariaLabel: outcome });
      Object.assign(cell, { className: kind ?? "", textContent: MARKS[kind] ?? "" });
      cell.classList.toggle("starts", isFirstOfBinding(each));
      cell.classList.toggle("chosen", each === column);
    }
    const text = add(line, "td", { role: "gridcell", className: "across" });
    const expand = (isOpen) => {
      button.ariaExpanded = isOpen;
      text.classList.toggle("brief", !isOpen);
      text.textContent = isOpen ? data.promises[data.cases[row][2]] : column ? reason(resultOf(row, column)) : "";
      if (isOpen) addDetails(text, row);
      text.hidden = !text.textContent;
    };
    expand(id === linked);
    line.onclick = ({ target }) => {
      const isOpen = button.ariaExpanded === "true";
      if (isOpen && text.contains(target)) return; // the reader is selecting text
      expand(!isOpen);
      go({ case: isOpen ? null : id }, "replaceState");
    };
  }
  if (rows.length > count) {
    const line = add(group, "tr", { role: "row", className: "more" });
    const textContent = `Show more: ${number(rows.length - count)} are left`;
    const cell = add(line, "td", { role: "gridcell", className: "across" });
    add(cell, "button", { tabIndex: -1, textContent }).onclick = () => {
      addRows(group, rows.slice(count), 5 * PAGE_ROWS);
      one("button", line.nextSibling).focus();
      line.remove();
    };
  }
}

/** Each distinct result once, under the columns that have it. Failures come first. */
function addDetails(parent, row) {
  const byResult = Map.groupBy(shown.filter((c) => resultOf(row, c)), (c) => resultOf(row, c));
  const rank = ([{ kind }]) => (kind === "failing" ? 0 : kind === "passed" ? 2 : 1);
  for (const [result, columns] of [...byResult].sort((a, b) => rank(a) - rank(b))) {
    const part = add(parent, "p");
    add(part, "b", { className: result.kind, textContent: result.outcome });
    part.append(`: ${columns.map(({ name }) => name).join(", ")}\n`);
    add(part, "code", { textContent: reason(result) });
  }
}

/** A second press of the same button closes the list again. */
function openList(button) {
  const column = data.columns[button.parentNode.dataset.column];
  const { open, show } = button.dataset;
  const asked = { ...CLOSED, open, show: show || null, binding: column?.binding ?? null, device: column?.device ?? null };
  const same = column ? LIST : ["open", "binding"];
  const isOpen = same.every((name) => address().get(name) === asked[name]);
  go(isOpen ? CLOSED : asked);
  drawList();
  isOpen ? button.scrollIntoView({ block: "nearest" }) : revealList();
  one(".open .chosen button", table)?.focus({ preventScroll: true }); // an overall score has scrolled away
}

function revealList() {
  one(".open", table)?.scrollIntoView();
  if (frame.classList.contains("wide")) frame.scrollIntoView();
}

// The keyboard. The table is one tab stop, and the arrows move among its buttons.

let tabStop;
let stopColumn = 0; // kept through the rows that have no button there

function setStop(button) {
  if (tabStop) tabStop.tabIndex = -1;
  (tabStop = button).tabIndex = 0;
}

const buttonsOf = (line) => all(":scope > :not([hidden]) > button", line);
const columnOf = (button) => Number(button.parentNode.dataset.column ?? -1);

function move(event) {
  const button = event.target;
  if (event.key === "Escape" && button.closest(".open")) {
    const toggle = one(".open button", table);
    go(CLOSED);
    drawList();
    return toggle.focus();
  }
  if (button.tagName !== "BUTTON" || event.altKey || event.metaKey) return;
  const lines = all("tbody tr", table).filter((line) => buttonsOf(line).length);
  const [line, beside] = [lines.indexOf(button.closest("tr")), buttonsOf(button.closest("tr"))];
  const distance = (other) => Math.abs(columnOf(other) - stopColumn);
  const nearest = (to) => to && buttonsOf(to).sort((a, b) => distance(a) - distance(b))[0];
  const across = { ArrowLeft: beside.indexOf(button) - 1, ArrowRight: beside.indexOf(button) + 1, Home: 0, End: beside.length - 1 };
  const down = { ArrowUp: line - 1, ArrowDown: line + 1 };
  if (!(event.key in across || event.key in down)) return;
  event.preventDefault();
  const kept = stopColumn;
  const next = event.key in across ? beside[across[event.key]] : nearest(lines[down[event.key]]);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (event.key in down) stopColumn = kept;
}

async function start() {
  const packed = Uint8Array.from(atob(one("#data").text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  data = await new Response(stream).json();

  choices.onchange = ({ target }) => chooseColumns(target.name);
  for (const button of all("button", choices)) {
    button.onclick = () => {
      for (const box of all("[name=bindings]", choices)) box.checked = button.id === "every";
      chooseColumns("bindings");
    };
  }
  filters.onsubmit = (event) => event.preventDefault();
  filters.oninput = ({ target }) => {
    const value = target.type === "checkbox" ? target.checked && "1" : target.value;
    go({ [target.name]: value || null, case: null }, target.name === "search" ? "replaceState" : "pushState");
    drawList();
  };
  table.onclick = ({ target }) => target.closest("[data-open]") && openList(target.closest("[data-open]"));
  table.onkeydown = move;
  table.addEventListener("focusin", ({ target }) => {
    if (target.tagName !== "BUTTON") return;
    setStop(target);
    stopColumn = columnOf(target);
  });
  onresize = fit;
  onhashchange = () => {
    if (location.hash === drawn) return;
    const hadFocus = table.contains(document.activeElement);
    draw();
    if (hadFocus && !table.contains(document.activeElement)) tabStop.focus();
  };

  draw();
  const linked = one(".case [aria-expanded=true]", table) ?? one(".open .chosen button", table) ?? one(".open button", table);
  if (linked) {
    revealList();
    one(".open .chosen", table)?.scrollIntoView({ block: "nearest", inline: "center" });
    linked.focus();
  }
  one("#scoreboard").ariaBusy = false;
}

start();
