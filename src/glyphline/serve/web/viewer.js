// The Read view: a page with its boxes, and beside it the text, linked both ways.

import { corrections } from "./corrections.js";
import { byId, complain, copyText, element, reporting, saveAs, tell } from "./dom.js";
import { doubtOf, percent, rowsOf } from "./scan.js";
import { fit, setPageSize } from "./zoom.js";

const picture = byId("picture"), boxes = byId("boxes"), text = byId("text");
let scan = null, index = 0, loading = null;
let pairs = []; // A box and a span for each line.
let chosen = -1;

export function showScan(opened) {
  scan = opened;
  byId("welcome").hidden = true;
  byId("result").hidden = false;
  byId("name").textContent = byId("name").title = scan.file.name;
  turnTo(0);
  fit();
}

export function updatePager() {
  byId("pager").hidden = scan.total === 1;
  byId("number").max = scan.pages.length;
  byId("total").textContent = `of ${scan.total}`;
  // Unlike `disabled`, this lets a button keep the focus.
  byId("previous").ariaDisabled = index === 0;
  byId("next").ariaDisabled = index === scan.pages.length - 1;
}

function turnTo(wanted) {
  index = Math.min(Math.max(Math.round(wanted) || 0, 0), scan.pages.length - 1);
  const page = scan.pages[index];
  byId("number").value = index + 1;
  byId("notes").textContent = page.notes.join(" ");
  updatePager();
  setPageSize(page);
  drawLines();
  text.scrollTo(0, 0);
  byId("viewport").scrollTo(0, 0);
  showPicture(page).catch(complain);
}

async function showPicture(page) {
  loading?.abort();
  loading = new AbortController();
  URL.revokeObjectURL(picture.src);
  picture.removeAttribute("src");
  picture.src = URL.createObjectURL(await scan.picture(page, loading.signal));
}

function drawLines() {
  const page = scan.pages[index];
  pairs = [];
  chosen = -1;
  boxes.setAttribute("viewBox", `0 0 ${page.width} ${page.height}`);
  boxes.replaceChildren();
  text.replaceChildren(page.lines.length ? "" : element("p", "empty", "No text was found on this page."));
  let paragraph;
  for (const lines of rowsOf(page)) {
    const row = element("p", lines[0].paragraph === paragraph ? "" : "first", ...spaced(lines.map(linked)));
    paragraph = lines[0].paragraph;
    text.append(row);
  }
}

const spaced = (nodes) => nodes.flatMap((node, place) => (place ? [" ", node] : [node]));

function linked(line) {
  const correction = corrections.texts.get(line.id);
  const span = correction
    ? element("span", "line corrected", correction)
    : element("span", "line", ...spaced(line.words.map(marked)));
  span.tabIndex = -1;
  const box = document.createElementNS(boxes.namespaceURI, "polygon");
  box.setAttribute("points", line.quad.join(" "));
  box.setAttribute("class", correction ? "corrected" : doubtOf(line));
  boxes.append(box);
  const place = pairs.push([box, span]) - 1;
  for (const part of [box, span]) {
    part.onpointerenter = () => mark(place, "pointed", true);
    part.onpointerleave = () => mark(place, "pointed", false);
    part.onclick = () => choose(place);
  }
  return span;
}

function marked(word) {
  if (!doubtOf(word)) return word.text;
  return Object.assign(element("mark", doubtOf(word), word.text), { title: percent(word.confidence) });
}

function mark(place, className, isOn) {
  for (const part of pairs[place] ?? []) part.classList.toggle(className, isOn);
}

function choose(place) {
  mark(chosen, "chosen", false);
  mark((chosen = place), "chosen", true);
  pairs[place][1].focus({ preventScroll: true });
  for (const part of pairs[place]) part.scrollIntoView({ block: "nearest", inline: "nearest" });
}

text.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !pairs.length) return;
  event.preventDefault();
  choose(Math.min(Math.max(chosen + step, 0), pairs.length - 1));
};

byId("previous").onclick = () => index > 0 && turnTo(index - 1);
byId("next").onclick = () => index < scan.pages.length - 1 && turnTo(index + 1);
byId("number").onchange = (event) => turnTo(event.target.value - 1);

byId("copy").onclick = reporting(async () => {
  await copyText(scan.text);
  tell(scan.total > 1 ? `Copied ${scan.pages.length} of ${scan.total} pages.` : "Copied.");
});
byId("download").onclick = reporting(async () => {
  tell("Preparing the download…", { stay: true });
  await saveAs(await scan.download(byId("format").value));
  tell("");
});
corrections.addEventListener("change", () => scan && drawLines());
