"""Synthetic lines, pages and photos, drawn from fonts and text."""

from pathlib import Path

DEFAULT_ASSETS = Path("~/.cache/glyphline/assets")
OWN_FONT_SUFFIXES = {".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2"}
