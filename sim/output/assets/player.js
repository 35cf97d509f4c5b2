// A run, played back: the mechanism, the lag's waterfall, the charts and the arithmetic, all at one moment.
// It keeps that moment and the zoom in the address.
import { readAddress, writeAddress } from "hpasim/address.js";
import { Arithmetic } from "hpasim/arithmetic.js";
import { CallGraph } from "hpasim/calls.js";
import { Charts } from "hpasim/charts.js";
import { fill, make, sentence } from "hpasim/dom.js";
import { time } from "hpasim/format.js";
import { Pods } from "hpasim/pods.js";
import { SamplePath } from "hpasim/samples.js";
import { Traffic } from "hpasim/traffic.js";
import { Transport } from "hpasim/transport.js";
import { Waterfall } from "hpasim/waterfall.js";

const SNAP_PIXELS = 10;
const REST_MS = 150; // browsers limit how often the address may change

/** @typedef {{playback: Playback, label: string}} Earlier another run, to compare with */

export class Player {
  /** @param {(workload: string) => void} [pickWorkload] */
  constructor(pickWorkload) {
    this.transport = new Transport({
      moved: () => this.seek(),
      zoomed: () => this.drawCharts(),
      stepped: () => {
        this.arithmetic.element.open = true;
      },
      rested: () => this.remember(),
    });
    this.charts = new Charts({
      zoomed: span => this.transport.zoom(span),
      clicked: (t, perPixel) => this.explain(t, perPixel),
    });
    this.samples = new SamplePath();
    this.traffic = new Traffic();
    this.pods = new Pods();
    this.lag = new Waterfall(
      "The lag",
      "The ready pods were never too few.",
      "Too few means overloaded, or over the target.",
    );
    this.surplus = new Waterfall("Why pods stayed", "There were never more pods than the load needed.", "");
    this.arithmetic = new Arithmetic();
    this.calls = new CallGraph(pickWorkload);
    this.name = make("h2");
    this.grain = make("p", { class: "note" });
    this.assumptions = make("ul");
    this.element = make(
      "section",
      { class: "player", "aria-label": "The run" },
      this.transport.element,
      make(
        "div",
        { class: "mechanism" },
        make(
          "section",
          { class: "card stage" },
          this.name,
          this.traffic.element,
          this.pods.element,
          this.samples.element,
        ),
        this.lag.element,
        this.surplus.element,
        !pickWorkload && this.calls.element,
      ),
      make("div", { class: "record" }, this.charts.element, this.arithmetic.element),
      this.grain,
      pickWorkload ? this.calls.element : null,
      make("details", { class: "assumptions" }, make("summary", {}, "What this run assumes"), this.assumptions),
    );
    /** @type {Playback | null} */
    this.playback = null;
    /** @type {Earlier | null} */
    this.earlier = null;
    this.resting = 0;
  }

  /**
   * A reader who has moved stays at that moment, and one who has not gets `home`.
   * @param {Playback} playback @param {Earlier | null} earlier @param {{span: Span | null, t: number}} home
   */
  show(playback, earlier, home) {
    this.playback = playback;
    this.earlier = earlier;
    const address = readAddress(),
      { transport } = this;
    const zoom = address.get("zoom")?.split("-").map(Number);
    const t = Number(address.get("t") ?? NaN);
    if (transport.frame || this.resting) {
      transport.load(playback, transport.span, transport.t);
    } else {
      transport.load(
        playback,
        zoom && zoom[1] > zoom[0] ? [zoom[0], zoom[1]] : home.span,
        Number.isFinite(t) ? t : Math.ceil(home.t / playback.step_s) * playback.step_s,
      );
    }
    const worstOf = (/** @type {"lags" | "surpluses"} */ kind) =>
      earlier && { worst: earlier.playback[kind]?.at(0), label: earlier.label };
    fill(this.name, playback.workload);
    this.grain.hidden = playback.step_s === 1;
    fill(this.grain, `The charts have a value every ${time(playback.step_s)}, while the pods are shown to the second.`);
    this.samples.show(playback);
    this.traffic.show(playback, earlier?.playback);
    this.pods.show(playback);
    this.lag.show(playback.lags, worstOf("lags"));
    this.surplus.show(playback.surpluses, worstOf("surpluses"));
    this.arithmetic.show(playback);
    fill(this.assumptions, ...playback.assumptions.map(text => make("li", {}, ...sentence(text))));
    this.seek();
    this.drawCharts();
    this.calls.show(playback);
  }

  /** Before a run in which the present moment means nothing. */
  forget() {
    this.transport.stop();
    clearTimeout(this.resting);
    this.resting = 0;
  }

  drawCharts() {
    const { earlier } = this;
    this.charts.draw(this.playback?.charts ?? [], this.transport.span, {
      earlier: earlier && { charts: earlier.playback.charts, label: earlier.label },
    });
  }

  seek() {
    const { t } = this.transport;
    this.charts.mark(t);
    [this.samples, this.traffic, this.pods, this.lag, this.surplus, this.arithmetic].forEach(part => part.seek(t));
  }

  /**
   * A pixel may be minutes wide, so a click near a scale event means that event.
   * @param {number} t
   * @param {number} perPixel
   */
  explain(t, perPixel) {
    const distance = (/** @type {{t: number}} */ event) => Math.abs(event.t - t);
    const near = this.playback?.events
      .filter(event => distance(event) <= SNAP_PIXELS * perPixel)
      .sort((a, b) => distance(a) - distance(b));
    this.transport.jump(near?.at(0)?.t ?? Math.round(t));
    this.arithmetic.element.open = true;
  }

  remember() {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      this.resting = 0;
      writeAddress({ t: this.transport.t, zoom: this.transport.span.join("-") });
    }, REST_MS);
  }
}
