// A line to correct: its crop above its text.

import { remove, save, textOf, type, undoTyping } from "../corrections.js";
import { fromTemplate, onChange, setText } from "../dom.js";
import { confidenceOf, directionOfText, doubtOf, languageOf } from "../lines.js";
import { reporting, state } from "../store.js";
import { drawCrop } from "./crop.js";
import { marked } from "./marks.js";

export class Card {
  node = fromTemplate("card");
  wasAskedFor = false; // Its crop.
  #crop = null;
  #field = this.#part("textarea");

  // The copy behind the field shows the marks, and gives the field its height.
  #drawCopy = onChange((text, isSaved) => {
    this.#part(".field").dir = directionOfText(text);
    this.#part(".copy").replaceChildren(...marked(text, isSaved ? [] : this.line.words), " ");
    this.#part(".crop").className = `crop ${isSaved ? "corrected" : doubtOf(confidenceOf(this.line))}`;
  });

  // `line` has an `id`, the `text` and `words` that were read, and a caption `about` it. `move` takes a step in the list.
  constructor(line, move) {
    this.line = line;
    const field = this.#field, form = this.#part("form");
    field.ariaLabel = `Text of the line. ${line.about}`;
    Object.assign(this.#part(".field"), languageOf(line));
    this.#part(".about").textContent = line.about;
    this.#part(".delete").onclick = reporting(() => {
      field.focus();
      return remove(line, this.#crop);
    });
    form.onsubmit = reporting((event) => {
      event.preventDefault();
      if (!this.#crop) return; // Nobody can have checked the line yet.
      field.focus(); // Not every browser gives it to a button that is clicked.
      move(1);
      return save(line, this.#crop);
    });
    field.oninput = () => type(line, field.value);
    field.onbeforeinput = (event) => {
      if (event.inputType !== "insertLineBreak") return; // Not every phone tells which key it was.
      event.preventDefault();
      form.requestSubmit();
    };
    form.onkeydown = (event) => {
      if (event.isComposing) return; // These keys belong to the input method.
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step || (event.key === "Enter" && event.repeat)) event.preventDefault(); // A held key has checked nothing.
      if (step) move(step);
      if (event.key === "Escape") undoTyping(line);
    };
  }

  async show(crop) {
    await drawCrop(this.#part(".crop"), crop, directionOfText(textOf(this.line)));
    this.#crop = crop;
    this.draw();
  }

  focus() {
    this.#field.focus({ preventScroll: true });
    this.node.scrollIntoView({ block: "center" });
  }

  draw() {
    const draft = state.drafts.get(this.line.id), isSaved = state.corrections.has(this.line.id);
    const text = draft?.text ?? textOf(this.line);
    if (this.#field.value !== text) this.#field.value = text;
    this.#drawCopy(text, isSaved);
    const stage = draft?.sending ? "sending" : draft ? "unsaved" : isSaved ? "saved" : "";
    const words = {
      sending: state.isOffline ? "Waiting for the server…" : "Saving…",
      unsaved: draft?.failure || "Not saved",
      saved: text ? "Saved" : "Saved as no text",
    };
    this.#part("form").dataset.state = stage;
    setText(this.#part(".state"), words[stage] ?? "");
    this.#part(".delete").hidden = !isSaved;
    this.#part(".save").disabled = !this.#crop;
  }

  #part(selector) {
    return this.node.querySelector(selector);
  }
}
