"""Detection, without the weights of a network."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

from glyphline.core import geometry
from glyphline.models.manifest import DetectorSpec
from glyphline.pipeline.detect.areas import areas, cells_with_ink
from glyphline.pipeline.detect.boxes import find_boxes, text_levels
from glyphline.pipeline.detect.detector import Detector
from glyphline.pipeline.detect.fragments import joined
from glyphline.pipeline.detect.scales import scale_for_boxes
from glyphline.training.db import UNCLIP_RATIO, targets


def test_reading_undoes_the_shrinking_of_the_training_targets():
    rng, spec = random.Random(0), DetectorSpec(threshold=0.5, unclip_ratio=UNCLIP_RATIO)
    for _ in range(40):
        height = rng.uniform(12, 50)
        quad = geometry.rotated_rectangle(
            128, 128, rng.uniform(2 * height, 200), height, rng.uniform(-30, 30)
        )
        kernels = targets([quad], [False], 256)[0]
        (found,) = find_boxes(text_levels(kernels, (256, 256)), spec)
        assert geometry.overlap(found, quad) > 0.8 * max(geometry.area(found), geometry.area(quad))


@pytest.mark.parametrize(
    ("lines", "small", "length", "looks_closer"),
    [(10, 1, 24, True), (10, 1, 10, False), (60, 2, 24, False), (60, 3, 24, True)],
)
def test_small_words_call_for_a_closer_look_and_specks_do_not(lines, small, length, looks_closer):
    quads = [geometry.rectangle(0, 0, 300, 30)] * lines + [geometry.rectangle(0, 0, length, 8)] * small
    assert (scale_for_boxes(quads, 1, DetectorSpec()) > 1) == looks_closer


@pytest.mark.parametrize("seed", range(8))
def test_areas_keep_each_inked_pixel_once_and_skip_blank_paper(seed):
    rng = random.Random(seed)
    page = np.full((rng.randint(1500, 3000), rng.randint(1, 2500)), 240, np.uint8)
    for _ in range(rng.choice([1, 5, 400])):
        y, x = rng.randrange(300, len(page)), rng.randrange(page.shape[1])
        page[y : y + rng.randint(1, 30), x : x + rng.randint(1, 30)] = 200
    kept = np.zeros(page.shape, np.uint8)
    for area in areas(cells_with_ink(page), *page.shape):
        assert np.array_equal(page[area.seen][area.kept_of_seen], page[area.kept])
        assert area.seen[0].start % 32 == area.seen[1].start % 32 == 0
        kept[area.kept] += 1
    assert kept.max() == 1 and kept[page == 200].all() and not kept[:250].any()


@pytest.mark.parametrize(("ink", "is_searched"), [(235, False), (220, True)])
def test_a_blank_page_is_not_searched_but_one_with_a_faint_speck_is(ink, is_searched):
    page, asked = np.full((2200, 1700), 240, np.uint8), []
    page[1001:1004, 800:820] = ink
    network = SimpleNamespace(run=lambda images: [np.zeros_like(images)])
    found = Detector(DetectorSpec(), lambda threads: asked.append(threads) or network).detect(page)
    assert (found.distinct(), bool(asked)) == ([], is_searched)


def test_short_pieces_that_overlap_a_line_join_it_but_not_one_another():
    short = [geometry.rectangle(48, 52, 120, 108), geometry.rectangle(97, 54, 157, 112)]
    assert len(joined(short, 0)) == 2
    (line,) = joined([*short, geometry.rectangle(131, 46, 559, 117)], 0)
    np.testing.assert_allclose(line, geometry.rectangle(48, 46, 559, 117), atol=0.01)


class InkIsText:
    """A detector network whose map is the ink itself. It notes the size of each tile."""

    def __init__(self):
        self.tiles = []

    def run(self, images):
        self.tiles.append(images.shape[2:])
        return [(images < 0).astype(np.float32)]


@pytest.mark.parametrize(("width", "height"), [(1000, 30000), (9000, 1500)])
def test_no_line_is_lost_doubled_or_cut_at_the_seams_of_tiles(width, height):
    image, network = np.full((height, width), 255, np.uint8), InkIsText()
    corners = [(x, y) for y in range(30, height - 60, 97) for x in range(40, width - 800, 1100)]
    for x, y in corners:
        image[y : y + 16, x : x + 800] = 0
    spec = DetectorSpec(page_pixels=width * height)
    quads = Detector(spec, lambda _: network).detect(image).quads
    assert len(network.tiles) > 2 and np.prod(network.tiles, axis=1).max() < width * height / 2
    centres = sorted((quad.mean(0) - (400, 8)).round().astype(int).tolist() for quad in quads)
    assert np.allclose(centres, sorted(corners), atol=1)
