"""Page selections such as `1-3,7`."""

import re
from dataclasses import dataclass

from glyphline.inputs.limits import MAX_PAGES


@dataclass(frozen=True)
class PageRanges:
    ranges: tuple[range, ...]

    def __contains__(self, number: object) -> bool:
        return any(number in pages for pages in self.ranges)

    def __str__(self) -> str:
        return ",".join(
            str(pages.start) if len(pages) == 1 else f"{pages.start}-{pages[-1]}" for pages in self.ranges
        )


def parse_pages(text: str) -> PageRanges:
    """Numbers and ranges from 1, between commas; `5-` runs to the last page. Raises ValueError."""
    return PageRanges(tuple(_parse_range(part.strip()) for part in text.split(",")))


def _parse_range(text: str) -> range:
    match = re.fullmatch(r"(\d+)(\s*-\s*(\d+)?)?", text)
    if not match:
        raise ValueError(f"{text!r} is not a page or a range of pages; write, for example, 1-3,7,10-")
    first = int(match[1])
    last = int(match[3] or MAX_PAGES) if match[2] else first
    if first < 1 or max(first, last) > MAX_PAGES:
        raise ValueError(f"{text!r}: pages are numbered from 1 to {MAX_PAGES:,}")
    if last < first:
        raise ValueError(f"{text!r}: the range runs backwards")
    return range(first, last + 1)
