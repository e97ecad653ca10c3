// The state of the page, and what keys, clicks and the address do to it.
"use strict";

const byId = (id) => document.getElementById(id);

const state = {
  at: 0,
  candidate: 0,
  isText: false,
  isDark: Boolean(trace.isDark) || matchMedia("(prefers-color-scheme: dark)").matches,
  isFitted: false, // however small that makes the text
  zoom: 1,
  sought: "",
};

const theme = () => trace.themes[Number(state.isDark)];
const idOf = (step) => String(step.number ?? { run: "executed", error: "error" }[step.kind] ?? step.phase);
const stageOf = (step) => (step.kind === "run" ? "executed" : step.phase);

function shownSides() {
  const step = steps[state.at];
  return state.candidate ? [step.sides[0], step.candidates[state.candidate].side] : step.sides;
}

function layoutOf(side) {
  side.layout ??= layOut(side.boxes, shared);
  return side.layout;
}

// ---- Plans ----

function save(side, format) {
  const step = steps[state.at];
  const name = step.number ? `${step.number}-${step.title}-${side.title}` : idOf(step);
  saveFigure(layoutOf(side), theme(), name, format);
}

function sideFigure(side, isBefore) {
  const isSought = (text) => state.sought !== "" && text.toLowerCase().includes(state.sought);
  const title = side.title ?? steps[state.at].title;
  const content = state.isText ? planText(side, isBefore, state.sought) : drawFigure(layoutOf(side), theme(), isSought);
  content.setAttribute("aria-label", title);
  const buttons = ["svg", "png"].map((format) =>
    element("button", { className: `save-${format}`, onclick: () => save(side, format) }, `Save ${format.toUpperCase()}`),
  );
  return element(
    "figure",
    {},
    element("figcaption", {}, element("b", { className: "gap" }, title), ...buttons),
    element("div", { className: "canvas", tabIndex: 0 }, content),
  );
}

const MARGINS = { width: 14, height: 44 }; // of a figure, around its picture

/** The scale at which all pictures fit, side by side or one above the other. */
function fittingScale(isStacked) {
  const layouts = shownSides().map(layoutOf);
  const isPhone = getComputedStyle(document.querySelector("main")).display === "block";
  const width = byId("sides").offsetWidth / (isStacked || isPhone ? 1 : layouts.length) - MARGINS.width;
  const height = isPhone ? Infinity : byId("sides").offsetHeight / (isStacked ? layouts.length : 1) - MARGINS.height;
  return Math.min(isPhone ? 1 : 1.3, ...layouts.map((each) => Math.min(width / each.width, height / each.height)));
}

/** Both pictures get one scale. Unless asked to fit, it keeps their text legible, and they scroll. */
function applyZoom() {
  const LEGIBLE = 0.75;
  const isStacked = state.isText || (fittingScale(false) < LEGIBLE && fittingScale(true) > fittingScale(false));
  byId("sides").className = isStacked ? "stacked" : "";
  byId("sides").style.setProperty("--zoom", state.zoom);
  document.querySelectorAll(".canvas svg").forEach((svg, i) => {
    const scale = state.zoom * Math.max(state.isFitted ? 0 : LEGIBLE, fittingScale(isStacked));
    const { width, height } = layoutOf(shownSides()[i]);
    svg.setAttribute("width", width * scale);
    svg.setAttribute("height", height * scale);
  });
}

function showFitted(isFitted) {
  Object.assign(state, { isFitted, zoom: 1 });
  byId("zoom-fit").setAttribute("aria-pressed", isFitted);
  showPlans();
}

