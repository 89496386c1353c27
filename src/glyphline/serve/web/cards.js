// A list of lines to correct, each a crop above its text. Crops are fetched as the list is worked through.

import { corrections } from "./corrections.js";
import { byId, complain, tell } from "./dom.js";

const BATCH = 20, AHEAD = 5;
const LEAST_CROP_HEIGHT = 20; // A long line scrolls, rather than shrink below this.

class Card {
  #sending = 0;
  #turn = Promise.resolve();
  #failure = "";

  // `item` has the line's id, the text as it was read, and a caption.
  constructor(item, crop, move) {
    Object.assign(this, { item, crop });
    this.node = byId("card").content.firstElementChild.cloneNode(true);
    this.input = this.#part("input");
    this.input.ariaLabel = `Text of the line. ${item.about}`;
    this.input.value = this.known = corrections.texts.get(item.id) ?? item.text;
    this.#part(".about").textContent = item.about;
    const image = this.#part("img");
    image.onload = () => {
      URL.revokeObjectURL(image.src);
      image.style.minWidth = `${(LEAST_CROP_HEIGHT * image.naturalWidth) / image.naturalHeight}px`;
    };
    image.src = URL.createObjectURL(crop);

    this.#part("form").onsubmit = (event) => {
      event.preventDefault();
      const text = this.input.value;
      this.#send(() => corrections.save(item.id, crop, text), text);
      move(this, 1);
    };
    this.#part(".delete").onclick = () => {
      this.input.focus();
      this.#send(async () => {
        await corrections.delete(item.id);
        tell("Deleted. Press Enter to save it again.");
      });
    };
    this.input.oninput = () => this.refresh();
    this.input.onkeydown = (event) => {
      if (event.isComposing) return; // These keys belong to the input method.
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) {
        event.preventDefault();
        move(this, step);
      } else if (event.key === "Escape") {
        this.input.value = this.known;
        this.#failure = "";
        this.refresh();
      }
    };
    this.refresh();
  }

  get isUnsaved() {
    return Boolean(this.#sending || this.#failure) || this.input.value !== this.known;
  }

  refresh() {
    const saved = corrections.texts.get(this.item.id);
    if (saved !== undefined) {
      if (this.input.value === this.known) this.input.value = saved;
      this.known = saved;
    }
    const state = this.#sending ? "sending" : this.isUnsaved ? "unsaved" : saved === undefined ? "" : "saved";
    const words = { sending: "Saving…", unsaved: this.#failure || "Not saved", saved: saved ? "Saved" : "Saved as no text" };
    this.#part("form").dataset.state = state;
    this.#part(".state").textContent = words[state] ?? "";
    this.#part(".delete").hidden = saved === undefined;
  }

  // One change at a time, so that the last one made is the one that stays.
  #send(change, sentText) {
    this.#sending++;
    this.refresh();
    this.#turn = this.#turn.then(async () => {
      try {
        await change();
        this.#failure = "";
        if (this.input.value === sentText) this.input.value = this.known; // So it takes the stored spelling.
      } catch (error) {
        this.#failure = error.message;
        complain(error);
      }
      this.#sending--;
      this.refresh();
    });
  }

  #part(selector) {
    return this.node.querySelector(selector);
  }
}

export class CardList {
  #cards = [];
  #waiting = [];
  #loading = null;
  #nearEnd = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && this.#more());

  // `cropsOf` resolves to a blob for each of the items that it is given.
  constructor(list, cropsOf) {
    Object.assign(this, { list, cropsOf });
    corrections.addEventListener("change", () => this.#cards.forEach((card) => card.refresh()));
  }

  get hasUnsaved() {
    return this.#cards.some((card) => card.isUnsaved);
  }

  get isEmpty() {
    return !(this.#cards.length || this.#waiting.length || this.#loading);
  }

  // They wait their turn, the lowest `rank` first.
  add(items) {
    for (const item of items) this.#waiting.push(item);
  }

  async show() {
    if (!this.#cards.length) await this.#more();
  }

  clear() {
    this.#cards = [];
    this.#waiting = [];
    this.#loading = null;
    this.list.replaceChildren();
  }

  focus() {
    this.#focus(this.#cards.find((card) => !corrections.texts.has(card.item.id)) ?? this.#cards[0]);
  }

  #focus(card) {
    card?.input.focus({ preventScroll: true });
    card?.node.scrollIntoView({ block: "center" });
  }

  async #move(from, step) {
    const place = this.#cards.indexOf(from) + step;
    if (place + AHEAD >= this.#cards.length) {
      const loading = this.#more();
      if (place === this.#cards.length) await loading;
    }
    if (place === this.#cards.length && !this.#waiting.length && !this.#loading) tell("That was the last line.");
    this.#focus(this.#cards[place]);
  }

  #more() {
    if (this.#waiting.length) this.#loading ??= this.#load(this.#waiting);
    return this.#loading;
  }

  async #load(waiting) {
    const items = waiting.sort((one, other) => one.rank - other.rank).splice(0, BATCH);
    const crops = await this.cropsOf(items).catch(complain);
    if (waiting !== this.#waiting) return; // The list was cleared meanwhile.
    this.#loading = null;
    if (!crops) return this.add(items);
    const move = (card, step) => this.#move(card, step);
    const cards = items.map((item, place) => new Card(item, crops[place], move));
    this.#cards.push(...cards);
    this.list.append(...cards.map((card) => card.node));
    this.#nearEnd.disconnect();
    this.#nearEnd.observe((cards.at(-AHEAD) ?? cards[0]).node);
    this.#nearEnd.observe(cards.at(-1).node);
  }
}
