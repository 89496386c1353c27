"""Pillow's parsers of JPEG and TIFF headers, without its check of the size. The caller has a higher limit.

That check reads a setting of the host's, which all threads share. So these are copies, and Pillow's own stay.
"""

from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Any

from PIL import Image, JpegImagePlugin, TiffImagePlugin

_IMAGE = SimpleNamespace(**vars(Image) | {"_decompression_bomb_check": lambda *_, **__: None})


def _unchecked(function: Any, **names: Any) -> Callable[..., None]:
    """A copy that sees these names in place of its module's."""
    seen = function.__globals__ | {"Image": _IMAGE, **names}
    return FunctionType(function.__code__, seen, None, function.__defaults__, function.__closure__)


_MARKERS = {
    code: (name, description, _unchecked(handler) if handler is JpegImagePlugin.SOF else handler)
    for code, (name, description, handler) in JpegImagePlugin.MARKER.items()
}
open_jpeg = _unchecked(JpegImagePlugin.JpegImageFile._open, MARKER=_MARKERS)
set_up_tiff = _unchecked(TiffImagePlugin.TiffImageFile._setup)
