// Series as the rows that dygraphs draws. Each series keeps its own times, and no peak is lost.
import { valueAt } from "hpasim/lookup.js";

/** @param {Series[]} series @param {Span} span */
function timesOf(series, [from, to]) {
  const times = new Set();
  for (const { values, step_s } of series) {
    for (let row = Math.floor(from / step_s); row <= Math.min(Math.ceil(to / step_s), values.length); row++) {
      times.add(row * step_s);
    }
  }
  return Float64Array.from(times).sort();
}

/**
 * Of the rows in one pixel, a series shows only its lowest and highest value, in their order.
 * @param {Values[]} rows
 */
function extremesOf(rows) {
  const pair = [[...rows[0]], [...rows[rows.length - 1]]];
  for (let at = 1; at < rows[0].length; at++) {
    const values = rows.flatMap(row => row[at] ?? []);
    const low = Math.min(...values),
      high = Math.max(...values);
    if (values.length > 0) {
      [pair[0][at], pair[1][at]] = values.indexOf(low) < values.indexOf(high) ? [low, high] : [high, low];
    }
  }
  return pair;
}

/** @param {Values[]} rows @param {number} secondsPerPixel */
function thinned(rows, secondsPerPixel) {
  const pixelOf = (/** @type {Values} */ row) => Math.floor(Number(row[0]) / secondsPerPixel);
  /** @type {Values[]} */
  const kept = [];
  for (let first = 0, end = 0; first < rows.length; first = end) {
    while (end < rows.length && pixelOf(rows[end]) === pixelOf(rows[first])) {
      end++;
    }
    kept.push(...(end - first > 2 ? extremesOf(rows.slice(first, end)) : rows.slice(first, end)));
  }
  return kept;
}

/**
 * A row holds until the next.
 * @param {Series[]} series
 * @param {Span} span
 * @param {number} pixels
 * @returns {Values[]}
 */
export function rowsOf(series, span, pixels) {
  const all = Array.from(timesOf(series, span), t => [t, ...series.map(one => valueAt(one.values, one.step_s, t))]);
  return thinned(all, (span[1] - span[0]) / pixels).flatMap((row, index, rows) => {
    const held = rows[index - 1];
    // A line ends at its last row, so one that breaks off here needs a row just before.
    if (held && row.some((value, at) => value === null && held[at] !== null)) {
      return [[Number(row[0]) - 1e-3, ...held.slice(1)], row];
    }
    return !held || index === rows.length - 1 || row.some((value, at) => at > 0 && value !== held[at]) ? [row] : [];
  });
}
