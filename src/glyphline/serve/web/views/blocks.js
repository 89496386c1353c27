// A page's blocks, tables and lines, each as text and as a box on the picture, linked both ways.

import { copyTable } from "../clipboard.js";
import { textOf } from "../corrections.js";
import { byId, element } from "../dom.js";
import { blocksOf, cellRowsOf, confidenceOf, directionOf, directionOfText, doubtOf, languageOf, rowsOf } from "../lines.js";
import { reporting, state, tell } from "../store.js";
import { marked } from "./marks.js";

const boxes = byId("boxes"), text = byId("text");
let pairs = []; // A box and a span for each line.
let chosen = -1;

export function drawBlocks(page) {
  pairs = [];
  chosen = -1;
  if (!page.error) boxes.setAttribute("viewBox", `0 0 ${page.width} ${page.height}`);
  boxes.replaceChildren();
  text.replaceChildren(...blocksOf(page).map(blockNode));
}

function blockNode(block) {
  const node = element("div", `block ${block.kind}`);
  if (block.quad) boxOf(block, "outline");
  if (block.kind !== "paragraph") node.append(element("div", "kind", block.kind.replace("_", " ")));
  if (block.kind === "table") {
    const onclick = reporting(() => copyTable(block).then(() => tell("Copied. Paste it into a spreadsheet.")));
    node.firstChild.append(Object.assign(element("button", "", "Copy table"), { onclick }));
    const rows = cellRowsOf(block).map((cells) => element("tr", "", ...cells.map(cellNode)));
    node.append(Object.assign(element("table", "", ...rows), { dir: directionOf(block) }));
  }
  node.append(...rowNodes(block));
  return node;
}

function cellNode(cell) {
  boxOf(cell, "outline");
  const node = element(cell.is_header && cell.text ? "th" : "td", "", ...rowNodes(cell));
  return Object.assign(node, { rowSpan: cell.row_span, colSpan: cell.column_span });
}

function rowNodes({ lines }) {
  const spansOf = (row) => row.flatMap((line) => [" ", linked(line)]).slice(1);
  const dirOf = (row) => directionOfText(row.map(textOf).join(" "));
  return rowsOf(lines).map((row) => Object.assign(element("p", "", ...spansOf(row)), { dir: dirOf(row) }));
}

function boxOf({ quad }, className) {
  const box = boxes.appendChild(document.createElementNS(boxes.namespaceURI, "polygon"));
  box.setAttribute("points", quad.join(" "));
  box.setAttribute("class", className);
  return box;
}

function linked(line) {
  const isCorrected = state.corrections.has(line.id);
  const span = isCorrected
    ? element("span", "line corrected", textOf(line))
    : element("span", "line", ...marked(line.text, line.words));
  Object.assign(span, { tabIndex: -1, ...languageOf(line) });
  const box = boxOf(line, `box ${isCorrected ? "corrected" : doubtOf(confidenceOf(line))}`);
  const place = pairs.push([box, span]) - 1;
  for (const [part, other] of [[box, span], [span, box]]) {
    part.onpointerenter = ({ pointerType, buttons }) => {
      mark(place, "pointed", true);
      if (pointerType !== "touch" && !buttons) reveal(other); // Not in the middle of a swipe or a drag.
    };
    part.onpointerleave = () => mark(place, "pointed", false);
    part.onclick = () => choose(place);
  }
  return span;
}

const reveal = (part) => part.scrollIntoView({ block: "nearest", inline: "nearest" });

function mark(place, className, isOn) {
  for (const part of pairs[place] ?? []) part.classList.toggle(className, isOn);
}

function choose(place) {
  mark(chosen, "chosen", false);
  mark((chosen = place), "chosen", true);
  pairs[place][1].focus({ preventScroll: true });
  pairs[place].forEach(reveal);
}

text.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !pairs.length) return;
  event.preventDefault();
  choose(Math.min(Math.max(chosen + step, 0), pairs.length - 1));
};
