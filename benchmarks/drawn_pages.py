"""Documents at 10 points and 150 dpi."""

import tomllib
import unicodedata
from collections import defaultdict
from html import escape
from pathlib import Path

import cv2
import numpy as np
from drawn_browser import held_out_fonts, jpeg
from fontTools.ttLib import TTFont

TEXT = tomllib.loads(Path(__file__).with_name("drawn_text.toml").read_text("utf-8"))
_PAGE_CHARACTERS = 1500
_TYPE = "font-size: 10pt; line-height: 1.35"


def documents(browser, assets):
    latin, han = held_out_fonts(assets)
    for number, (family, files) in enumerate(latin.items()):
        bodies = {language: prose(TEXT[language].splitlines()) for language in ("en", "fr", "de")}
        if "mono" in family or number % 2:
            bodies["receipt"] = receipt(TEXT["receipt"].splitlines())
        if "mono" not in family and not number % 2:
            paragraphs = (TEXT["en"] + TEXT["de"]).splitlines()
            bodies["two-columns"] = prose(paragraphs, "columns: 2; column-gap: 8mm; text-align: justify")
        for group, body in bodies.items():
            yield page(browser, group, family, files, body)
    for family, files in han.items():
        for language in (
            ("zh-hant",) if "cwTeX" in family else ("zh-hans", "zh-hant")
        ):  # It has no Simplified forms.
            yield page(
                browser, language, family, files, prose(TEXT[language].splitlines(), "line-height: 1.6")
            )


def of_script(browser, folder):
    families = defaultdict(list)
    for file in sorted((folder / "held-out-fonts").iterdir()):
        font = TTFont(file, lazy=True, fontNumber=0)
        if font["OS/2"].usWeightClass == 400 and not font["post"].italicAngle:
            families[font["name"].getBestFamilyName()].append(file)
    text = (folder / "held-out.txt").read_text("utf-8")
    is_leftward = sum(unicodedata.bidirectional(char) in ("R", "AL") for char in text) > len(text) / 3
    drawable = set.intersection(*map(characters_in, families.values())) | set("\u200c\u200d")
    pages = [[]]
    for paragraph in filter(drawable.issuperset, filter(None, text.splitlines())):
        if sum(map(len, pages[-1])) > _PAGE_CHARACTERS or len(pages[-1]) > 30:
            pages.append([])
        pages[-1].append(paragraph)
    style = f"line-height: 1.6; direction: {'rtl' if is_leftward else 'ltr'}"
    for family, files in families.items():
        for paragraphs in pages:
            image, lines = browser.draw(prose(paragraphs, style), files)
            yield family.replace(" ", "-"), family, jpeg(scanned(image)), lines


def characters_in(files):
    return {chr(code) for file in files for code in TTFont(file, lazy=True, fontNumber=0).getBestCmap()}


def scanned(image):
    """Grey, a little skewed, blurred and noisy."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    turn = cv2.getRotationMatrix2D((grey.shape[1] / 2, grey.shape[0] / 2), 0.6, 1)
    grey = cv2.warpAffine(grey, turn, grey.shape[::-1], flags=cv2.INTER_CUBIC, borderValue=255)
    grey = 30 + 0.8 * cv2.GaussianBlur(grey, None, 0.5) + np.random.default_rng(0).normal(0, 6, grey.shape)
    return grey.clip(0, 255).astype(np.uint8)


def page(browser, group, family, files, body):
    image, lines = browser.draw(body, files)
    return group, family, jpeg(image), lines


def prose(paragraphs, style=""):
    content = "".join(f'<p style="margin-bottom: 6pt">{escape(paragraph)}</p>' for paragraph in paragraphs)
    return f'<div style="width: 170mm; padding: 20mm; {_TYPE}; {style}">{content}</div>'


def receipt(rows):
    """A row is centred, or has a left and a right part with "|" between them. An empty one is a rule."""
    content = ""
    for row in rows:
        cells = "".join(f"<p>{escape(cell)}</p>" for cell in row.split("|"))
        spread = "space-between" if "|" in row else "center"
        rule = '<hr style="border: 0; border-top: 1px dashed">'
        content += f'<div style="display: flex; justify-content: {spread}">{cells}</div>' if row else rule
    return f'<div style="width: 80mm; padding: 6mm; {_TYPE}">{content}</div>'
