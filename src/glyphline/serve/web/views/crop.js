// A line's picture, in pieces that wrap like words, so that a long line is legible and whole on any screen.

const HEIGHT = 96; // Of the pieces' pixels.
const WIDEST = 8 * HEIGHT, GAP = HEIGHT / 6;

// With `dir` "rtl", the first piece is the rightmost.
export async function drawCrop(node, blob, dir) {
  const image = await createImageBitmap(blob);
  const width = Math.max(1, Math.round((image.width * HEIGHT) / image.height)), pieces = [];
  for (let left = 0; left < width; left += pieces.at(-1).width) {
    const paint = (pieceWidth) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: pieceWidth, height: HEIGHT });
      const context = canvas.getContext("2d", { willReadFrequently: true });
      context.imageSmoothingQuality = "high";
      context.drawImage(image, -left, 0, width, HEIGHT);
      return context;
    };
    const rest = width - left;
    pieces.push(paint(rest <= WIDEST ? rest : plainestColumn(paint(WIDEST).getImageData(0, 0, WIDEST, HEIGHT))).canvas);
  }
  node.style.setProperty("--aspect", width / HEIGHT);
  node.dir = dir;
  node.replaceChildren(...(dir === "rtl" ? pieces.reverse() : pieces));
}

// The middle of the gap with the least ink, which is between words if there are any.
function plainestColumn({ data, width }) {
  const green = (x, y) => data[4 * (y * width + x) + 1];
  const edges = Array.from({ length: width }, (_, x) => {
    let sum = 0;
    for (let y = 1; y < HEIGHT; y++) sum += Math.abs(green(x, y) - green(x, y - 1));
    return sum;
  });
  let best = 0, least = Infinity;
  for (let x = 2 * HEIGHT; x + GAP <= width; x++) {
    const ink = edges.slice(x, x + GAP).reduce((sum, each) => sum + each);
    if (ink < least) [best, least] = [x, ink];
  }
  return best + GAP / 2;
}
