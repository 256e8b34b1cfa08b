// Drawing whatever the address asks for, a page of rows at a time.

const ROWS_ON_A_PAGE = 100;
const explorer = $("#results");
let drawnAddress;

function draw() {
  const state = readAddress();
  const listed = withoutDetails(state);
  const focused = document.activeElement;
  // Opening a case leaves the table alone, so that the focus can return to it.
  if (drawnAddress !== addressOf(listed)) drawResults(listed);
  drawnAddress = addressOf(listed);
  drawDetails(state);
  const isFocusLost =
    !focused.isConnected ||
    (dialog.contains(focused) && !explorer.contains(document.activeElement));
  if (isFocusLost && !dialog.open) $("#count").focus({ preventScroll: true });
}

function drawResults(state) {
  const view = state.view === "grid" ? gridView : casesView;
  const { matches, counts } = select(state);
  const rows = view.rows(matches);
  const pages = Math.ceil(rows.length / ROWS_ON_A_PAGE);
  const page = Math.max(1, Math.min(pages, parseInt(state.page) || 1));
  const start = (page - 1) * ROWS_ON_A_PAGE;
  const shown = rows.slice(start, start + ROWS_ON_A_PAGE);

  drawFilters(state, counts);
  $("#count").textContent =
    `${counted(matches.length, "result")} in ${counted(rows.length, view.noun)}`;
  $("#legend").hidden = view !== gridView;
  table.className = view.noun;
  table.replaceChildren(
    rows.length
      ? view.table(shown, state, matches)
      : element("p", { class: "nothing" }, "No result matches."),
  );
  table.scrollTop = 0;
  resetTabStop();

  const turn = (to, text) =>
    to >= 1 && to <= pages && element("a", { href: addressOf({ ...state, page: to }) }, text);
  const range = `${number(start + 1)} to ${number(start + shown.length)} of ${counted(rows.length, view.noun)}`;
  $("#pages").replaceChildren(
    pages > 1 ? element("p", {}, turn(page - 1, "Previous"), range, turn(page + 1, "Next")) : "",
  );
}

/** A new table is read from its top. */
function keepTableInView() {
  if (explorer.getBoundingClientRect().top < 0) explorer.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || hasModifier(event) || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
  if (!explorer.contains(link) && link.isConnected) {
    explorer.scrollIntoView();
    $("#count").focus({ preventScroll: true });
  } else if (!dialog.open) keepTableInView();
});
addEventListener("hashchange", draw);

// The table's headings stick below the filters, however those wrap.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--filters", `${form.offsetHeight}px`);
}).observe(form);

draw();
if (location.hash.length > 1) explorer.scrollIntoView();
