// Time in the player: play, pause, scrub, zoom, and step between scale events.
import { button, fill, make, makeSvg, setText } from "hpasim/dom.js";
import { time } from "hpasim/format.js";
import { around } from "hpasim/lookup.js";

const SPEEDS = [1, 2, 5, 10, 20, 60, 300, 1800, 7200];
const PLAY_FOR_S = 45; // about, at the speed that is picked for a span
const ZOOM_LEAST_S = 20;
const TICKS_MOST = 200;
const ICONS = {
  play: "M4 2l10 6l-10 6z",
  pause: "M3 2h4v12h-4zM9 2h4v12h-4z",
  previous: "M3 3h2v10h-2zM14 3v10l-8 -5z",
  next: "M11 3h2v10h-2zM2 3v10l8 -5z",
  closer: "M7 2h2v5h5v2h-5v5h-2v-5h-5v-2h5z",
  farther: "M2 7h12v2h-12z",
};

/** @param {keyof ICONS} name */
const icon = name =>
  makeSvg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, makeSvg("path", { d: ICONS[name] }));

/** @param {keyof ICONS} name @param {string} label @param {() => void} act */
const iconButton = (name, label, act) => button(icon(name), act, { class: "icon", "aria-label": label, title: label });

export class Transport {
  /**
   * `rested` follows a move that the reader made, and the end of playing.
   * @param {{moved: () => void, zoomed: () => void, stepped: () => void, rested: () => void}} listeners
   */
  constructor(listeners) {
    this.listeners = listeners;
    this.t = 0;
    /** @type {Span} */
    this.span = [0, 1];
    this.duration = 1;
    /** @type {Playback["events"]} */
    this.events = [];
    this.frame = 0; // the one that is due, while it plays
    this.toggle = button(null, () => (this.frame ? this.pause() : this.play()), { class: "primary play" });
    this.scrubber = make("input", { type: "range", "aria-label": "Time in the run", step: 1 });
    this.scrubber.addEventListener("input", () => this.jump(this.scrubber.valueAsNumber));
    this.ticks = make("div", { class: "ticks" });
    this.clock = make("span", { class: "clock" });
    this.speed = make(
      "select",
      { "aria-label": "Speed" },
      ...SPEEDS.map(speed => new Option(`${speed}×`, String(speed))),
    );
    this.said = make("span", { class: "unseen", role: "status" });
    this.element = make(
      "div",
      { class: "transport" },
      this.toggle,
      iconButton("previous", "Previous scale event", () => this.stepTo(around(this.events, this.t - 1e-4)[0])),
      iconButton("next", "Next scale event", () => this.stepTo(around(this.events, this.t)[1])),
      make("div", { class: "scrub" }, this.ticks, this.scrubber),
      this.clock,
      this.speed,
      iconButton("closer", "Zoom in", () => this.zoomBy(1 / 2)),
      iconButton("farther", "Zoom out", () => this.zoomBy(2)),
      this.said,
    );
    this.showToggle();
  }

  /** Without telling the listeners. @param {Playback} playback @param {Span | null} span @param {number} t */
  load({ duration_s, events }, span, t) {
    this.duration = duration_s;
    this.events = events;
    this.setSpan(span);
    this.setTime(t);
  }

  /** @param {Span | null} span null for the whole run */
  setSpan(span) {
    const width = Math.min(Math.max(span ? Math.round(span[1] - span[0]) : Infinity, ZOOM_LEAST_S), this.duration);
    const from = Math.min(Math.max(Math.round(span?.[0] ?? 0), 0), this.duration - width);
    if (width !== this.span[1] - this.span[0]) {
      this.speed.value = String(SPEEDS.find(speed => speed * PLAY_FOR_S >= width) ?? SPEEDS.at(-1));
    }
    this.span = [from, from + width];
    [this.scrubber.min, this.scrubber.max] = this.span.map(String);
    const shown = this.events.filter(({ t }) => from <= t && t <= from + width);
    fill(
      this.ticks,
      ...(shown.length > TICKS_MOST
        ? []
        : shown.map(({ t }) => make("i", { style: `left:${(100 * (t - from)) / width}%` }))),
    );
  }

  /** @param {number} t */
  setTime(t) {
    this.t = Math.min(Math.max(t, this.span[0]), this.span[1]);
    this.scrubber.value = String(this.t);
    this.scrubber.setAttribute("aria-valuetext", time(this.t));
    setText(this.clock, time(this.t));
  }

  /** @param {number} t */
  jump(t) {
    this.stop();
    const [from, to] = this.span;
    if (t < from || t > to) {
      this.setSpan([t - (to - from) / 2, t + (to - from) / 2]);
      this.listeners.zoomed();
    }
    this.setTime(t);
    this.listeners.moved();
    this.listeners.rested();
  }

  /** @param {Playback["events"][0] | undefined} event */
  stepTo(event) {
    setText(this.said, event ? `${time(event.t)}: ${event.text}` : "There is no further scale event.");
    if (event) {
      this.jump(event.t);
      this.listeners.stepped();
    }
  }

  /** @param {Span | null} span */
  zoom(span) {
    this.setSpan(span);
    this.setTime(this.t);
    this.listeners.zoomed();
    this.listeners.moved();
    this.listeners.rested();
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const half = ((this.span[1] - this.span[0]) * factor) / 2;
    this.zoom([this.t - half, this.t + half]);
  }

  play() {
    this.stop();
    this.setTime(this.t < this.span[1] ? this.t : this.span[0]);
    let before = performance.now();
    const advance = (/** @type {number} */ now) => {
      // A tab that was hidden goes on where it was.
      this.setTime(this.t + (Math.min(Math.max(now - before, 0), 100) / 1000) * Number(this.speed.value));
      before = now;
      this.listeners.moved();
      if (this.t < this.span[1]) {
        this.frame = requestAnimationFrame(advance);
      } else {
        this.pause();
      }
    };
    this.frame = requestAnimationFrame(advance);
    this.showToggle();
  }

  pause() {
    this.jump(Math.floor(this.t));
  }

  stop() {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.showToggle();
  }

  showToggle() {
    fill(this.toggle, icon(this.frame ? "pause" : "play"), this.frame ? "Pause" : "Play");
    this.element.classList.toggle("playing", this.frame !== 0);
  }
}
