"""PDFs as Chromium prints them."""

import shutil

from playwright.sync_api import sync_playwright


def printed(*bodies):
    """A PDF of one page for each piece of HTML."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        found = []
        for body in bodies:
            tab.set_content(body)
            found.append(tab.pdf(width="7in", height="5in"))
        return found
