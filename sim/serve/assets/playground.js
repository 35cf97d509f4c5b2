// The page's state and controls. All that comes from the server is shown as text, never as HTML.
import { Charts, clock } from "./charts.js";

const byId = id => document.getElementById(id);
const charts = new Charts(byId("charts"), async seconds => {
  await chooseMoment(seconds);
  byId("arithmetic").scrollIntoView({ block: "end" });
});
let subjects = [];
let request = {};
let shown = null; // the last run
let pinned = null;

/** @param {HTMLElement} parent @param {string} tag @param {Object} properties @returns {HTMLElement} */
function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** What stands between backticks becomes code. @param {HTMLElement} element @param {string} text */
function setSentence(element, text) {
  element.replaceChildren();
  text.split(/`([^`]+)`/).forEach((piece, index) =>
    index % 2 ? add(element, "code", { textContent: piece }) : element.append(piece));
}

/** @param {string} url @param {Object} body @returns {Promise<Object>} */
async function ask(url, body) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("No answer. Is hpasim serve still running?");
  });
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}

/** One call at a time; those that come meanwhile become one more. @param {() => Promise<void>} work */
function coalesced(work) {
  let busy = false, wanted = false;
  return async () => {
    wanted = true;
    while (wanted && !busy) {
      wanted = false;
      busy = true;
      await work();
      busy = false;
    }
  };
}

/** @param {?Error} error */
function showProblem(error) {
  byId("problem").hidden = !error;
  setSentence(byId("problem"), error ? error.message : "");
}

const explain = coalesced(async () => {
  const text = charts.moment === null ? "" :
    await ask("moment", { ...request, at_s: charts.moment }).then(answer => answer.text, error => error.message);
  byId("arithmetic").textContent = text;
  byId("arithmetic").hidden = !text;
});

const run = coalesced(async () => {
  const asked = request;
  byId("main").setAttribute("aria-busy", "true");
  try {
    const answer = await ask("run", asked);
    if (asked === request) { // else another subject was picked meanwhile
      if (!shown) {
        buildControls(answer);
      }
      shown = answer;
      showProblem(null);
      showRun();
      explain();
    }
  } catch (error) {
    showProblem(error);
  }
  byId("main").setAttribute("aria-busy", "false");
});

/** @param {Object} answer */
function buildControls(answer) {
  byId("workload").replaceChildren(...answer.workloads.map((name, index) => new Option(name, index)));
  byId("workload").value = request.workload = answer.workload;
  byId("workload").parentElement.hidden = answer.workloads.length < 2;
  byId("moment").max = answer.duration_s;
  byId("moment").step = answer.sync_s;
  for (const { name, label, path, unit, min, max, step, value } of answer.sliders) {
    const row = add(byId("sliders"), "label", { textContent: label, title: path, htmlFor: name });
    const output = add(row, "output", { value: value + unit });
    const input = add(row, "input", { id: name, type: "range", min, max, step, value });
    const home = input.value; // the written value may lie between two steps
    input.addEventListener("input", () => {
      const moved = row.classList.toggle("moved", input.value !== home);
      request.sliders[name] = moved ? input.valueAsNumber : undefined;
      output.value = (moved ? input.value : value) + unit;
      run();
    });
  }
}

function showRun() {
  byId("word").textContent = byId("word").className = shown.word;
  setSentence(byId("verdict"), shown.verdict);
  byId("stats").replaceChildren();
  const heads = add(byId("stats"), "tr");
  ["", ...Object.keys(shown.stats)].forEach(textContent => add(heads, "th", { textContent }));
  for (const [name, { stats }] of pinned ? [["Now", shown], ["Pinned", pinned]] : [["Now", shown]]) {
    const row = add(byId("stats"), "tr");
    add(row, "th", { textContent: name });
    Object.values(stats).forEach(textContent => add(row, "td", { textContent }));
  }
  byId("pin").setAttribute("aria-pressed", Boolean(pinned));
  byId("yaml").textContent = shown.yaml;
  byId("command").textContent = shown.command;
  for (const list of ["findings", "assumptions"]) {
    byId(list).replaceChildren();
    (shown[list].length ? shown[list] : ["None."]).forEach(text => setSentence(add(byId(list), "li"), text));
  }
  charts.draw(shown.timeline, pinned && pinned.timeline);
}

/** @param {?number} seconds @returns {Promise<void>} */
function chooseMoment(seconds) {
  const moment = seconds === null ? null : Math.min(Math.max(Math.round(seconds), 0), byId("moment").max);
  byId("moment").value = moment || 0;
  byId("moment-text").value = moment === null ? "" : clock(moment);
  charts.mark(moment);
  return explain();
}

/** Puts the sliders back. @param {number=} workload */
function start(workload) {
  const subject = Number(byId("subject").value);
  request = { subject, workload, engine: Number(byId("engine").value), sliders: {} };
  shown = null;
  setSentence(byId("question"), subjects[subject].question || "");
  byId("sliders").replaceChildren();
  run();
}

/** @param {number=} workload */
function startAfresh(workload) {
  pinned = null;
  chooseMoment(null);
  start(workload);
}

byId("subject").addEventListener("change", () => startAfresh());
byId("workload").addEventListener("change", event => startAfresh(Number(event.target.value)));
byId("reset").addEventListener("click", () => start(request.workload));
byId("moment").addEventListener("input", event => chooseMoment(event.target.valueAsNumber));
byId("engine").addEventListener("change", event => {
  request.engine = Number(event.target.value);
  run();
});
byId("pin").addEventListener("click", () => {
  if (shown) {
    pinned = pinned ? null : shown;
    showRun();
  }
});
byId("large").addEventListener("click", event => {
  event.target.setAttribute("aria-pressed", document.documentElement.classList.toggle("large"));
  window.dispatchEvent(new Event("resize"));
});
for (const button of document.querySelectorAll("[data-copies]")) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const copying = navigator.clipboard.writeText(byId(button.dataset.copies).textContent);
    button.textContent = await copying.then(() => "Copied", () => "The browser refused; select the text");
    setTimeout(() => { button.textContent = label; }, 2000);
  });
}

ask("subjects", {}).then(answer => {
  subjects = answer.subjects;
  byId("subject").replaceChildren(...subjects.map((subject, index) => new Option(subject.title, index)));
  byId("engine").value = answer.engine;
  startAfresh();
}, showProblem);
