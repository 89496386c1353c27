// Copying text, and tables as cells.

import { textOf } from "./corrections.js";
import { cellRowsOf, directionOf } from "./lines.js";

const FORMULA = /^[-+=@－＋＝＠]/, AMOUNT = /^([-+] ?[$€£¥]?[\d., ]*[%$€£¥]?|-+)$/; // As in the format `csv`.
const DIGITS_OF_A_CODE = /^(0\d+|\d{12,})$/; // As a number, it would lose its zeros or be rounded.
const AS_TEXT = ` style="mso-number-format:'\\@'" sdnum="1033;0;@"`; // For Excel, and for LibreOffice.

// `contents` has a string, or the promise of one, for each media type.
export async function copy(contents) {
  const types = Object.keys(contents);
  if (!navigator.clipboard) return copyByCommand(types, await Promise.all(Object.values(contents)));
  // A browser allows it only straight after a click, so the write begins before the text has come.
  const blobs = types.map(async (type) => new Blob([await contents[type]], { type }));
  const item = new ClipboardItem(Object.fromEntries(types.map((type, place) => [type, blobs[place]])));
  await Promise.all([...blobs, navigator.clipboard.write([item])]);
}

// Over plain HTTP from another machine, browsers allow only the old way.
function copyByCommand(types, texts) {
  document.oncopy = (event) => {
    event.preventDefault();
    types.forEach((type, place) => event.clipboardData.setData(type, texts[place]));
  };
  const copied = document.execCommand("copy");
  document.oncopy = null;
  if (!copied) throw new Error("The browser refused to copy. Download the result instead.");
}

export function copyTable(table) {
  const grid = table.rows.map((row) => row.map(() => ""));
  for (const cell of table.cells) grid[cell.row][cell.column] = pasted(cell);
  const quoted = (text) => (text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text);
  const rows = cellRowsOf(table).map((cells) => `<tr>${cells.map(asHtml).join("")}</tr>`);
  return copy({
    "text/plain": grid.map((row) => row.map(quoted).join("\t")).join("\n"),
    "text/html": `<meta charset="utf-8"><table dir="${directionOf(table)}">${rows.join("")}</table>`,
  });
}

// After an apostrophe, no spreadsheet takes the text for a formula.
function pasted({ text, lines }) {
  const isAsRead = lines.every((line) => textOf(line) === line.text);
  const words = isAsRead ? text : lines.map(textOf).filter(Boolean).join(" ");
  return FORMULA.test(words) && !AMOUNT.test(words) ? `'${words}` : words;
}

function asHtml(cell) {
  const text = pasted(cell), escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const format = DIGITS_OF_A_CODE.test(text) ? AS_TEXT : "";
  return `<td rowspan="${cell.row_span}" colspan="${cell.column_span}"${format}>${escaped}</td>`;
}
