"""Drawing HTML with Chromium, in the given font files and no others."""

import base64
import json
import shutil
import unicodedata
from contextlib import contextmanager

import cv2
import numpy as np
import uharfbuzz as hb
from playwright.sync_api import sync_playwright

DPI = 150
_FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-lcd-text"""
# The text of each <p>, cut where Chromium broke it into lines.
_LINES = """() => [...document.querySelectorAll("p")].flatMap(p => {
    const lines = [], range = new Range();
    let index = 0, bottom = -1;
    for (const char of p.textContent) {
        range.setStart(p.firstChild, index);
        range.setEnd(p.firstChild, index += char.length);
        const box = [...range.getClientRects()].pop();
        if (char != " " && box.top + box.height / 2 > bottom) {
            lines.push("");
            bottom = box.bottom;
        }
        lines[lines.length - 1] += char;
    }
    return lines.map(line => line.trim());
})"""


class Browser:
    def __init__(self, page):
        self._page, self._files = page, None
        self._devtools = page.context.new_cdp_session(page)

    def draw(self, body, files):
        """`body`, one element, as a BGR image, and the lines of its <p> elements, which hold only text."""
        if files != self._files:
            self._load(files)
        # Asking for a height makes it lay the text out, before which no font is in use.
        self._page.evaluate(
            "html => { document.body.innerHTML = html; return document.body.offsetHeight }", body
        )
        self._refuse_fallback()
        png = self._page.locator("body > *").screenshot()
        lines = [unicodedata.normalize("NFC", line) for line in self._page.evaluate(_LINES)]
        return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR), lines

    def _load(self, files):
        sources = (base64.b64encode(_as_web_font(file)).decode() for file in files)
        faces = "".join(
            f"@font-face {{ font-family: f{number}; src: url(data:font/ttf;base64,{source}) }}"
            for number, source in enumerate(sources)
        )
        families = ", ".join(f"f{number}" for number in range(len(files)))
        self._page.set_content(
            f"<style>{faces} body {{ margin: 0; font-family: {families} }} p {{ margin: 0 }}</style>"
        )
        self._page.evaluate("() => Promise.all([...document.fonts].map(font => font.load())).then(() => 0)")
        self._files = files

    def _refuse_fallback(self):
        send = self._devtools.send
        send("DOM.enable")
        send("CSS.enable")
        root = send("DOM.getDocument")["root"]["nodeId"]
        for node in send("DOM.querySelectorAll", {"nodeId": root, "selector": "p"})["nodeIds"]:
            used = send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]
            if not used or not all(font["isCustomFont"] for font in used):
                html = send("DOM.getOuterHTML", {"nodeId": node})["outerHTML"]
                raise SystemExit(f"{self._files[0]} lacks some character of {html}")


def _as_web_font(file):
    """Chromium refuses collections, and the small faults of old fonts. HarfBuzz writes them anew."""
    if file.suffix in (".woff", ".woff2"):
        return file.read_bytes()
    face, wanted = hb.Face(file.read_bytes()), hb.SubsetInput()
    wanted.unicode_set.update(face.unicodes)
    wanted.drop_table_tag_set.update(int.from_bytes(tag, "big") for tag in (b"vhea", b"vmtx"))
    return hb.subset(face, wanted).blob.data


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        raise SystemExit("drawing the pages needs `chromium` on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS.split())
        yield Browser(browser.new_page(viewport={"width": 800, "height": 1130}, device_scale_factor=DPI / 96))
        browser.close()


def held_out_fonts(assets, style="400-normal"):
    """The files of each family that assets.toml holds out, as Latin ones and Chinese ones."""
    if not (assets / "assets.json").exists():
        raise SystemExit(f"{assets} holds no fonts yet: run `glyphline synth fetch`")
    latin, han = {}, {}
    for face in json.loads((assets / "assets.json").read_text("utf-8"))["faces"]:
        if face["held_out"] and (face["han"] or face["style"] == style):
            (han if face["han"] else latin)[face["family"]] = [assets / path for path, _, _ in face["files"]]
    return latin, han


def jpeg(image, quality=60):
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
