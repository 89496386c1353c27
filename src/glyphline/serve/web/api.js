// Calls to the server. The token lives in this tab alone, and travels only in a header.

import { askSecret, tell } from "./dom.js";

const MOST_RETRIES = 10;
let asking = null;

class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export async function call(path, options = {}, retries = MOST_RETRIES) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(`v1/${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached, or the file has moved.");
  });
  if (response.ok) return response;
  if (response.status === 401 && (await getsNewToken(token))) return call(path, options, retries);
  if (response.status === 503 && retries) {
    tell("The server is busy. Trying again…");
    await new Promise((resolve) => setTimeout(resolve, 1000 * (Number(response.headers.get("retry-after")) || 2)));
    return call(path, options, retries - 1);
  }
  const body = await response.json().catch(() => ({})); // A proxy's errors are not JSON.
  throw new Refusal(body.error ?? { message: `The server answered ${response.status}.` });
}

async function getsNewToken(refused) {
  if (sessionStorage.getItem("token") !== refused) return true;
  const title = refused ? "That token is wrong" : "This server needs a token";
  asking ??= askSecret(title, "The GLYPHLINE_TOKEN that it was started with").then((token) => {
    asking = null;
    if (token) sessionStorage.setItem("token", token.trim().replace(/[^!-~]/g, "?")); // Headers are ASCII.
    return Boolean(token);
  });
  return asking;
}

export function form(fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value !== null) body.append(name, value);
  return body;
}

export async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      const object = JSON.parse(line);
      if (object.error) throw new Refusal(object.error);
      yield object;
    }
  }
}
