// The call graph: callers on the left, and how each service fared over the whole run.
import { button, fill, make, makeSvg } from "hpasim/dom.js";
import { groupBy } from "hpasim/lookup.js";

export class CallGraph {
  /** @param {((workload: string) => void) | undefined} pick makes a workload's box a button */
  constructor(pick) {
    this.pick = pick;
    this.arrows = makeSvg("svg", { "aria-hidden": "true" });
    this.tiers = make("div", { class: "tiers" });
    this.element = make(
      "section",
      { class: "card calls" },
      make("h2", {}, "Calls, from left to right"),
      make("div", { class: "wide", tabindex: 0 }, this.tiers),
    );
    this.join = () => {};
    new ResizeObserver(() => this.join()).observe(this.tiers);
  }

  /** @param {Playback} playback */
  show({ services, workload }) {
    this.element.hidden = !services;
    /** @type {Map<string, number>} */
    const depths = new Map();
    for (const { name, calls } of services ?? []) {
      calls.forEach(callee => depths.set(callee, Math.max(depths.get(callee) ?? 0, (depths.get(name) ?? 0) + 1)));
    }
    const boxes = new Map(
      (services ?? []).map(service => [service.name, this.box(service, service.name === workload)]),
    );
    const tiers = [...groupBy(services ?? [], ({ name }) => depths.get(name) ?? 0)].sort(([a], [b]) => a - b);
    const hadFocus = this.tiers.contains(document.activeElement);
    fill(
      this.tiers,
      this.arrows,
      ...tiers.map(([, tier]) => make("div", {}, ...tier.map(({ name }) => boxes.get(name) ?? null))),
    );
    if (hadFocus) {
      boxes.get(workload)?.focus();
    }
    this.join = () =>
      fill(
        this.arrows,
        ...(services ?? []).flatMap(({ name, calls }) =>
          calls.map(callee => {
            const from = /** @type {HTMLElement} */ (boxes.get(name)),
              to = /** @type {HTMLElement} */ (boxes.get(callee));
            const [x1, y1] = [from.offsetLeft + from.offsetWidth, from.offsetTop + from.offsetHeight / 2];
            const [x2, y2] = [to.offsetLeft, to.offsetTop + to.offsetHeight / 2];
            return makeSvg("path", { d: `M${x1} ${y1}C${x1 + 24} ${y1} ${x2 - 24} ${y2} ${x2} ${y2}m-6 -4l6 4l-6 4` });
          }),
        ),
      );
    this.join();
  }

  /** @param {Service} service @param {boolean} shown @returns {HTMLElement} */
  box({ name, is_workload, summary, fails, calls }, shown) {
    const content = make(
      "span",
      {},
      make("b", {}, name),
      make("span", { class: fails ? "bad" : "note" }, summary),
      calls.length > 0 && make("span", { class: "unseen" }, `calls ${calls.join(", ")}`),
    );
    const look = { class: `service ${is_workload ? "" : "dependency"}`, "aria-current": String(shown) };
    const { pick } = this;
    return pick && is_workload ? button(content, () => pick(name), look) : make("div", look, content);
  }
}
