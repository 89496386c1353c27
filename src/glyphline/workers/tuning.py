"""Settings that hold for a whole process. The library never makes them in its host."""

import os
import warnings

import cv2
from PIL import Image

from glyphline.inputs.limits import MAX_PAGE_PIXELS, lower_pixel_limit


def own_process(most_pixels: int = MAX_PAGE_PIXELS) -> None:
    """For the command and for workers. `most_pixels` limits a page."""
    cv2.setNumThreads(1)  # The reader's own threads already fill the cores.
    os.environ["PYTHONSAFEPATH"] = "1"  # Else a starting worker would import from the working folder.
    lower_pixel_limit(most_pixels)
    Image.MAX_IMAGE_PIXELS = most_pixels
    warnings.simplefilter("error", Image.DecompressionBombWarning)
    # Many cameras and scanners write faulty metadata beside sound pixels.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")
