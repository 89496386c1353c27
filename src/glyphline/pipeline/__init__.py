"""From a page's pixels to its lines. `page.py` runs the stages; each has a file or a folder."""
