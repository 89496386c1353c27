// A page's Markdown, as it looks when rendered. The server's `html` has the same parts, and needs no second parser.

import { byId, element } from "../dom.js";
import { complain } from "../store.js";

const TAGS = new Set("h1 h2 h3 h4 h5 h6 p br ul ol li pre code figure table thead tbody tr th td".split(" "));
const NUMBERS = ["rowspan", "colspan", "value"];
const LEVELS_ABOVE = 2; // The page's own name, and the file's.
const view = byId("markdown");
let loading = null;

export async function drawMarkdown(scan, page) {
  loading?.abort();
  loading = new AbortController();
  view.replaceChildren(element("p", "empty", "Preparing…"));
  try {
    const html = await (await scan.output("html", [page], loading.signal)).blob.text();
    const { body } = new DOMParser().parseFromString(html.slice(html.indexOf("<body")), "text/html");
    view.replaceChildren(...copiesIn(body));
    if (!view.textContent.trim()) view.append(element("p", "empty", "This page has no running text."));
  } catch (error) {
    complain(error, { label: "Try again", run: () => drawMarkdown(scan, page) });
  }
}

// Only text, plain tags, counts, directions and scripts are taken over, whatever the answer holds.
function copiesIn(parent) {
  return [...parent.childNodes].map((node) => {
    if (!TAGS.has(node.localName)) return node.textContent;
    const copy = element(node.localName, "", ...copiesIn(node)), level = /^h(\d)$/.exec(node.localName)?.[1];
    for (const name of NUMBERS) if (node.hasAttribute(name)) copy.setAttribute(name, Number(node.getAttribute(name)));
    if (node.dir === "rtl") copy.dir = "rtl";
    if (/^und-\w{4}$/.test(node.lang)) copy.lang = node.lang;
    if (level) copy.ariaLevel = LEVELS_ABOVE + Number(level);
    return copy;
  });
}
