// The playground's answer in words: the verdict, the numbers, the findings, and what to take away.
import { button, fill, make, sentence } from "hpasim/dom.js";

/** @type {Record<string, string>} */
const LOOKS = {
  PASS: "good",
  OK: "good",
  met: "good",
  FAIL: "bad",
  BROKEN: "bad",
  missed: "bad",
  error: "bad",
  info: "info",
};
const lookOf = (/** @type {string} */ word) => LOOKS[word] ?? "warn";

/** @param {Answer} answer @param {{answer: Answer, what: string} | null} pinned */
export function verdictOf(answer, pinned) {
  const row = (/** @type {string} */ name, /** @type {Answer} */ { word, stats }) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, `${name} `, make("b", { class: lookOf(word) }, word)),
      ...Object.values(stats).map(text => make("td", {}, text)),
    );
  return [
    make(
      "div",
      { class: "wide", tabindex: 0 },
      make(
        "table",
        { id: "stats" },
        make("tr", {}, make("td"), ...Object.keys(answer.stats).map(name => make("th", { scope: "col" }, name))),
        row("Now", answer),
        pinned && row("Pinned", pinned.answer),
      ),
    ),
    pinned && make("p", { id: "pinned", class: "note" }, `Pinned: ${pinned.what} (${pinned.answer.setting}).`),
    make(
      "p",
      { id: "verdict" },
      ...sentence(answer.verdict),
      " ",
      make("span", { class: "note" }, `(${answer.setting})`),
    ),
    answer.expectations.length > 0 &&
      make(
        "ul",
        { id: "expectations", "aria-label": "Expectations" },
        ...answer.expectations.map(({ subject, value, limit, outcome }) =>
          make("li", {}, make("b", { class: lookOf(outcome) }, outcome), ` ${subject}: ${value}, limit ${limit}`),
        ),
      ),
  ];
}

/** @param {Advice} advice @param {(settings: string[]) => void} apply @param {(() => void) | null} tryAll */
export function findingsOf({ not_modelled, findings }, apply, tryAll) {
  const items = [
    ...not_modelled.map(text => make("li", {}, make("b", { class: "warn" }, "Not modelled "), ...sentence(text))),
    ...findings.map(({ code, level, workload, message, follows, fix, settings, tried }) =>
      make(
        "li",
        {},
        make(
          "p",
          {},
          make("b", { class: lookOf(level) }, code),
          make(
            "span",
            { class: "note" },
            ` ${level} in ${workload ?? "the cluster"}${follows ? `, follows from ${follows}` : ""}`,
          ),
        ),
        make("p", {}, ...sentence(message)),
        fix && make("p", {}, settings.length === 0 && "Advice, not run: ", ...sentence(fix), tried && ` ${tried}`),
        settings.length > 0 &&
          make(
            "p",
            {},
            button("Apply this fix", () => apply(settings), { class: "primary" }),
            ...settings.flatMap(setting => [" ", make("code", {}, setting)]),
          ),
      ),
    ),
  ];
  return make(
    "div",
    {},
    items.length > 0 ? make("ul", {}, ...items) : make("p", {}, "None."),
    tryAll && findings.some(finding => finding.untried) && button("Try the fixes that were not run", tryAll),
  );
}

/** A text to copy. */
export class Takeaway {
  /** @param {string} id @param {string} name */
  constructor(id, name) {
    this.text = make("pre", { id });
    this.note = make("p", { class: "note" });
    this.said = make("span", { role: "status", class: "note" });
    this.copy = button(`Copy the ${name}`, async () => {
      this.said.textContent = await navigator.clipboard.writeText(this.text.textContent ?? "").then(
        () => " Copied.",
        () => " The browser refused; select the text instead.",
      );
    });
    this.element = make("div", {}, make("p", {}, this.copy, this.said), this.note, this.text);
  }

  /** @param {string} text @param {string} note */
  show(text, note) {
    this.text.textContent = text;
    this.said.textContent = "";
    this.text.hidden = this.copy.disabled = !text;
    fill(this.note, ...sentence(note));
  }
}
