// The table is one tab stop. Arrows move among its links, and / goes to the search.

const table = $("#table");

function makeTabStop(link) {
  table.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  link?.setAttribute("tabindex", 0);
}

function resetTabStop() {
  for (const link of table.querySelectorAll("a")) link.tabIndex = -1;
  makeTabStop(table.querySelector("a"));
}

function linkAfter(key, link) {
  const rows = [...table.querySelector("tbody").rows];
  const linksOf = (row) => [...row.querySelectorAll("a")];
  const row = link.closest("tr");
  const beside = linksOf(row);
  const below = (count) => {
    const other = rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(row) + count))];
    return other.cells[link.parentElement.cellIndex].querySelector("a") ?? linksOf(other)[0];
  };
  const moves = {
    ArrowLeft: () => beside[beside.indexOf(link) - 1] ?? link,
    ArrowRight: () => beside[beside.indexOf(link) + 1] ?? link,
    Home: () => beside[0],
    End: () => beside.at(-1),
    ArrowUp: () => below(-1),
    ArrowDown: () => below(1),
    PageUp: () => below(-10),
    PageDown: () => below(10),
  };
  return moves[key]?.();
}

const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey;

table.addEventListener("focusin", ({ target }) => target.matches("a") && makeTabStop(target));
table.addEventListener("keydown", (event) => {
  const next =
    event.target.matches("a") && !hasModifier(event) && linkAfter(event.key, event.target);
  if (next) {
    event.preventDefault();
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
});
addEventListener("keydown", (event) => {
  if (
    event.key === "/" &&
    !hasModifier(event) &&
    !dialog.open &&
    !event.target.matches("input, select")
  ) {
    event.preventDefault();
    form.elements.q.focus();
  }
});
