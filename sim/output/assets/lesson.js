// A lesson, one step at a time: a guess, the text, the controls, and the run of whatever they are set to.
import { followAddress, readAddress, wholeNumber, writeAddress } from "hpasim/address.js";
import { button, fill, find, make, sentence } from "hpasim/dom.js";
import { pageData, unpack } from "hpasim/page.js";
import { Player } from "hpasim/player.js";
import { explainTerms } from "hpasim/terms.js";

/** @type {LessonData} */
const lesson = pageData();
const main = find("main"),
  intro = find("#intro"),
  ending = find("#ending");
const sections = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".step")]);
const guessBox = make("section", { id: "guess" });
const knobs = make("div"),
  outcome = make("p", { id: "outcome", role: "status" }),
  remark = make("p", { class: "note" });
const controls = make("section", { id: "controls", "aria-label": "Try it" }, knobs, outcome, remark);
const pager = make("nav", { id: "pager", "aria-label": "Steps" });
const player = new Player();
/** @type {Map<string, Promise<LessonRun>>} */
const unpacked = new Map();
/** @type {{input: HTMLInputElement, output: HTMLElement}[]} */
let sliders = [];
let builtStep = -1,
  showing = 0;

function readState() {
  const address = readAddress();
  const index = wholeNumber(address.get("step"), 1, lesson.steps.length, 1) - 1;
  const step = lesson.steps[index];
  const choices = step.controls.map(({ path, choices: all, start }) => {
    const found = all.findIndex(({ value }) => address.getAll("set").includes(`${path}=${value}`));
    return found < 0 ? start : found;
  });
  const guess = address.get("guess");
  return {
    index,
    step,
    choices,
    guess,
    guessing: Boolean(lesson.guess) && index === 0 && guess === null && !address.has("step"),
  };
}

/** @param {Step} step @param {number[]} choices */
function settingsOf(step, choices) {
  return step.controls.flatMap(({ path, choices: all, start }, at) =>
    choices[at] === start ? [] : `${path}=${all[choices[at]].value}`,
  );
}

/** @param {Step} step @param {number[]} choices */
function runOf(step, choices) {
  const packed =
    step.runs[step.controls.reduce((position, control, at) => position * control.choices.length + choices[at], 0)];
  const run = unpacked.get(packed) ?? unpack(packed);
  unpacked.set(packed, run);
  return run;
}

/** @param {Record<string, string | number | null>} changes @param {string} topic */
async function turnTo(changes, topic) {
  player.forget();
  writeAddress({ ...changes, set: null, t: null, zoom: null }, topic);
  await show();
  const heading = /** @type {HTMLElement} */ (
    "guess" in changes ? guessBox : sections[readState().index].firstElementChild
  );
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  heading.scrollIntoView({ block: "guess" in changes ? "start" : "nearest" });
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
    player.transport.setTime(0);
    player.transport.play();
  }
}

/** @param {ReturnType<typeof readState>} state */
function showGuess({ index, guess, guessing }) {
  const asked = lesson.guess;
  const chosen = asked?.choices[Number(guess ?? NaN)];
  guessBox.hidden = !asked || index > 0 || (!guessing && !chosen);
  if (asked && guessing) {
    fill(
      guessBox,
      make("h2", {}, "Guess first"),
      make("p", {}, ...sentence(asked.question)),
      ...asked.choices.map((text, at) => button(text, () => turnTo({ guess: at }, "guess"), { class: "choice" })),
      button("Just show me", () => turnTo({ guess: "none" }, "guess"), { class: "link" }),
    );
  } else if (asked && chosen) {
    const right = chosen === asked.choices[asked.right];
    fill(
      guessBox,
      make(
        "p",
        {},
        make("b", { class: right ? "good" : "warn" }, right ? "Yes. " : "Not quite. "),
        !right && `You guessed “${chosen}”. The run says: `,
        `${asked.choices[asked.right]}.`,
      ),
    );
  }
}

