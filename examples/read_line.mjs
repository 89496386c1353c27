// Reads one line of text with a model's recogniser under onnxruntime-web.
//
//     npm install onnxruntime-web sharp
//     node read_line.mjs MODEL_FOLDER LINE_IMAGE
//
// `readLine` runs unchanged in a browser, where a canvas takes the place of sharp.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as ort from "onnxruntime-web";
import sharp from "sharp";

/** The manifest's own mean and deviation or, if it has none, the line's. */
function scaling(pixels, grey) {
  if (pixels.mean) return [255 * pixels.mean[0], 255 * pixels.std[0]];
  const mean = grey.reduce((sum, value) => sum + value, 0) / grey.length;
  const variance = grey.reduce((sum, value) => sum + (value - mean) ** 2, 0) / grey.length;
  return [mean, Math.max(Math.sqrt(variance), 4)];
}

/** `grey` has a byte a pixel, row by row, for a line of the manifest's height. */
async function readLine(session, spec, grey) {
  const [mean, deviation] = scaling(spec.pixels, grey);
  const pixels = Float32Array.from(grey, (value) => (value - mean) / deviation);
  const { classes } = await session.run({
    images: new ort.Tensor("float32", pixels, [1, 1, spec.height, grey.length / spec.height]),
    detail: new ort.Tensor("int64", [0n], []),
  });
  const alphabet = [...spec.alphabet]; // By code point: a string's indices count UTF-16 units.
  const frames = Array.from(classes.data, Number);
  const kept = frames.filter((index, frame) => index !== 0 && index !== frames[frame - 1]);
  return kept.map((index) => alphabet[index - 1]).join("").trim();
}

const [folder, file] = process.argv.slice(2);
const spec = JSON.parse(await readFile(join(folder, "model.json"), "utf8")).recognizer;
const session = await ort.InferenceSession.create(await readFile(join(folder, spec.file)));

const { width, height } = await sharp(file).metadata();
const steps = Math.max(2, Math.round((width * spec.height) / height / spec.width_step));
const line = sharp(file).flatten({ background: "white" }).greyscale();
const grey = await line.resize(steps * spec.width_step, spec.height, { fit: "fill" }).raw().toBuffer();
console.log(await readLine(session, spec, grey));
