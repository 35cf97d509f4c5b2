// Explains each term where it first appears.
import { button, make } from "hpasim/dom.js";
import { GLOSSARY } from "hpasim/glossary.js";

/** @param {Text} node @param {RegExpExecArray} match @param {string} meaning */
function explain(node, match, meaning) {
  const word = node.splitText(match.index);
  word.splitText(match[0].length);
  const note = make("span", { class: "meaning", hidden: "" }, ` (${meaning})`);
  const term = button(
    match[0],
    () => {
      note.hidden = !note.hidden;
      term.setAttribute("aria-expanded", String(!note.hidden));
    },
    { class: "term", "aria-expanded": "false", title: meaning },
  );
  word.replaceWith(term, note);
}

/** @param {HTMLElement[]} sections that are read together @param {Record<string, string>} own the lesson's, by word */
export function explainTerms(sections, own) {
  const literal = (/** @type {string} */ word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const terms = {
    ...GLOSSARY,
    ...Object.fromEntries(Object.entries(own).map(([word, meaning]) => [literal(word), meaning])),
  };
  const paragraphs = sections.flatMap(section => [...section.querySelectorAll(":scope > p")]);
  for (const [pattern, meaning] of Object.entries(terms)) {
    const term = new RegExp(`(?<![\\w.-])(?:${pattern})(?![\\w-])`);
    for (const node of paragraphs.flatMap(paragraph => [...paragraph.childNodes])) {
      const match = node instanceof Text && term.exec(node.data);
      if (match) {
        explain(node, match, meaning);
        break;
      }
    }
  }
}
