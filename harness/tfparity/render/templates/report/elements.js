// What the views are built from. Text only ever enters the page as a text node.

const $ = (selector) => document.querySelector(selector);

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

function classes(wanted) {
  return Object.keys(wanted)
    .filter((name) => wanted[name])
    .join(" ");
}

const number = new Intl.NumberFormat("en").format;

function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function badge(result) {
  const words = result.status ? `${result.outcome}, ${result.status}` : result.outcome;
  return element("b", { class: `badge ${result.outcome} ${result.status}` }, words);
}

/** A row for each check: its subject, and both sides. Only a pass has more than one. */
function checksOf(result) {
  const lines = (text) => (result.outcome === "passed" ? text.split("\n") : [text]);
  const [subjects, expected] = [lines(result.subjects), lines(result.expected)];
  return lines(result.observed).map((observed, n) => ({
    subject: subjects[n] ?? "",
    expected: expected[n] ?? "",
    observed,
  }));
}

function labelled(label, text) {
  return element(
    "span",
    { class: "labelled" },
    element("i", {}, label),
    " ",
    element("code", {}, text),
  );
}

function bothSides({ subject, expected, observed }) {
  const sides = [labelled("expected", expected), labelled("observed", observed)];
  return element("div", { class: "check" }, subject && element("small", {}, subject), sides);
}
