// Opening a file, and going between the views.

import { call } from "./api.js";
import { CardList } from "./cards.js";
import { corrections } from "./corrections.js";
import { byId, reporting, saveAs, tell } from "./dom.js";
import { percent, Scan } from "./scan.js";
import { showScan, updatePager } from "./viewer.js";

const review = new CardList(byId("review-cards"), (items) => scan.crops(items.map((item) => item.place)));
const saved = new CardList(byId("saved-cards"), (items) => Promise.all(items.map(({ id }) => corrections.crop(id))));
let scan = null, opening = null; // A file stays open until the first page of the next has been read.

async function open(file) {
  if (!file || (review.hasUnsaved && !confirm("Some corrections are not saved. Open another file anyway?"))) return;
  if (opening !== scan) opening?.close();
  const next = (opening = new Scan(file));
  tell(`Reading ${file.name}…`, { stay: true });
  await corrections.load(); // Else Enter in the review could overwrite what another tab has saved since.
  for await (const page of next.read()) {
    if (scan !== next) {
      scan?.close();
      scan = next;
      review.clear();
      location.hash = "read";
      showScan(scan);
    }
    updatePager();
    review.add(page.lines.filter((line) => !line.embedded).map((line) => toReview(page, line)));
    const isDone = scan.pages.length === scan.total;
    if (isDone) tell(`Read ${scan.total} page${scan.total > 1 ? "s" : ""}.`);
    else tell(`Reading page ${scan.pages.length + 1} of ${scan.total}…`, { stay: true });
  }
}

function toReview({ page }, { id, text, confidence, quad, vertical }) {
  const about = percent(confidence) + (scan.total > 1 ? ` · page ${page}` : "");
  return { id, text, about, rank: confidence, place: { page, quad, vertical } };
}

async function showReview() {
  byId("review-empty").hidden = !review.isEmpty;
  byId("review-empty").textContent = scan
    ? "No line of this file was recognised from an image, so there is nothing to review."
    : "Open a file first. Its lines then appear here.";
  await review.show();
  review.focus();
}

async function showSaved() {
  if (saved.hasUnsaved) return;
  await corrections.load();
  saved.clear();
  saved.add([...corrections.texts].map(([id, text], rank) => ({ id, text, about: "", rank })));
  await saved.show();
}

async function showView() {
  const name = ["#review", "#saved"].includes(location.hash) ? location.hash : "#read";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === name ? "page" : null;
    document.querySelector(link.hash).hidden = link.hash !== name;
  }
  if (name === "#review") await showReview();
  if (name === "#saved") await showSaved();
}

corrections.addEventListener("change", () => {
  const count = corrections.texts.size;
  byId("saved-count").textContent = count;
  byId("folder").textContent = corrections.folder;
  byId("saved-empty").hidden = count > 0;
  byId("download-corrections").disabled = count === 0;
});
byId("download-corrections").onclick = reporting(async () => saveAs(await call("corrections.zip")));

for (const button of document.querySelectorAll("[data-opens]")) {
  button.onclick = () => byId(button.dataset.opens).click();
}
byId("file").onchange = byId("camera").onchange = reporting(({ target }) => {
  const [file] = target.files;
  target.value = ""; // So that the same file can be chosen again.
  return open(file);
});

const hasFile = (transfer) => transfer.types.includes("Files");
const openFirst = reporting(({ files }) => {
  if (files.length > 1) throw new Error("Open one file at a time. For many, there is `glyphline batch`.");
  return open(files[0]);
});
document.onpaste = (event) => {
  // Text copied from an office program comes with a picture of itself.
  const isTyping = event.target.matches?.("input") && event.clipboardData.types.includes("text/plain");
  if (hasFile(event.clipboardData) && !isTyping) openFirst(event.clipboardData);
};
document.ondragover = (event) => {
  if (!hasFile(event.dataTransfer)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  if (!hasFile(event.dataTransfer)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  openFirst(event.dataTransfer);
};

window.onbeforeunload = (event) => {
  if (review.hasUnsaved || saved.hasUnsaved) event.preventDefault();
};
window.onhashchange = reporting(showView);
reporting(() => Promise.all([showView(), corrections.load()]))();
