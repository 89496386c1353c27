// What the server has saved. It fires "change".

import { call, form } from "./api.js";

class Corrections extends EventTarget {
  texts = new Map(); // By id, the newest first when loaded.
  folder = "";

  async load() {
    const { folder, corrections } = await (await call("corrections")).json();
    this.folder = folder;
    this.texts = new Map(corrections.map(({ id, text }) => [id, text]));
    this.#changed();
  }

  async crop(id) {
    return (await call(`corrections/${id}`)).blob();
  }

  async save(id, crop, text) {
    const response = await call(`corrections/${id}`, { method: "PUT", body: form({ file: crop, text }) });
    this.texts.set(id, (await response.json()).text);
    this.#changed();
  }

  async delete(id) {
    await call(`corrections/${id}`, { method: "DELETE" }).catch((error) => {
      if (error.code !== "not_found") throw error;
    });
    this.texts.delete(id);
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

export const corrections = new Corrections();
