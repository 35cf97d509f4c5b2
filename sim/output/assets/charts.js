// Charts on one time axis, drawn by dygraphs. The program chooses their series, bands and vertical axes.
import { fill, make, setText } from "hpasim/dom.js";
import { amount, time } from "hpasim/format.js";
import { valueAt } from "hpasim/lookup.js";
import { rowsOf } from "hpasim/rows.js";

const MARK_STEPS_S = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400, 172800, 604800,
];
const MARK_PIXELS = 64;
const BOLD_CHANGES_MOST = 300;
const TONES = ["blue", "orange", "green", "red", "purple", "sky", "grey", "ghost", "line", "band", "shade"];
const DARK = matchMedia("(prefers-color-scheme: dark)");

/** @typedef {{zoomed: (span: Span | null) => void, clicked: (t: number, secondsPerPixel: number) => void}} Listeners */

/** @typedef {{charts: Chart[], label: string}} Earlier */
/** @typedef {{span: Span, shaded: Span, colours: Record<string, string>, width: number, height: number}} Sheet */

// The captions are the legends.
if (typeof Dygraph !== "undefined") {
  Dygraph.PLUGINS = [Dygraph.Plugins.Axes, Dygraph.Plugins.Grid];
}

/** @param {number} from @param {number} to @param {number} pixels */
function timeMarks(from, to, pixels) {
  const least = ((to - from) / pixels) * MARK_PIXELS;
  const step = MARK_STEPS_S.find(one => one >= least) ?? Math.ceil(least / 604800) * 604800;
  const marks = [];
  for (let t = Math.ceil(from / step) * step; t < to - least / 3; t += step) {
    marks.push({ v: t, label: time(t) });
  }
  return marks;
}

/** A wide line that changes at most pixels is a blot, and slow to draw. @param {Series} series @param {Span} span */
function isBold({ stroke, values, step_s }, [from, to]) {
  const shown = values.slice(from / step_s, to / step_s);
  return (
    (stroke === "line" || stroke === "dashed") &&
    shown.filter((value, row) => value !== shown[row - 1]).length < BOLD_CHANGES_MOST
  );
}

/** The earlier run's series that shows best how it differs. @param {Chart} chart @param {Chart} earlier */
function ghostOf(chart, earlier) {
  const differing = earlier.series.filter(one => {
    const own = chart.series.find(({ label }) => label === one.label);
    return own?.values.length !== one.values.length || own.values.some((value, row) => value !== one.values[row]);
  });
  return differing.find(one => one.stroke !== "thin") ?? differing[0];
}

/** @param {Axis} a @param {Axis} b @returns {Axis} */
function axisOfBoth(a, b) {
  const wider = a.logarithmic !== b.logarithmic ? (a.logarithmic ? a : b) : a.high - a.low >= b.high - b.low ? a : b;
  const lows = [a, b].filter(axis => axis.logarithmic || !wider.logarithmic).map(axis => axis.low);
  return { ...wider, low: Math.min(...lows), high: Math.max(a.high, b.high) };
}

/** @param {Chart} chart @param {Earlier | null | undefined} earlier @returns {Chart} */
function withEarlier(chart, earlier) {
  const other = earlier?.charts.find(({ title }) => title === chart.title);
  const ghost = other && ghostOf(chart, other);
  if (!other || !ghost) {
    return chart;
  }
  const label = [ghost.label, earlier?.label].filter(Boolean).join(", ");
  return {
    ...chart,
    axis: axisOfBoth(chart.axis, other.axis),
    series: [...chart.series, { ...ghost, label, tone: "ghost", stroke: "thin" }],
  };
}

class ChartView {
  /** @param {Listeners} listeners */
  constructor(listeners) {
    this.listeners = listeners;
    this.caption = make("figcaption");
    this.canvas = make("div", { class: "canvas", role: "img" });
    this.future = make("div", { class: "future", hidden: "" });
    this.frame = make("div", { class: "frame" }, this.canvas, this.future);
    this.element = make("figure", { class: "chart" }, this.caption, this.frame);
    /** @type {Dygraph | null} */
    this.graph = null;
    this.size = "";
    /** @type {{series: Series, scale: Scale, output: HTMLElement}[]} */
    this.readouts = [];
    /** @type {Span} */
    this.span = [0, 1];
  }

