// A page's lines with their corrections: how sure they are, and the rows and blocks that they form.

import { textOf } from "./corrections.js";
import { state } from "./store.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

// That of its least sure word, so that a line's box, its card and that word agree.
export const confidenceOf = (line) => Math.min(1, ...line.words.map((word) => word.confidence));
export const doubtOf = (confidence) => (confidence >= 0.9 ? "" : confidence >= 0.7 ? "doubtful" : "unsure");

// It changes when a correction of the page does.
export const revisionOf = (page) => JSON.stringify(page.lines.map(({ id }) => state.corrections.get(id)));

// Lines that stand side by side, such as an item and its price.
export function rowsOf(lines) {
  const rows = [];
  for (const line of lines.filter(textOf)) {
    if (rows.at(-1)?.[0].row === line.row) rows.at(-1).push(line);
    else rows.push([line]);
  }
  return rows;
}

export function plainText(pages) {
  const ofRow = (lines) => lines.map(textOf).join(" ");
  return pages.map((page) => rowsOf(page.lines).map(ofRow).join("\n")).join("\n\n");
}

// Each block and each cell with its `lines`. Lines that name no block form paragraphs.
export function blocksOf({ blocks = [], lines }) {
  const filled = (part) => ({ ...part, lines: [] });
  const all = blocks.map((block) => ({ ...filled(block), cells: block.cells?.map(filled) }));
  for (const line of lines) {
    const block = (all[line.paragraph] ??= filled({ kind: "paragraph" }));
    (block.cells?.[line.cell] ?? block).lines.push(line);
  }
  return all.filter(Boolean);
}

// Unlike a browser's own rule, this gives "rtl" for a Hebrew or Arabic line that starts with a Latin name too.
export function directionOfText(text) {
  const words = text.match(/[\p{L}\p{M}]+/gu) ?? [], leftward = words.filter((word) => RIGHT_TO_LEFT.test(word));
  return leftward.length && (leftward[0] === words[0] || 3 * leftward.length >= words.length) ? "rtl" : "ltr";
}

// By it, a browser chooses a font and the forms of Han characters.
export const languageOf = ({ script }) => (/^(Latn|Z...)$/.test(script ?? "Latn") ? {} : { lang: `und-${script}` });

// "rtl" for a table whose first column is its rightmost.
export function directionOf({ quad: [[x, y], [toX, toY]], cells }) {
  const along = ({ quad: [[a, b]] }) => (a - x) * (toX - x) + (b - y) * (toY - y);
  const later = cells.find((cell) => cell.column);
  return later && along(later) < along(cells.find((cell) => !cell.column)) ? "rtl" : "ltr";
}

// For each row of a table, the cells that start in it.
export function cellRowsOf({ rows, cells }) {
  const found = rows.map(() => []);
  for (const cell of cells) found[cell.row].push(cell);
  return found.map((row) => row.sort((one, other) => one.column - other.column));
}
