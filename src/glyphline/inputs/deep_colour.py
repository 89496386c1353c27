"""Colour of 16 bits a channel. Pillow keeps the high bytes, and scanners may put 10 to 14 bits in the 16."""

import re
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFile

from glyphline.inputs.strips import Box, strips
from glyphline.inputs.tiff import TiffPage

_DEEP_RAW_MODE = re.compile(r"(RGB[AX]?|LA);16[BLN]")
_STRIP_PIXELS = 250_000


def is_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Of an image that is not loaded yet. Deep grey with a further channel counts too."""
    if isinstance(image, TiffPage) and image.is_split_grey:
        return True
    return image.format in ("PNG", "TIFF") and bool(_DEEP_RAW_MODE.fullmatch(_raw_mode(image)))


def load_deep_colour(image: ImageFile.ImageFile, reopen: Callable[[], ImageFile.ImageFile]) -> Image.Image:
    """The image in 8 bits, scaled by the bits in use. It is decoded again only if the high bytes are dark."""
    raw_mode = _raw_mode(image)
    image.load()
    if isinstance(image, TiffPage) and image.is_split_grey:
        high, low = image.grey_bytes()
        return _scaled(high, low, _unused_bits(high))
    unused = _unused_bits(image)
    if not any(unused):
        return image
    if raw_mode == "LA;16B":  # Pillow cannot give its low bytes.
        return _scaled(image, image, unused)
    low = reopen()
    swapped = raw_mode[:-1] + ("L" if raw_mode.endswith("B") else "B")  # Native order is little-endian.
    low.tile = [
        tile._replace(args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped)
        for tile in low.tile
    ]
    return _scaled(image, low, unused)


def _raw_mode(image: ImageFile.ImageFile) -> str:
    arguments = image.tile[0].args if image.tile else None
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _unused_bits(high: Image.Image) -> list[int]:
    """For each band. The colours share one range, and alpha has its own."""
    counts = np.reshape(high.histogram(), (-1, 256))
    unused = [8 - int(np.flatnonzero(band)[-1]).bit_length() for band in counts]
    colours = len(unused) - high.mode.endswith("A")
    return [min(unused[:colours])] * colours + unused[colours:]


def _scaled(high: Image.Image, low: Image.Image, unused: list[int]) -> Image.Image:
    """`high`, changed in place."""
    shifts = 8 - np.array(unused, np.uint16)
    for box in strips(Box(0, 0, *high.size), _STRIP_PIXELS):
        values = np.asarray(high.crop(box), np.uint16) << 8 | np.asarray(low.crop(box))
        high.paste(Image.fromarray((values >> shifts).astype(np.uint8)), box)
    return high