/** @param {number} index */
function buildStep(index) {
  const step = lesson.steps[index],
    last = index === lesson.steps.length - 1;
  sliders = step.controls.map(({ path, choices }, at) => {
    const input = make("input", { type: "range", id: `control-${at}`, max: choices.length - 1 });
    input.addEventListener("input", () => {
      writeAddress(
        {
          set: settingsOf(
            step,
            sliders.map(slider => slider.input.valueAsNumber),
          ),
        },
        path,
      );
      show();
    });
    return { input, output: make("b") };
  });
  fill(
    knobs,
    ...step.controls.map(({ label, path }, at) =>
      make(
        "div",
        { class: "knob" },
        make("label", { for: `control-${at}`, title: path }, label),
        sliders[at].input,
        sliders[at].output,
      ),
    ),
  );
  const turn = (/** @type {number} */ to) => () => turnTo({ step: to + 1 }, `step ${to}`);
  fill(
    pager,
    index > 0 && button("Back", turn(index - 1)),
    make("span", { class: "note" }, `Step ${index + 1} of ${lesson.steps.length}`),
    !last && button("Next step", turn(index + 1), { class: "primary" }),
  );
  builtStep = index;
}

/** @param {ReturnType<typeof readState>} state */
function showText(state) {
  const { index, step, choices, guessing } = state;
  if (index !== builtStep) {
    buildStep(index);
  }
  showGuess(state);
  main.classList.toggle("guessing", guessing);
  intro.hidden = index > 0;
  sections.forEach((section, at) => {
    section.hidden = guessing || at !== index;
  });
  controls.hidden = pager.hidden = guessing;
  ending.hidden = guessing || index < lesson.steps.length - 1;
  sliders.forEach(({ input, output }, at) => {
    const { label } = step.controls[at].choices[choices[at]];
    input.valueAsNumber = choices[at];
    input.setAttribute("aria-valuetext", label);
    output.textContent = label;
  });
  const settings = settingsOf(step, choices);
  const there = new URLSearchParams([
    ["lesson", lesson.name],
    ["step", String(index + 1)],
    ...settings.map(one => ["set", one]),
  ]);
  fill(
    remark,
    settings.length > 0 &&
      make(
        "span",
        {},
        "The text above is about the starting values. ",
        button(
          "Reset",
          () => {
            writeAddress({ set: null }, "reset");
            show();
            sliders[0].input.focus();
          },
          { class: "link" },
        ),
        " ",
      ),
    lesson.playground && make("a", { href: `${lesson.playground}#${there}` }, "All settings, in the playground"),
  );
}

/**
 * A moment with much to see: just after the first scale event, or else the longest queue.
 * @param {Playback} playback
 * @param {Span} span
 */
function tellingMoment({ events, traffic, step_s }, [from, to]) {
  const event = events.find(({ t }) => from <= t && t <= to);
  const backlog = traffic.backlog.slice(from / step_s, to / step_s).map(Number);
  return event
    ? event.t + 2
    : Math.max(...backlog) > 0
      ? from + step_s * backlog.indexOf(Math.max(...backlog))
      : (from + to) / 2;
}

async function show() {
  const state = readState(),
    { step, choices, guessing } = state;
  const turn = ++showing;
  main.setAttribute("aria-busy", "true");
  showText(state);
  const [run, written] = await Promise.all([
    runOf(step, choices),
    runOf(
      step,
      step.controls.map(({ start }) => start),
    ),
  ]);
  if (turn !== showing) {
    return;
  }
  /** @type {Span} */
  const span = step.zoom_s[1] > 0 ? step.zoom_s : [0, run.playback.duration_s];
  fill(outcome, ...sentence(run.outcome));
  controls.classList.toggle("plain", step.controls.length === 0 && !run.outcome);
  player.show(run.playback, run === written ? null : { playback: written.playback, label: "at first" }, {
    span,
    t: guessing ? 0 : tellingMoment(written.playback, span),
  });
  main.setAttribute("aria-busy", "false");
}

explainTerms([intro, sections[0]], lesson.terms);
sections
  .slice(1)
  .forEach((section, at) => explainTerms(at === sections.length - 2 ? [section, ending] : [section], lesson.terms));
intro.after(guessBox);
ending.before(controls, pager);
main.append(player.element);
main.classList.add("live");
followAddress(() => {
  player.forget();
  show();
});
