// The charts of one run, with a pinned run thin and pale beside it. Dygraphs takes labels as HTML, so all of them are
// constants.
const BLUE = "#0060a8", ORANGE = "#b34700", GREEN = "#00754a";
const PALE = { [BLUE]: "#5b9bd0", [ORANGE]: "#d98a55", [GREEN]: "#4fa886" };

const CHARTS = [
  { title: "Requests a second", series: [["rps", "load", BLUE], ["capacity_rps", "capacity", GREEN]] },
  { title: "Pods", series: [["replicas", "wanted", ORANGE], ["ready", "ready", GREEN]] },
  {
    title: "The HPA's metric (as a utilization, 1 is 100%)",
    series: [["hpa_target", "target", GREEN], ["hpa_true", "true", BLUE], ["hpa_sees", "as seen", ORANGE]],
  },
  { title: "Latency, seconds", series: [["p95_s", "p95", BLUE]] },
  { title: "Failures a second", series: [["failed_rps", "failed", ORANGE]] },
];

/** @param {number} seconds @returns {string} such as 1h5m or 10m30s */
export function clock(seconds) {
  const whole = Math.round(seconds);
  const parts = [[Math.floor(whole / 3600), "h"], [Math.floor(whole / 60) % 60, "m"], [whole % 60, "s"]];
  return parts.filter(([count]) => count > 0).map(part => part.join("")).join("") || "0s";
}

const formatNumber = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" }).format;

/** @param {number} from @param {number} to @param {number} pixels @returns {{v: number, label: string}[]} */
function timeTicks(from, to, pixels) {
  const least = (to - from) * 110 / pixels;
  const step = [15, 60, 120, 300, 600, 1800, 3600, 10800, 21600].find(size => size >= least) ||
    Math.ceil(least / 86400) * 86400;
  return Array.from({ length: Math.floor(to / step) + 1 }, (_, i) => ({ v: i * step, label: clock(i * step) }));
}

export class Charts {
  /** @param {HTMLElement} parent @param {(seconds: number) => void} choose called with a clicked moment */
  constructor(parent, choose) {
    this.moment = null;
    this.charts = CHARTS.map(chart => {
      const frame = parent.appendChild(document.createElement("figure"));
      const caption = frame.appendChild(document.createElement("figcaption"));
      caption.appendChild(document.createElement("strong")).textContent = chart.title;
      const area = frame.appendChild(document.createElement("div"));
      area.className = "chart";
      area.setAttribute("role", "img");
      area.setAttribute("aria-label", chart.title);
      const graph = new Dygraph(area, [[0, 0]], {
        labels: ["t", "none"],
        labelsDiv: caption.appendChild(document.createElement("div")),
        legend: "always",
        includeZero: true,
        stepPlot: true,
        gridLineColor: "#ccc",
        interactionModel: {},
        axes: {
          x: { ticker: timeTicks, valueFormatter: clock },
          y: { axisLabelFormatter: formatNumber, valueFormatter: formatNumber, pixelsPerLabel: 30, axisLabelWidth: 60 },
        },
        underlayCallback: (canvas, plot, self) => {
          if (this.moment !== null) {
            canvas.fillStyle = "#111";
            canvas.fillRect(self.toDomXCoord(this.moment) - 1, plot.y, 2, plot.h);
          }
        },
      });
      area.addEventListener("click", event => choose(graph.toDataXCoord(graph.eventToDomCoords(event)[0])));
      return { series: chart.series, frame, graph };
    });
  }

  /** @param {Object<string, number[]>} timeline @param {?Object<string, number[]>} pinned */
  draw(timeline, pinned) {
    for (const { series, frame, graph } of this.charts) {
      const lines = series.map(([key, label, color]) => ({ values: timeline[key], label, color, strokeWidth: 2 }));
      if (pinned) {
        lines.push(...series.map(([key, label, color]) =>
          ({ values: pinned[key], label: `was ${label}`, color: PALE[color], strokeWidth: 1 })));
      }
      const empty = lines.every(line => line.values.every(value => value === null));
      if (frame.hidden !== empty) {
        frame.hidden = empty;
        graph.resize();
      }
      graph.updateOptions({
        file: timeline.t.map((t, row) => [t, ...lines.map(line => line.values[row])]),
        labels: ["t", ...lines.map(line => line.label)],
        series: Object.fromEntries(lines.map(({ label, color, strokeWidth }) =>
          [label, { color, strokeWidth }])),
      });
    }
  }

  /** @param {?number} seconds */
  mark(seconds) {
    this.moment = seconds;
    this.charts.forEach(({ graph }) => graph.updateOptions({}));
  }
}
