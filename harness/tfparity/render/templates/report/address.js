// The address holds all that the reader has chosen. docs/reports.md lists its names.

const DETAILS = ["case", "on", "cell"];

function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function addressOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

function withoutDetails(state) {
  return Object.fromEntries(Object.entries(state).filter(([name]) => !DETAILS.includes(name)));
}

/** Back undoes each move, unless it replaces the one before. */
function go(address, replace = false) {
  if (address !== (location.hash || "#")) {
    history[replace ? "replaceState" : "pushState"](null, "", address);
  }
  draw();
}