  /** @param {Chart} chart */
  label(chart) {
    const key = (/** @type {string} */ look, /** @type {(string | HTMLElement)[]} */ ...content) =>
      make("span", { class: content[0] ? "key" : "key bare" }, make("i", { class: look }), ...content);
    this.readouts = chart.series.map(one => ({
      series: one,
      scale: chart.scale,
      output: make("span", { class: "readout" }),
    }));
    const band = chart.bands.at(0),
      shown = (/** @type {number} */ value) => amount(value, chart.scale);
    fill(
      this.caption,
      make("b", {}, chart.title),
      ...this.readouts.map(({ series: one, output }) => key(`${one.stroke} ${one.tone}`, one.label ?? "", output)),
      band ? key("dashed green", `target ${shown(band.target)}`) : null,
      band ? key("band", `tolerance ${shown(band.low)} to ${shown(band.high)}`) : null,
      chart.limit !== null && key("dashed red", `limit ${shown(chart.limit)}`),
    );
    this.canvas.setAttribute("aria-label", `${chart.title}, over time`);
  }

  /** @param {Chart} chart @param {Sheet} sheet */
  draw(chart, sheet) {
    const { span, colours, width, height } = sheet,
      { axis } = chart;
    this.span = span;
    const series = chart.series.toSorted((a, b) => Number(b.tone === "ghost") - Number(a.tone === "ghost")); // underneath
    const names = series.map((_, index) => `s${index}`);
    const options = {
      labels: ["t", ...names],
      dateWindow: span,
      series: Object.fromEntries(
        series.map((one, index) => [
          names[index],
          {
            color: colours[one.tone],
            strokeWidth: isBold(one, span) ? 2 : 1,
            strokePattern: one.stroke === "dashed" ? [5, 3] : null,
            fillGraph: one.stroke === "area",
          },
        ]),
      ),
      logscale: axis.logarithmic,
      valueRange: [axis.low, axis.high],
      gridLineColor: colours.line,
      axisLineColor: colours.line,
      axes: {
        x: { ticker: timeMarks, drawGrid: false, logscale: false },
        y: { ticker: () => axis.marks.map(({ value, label }) => ({ v: value, label })), axisLabelWidth: 42 },
      },
      underlayCallback: (
        /** @type {CanvasRenderingContext2D} */ pen,
        /** @type {unknown} */ _,
        /** @type {Dygraph} */ graph,
      ) => drawBackdrop(pen, graph, chart, sheet),
    };
    const rows = rowsOf(series, span, width / 2);
    if (this.graph && this.size === `${width} ${height}`) {
      this.graph.updateOptions({ ...options, file: rows });
    } else {
      this.size = `${width} ${height}`;
      this.graph?.destroy();
      this.canvas.style.cssText = `width:${width}px;height:${height}px`;
      this.graph = new Dygraph(this.canvas, rows, { ...this.fixedOptions(), ...options });
    }
  }

  fixedOptions() {
    const { mousedown, willDestroyContextMyself } = Dygraph.defaultInteractionModel;
    return {
      stepPlot: true,
      fillAlpha: 0.22,
      highlightCircleSize: 0,
      axisLabelFontSize: 11,
      rightGap: 2,
      // Without the handlers for touch, which would keep a finger from scrolling the page.
      interactionModel: {
        mousedown,
        willDestroyContextMyself,
        dblclick: () => this.listeners.zoomed(null),
      },
      zoomCallback: (/** @type {number} */ from, /** @type {number} */ to) => this.listeners.zoomed([from, to]),
      clickCallback: (/** @type {MouseEvent} */ event) => {
        const graph = /** @type {Dygraph} */ (this.graph);
        this.listeners.clicked(
          graph.toDataXCoord(event.clientX - this.canvas.getBoundingClientRect().left),
          (this.span[1] - this.span[0]) / graph.getArea().w,
        );
      },
    };
  }

