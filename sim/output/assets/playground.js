// The playground: the address says what to run, and the page shows the server's answer to it.
import { followAddress, readAddress, writeAddress } from "hpasim/address.js";
import { Controls, sidesOf } from "hpasim/controls.js";
import { button, fill, find, make, sentence } from "hpasim/dom.js";
import { time } from "hpasim/format.js";
import { pageData } from "hpasim/page.js";
import { Player } from "hpasim/player.js";
import { Takeaway, findingsOf, verdictOf } from "hpasim/results.js";
import { ask, coalesced } from "hpasim/server.js";
import { Subject, nameOfUpload } from "hpasim/subject.js";

const ADVICE_AFTER_MS = 250;
const RETRY_MS = 2000;
const YAML_NOTE =
  "The changed objects, whole. Saved as new.yaml, they go with `hpasim compare FILE... --policy new=new.yaml`.";
const PINNED_KEYS = ["set", "engine", "trace"];

/** @type {PlaygroundData} */
const data = pageData();
const main = find("main");
const problem = make("p", { id: "problem", role: "alert", hidden: "" });
const summary = make("section", { id: "summary", "aria-label": "Result", "aria-live": "polite" });
const findings = make("div", { id: "findings" });
const kubectl = make("pre", { id: "kubectl", tabindex: 0, hidden: "" });
const yaml = new Takeaway("yaml", "YAML");
const command = new Takeaway("command", "command");
const player = new Player(workload => change({ workload }, `workload ${workload}`));
const controls = new Controls((path, value) => apply(value === null ? [] : [`${path}=${value}`], path));
const subject = new Subject(
  data,
  (changes, afresh) => {
    if (afresh || "trace" in changes) {
      player.forget();
      changes = { ...changes, t: null, zoom: null };
    }
    change(afresh ? { ...changes, set: null, pin: null, workload: null } : changes, JSON.stringify(changes));
  },
  showProblem,
);
const pin = button("Pin this run", togglePin, { id: "pin", "aria-pressed": "false" });
const results = make(
  "div",
  { id: "results", hidden: "" },
  summary,
  player.element,
  make("h2", {}, "Findings"),
  findings,
  make("h2", {}, "Take it away"),
  yaml.element,
  command.element,
  make("p", {}, button("Show kubectl's view of this moment", showKubectl)),
  kubectl,
);

/** A pinned run stays as it was, whatever happens to the files. @type {Map<string, Answer>} */
const pins = new Map();
/** @type {{request: RunRequest, answer: Answer} | null} */
let shown = null;
/** @type {string[]} */
let suggested = [];
let later = 0;

/** @param {URLSearchParams} address @returns {RunRequest} */
function requestOf(address) {
  const one = (/** @type {string} */ key) => address.get(key) ?? undefined;
  return {
    lesson: one("lesson"),
    step: Number(one("step") ?? 1),
    manifests: address.getAll("manifests"),
    trace: one("trace"),
    workload: one("workload"),
    engine: one("engine"),
    settings: address.getAll("set"),
  };
}

const currentRequest = () => requestOf(readAddress());
const isCurrent = (/** @type {RunRequest} */ request) => JSON.stringify(request) === JSON.stringify(currentRequest());

/** The pinned settings, on the workload that is shown. */
function pinnedRequest() {
  const address = readAddress(),
    pinned = address.get("pin");
  PINNED_KEYS.forEach(key => address.delete(key));
  return pinned === null ? null : requestOf(new URLSearchParams([...address, ...new URLSearchParams(pinned)]));
}

function togglePin() {
  const address = readAddress();
  const pinning = !address.has("pin");
  pins.clear();
  if (pinning && shown && isCurrent(shown.request)) {
    pins.set(JSON.stringify(shown.request), shown.answer);
  }
  change(
    { pin: pinning ? String(new URLSearchParams([...address].filter(([key]) => PINNED_KEYS.includes(key)))) : null },
    `pin ${pinning}`,
  );
}

async function pinnedRun() {
  const request = pinnedRequest(),
    key = JSON.stringify(request);
  if (!request) {
    return null;
  }
  /** @type {Answer} */
  const answer = pins.get(key) ?? (await ask("run", request));
  pins.set(key, answer);
  const what = [...request.settings, ...(request.trace ? [nameOfUpload(request.trace)] : [])].join(", ");
  return { answer, what: what || "the settings as written" };
}

