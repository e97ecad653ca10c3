// The parts of a step as elements. The trace's text only ever becomes text nodes.
"use strict";

const trace = JSON.parse(document.getElementById("trace").textContent);
const { shared, steps } = trace;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

/** A name in camel case, which may wrap between its words. */
function breakable(name) {
  return name.split(/(?=[A-Z][a-z])/).flatMap((word) => [word, element("wbr")]);
}

/** The text, with each place marked where the lower-case `sought` stands. */
function highlighted(text, sought) {
  if (!sought) {
    return [text];
  }
  const pattern = new RegExp(`(${sought.replace(/[^\w\s]/g, (sign) => `\\${sign}`)})`, "i");
  return text.split(pattern).map((part, i) => (i % 2 ? element("mark", {}, part) : part));
}

function lineText(side, number) {
  return shared[shared[side.text][2 * number + 1]];
}

function planText(side, isBefore, sought) {
  const parts = shared[side.text];
  const changed = new Set(side.changed);
  const pre = element("pre");
  for (let number = 0; 2 * number < parts.length; number++) {
    const [mark, sign] = !changed.has(number) ? ["", " "] : isBefore ? ["matched", "−"] : ["added", "+"];
    const margin = element("span", {}, `${sign} ${shared[parts[2 * number]]}`);
    const text = element("span", {}, ...highlighted(lineText(side, number), sought));
    pre.append(element("div", { className: `line ${mark}` }, margin, text));
  }
  return pre;
}

// ---- Details ----

function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...children);
}

/** A line that wraps goes on further in than it starts. */
function sourceText(source) {
  const lines = source.replace(/^\n+/, "").trimEnd().split("\n").map((text) => {
    const line = element("div", {}, `${text}\n`);
    const indent = Math.min(text.search(/\S|$/), 12) + 2;
    Object.assign(line.style, { paddingLeft: `${indent}ch`, textIndent: `-${indent}ch` });
    return line;
  });
  return element("pre", {}, ...lines);
}

function ruleSection(step) {
  const rule = shared[step.rule];
  const paragraphs = rule.doc.split("\n\n").map((paragraph) => element("p", {}, paragraph));
  return section(
    step.kind === "choice" ? "Strategy" : "Rule",
    ...paragraphs,
    sourceText(rule.source),
    element("p", { className: "faint" }, rule.place),
  );
}

function bindingsSection(step) {
  const rows = step.bindings.map(([name, value]) =>
    element("tr", {}, element("th", {}, name), element("td", {}, element("code", {}, shared[value]))),
  );
  return section("Bindings", element("table", { id: "bindings" }, ...rows));
}

/** A candidate that has a plan is a button that shows it. */
function candidatesSection(step, shown, show) {
  const buttons = step.candidates.map((candidate, number) => {
    const bar = element("span", { className: candidate.share > 1 ? "bar over" : "bar", hidden: !candidate.share });
    bar.style.width = `${Math.max(1, 100 * Math.min(candidate.share ?? 0, 1))}%`;
    const button = element(
      "button",
      { className: "candidate", disabled: number > 0 && !candidate.side, onclick: () => show(number) },
      element("span", {}, element(number ? "span" : "b", {}, candidate.name), element("span", {}, candidate.cost)),
      bar,
      element("span", { className: "faint" }, candidate.reason ?? ""),
    );
    button.setAttribute("aria-pressed", number === shown);
    return button;
  });
  return section(`Candidates (cost model ${trace.costModel}, in ${trace.costUnit})`, ...buttons);
}

function changesSection(step) {
  const items = step.changes.map((change) => element("li", {}, change));
  return section("Adaptive changes", items.length ? element("ul", { id: "changes" }, ...items) : element("p", {}, "None."));
}

function measuresSection(step) {
  const FAR_OFF = 10;
  const cell = (name, text, isOff) => element(name, { className: isOff ? "number off" : "number" }, text);
  const heads = ["estimated", "actual", "q-error"].map((head) => cell("th", head));
  const rows = step.measures.map(({ name, operator, estimated, actual, error, time }) =>
    element(
      "tr",
      { title: `${operator}\n${time}` },
      element("td", {}, ...breakable(name)),
      cell("td", estimated),
      cell("td", actual),
      cell("td", error ? error.toFixed(1) : "filtered", error >= FAR_OFF),
    ),
  );
  const head = element("tr", {}, element("th", {}, "operator"), ...heads);
  return section("Rows", element("table", { id: "measures" }, head, ...rows));
}

function detailsOf(step, candidate, showCandidate) {
  return [
    step.candidates && candidatesSection(step, candidate, showCandidate),
    ...(step.code ?? []).map((code, i) => section(`WholeStageCodegen (${i + 1})`, sourceText(code))),
    step.changes && changesSection(step),
    step.measures && measuresSection(step),
    step.rule !== undefined && ruleSection(step),
    step.bindings.length > 0 && bindingsSection(step),
    section("Query", Object.assign(sourceText(trace.sql), { id: "query" })),
  ].filter(Boolean);
}
