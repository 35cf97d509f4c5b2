// The latest decision of each autoscaler at a moment, step by step, in the program's own words.
import { fill, make, sentence } from "hpasim/dom.js";
import { time } from "hpasim/format.js";
import { around, groupBy } from "hpasim/lookup.js";

export class Arithmetic {
  constructor() {
    this.body = make("div");
    this.element = make(
      "details",
      { class: "arithmetic" },
      make("summary", {}, "The autoscaler's arithmetic"),
      this.body,
    );
    /** @type {(t: number) => void} */
    this.seek = () => {};
  }

  /** @param {Playback} playback */
  show({ decisions, thinned }) {
    this.element.hidden = decisions.length === 0;
    const kinds = [...groupBy(decisions, decision => decision.title).values()];
    /** @type {string | null} */
    let shown = null;
    this.seek = t => {
      const latest = kinds.flatMap(kind => around(kind, t)[0] ?? []).sort((a, b) => b.t - a.t);
      const which = latest.map(decision => decision.t).join();
      if (which === shown) {
        return;
      }
      shown = which;
      fill(
        this.body,
        latest.length === 0 && make("p", {}, "It has not decided anything yet."),
        ...latest.flatMap(({ t: at, title, steps }) => [
          make("p", { class: "bold" }, `${title} at ${time(Math.ceil(at))}`),
          make(
            "dl",
            {},
            ...steps.flatMap(([label, text]) => [
              make("dt", {}, label),
              make("dd", { "data-step": label }, ...sentence(text)),
            ]),
          ),
        ]),
        thinned &&
          make("p", { class: "note" }, "In a run this long, only some of the decisions that changed nothing are kept."),
      );
    };
  }
}
