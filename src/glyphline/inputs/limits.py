"""How large an input may be. Each limit is checked from the file's header, before any decoding."""

from glyphline.core.errors import InputError

MAX_PAGE_PIXELS = 250_000_000
MAX_PAGE_SIDE = 1_000_000  # Decoders keep whole rows, and a pointer to each.
MAX_DECODING_BYTES = 1_750_000_000  # Of 2 GB, this leaves room for the program itself.
MAX_PAGES = 100_000
MAX_FILE_BYTES = 4 * 2**30

_most_pixels = MAX_PAGE_PIXELS


class LimitError(InputError):
    """The input may be sound, but it is too large."""


def lower_pixel_limit(pixels: int) -> None:
    """For the whole process."""
    global _most_pixels
    _most_pixels = min(pixels, MAX_PAGE_PIXELS)


def check_pixels(name: str, width: int, height: int) -> None:
    size = f"{width:,} x {height:,} pixels"
    if width * height > _most_pixels:
        raise LimitError(f"{name}: {size} is over the limit of {_most_pixels:,} pixels a page")
    if max(width, height) > MAX_PAGE_SIDE:
        raise LimitError(f"{name}: {size} is over the limit of {MAX_PAGE_SIDE:,} pixels a side")


def check_decoding_bytes(name: str, size: int) -> None:
    if size > MAX_DECODING_BYTES:
        raise LimitError(
            f"{name}: decoding it would take {size / 1e9:.2f} GB, over the limit of "
            f"{MAX_DECODING_BYTES / 1e9:g} GB; save it as a PNG, which takes less"
        )


def check_pages(name: str, count: int) -> None:
    if count > MAX_PAGES:
        raise LimitError(f"{name}: more pages than the limit of {MAX_PAGES:,}; split the file")


def check_bytes(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"{name}: larger than the limit of {MAX_FILE_BYTES / 2**30:g} GiB a file")
