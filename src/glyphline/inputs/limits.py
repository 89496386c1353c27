"""How large an input may be. Each limit is checked from the file's header, before any decoding."""

from glyphline.errors import InputError

MAX_PAGE_PIXELS = 250_000_000
MAX_PAGES = 100_000
MAX_FILE_BYTES = 4 * 2**30


def check_pixels(name: str, width: int, height: int) -> None:
    if width * height > MAX_PAGE_PIXELS:
        raise InputError(
            f"{name}: {width:,} x {height:,} pixels is over the limit of {MAX_PAGE_PIXELS:,} pixels a page"
        )


def check_pages(name: str, count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"{name}: more pages than the limit of {MAX_PAGES:,}; split the file")


def check_bytes(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_FILE_BYTES / 2**30:g} GiB a file")
