// The open file. The server keeps nothing of it, so every call sends it again.

import { call, form, jsonLines } from "./api.js";
import { corrections } from "./corrections.js";
import { askSecret } from "./dom.js";

export class Scan {
  pages = [];
  total = 0;
  #password = null;
  #closing = new AbortController();

  constructor(file) {
    this.file = file;
  }

  async *read() {
    const response = await this.#unlocked();
    this.total = Number(response.headers.get("glyphline-pages"));
    for await (const page of jsonLines(response)) {
      this.pages.push(page);
      yield page;
    }
  }

  close() {
    this.#closing.abort();
  }

  async picture(page, signal) {
    return (await this.#send("preview", { page: page.page }, signal)).blob();
  }

  async crops(places) {
    const { crops } = await (await this.#send("crops", { lines: JSON.stringify(places) })).json();
    const bytes = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    return crops.map((crop) => new Blob([bytes(crop)], { type: "image/png" }));
  }

  download(format) {
    return this.#send("read", { format, corrected: true });
  }

  get text() {
    const ofRow = (lines) => lines.map((line) => corrections.texts.get(line.id) ?? line.text).join(" ");
    return this.pages.map((page) => rowsOf(page).map(ofRow).join("\n")).join("\n\n");
  }

  async #unlocked() {
    try {
      return await this.#send("read", { stream: true, ids: true });
    } catch (error) {
      if (error.code !== "password") throw error;
      const title = this.#password ? "That password is wrong" : "This PDF is encrypted";
      this.#password = await askSecret(title, "Its password");
      if (this.#password === null) throw new Error(`${this.file.name} needs its password.`);
      return this.#unlocked();
    }
  }

  #send(path, fields, signal = this.#closing.signal) {
    // A form's own file name has `%22` for each quotation mark.
    const body = form({ file: this.file, name: this.file.name, password: this.#password, ...fields });
    return call(path, { method: "POST", body, signal });
  }
}

// Lines that stand side by side, such as the cells of a table's row.
export function rowsOf(page) {
  const rows = [];
  for (const line of page.lines) {
    if (corrections.texts.get(line.id) === "") continue;
    if (rows.at(-1)?.[0].row === line.row) rows.at(-1).push(line);
    else rows.push([line]);
  }
  return rows;
}

export const doubtOf = ({ confidence }) => (confidence >= 0.9 ? "" : confidence >= 0.7 ? "doubtful" : "unsure");
export const percent = (confidence) => `${Math.floor(100 * confidence)}% sure`;
