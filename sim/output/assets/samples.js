// A metric on its way from the pods to the HPA: what each station holds, and how old that is.
import { fill, make, setText } from "hpasim/dom.js";
import { amount, time } from "hpasim/format.js";
import { around, valueAt } from "hpasim/lookup.js";

const TRAVEL_S = 3; // only so that the eye can follow; a hop takes no time in the run

/** In whole percent, as kubectl shows them. @param {number | null} value @param {Scale} scale */
const shown = (value, scale) =>
  amount(value !== null && scale === "share" ? Math.floor(100 * value + 1e-6) / 100 : value, scale);

/** @param {Relay | undefined} held @param {number} t */
function ageOf(held, t) {
  if (held && held.taken_s !== null) {
    return `${time(t - held.taken_s)} old`;
  }
  return held && held.value !== null ? `read ${time(t - held.t)} ago` : "no sample";
}

/** @param {string} name @param {string} verb what it does on its timer @param {Relay[]} relays @param {Scale} scale */
function station(name, verb, relays, scale) {
  const value = make("b"),
    age = make("span"),
    wait = make("span", { class: "note" });
  const timer = make("div", { class: "timer" }),
    token = make("span", { class: "token" });
  return {
    elements: [
      make("div", { class: "lane", "aria-hidden": "true" }, token),
      make("div", { class: `station by-${verb}` }, make("span", {}, name), value, age, wait, timer),
    ],
    seek(/** @type {number} */ t) {
      const [held, next] = around(relays, t);
      setText(
        value,
        !held
          ? "–"
          : held.value === null
            ? verb === "sync" || held.taken_s === null
              ? "unknown"
              : "sampled"
            : shown(held.value, scale),
      );
      setText(age, ageOf(held, t));
      setText(wait, next ? `${verb} in ${time(Math.ceil(next.t - t))}` : "");
      timer.style.width = held && next ? `${(100 * (t - held.t)) / (next.t - held.t)}%` : "0";
      const travelled = held && held.value !== null ? (t - held.t) / TRAVEL_S : 1;
      token.hidden = travelled >= 1;
      token.style.left = `${100 * travelled}%`;
    },
  };
}

export class SamplePath {
  constructor() {
    this.element = make("div", { class: "samples" });
    /** @type {(t: number) => void} */
    this.seek = () => {};
  }

  /** @param {Playback} playback */
  show({ samples, step_s }) {
    this.element.hidden = !samples;
    if (!samples) {
      this.seek = () => {};
      return;
    }
    const { scale, scrapes, reads } = samples;
    const taken = scrapes
      .flatMap(scrape => (scrape.taken_s === null ? [] : { ...scrape, t: scrape.taken_s }))
      .sort((a, b) => a.t - b.t);
    const stations = [
      ...(scrapes.length === 0
        ? []
        : [station("kubelet", "sample", taken, scale), station("metrics-server", "scrape", scrapes, scale)]),
      station("HPA sees", "sync", reads, scale),
    ];
    const truth = make("b");
    fill(
      this.element,
      make("div", { class: "station" }, make("span", {}, samples.metric), truth, make("span", {}, "right now")),
      ...stations.flatMap(one => one.elements),
    );
    this.seek = t => {
      setText(truth, shown(valueAt(samples.true_values, step_s, t), scale));
      stations.forEach(one => one.seek(t));
    };
  }
}
