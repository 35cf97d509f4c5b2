// A page's state lives after the # of its address, so that a reload, a link and Back all restore it.

let lastTopic = "";

export function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * Changes of one `topic` in a row, such as the moves of one slider, are one step for Back. Without a topic the
 * change is none. Null removes a key.
 * @param {Record<string, string | number | string[] | null>} changes @param {string} [topic]
 */
export function writeAddress(changes, topic) {
  const state = readAddress();
  for (const [key, value] of Object.entries(changes)) {
    state.delete(key);
    [value ?? []].flat().forEach(one => state.append(key, String(one)));
  }
  history[topic && topic !== lastTopic ? "pushState" : "replaceState"](null, "", `#${state}`);
  lastTopic = topic ?? lastTopic;
}

/** Calls `show` now, and after Back, Forward or an edit of the address. @param {() => void} show */
export function followAddress(show) {
  addEventListener("popstate", () => {
    lastTopic = "";
    show();
  });
  show();
}

/**
 * A whole number from `least` to `most`; else the fallback.
 * @param {string | null} text
 * @param {number} least
 * @param {number} most
 * @param {number} fallback
 */
export function wholeNumber(text, least, most, fallback) {
  const number = Number.parseInt(text ?? "");
  return number >= least && number <= most ? number : fallback;
}
