// Where a lag went: a bar for each stage. It shows the lag that is under way, or else the worst.
import { fill, make } from "hpasim/dom.js";

export class Waterfall {
  /**
   * @param {string} heading
   * @param {string} none what to say where there is no episode
   * @param {string} meaning of one
   */
  constructor(heading, none, meaning) {
    this.meaning = meaning;
    this.heading = heading;
    this.none = none;
    this.element = make("section", { class: "card lag" });
    /** @type {(t: number) => void} */
    this.seek = () => {};
  }

  /**
   * The earlier run's worst sets the scale too.
   * @param {Episode[] | null} episodes
   * @param {{worst?: Episode, label: string} | null} earlier
   */
  show(episodes, earlier) {
    this.element.hidden = !episodes;
    /** @type {Episode | null | undefined} */
    let shown = null;
    this.seek = t => {
      const episode = episodes?.find(({ start_s, lag_s }) => start_s <= t && t <= start_s + lag_s) ?? episodes?.at(0);
      if (episode !== shown) {
        shown = episode;
        this.draw(episode, earlier);
      }
    };
  }

  /** @param {Episode | undefined} episode @param {{worst?: Episode, label: string} | null} earlier */
  draw(episode, earlier) {
    const scale = Math.max(episode?.lag_s ?? 0, earlier?.worst?.lag_s ?? 0);
    const row = (
      /** @type {string} */ label,
      /** @type {string} */ text,
      /** @type {string} */ look,
      /** @type {number} */ from,
      /** @type {number} */ seconds,
    ) =>
      make(
        "tr",
        {},
        make("th", { scope: "row" }, label),
        make("td", { class: "right" }, text),
        make(
          "td",
          { class: "track" },
          make("div", {
            class: `bar ${look}`,
            style: `margin-left:${(100 * from) / scale}%;width:${(100 * seconds) / scale}%`,
          }),
        ),
      );
    let passed = 0;
    const rows = (episode?.stages ?? []).map(({ name, label, seconds, text }) =>
      row(label, text, name, (passed += seconds) - seconds, seconds),
    );
    if (earlier?.worst) {
      rows.push(row(earlier.label, earlier.worst.total, "ghost", 0, earlier.worst.lag_s));
    }
    fill(
      this.element,
      make("h2", {}, this.heading, make("b", {}, episode?.total ?? "none")),
      rows.length > 0 && make("table", { class: "waterfall" }, ...rows),
      make(
        "p",
        { class: "note" },
        episode ? `${episode.title}. ${this.meaning} A bar adds up all rounds of scaling.` : this.none,
      ),
    );
  }
}
