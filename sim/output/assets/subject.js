// What the playground runs: the files that it was started on, a lesson, or files that are dropped on the page.
import { button, fill, make } from "hpasim/dom.js";
import { upload } from "hpasim/server.js";

const OWN = "",
  DROPPED = "/dropped";

/** @param {string} id */
export const nameOfUpload = id => id.slice(id.indexOf("/") + 1);

/**
 * @typedef {(changes: Record<string, string | string[] | null>, afresh: boolean) => void} Chooser afresh: the settings
 * do not carry over
 */

export class Subject {
  /** @param {PlaygroundData} data @param {Chooser} choose @param {(error: Error) => void} fail */
  constructor(data, choose, fail) {
    this.data = data;
    this.choose = choose;
    this.fail = fail;
    this.what = make("select", { id: "subject" });
    this.what.addEventListener("change", () =>
      choose({ lesson: this.what.value || null, step: null, manifests: null, trace: null }, true),
    );
    this.workload = make("select", { id: "workload" });
    this.workload.addEventListener("change", () => choose({ workload: this.workload.value }, false));
    this.engine = make("select", { id: "engine" }, ...["auto", "flow", "requests"].map(name => new Option(name)));
    this.engine.addEventListener("change", () => choose({ engine: this.engine.value }, false));
    const picker = make("input", { type: "file", id: "files", multiple: "", class: "unseen" });
    picker.addEventListener("change", () =>
      this.take([...(picker.files ?? [])]).finally(() => {
        picker.value = "";
      }),
    );
    this.trace = make("p", { class: "note" });
    const row = (/** @type {string} */ label, /** @type {HTMLElement} */ input) =>
      make("div", { class: "choice-row" }, make("label", { for: input.id }, label), input);
    this.workloadRow = row("Workload", this.workload);
    this.element = make(
      "div",
      {},
      row("Run", this.what),
      this.workloadRow,
      row("Engine", this.engine),
      make("label", { class: "drop" }, picker, "Drop manifests and a trace here, or choose them"),
      this.trace,
    );
    addEventListener("dragover", event => event.preventDefault());
    addEventListener("drop", event => {
      event.preventDefault();
      this.take([...(event.dataTransfer?.files ?? [])]);
    });
  }

  /** Manifests are what says `apiVersion`, in any encoding. Any other file is the trace. @param {File[]} files */
  async take(files) {
    try {
      /** @type {string[]} */
      const manifests = [];
      /** @type {string[]} */
      const traces = [];
      for (const file of files) {
        const id = await upload(file);
        const isManifest =
          /\.ya?ml$/i.test(file.name) ||
          (await file.slice(0, 65536).text()).replaceAll("\0", "").includes("apiVersion");
        (isManifest ? manifests : traces).push(id);
      }
      if (traces.length > 1) {
        throw new Error(`Found several traces (${traces.map(nameOfUpload).join(", ")}), expected one.`);
      }
      if (files.length > 0) {
        this.choose(
          {
            ...(manifests.length > 0 && { manifests, lesson: null, step: null }),
            ...(traces.length > 0 && { trace: traces }),
          },
          manifests.length > 0,
        );
      }
    } catch (error) {
      this.fail(/** @type {Error} */ (error));
    }
  }

  /** @param {RunRequest} request */
  showRequest({ lesson, manifests, trace, engine }) {
    const { files, lessons } = this.data;
    fill(
      this.what,
      manifests.length > 0 && new Option(manifests.map(nameOfUpload).join(", "), DROPPED),
      files !== null && new Option(files, OWN),
      ...lessons.map(({ name, title }) => new Option(`Lesson: ${title}`, name)),
    );
    this.what.value = manifests.length > 0 ? DROPPED : (lesson ?? (files === null ? lessons[0].name : OWN));
    this.engine.value = engine ?? this.data.engine;
    this.trace.hidden = !trace;
    fill(
      this.trace,
      `Load: ${nameOfUpload(trace ?? "")} `,
      button("Remove", () => this.choose({ trace: null }, false), { class: "link" }),
    );
  }

  /** @param {Answer} answer */
  showRun({ workloads, playback }) {
    this.workloadRow.hidden = workloads.length < 2;
    fill(this.workload, ...workloads.map(name => new Option(name, name)));
    this.workload.value = playback.workload;
  }
}