/** @param {Record<string, string | string[] | null>} changes @param {string} topic */
function change(changes, topic) {
  writeAddress(changes, topic);
  refresh();
}

/**
 * The new settings go last, so that they win.
 * @param {string[]} settings
 * @param {string} [path] one that they replace
 */
function apply(settings, path) {
  const paths = [path, ...settings.map(setting => sidesOf(setting)[0])];
  const kept = currentRequest().settings.filter(setting => !paths.includes(sidesOf(setting)[0]));
  change({ set: [...kept, ...settings] }, path ?? settings.join());
}

/** @param {Error | null} error */
function showProblem(error) {
  const text = error?.message ?? "";
  problem.hidden = !error;
  if (problem.dataset.text !== text) {
    // else a retry would be read out again
    fill(problem, ...sentence((problem.dataset.text = text)));
  }
}

async function showKubectl() {
  const at_s = player.transport.t;
  kubectl.textContent = await ask("moment", {
    ...currentRequest(),
    workload: shown?.answer.playback.workload,
    at_s,
  }).then(
    answer => answer.text,
    error => `At ${time(at_s)}: ${error.message}`,
  );
  kubectl.hidden = false;
}

/** @param {RunRequest} request */
async function showAdvice(request, all_fixes = false) {
  findings.inert = true;
  /** @type {Advice | Error} */
  const advice = await ask("advice", { ...request, all_fixes }).catch(error => error);
  if (isCurrent(request)) {
    fill(
      findings,
      advice instanceof Error
        ? make("p", { class: "bad" }, ...sentence(advice.message))
        : findingsOf(advice, apply, all_fixes ? null : () => showAdvice(request, true)),
    );
    findings.inert = false;
    suggested = advice instanceof Error ? [] : advice.findings.flatMap(finding => finding.settings);
    controls.showSettings(request.settings, suggested);
  }
}

/** @param {RunRequest} request @param {Answer} answer @param {{answer: Answer, what: string} | null} pinned */
function showRun(request, answer, pinned) {
  const { playback } = answer;
  shown = { request, answer };
  results.hidden = results.inert = false;
  kubectl.hidden = true;
  fill(summary, ...verdictOf(answer, pinned));
  player.show(playback, pinned && { playback: pinned.answer.playback, label: "pinned" }, {
    span: null,
    t: playback.events.find(({ t }) => t >= (playback.lags?.at(0)?.start_s ?? 0))?.t ?? 0,
  });
  yaml.show(answer.yaml, answer.yaml ? YAML_NOTE : "No manifest is changed.");
  command.show(answer.command, answer.command_note);
  if (isCurrent(request)) {
    // else a slider has moved on, and must not be pulled back
    subject.showRun(answer);
    controls.showRun(answer.controls);
    controls.showSettings(request.settings, suggested);
    later = setTimeout(() => showAdvice(request), ADVICE_AFTER_MS);
  }
}

const run = coalesced(async () => {
  const request = currentRequest(),
    began = performance.now();
  clearTimeout(later);
  try {
    showRun(request, await ask("run", request), await pinnedRun());
    showProblem(null);
  } catch (error) {
    showProblem(/** @type {Error} */ (error));
    results.inert = true; // they are of another run
    // A file may be mended at any time. A run that failed for its length is not repeated.
    later = performance.now() - began < RETRY_MS ? setTimeout(run, RETRY_MS) : 0;
  }
  main.setAttribute("aria-busy", String(!isCurrent(request)));
});

function refresh() {
  const request = currentRequest();
  main.setAttribute("aria-busy", "true");
  findings.inert = true;
  pin.setAttribute("aria-pressed", String(readAddress().has("pin")));
  subject.showRequest(request);
  controls.showSettings(request.settings, suggested);
  run();
}

main.append(
  make("header", {}, make("h1", {}, "hpasim playground"), make("a", { href: data.index }, "Lessons")),
  make(
    "section",
    { id: "settings", "aria-label": "Settings" },
    subject.element,
    make(
      "p",
      { class: "actions" },
      pin,
      button("Reset", () => change({ set: null }, "reset"), { id: "reset" }),
    ),
    controls.element,
  ),
  make("div", { id: "answer" }, problem, results),
);
followAddress(() => {
  player.forget();
  refresh();
});
addEventListener("focus", () => run()); // a file may have been edited meanwhile
