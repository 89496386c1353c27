"""Synthetic lines, pages and photos, drawn from fonts and text."""

from pathlib import Path

DEFAULT_ASSETS = Path("~/.cache/glyphline/assets")
