"""A page's pixels together with the means to read any part of them."""

from dataclasses import dataclass

import numpy as np

from glyphline.pipeline.networks import Networks
from glyphline.pipeline.reading import Reading
from glyphline.pipeline.rectify import rectify
from glyphline.workers.threads import Workers


@dataclass(frozen=True)
class View:
    image: np.ndarray
    unread: np.ndarray  # The image without a PDF's own text, for the detector.
    networks: Networks
    workers: Workers

    def read(self, quad: np.ndarray) -> Reading:
        """The reading of a quad that is taken to fit its text and to run its way."""
        recognizer = self.networks.recognizer
        return recognizer.read(rectify(self.image, quad, recognizer.spec.height), quad)

    def seems_upside_down(self, quads: list[np.ndarray]) -> bool:
        """By the lines' mean probability. Without a classifier, no line does."""
        classifier = self.networks.classifier
        if classifier is None or not quads:
            return False
        chances = classifier.upside_down([rectify(self.image, quad) for quad in quads])
        return bool(chances.mean() > classifier.spec.threshold)
