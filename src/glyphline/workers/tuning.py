"""Settings that hold for a whole process. The library never makes them in its host."""

import os
import warnings

import cv2
import numpy as np
from PIL import Image

from glyphline.inputs.limits import MAX_PAGE_PIXELS, lower_pixel_limit

_REUSED_BYTES = 16 * 2**20


def own_process(most_pixels: int = MAX_PAGE_PIXELS) -> None:
    """For the command and for workers. `most_pixels` limits a page."""
    cv2.setNumThreads(1)  # The reader's own threads already fill the cores.
    # Once glibc has freed so large a block, it keeps twice as much for reuse; see mallopt(3). Else each
    # page's buffers go back to the system, and are faulted in again.
    np.empty(_REUSED_BYTES, np.uint8)
    os.environ["PYTHONSAFEPATH"] = "1"  # Else a starting worker would import from the working folder.
    lower_pixel_limit(most_pixels)
    Image.MAX_IMAGE_PIXELS = most_pixels
    warnings.simplefilter("error", Image.DecompressionBombWarning)
    # Many cameras and scanners write faulty metadata beside sound pixels.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")
