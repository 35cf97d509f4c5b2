// The playground's controls. A slider shows the value that the run used, and any other setting has a text field.
import { button, fill, make } from "hpasim/dom.js";
import { groupBy } from "hpasim/lookup.js";

/** @param {string} setting PATH=VALUE @returns {[path: string, value: string]} */
export function sidesOf(setting) {
  const [path, ...rest] = setting.split("=");
  return [path.trim(), rest.join("=").trim()];
}

/** @typedef {(path: string, value: string | null) => void} Setter null takes a setting back */

class Slider {
  /** @param {Control} control @param {string} id @param {Setter} set */
  constructor(control, id, set) {
    this.control = control;
    const { label, path, unit } = control;
    this.range = make("input", { type: "range", id, step: control.step });
    this.number = make("input", {
      type: "number",
      step: "any",
      placeholder: "none",
      "aria-label": `${label}, ${unit || "value"}`,
    });
    this.undo = button(
      "×",
      () => {
        set(path, null);
        this.range.focus();
      },
      { class: "undo", "aria-label": `Reset ${label}` },
    );
    const take = (/** @type {number} */ value) =>
      set(path, value === this.control.written || Number.isNaN(value) ? null : `${value}${this.control.suffix}`);
    this.range.addEventListener("input", () => {
      this.number.value = this.range.value;
      take(this.range.valueAsNumber);
    });
    this.number.addEventListener("change", () => take(this.number.valueAsNumber));
    this.element = make(
      "div",
      { class: "control" },
      make("label", { for: id, title: path }, label),
      this.undo,
      this.number,
      make("span", { class: "note" }, unit),
      this.range,
    );
  }

  /** @param {Control} control */
  show(control) {
    this.control = control;
    const { min, max, step, value, unit } = control;
    this.range.min = String(value !== null && value < min ? 0 : min);
    this.range.max = String(Math.max(max, value ?? 0));
    this.range.step = String(step);
    this.range.value = String(value ?? max);
    this.range.setAttribute("aria-valuetext", value === null ? "none" : `${value} ${unit}`);
    this.number.value = String(value ?? "");
  }
}

export class Controls {
  /** @param {Setter} set */
  constructor(set) {
    this.set = set;
    /** @type {Slider[]} */
    this.sliders = [];
    this.groups = make("div");
    this.fields = make("div");
    this.listed = "";
    const typed = make("input", {
      id: "other-setting",
      placeholder: "PATH=VALUE",
      required: "",
      pattern: ".+=.+",
      autocapitalize: "off",
    });
    const form = make(
      "form",
      { class: "field" },
      make("label", { for: typed.id }, "Any setting, as --set takes it"),
      typed,
      make("button", {}, "Set"),
    );
    form.addEventListener("submit", event => {
      event.preventDefault();
      set(...sidesOf(typed.value));
      form.reset();
    });
    this.element = make(
      "div",
      {},
      this.groups,
      make("fieldset", {}, make("legend", {}, "Other settings"), this.fields, form),
    );
  }

  /** @param {Control[]} controls of a run */
  showRun(controls) {
    const shape = (/** @type {Control[]} */ list) => list.map(({ path, label, unit }) => path + label + unit).join();
    if (shape(controls) !== shape(this.sliders.map(slider => slider.control))) {
      this.sliders = controls.map((control, at) => new Slider(control, `control-${at}`, this.set));
      fill(
        this.groups,
        ...[...groupBy(this.sliders, slider => slider.control.group)].map(([group, sliders]) =>
          make("fieldset", {}, make("legend", {}, group), ...sliders.map(slider => slider.element)),
        ),
      );
    }
    this.sliders.forEach((slider, at) => slider.show(controls[at]));
  }

  /** @param {string[]} settings in force @param {string[]} suggested by findings */
  showSettings(settings, suggested) {
    const values = new Map(settings.map(sidesOf)),
      hints = new Map(suggested.map(sidesOf));
    for (const { control, element, undo } of this.sliders) {
      undo.hidden = !element.classList.toggle("moved", values.has(control.path));
    }
    const paths = [...new Set([...values.keys(), ...hints.keys()])]
      .sort()
      .filter(path => !this.sliders.some(slider => slider.control.path === path));
    const listed = JSON.stringify(paths.map(path => [path, values.get(path), hints.get(path)]));
    if (listed === this.listed) {
      return;
    }
    this.listed = listed;
    const focused = this.fields.contains(document.activeElement) ? document.activeElement?.id : null;
    fill(
      this.fields,
      ...paths.map((path, at) => {
        const input = make("input", {
          id: `field-${at}`,
          value: values.get(path) ?? "",
          placeholder: hints.has(path) ? `try ${hints.get(path)}` : "",
        });
        input.addEventListener("change", () => this.set(path, input.value.trim() || null));
        return make(
          "div",
          { class: `field ${values.has(path) ? "moved" : ""}` },
          make("label", { for: input.id }, path),
          input,
          values.has(path) && button("×", () => this.set(path, null), { class: "undo", "aria-label": `Reset ${path}` }),
        );
      }),
    );
    document.getElementById(focused ?? "")?.focus();
  }
}