function zoomBy(factor) {
  const canvases = [...document.querySelectorAll(".canvas")];
  const middles = canvases.map((canvas) => [
    (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth,
    (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight,
  ]);
  state.zoom = Math.min(6, Math.max(state.isText ? 0.5 : 0.05, state.zoom * factor));
  applyZoom();
  canvases.forEach((canvas, i) =>
    canvas.scrollTo(
      middles[i][0] * canvas.scrollWidth - canvas.clientWidth / 2,
      middles[i][1] * canvas.scrollHeight - canvas.clientHeight / 2,
    ),
  );
}

/** Centres all that changed, or its first part if there is no room for all. */
function scrollToChange(canvas) {
  const targets = [".matched, .added", ".sought, mark", ".box"]
    .map((what) => [...canvas.querySelectorAll(what)].map((target) => target.getBoundingClientRect()))
    .find((found) => found.length);
  if (targets) {
    const outer = canvas.getBoundingClientRect();
    const [left, right] = [Math.min(...targets.map((each) => each.left)), Math.max(...targets.map((each) => each.right))];
    const middle = right - left < outer.width ? (left + right) / 2 : targets[0].x + targets[0].width / 2;
    canvas.scrollBy(state.isText ? 0 : middle - outer.x - outer.width / 2, targets[0].y - outer.y - outer.height / 4);
  }
}

function showPlans() {
  const sides = shownSides();
  byId("sides").replaceChildren(...sides.map((side, i) => sideFigure(side, i + 1 < sides.length)));
  byId("as-picture").setAttribute("aria-pressed", !state.isText);
  byId("as-text").setAttribute("aria-pressed", state.isText);
  applyZoom();
  document.querySelectorAll(".canvas").forEach(scrollToChange);
}

function showAs(isText) {
  Object.assign(state, { isText, zoom: 1 });
  showPlans();
}

function showTheme(isDark) {
  state.isDark = isDark;
  document.documentElement.classList.toggle("dark", isDark);
  for (const name of ["background", "ink", "faint", "matched", "added"]) {
    document.documentElement.style.setProperty(`--${name}`, theme()[name]);
  }
}

// ---- Steps ----

function showCandidate(number) {
  state.candidate = number;
  document.querySelectorAll(".candidate").forEach((button, i) => button.setAttribute("aria-pressed", i === number));
  showPlans();
}

/** A page in a notebook's frame has no address of its own, and browsers ration changes of one. */
function setAddress(step) {
  try {
    history.replaceState(null, "", `${location.href.split("#")[0]}#${idOf(step)}`);
  } catch {
    // The step shows all the same.
  }
}

function goTo(at) {
  state.at = Math.max(0, Math.min(steps.length - 1, at));
  state.candidate = 0;
  const step = steps[state.at];
  const last = steps.findLast((each) => each.number)?.number;
  byId("title").textContent = step.title;
  const part = step.isPartial ? "; only a part of this very large plan is shown" : "";
  byId("place").textContent = step.number ? `step ${step.number} of ${last}, in ${step.batch}${part}` : "";
  byId("reason").textContent = step.kind === "choice" && step.reason ? `Chosen: ${step.reason}.` : step.reason;
  byId("reason").className = step.kind;
  byId("details").replaceChildren(...detailsOf(step, 0, showCandidate));
  byId("details").scrollTop = 0;
  byId("slider").value = state.at;
  byId("slider").setAttribute("aria-valuetext", step.title);
  for (const button of byId("phases").children) {
    button.setAttribute("aria-pressed", button.textContent === stageOf(step));
  }
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  step.entry.setAttribute("aria-current", "step");
  revealEntry();
  showPlans();
  setAddress(step);
}

/** Only the list scrolls, never a notebook around the page. */
function revealEntry() {
  const [inner, outer] = [steps[state.at].entry.getBoundingClientRect(), byId("entries").getBoundingClientRect()];
  if (inner.height && (inner.top < outer.top || inner.bottom > outer.bottom)) {
    byId("entries").scrollBy(0, inner.top - outer.top - outer.height / 2);
  }
}

/** Goes to the nearest step in that direction that passes the test. */
function goToNext(direction, test, goesRound) {
  for (let i = 1; i <= steps.length; i++) {
    const at = state.at + direction * i;
    const step = goesRound ? steps.at(at % steps.length) : steps[at];
    if (step && test(step)) {
      goTo(steps.indexOf(step));
      return;
    }
  }
}

const goToPhase = (direction) => goToNext(direction, (step) => !step.number, false);
const goToMatch = (direction) => goToNext(direction, (step) => !step.entry.hidden, true);

function goToAddress() {
  goTo(steps.findIndex((step) => `#${idOf(step)}` === location.hash));
}

// ---- The list and the search ----

function showList(isShown) {
  document.body.classList.toggle("listing", isShown);
  byId("toggle-list").setAttribute("aria-expanded", isShown);
  revealEntry();
}

function buildTimeline() {
  steps.forEach((step, at) => {
    const startsBatch = step.batch && step.batch !== steps[at - 1].batch;
    step.heading = startsBatch ? element("h2", {}, ...breakable(step.batch)) : step.batch && steps[at - 1].heading;
    step.entry = element(
      "a",
      { href: `#${idOf(step)}`, className: step.number ? "" : "whole", tabIndex: -1 },
      step.number && element("span", {}, String(step.number)),
      element("div", {}, ...breakable(step.title)),
    );
    step.entry.onclick = (event) => {
      event.preventDefault();
      showList(false);
      goTo(at);
    };
    byId("entries").append(...(startsBatch ? [step.heading] : []), step.entry);
  });
  for (const stage of new Set(steps.map(stageOf))) {
    const onclick = () => goTo(steps.findIndex((step) => stageOf(step) === stage));
    const button = element("button", { onclick }, stage);
    button.style.flexGrow = steps.filter((step) => stageOf(step) === stage).length;
    byId("phases").append(button);
  }
  byId("slider").max = steps.length - 1;
}

/** A step is found by its words, and by the lines that it changes. */
function search(text) {
  state.sought = text.trim().toLowerCase();
  for (const step of steps) {
    const lines = () => step.sides.flatMap((side) => side.changed.map((number) => lineText(side, number)));
    step.words ??= [step.title, step.batch ?? "", step.reason, ...lines()].join("\n").toLowerCase();
    step.entry.hidden = !step.words.includes(state.sought);
  }
  const found = steps.filter((step) => !step.entry.hidden);
  const headings = new Set(found.map((step) => step.heading));
  for (const heading of byId("entries").querySelectorAll("h2")) {
    heading.hidden = !headings.has(heading);
  }
  byId("found").textContent = state.sought && `${found.length} ${found.length === 1 ? "step" : "steps"}`;
  showPlans();
}

// ---- Input ----

const actions = {
  ArrowRight: (event) => (event.shiftKey ? goToPhase(1) : goTo(state.at + 1)),
  ArrowLeft: (event) => (event.shiftKey ? goToPhase(-1) : goTo(state.at - 1)),
  "]": () => goToPhase(1),
  "[": () => goToPhase(-1),
  Home: () => goTo(0),
  End: () => goTo(steps.length),
  n: () => goToMatch(1),
  N: () => goToMatch(-1),
  t: () => showAs(!state.isText),
  "+": () => zoomBy(1.25),
  "=": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
  0: () => showFitted(!state.isFitted || state.zoom !== 1),
  s: () => save(shownSides().at(-1), "svg"),
  d: () => {
    showTheme(!state.isDark);
    showPlans();
  },
  "/": () => {
    showList(true);
    byId("search").focus();
    byId("search").select();
  },
  "?": () => byId("help").showModal(),
  Escape: () => {
    document.activeElement.blur();
    showList(false);
  },
};

function press(event) {
  const { key, target } = event;
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey; // both together are AltGr
  if (isShortcut || byId("help").open) {
    return;
  }
  if (target.id === "search") {
    if (key === "Enter" || key === "Escape") {
      event.preventDefault();
      actions.Escape();
      key === "Enter" && goToMatch(1);
    }
    return;
  }
  const scrolls = target.matches?.(".canvas") && target.scrollWidth > target.clientWidth;
  if (Object.hasOwn(actions, key) && !(scrolls && key.startsWith("Arrow"))) {
    event.preventDefault();
    actions[key](event);
  }
}

function listen() {
  const buttons = {
    back: "ArrowLeft",
    forward: "ArrowRight",
    "zoom-in": "+",
    "zoom-out": "-",
    "zoom-fit": "0",
    "toggle-theme": "d",
    "show-help": "?",
  };
  for (const [id, key] of Object.entries(buttons)) {
    byId(id).onclick = actions[key];
  }
  byId("as-picture").onclick = () => showAs(false);
  byId("as-text").onclick = () => showAs(true);
  byId("toggle-list").onclick = () => showList(!document.body.classList.contains("listing"));
  byId("slider").oninput = (event) => goTo(event.target.valueAsNumber);
  byId("search").oninput = (event) => search(event.target.value);
  byId("sides").onwheel = (event) => {
    if (event.ctrlKey) {
      event.preventDefault();
      zoomBy(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100));
    }
  };
  // Dragging a picture moves it, and leaves the arrow keys to the steps.
  byId("sides").onmousedown = (event) => event.target.closest("svg") && event.preventDefault();
  byId("sides").onmousemove = (event) => {
    if (event.buttons === 1) {
      event.target.closest("svg")?.parentNode.scrollBy(-event.movementX, -event.movementY);
    }
  };
  addEventListener("keydown", press);
  addEventListener("hashchange", goToAddress);
  addEventListener("resize", applyZoom);
}

document.title = `planlab: ${trace.sql.trim().replace(/\s+/g, " ").slice(0, 60)}`;
showTheme(state.isDark);
buildTimeline();
listen();
goToAddress();
