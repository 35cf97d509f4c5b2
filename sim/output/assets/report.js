// A report's charts, which take the place of its picture.
import { Charts } from "hpasim/charts.js";
import { button, find, make } from "hpasim/dom.js";
import { pageData, unpack } from "hpasim/page.js";

/** @param {Column[]} columns */
function show(columns) {
  const draw = (/** @type {Span | null} */ zoom) => {
    whole.hidden = !zoom;
    columns.forEach(({ charts, span_s, shaded_s }, index) =>
      views[index].draw(charts, zoom ?? span_s, { shaded: shaded_s }),
    );
  };
  const whole = button("Show the whole run", () => draw(null));
  const views = columns.map(() => new Charts({ zoomed: draw, clicked: t => views.forEach(view => view.mark(t)) }));
  const shaded = columns.some(({ shaded_s }) => shaded_s[1] > shaded_s[0]);
  find("#charts").append(
    make("h2", {}, "The run"),
    make(
      "p",
      { class: "note" },
      shaded && "The worst five minutes are shaded. ",
      "Drag to zoom, and click for the values. ",
      whole,
    ),
    make(
      "div",
      { class: "columns" },
      ...columns.map(({ title }, index) => make("div", {}, title && make("h3", {}, title), views[index].element)),
    ),
  );
  draw(null);
  document.querySelector("figure.repeats")?.remove();
}

if (typeof Dygraph !== "undefined") {
  show(await unpack(pageData().columns));
}