  /** @param {number | null} t */
  mark(t) {
    this.future.hidden = t === null || t > this.span[1] || !this.graph;
    if (t !== null && this.graph) {
      const area = this.graph.getArea(),
        left = Math.max(this.graph.toDomXCoord(t), area.x);
      this.future.style.cssText = `left:${left}px;width:${area.x + area.w - left}px;height:${area.h}px`;
    }
    for (const { series, scale, output } of this.readouts) {
      setText(output, t === null ? "" : amount(valueAt(series.values, series.step_s, t), scale));
    }
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Dygraph} graph @param {Chart} chart @param {Sheet} sheet */
function drawBackdrop(pen, graph, chart, { shaded, colours }) {
  const area = graph.getArea();
  const x = (/** @type {number} */ t) => Math.min(Math.max(graph.toDomXCoord(t), area.x), area.x + area.w);
  const y = (/** @type {number} */ value) => Math.min(Math.max(graph.toDomYCoord(value), area.y), area.y + area.h);
  const rule = (
    /** @type {number} */ from,
    /** @type {number} */ to,
    /** @type {number} */ value,
    /** @type {string} */ tone,
  ) => {
    pen.strokeStyle = colours[tone];
    pen.beginPath();
    pen.moveTo(from, y(value));
    pen.lineTo(to, y(value));
    pen.stroke();
  };
  pen.save();
  pen.setLineDash([5, 3]);
  pen.fillStyle = colours.shade;
  pen.fillRect(x(shaded[0]), area.y, x(shaded[1]) - x(shaded[0]), area.h);
  pen.fillStyle = colours.band;
  for (const band of chart.bands) {
    pen.fillRect(x(band.from_s), y(band.high), x(band.to_s) - x(band.from_s), y(band.low) - y(band.high));
    rule(x(band.from_s), x(band.to_s), band.target, "green");
  }
  if (chart.limit !== null) {
    rule(area.x, area.x + area.w, chart.limit, "red");
  }
  pen.restore();
}

export class Charts {
  /** @param {Listeners} listeners */
  constructor(listeners) {
    this.listeners = listeners;
    this.element = make("div", { class: "charts" });
    /** @type {ChartView[]} */
    this.views = [];
    this.redraw = () => {};
    /** @type {number | null} */
    this.t = null;
    this.width = 0; // when they were last drawn
    new ResizeObserver(
      () => this.element.clientWidth !== this.width && requestAnimationFrame(() => this.redraw()),
    ).observe(this.element);
    DARK.addEventListener("change", () => this.redraw());
  }

  /**
   * `earlier` is another run, drawn faintly under its label.
   * @param {Chart[]} charts @param {Span} span
   * @param {{earlier?: Earlier | null, shaded?: Span}} [more]
   */
  draw(charts, span, more = {}) {
    if (typeof Dygraph === "undefined") {
      fill(this.element, make("p", { class: "note" }, "There are no charts, as hpasim was built without dygraphs."));
      return;
    }
    this.redraw = () => this.draw(charts, span, more);
    this.width = this.element.clientWidth;
    if (this.width === 0) {
      return; // they are hidden
    }
    if (this.views.length !== charts.length) {
      this.views.splice(charts.length).forEach(view => view.graph?.destroy());
      this.views = charts.map((_, index) => this.views[index] ?? new ChartView(this.listeners));
      fill(this.element, ...this.views.map(view => view.element));
    }
    // Sizes and colours are read first, as each read after a change lays the page out again.
    const style = getComputedStyle(document.documentElement);
    const colours = Object.fromEntries(TONES.map(tone => [tone, style.getPropertyValue(`--${tone}`).trim()]));
    const sizes = this.views.map(({ frame }) => ({ width: frame.clientWidth, height: frame.clientHeight }));
    charts.forEach((own, index) => {
      const chart = withEarlier(own, more.earlier);
      this.views[index].label(chart);
      this.views[index].draw(chart, { span, shaded: more.shaded ?? [0, 0], colours, ...sizes[index] });
    });
    this.mark(this.t);
  }

  /** Shows that moment, or with null none. @param {number | null} t */
  mark(t) {
    this.t = t;
    this.views.forEach(view => view.mark(t));
  }
}
