// Zooming and dragging the page's picture.

import { byId } from "./dom.js";

const STEP = 1.4, MOST_SCALE = 8, MARGIN = 12;
const viewport = byId("viewport"), sheet = byId("sheet");
let size = { width: 1, height: 1 }, zoom = 1; // At 1, the whole page fits.
let wasDragged = false;

function fittingScale() {
  const across = (viewport.offsetWidth - 2 * MARGIN) / size.width;
  return Math.max(0.001, Math.min(across, (viewport.offsetHeight - 2 * MARGIN) / size.height, 2));
}

function resize() {
  const scale = fittingScale() * zoom;
  sheet.style.width = `${Math.floor(size.width * scale)}px`;
  sheet.style.height = `${Math.floor(size.height * scale)}px`;
}

// The point of the page at `around`, or in the middle of the view, stays where it is.
function zoomBy(factor, around) {
  const view = viewport.getBoundingClientRect(), before = sheet.getBoundingClientRect();
  const x = around?.clientX ?? view.left + view.width / 2, y = around?.clientY ?? view.top + view.height / 2;
  zoom = Math.min(Math.max(zoom * factor, 1), MOST_SCALE / fittingScale());
  resize();
  const after = sheet.getBoundingClientRect();
  viewport.scrollBy(
    after.left + ((x - before.left) / before.width) * after.width - x,
    after.top + ((y - before.top) / before.height) * after.height - y,
  );
}

export function setPageSize(page) {
  size = page;
  resize();
}

export const fit = () => zoomBy(0);

byId("zoom-in").onclick = () => zoomBy(STEP);
byId("zoom-out").onclick = () => zoomBy(1 / STEP);
byId("zoom-fit").onclick = fit;
new ResizeObserver(resize).observe(viewport, { box: "border-box" });

viewport.onkeydown = (event) => {
  const factor = { "+": STEP, "=": STEP, "-": 1 / STEP, 0: 0 }[event.key];
  if (factor !== undefined && !event.ctrlKey && !event.metaKey) zoomBy(factor);
};
viewport.onwheel = (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // A pinch on a touchpad sets ctrlKey too.
  event.preventDefault();
  zoomBy(Math.min(Math.max(Math.exp(-event.deltaY / 100), 1 / STEP), STEP), event);
};

sheet.onpointerdown = () => (wasDragged = false);
sheet.onpointermove = (event) => {
  if (event.pointerType !== "mouse" || event.buttons !== 1) return;
  wasDragged ||= Math.hypot(event.movementX, event.movementY) > 2;
  viewport.scrollBy(-event.movementX, -event.movementY);
};
sheet.addEventListener("click", (event) => wasDragged && event.stopPropagation(), { capture: true });
