// Requests as they arrive, wait and fail.
import { make, setText } from "hpasim/dom.js";
import { amount } from "hpasim/format.js";
import { valueAt } from "hpasim/lookup.js";

const FULL_QUEUE_LEAST = 50; // so that a few waiting requests do not look like an overload
const DOT_SPACING_LEAST = 9;
const PIXELS_A_SECOND = 6;

/** @param {Values} values */
const peak = values => values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);

export class Traffic {
  constructor() {
    this.stream = make("div", { class: "stream" });
    this.level = make("div");
    this.arriving = make("span");
    this.waiting = make("span");
    this.failing = make("span", { class: "bad" });
    this.element = make(
      "div",
      { class: "traffic" },
      make("span", { class: "spread" }, this.arriving, this.failing, this.waiting),
      this.stream,
      make("div", { class: "queue" }, this.level),
    );
    /** @type {(t: number) => void} */
    this.seek = () => {};
  }

  /** A queue is full at its longest in either run. @param {Playback} playback @param {Playback} [earlier] */
  show({ traffic, step_s }, earlier) {
    const busiest = peak(traffic.rps);
    const longest = Math.max(peak(traffic.backlog), peak(earlier?.traffic.backlog ?? []), FULL_QUEUE_LEAST);
    this.seek = t => {
      const [rps, backlog, failed] = [traffic.rps, traffic.backlog, traffic.failed_rps].map(
        values => valueAt(values, step_s, t) ?? 0,
      );
      setText(this.arriving, `${amount(rps)} ${traffic.is_queue ? "jobs" : "requests"} a second`);
      setText(this.waiting, `${amount(Math.round(backlog))} in queues`);
      setText(this.failing, failed > 0 ? `${amount(failed)} fail` : "");
      const spacing = rps > 0 ? DOT_SPACING_LEAST * 2 ** Math.min(Math.round(Math.log2(busiest / rps) - 0.2), 3) : 0;
      this.stream.style.cssText = `--spacing:${spacing}px;--shift:${(t * PIXELS_A_SECOND) % (8 * DOT_SPACING_LEAST)}px`;
      this.level.style.width = `${(100 * backlog) / longest}%`;
    };
  }
}
