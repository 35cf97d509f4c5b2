// The pods at a moment, on their nodes. Each keeps one place for as long as it is there, so nothing jumps.
import { fill, make, setText } from "hpasim/dom.js";
import { around, groupBy } from "hpasim/lookup.js";

const PLACES_MOST = 100;
const NODES_MOST = 24;
const LARGE_UP_TO = 24;
const WAITING = "Pending";

/**
 * A sign, a word on the pod, and words in the key.
 * @type {Record<Exclude<PodStatus, "gone">, [string, string, string]>}
 */
const STATUSES = {
  pending: ["…", "wait", "without a node"],
  creating: ["↓", "pull", "pulling, creating"],
  starting: ["↻", "start", "starting"],
  probing: ["?", "probe", "waiting for a probe"],
  ready: ["✓", "ready", "ready"],
  unready: ["!", "unready", "failing its probe"],
  down: ["×", "down", "down"],
  terminating: ["–", "stop", "terminating"],
};

/** For each node, its places; and for each place, what happens there. @param {Playback} playback */
function placesOf({ pods, nodes }) {
  /** @type {Map<string, PodChange[][]>} */
  const homes = new Map();
  /** @type {Map<number, {home: string, place: PodChange[]}>} */
  const held = new Map();
  for (const change of pods) {
    const home = nodes ? (change.node ?? WAITING) : "";
    let seat = held.get(change.pod);
    if (seat && seat.home !== home) {
      seat.place.push({ ...change, status: "gone" });
      seat = undefined;
    }
    if (!seat) {
      const places = homes.get(home) ?? [];
      const place = places.find(one => one.at(-1)?.status === "gone") ?? places[places.push([]) - 1];
      homes.set(home, places);
      held.set(change.pod, (seat = { home, place }));
    }
    seat.place.push(change);
  }
  return homes;
}

export class Pods {
  constructor() {
    this.field = make("div", { role: "img" });
    this.key = make("p", { class: "keys" });
    this.element = make("div", {}, this.field, this.key);
    /** @type {(t: number) => void} */
    this.seek = () => {};
  }

  /** @param {Playback} playback */
  show(playback) {
    const homes = placesOf(playback);
    const requests = new Set(playback.pods.map(change => change.cpu_milli));
    const largest = requests.size > 1 ? Math.max(...requests) : 0;
    const histories = groupBy(playback.nodes ?? [], change => change.node);
    const names = playback.nodes ? [WAITING, ...histories.keys()] : [""];
    const boxes = names.map(name => {
      const places = (homes.get(name) ?? []).map(changes => ({ changes, tile: make("div"), shown: "" }));
      const title = make("span");
      const element = make(
        "div",
        {},
        name && title,
        make("div", { class: "places" }, ...places.slice(0, PLACES_MOST).map(place => place.tile)),
      );
      return { name, places, title, element, history: histories.get(name) };
    });
    const count = boxes.reduce((sum, box) => sum + box.places.length, 0);
    this.field.className = `pods ${count > LARGE_UP_TO ? "small" : "large"} ${playback.nodes ? "on-nodes" : ""}`;
    fill(this.field, ...boxes.map(box => box.element));
    const keys = Object.entries(STATUSES)
      .filter(([status]) =>
        playback.pods.some(
          (change, index) =>
            (change.status === status && playback.pods[index + 1]?.t !== change.t) || status === "ready",
        ),
      )
      .map(([status, [sign, , words]]) => ({
        status,
        words,
        text: make("span"),
        sign: make("i", { class: `pod ${status}` }, sign),
      }));
    const remark = make("span", { class: "note" });
    fill(this.key, ...keys.map(({ sign, text }) => make("span", { class: "key" }, sign, text)), remark);

    this.seek = t => {
      /** @type {Record<string, number>} */
      const counts = {};
      let drawn = 0,
        cut = false;
      for (const { name, places, title, element, history } of boxes) {
        const status = history ? (around(history, t)[0]?.status ?? "gone") : "none";
        element.className = `home ${status}`;
        element.hidden = status === "gone" ? boxes.length > NODES_MOST / 2 : drawn++ > NODES_MOST;
        setText(title, status === "booting" || status === "down" ? `${name}: ${status}` : name);
        places.forEach((place, index) => {
          const [now, next] = around(place.changes, t);
          counts[now?.status ?? "gone"] = (counts[now?.status ?? "gone"] ?? 0) + 1;
          cut ||= Boolean(now) && now?.status !== "gone" && (index >= PLACES_MOST || element.hidden);
          drawPod(place, now, now && next ? (t - now.t) / (next.t - now.t) : 0, largest);
        });
      }
      keys.forEach(({ status, words, text }) => setText(text, `${counts[status] ?? 0} ${words}`));
      setText(
        remark,
        t > playback.until_s
          ? "Too much happens in this run to follow the pods this far."
          : cut
            ? "Not all are drawn."
            : largest
              ? "A pod's size is its CPU request."
              : "",
      );
      this.field.setAttribute("aria-label", `Pods: ${keys.map(({ text }) => text.textContent).join(", ")}`);
    };
  }
}

/**
 * @param {{tile: HTMLElement, shown: string}} place @param {PodChange | undefined} pod
 * @param {number} progress towards its next status @param {number} largest request, or 0 if all are the same
 */
function drawPod(place, pod, progress, largest) {
  const { tile } = place;
  const look = pod && pod.status !== "gone" ? `${pod.status} ${pod.cpu_milli}` : "gone";
  if (look !== place.shown) {
    place.shown = look;
    tile.className = `pod ${pod?.status ?? "gone"}`;
    const [sign, word] = pod && pod.status !== "gone" ? STATUSES[pod.status] : ["", ""];
    fill(tile, make("b", {}, sign), make("small", {}, largest && word === "ready" ? `${pod?.cpu_milli}m` : word));
    tile.style.scale = largest && pod && sign ? String(Math.sqrt(Math.max(pod.cpu_milli / largest, 0.1))) : "";
  }
  if (pod && pod.status !== "ready" && pod.status !== "gone") {
    tile.style.setProperty("--progress", `${Math.round(100 * progress)}%`);
  }
}
