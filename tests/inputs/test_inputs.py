import io
import os
import struct
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from drawing import draw_at, draw_page
from PIL import Image, ImageOps, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from glyphline import InputError
from glyphline.inputs import limits
from glyphline.inputs import pixels as conversion
from glyphline.inputs.folders import expand
from glyphline.inputs.memory import keeping_room, room_for
from glyphline.inputs.opening import open_pages, page_count
from glyphline.inputs.origin import Origin
from glyphline.inputs.page_ranges import parse_pages

PAGE = draw_page(["Total 950", "Paid in cash"], 36)
GREY = np.asarray(PAGE.convert("L"))
INK = ImageOps.invert(PAGE.convert("L"))


def encoded(image, format, **options):
    stream = io.BytesIO()
    if format == "HEIC":
        pillow_heif.from_pillow(image).save(stream, quality=90, enc_params={"preset": "ultrafast"}, **options)
    else:
        image.save(stream, format, **options)
    return stream.getvalue()


def tiff_of(pages, **options):
    """`pages` are images, or pairs of an image and its own options."""
    stream = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(stream) as writer:
        for page in pages:
            image, own = page if isinstance(page, tuple) else (page, {})
            image.save(writer, "TIFF", **options, **own)
            writer.newFrame()
        return stream.getvalue()


def png_of(width, height, depth=8, colour_type=0, row=b"", rows=0):
    """Made row by row, so that a vast image costs the test no memory."""
    packer = zlib.compressobj(1)
    chunks = [
        b"IHDR" + struct.pack(">LLBBBBB", width, height, depth, colour_type, 0, 0, 0),
        b"IDAT" + b"".join(packer.compress(b"\0" + row) for _ in range(rows)) + packer.flush(),
        b"IEND",
    ]
    framed = (struct.pack(">L", len(c) - 4) + c + struct.pack(">L", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def pages_of(source, colour=False, numbers=None):
    return list(open_pages(Origin.of(source), colour, numbers))


def load(source, colour=False):
    (page,) = pages_of(source, colour)
    return page.load()


def assert_alike(pixels, expected, tolerance=2.5):
    assert pixels.dtype == np.uint8 and pixels.shape == expected.shape
    assert np.abs(pixels.astype(int) - expected).mean() <= tolerance


def inked(tone, alpha=INK):
    return Image.merge("LA", [Image.new("L", alpha.size, tone), alpha]).convert("RGBA")


def run_python(code, *arguments):
    """`peak()` is the most memory that the process has held, in bytes."""
    prelude = (
        "import re, sys\n"
        "from glyphline.inputs.opening import open_pages\n"
        "from glyphline.inputs.origin import Origin\n"
        "peak = lambda: 1024 * int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])\n"
    )
    command = [sys.executable, "-c", prelude + code, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def in_mode(mode):
    if mode.startswith("I;16"):
        return Image.frombytes(
            mode, PAGE.size, (GREY * np.uint16(257)).astype(">u2" if "B" in mode else "<u2").tobytes()
        )
    if mode == "F":
        return Image.fromarray(GREY / np.float32(255))
    if mode == "La":
        return PAGE.convert("LA").convert("La")
    if mode == "RGBa":
        return PAGE.convert("RGBA").convert("RGBa")
    if mode in ("P", "PA"):
        return PAGE.quantize().convert(mode)
    return PAGE.convert(mode, dither=Image.Dither.NONE)


KINDS = [
    *[("PNG", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")],
    *[("JPEG", mode, {"quality": 95}) for mode in ("L", "RGB", "CMYK")],
    ("JPEG", "RGB", {"quality": 95, "progressive": True}),
    ("JPEG", "RGB", {"quality": 95, "keep_rgb": True}),
    *[("TIFF", mode, {}) for mode in ("1", "L", "P", "PA", "RGB", "CMYK", "LAB", "I;16", "I;16B", "I", "F")],
    *[("TIFF", mode, {"compression": "tiff_lzw"}) for mode in ("LA", "RGBA", "CMYK", "I;16")],
    *[("TIFF", "1", {"compression": name}) for name in ("group3", "group4", "packbits")],
    ("TIFF", "YCbCr", {"compression": "jpeg", "quality": 95}),
    ("TIFF", "RGB", {"big_tiff": True}),
    ("WEBP", "RGB", {"quality": 95}),
    ("WEBP", "RGBA", {"lossless": True}),
    *[("BMP", mode, {}) for mode in ("1", "P", "RGB")],
    ("GIF", "P", {}),
    ("PPM", "RGB", {}),
    *[("HEIC", mode, {}) for mode in ("L", "RGB", "RGBA", "I;16")],
    *[("AVIF", mode, {"quality": 90, "speed": 10}) for mode in ("L", "RGB", "RGBA")],
    *[("JPEG2000", mode, {}) for mode in ("L", "LA", "RGB", "RGBA", "I;16")],
    ("JPEG2000", "RGB", {"no_jp2": True, "tile_size": (64, 64)}),
]
every_kind = pytest.mark.parametrize(("format", "mode", "options"), KINDS, ids=str)


@every_kind
@pytest.mark.filterwarnings("error")
def test_every_format_and_mode_gives_the_same_page(format, mode, options, tmp_path, capfd):
    path = tmp_path / "wrong extension.PDF"
    path.write_bytes(encoded(in_mode(mode), format, **options))
    capfd.readouterr()
    tolerance = 4 if mode == "1" else 2.5
    assert_alike(load(path).pixels, GREY, tolerance)
    assert_alike(load(path.read_bytes(), colour=True).pixels, np.asarray(PAGE), tolerance)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("mode", ["La", "RGBa", "RGBX", "HSV", "YCbCr", "LAB", "I;16B", "F"])
def test_pil_images_of_rare_modes(mode):
    assert_alike(load(in_mode(mode)).pixels, GREY)


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_grey_is_scaled_and_not_clipped(bits):
    values = (GREY / 255 * (2**bits - 1)).round().astype(np.uint16)
    assert_alike(load(encoded(Image.fromarray(values), "PNG")).pixels, GREY, 0)


def test_deep_tiff_in_which_white_is_zero():
    content = encoded(Image.fromarray(~GREY * np.uint16(257)), "TIFF")
    black_is_zero = struct.pack("<HHLL", Tag.PhotometricInterpretation, 3, 1, 1)
    assert_alike(load(content.replace(black_is_zero, black_is_zero[:8] + bytes(4))).pixels, GREY, 0)


@pytest.mark.parametrize("colour", [False, True])
def test_conversion_in_strips_changes_nothing(colour, monkeypatch):
    sources = [inked(255), inked(0).quantize(), np.asarray(inked(0)), *map(in_mode, ("1", "I;16", "CMYK"))]
    sources.append(draw_page(["Red on grey"], ink="#cc0000", paper="#3c3c3c"))
    whole = [load(source, colour).pixels for source in sources]
    monkeypatch.setattr(conversion, "_STRIP_PIXELS", 5000)
    for source, expected in zip(sources, whole, strict=True):
        assert_alike(load(source, colour).pixels, expected, 0)


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "HEIC", "AVIF", "JPEG2000"])
def test_transparent_text_gets_a_backdrop_unlike_it(format):
    assert_alike(load(encoded(inked(0), format)).pixels, GREY)
    assert_alike(load(encoded(inked(255), format)).pixels, ~GREY)


def test_black_and_white_transparent_text_are_both_read(reader):
    image = Image.new("RGBA", (420, 260))
    image.paste(inked(0), (0, 0))
    image.paste(inked(255, ImageOps.invert(draw_page(["Thank you"], 36, mode="L"))), (0, 150))
    pixels = load(encoded(image, "PNG")).pixels
    assert (pixels[:150].min(), pixels[0, 0], pixels[150:].max()) == (0, 128, 255)
    assert len(reader.read(encoded(image, "PNG")).pages[0].lines) == 3


def test_a_white_page_in_a_transparent_margin_stays_white():
    image = ImageOps.expand(PAGE.convert("RGBA"), 60, (0, 0, 0, 0))
    assert_alike(load(encoded(image, "PNG")).pixels, np.pad(GREY, 60, constant_values=255), 0)


@pytest.mark.parametrize(("mode", "white"), [("L", 255), ("RGB", (255, 255, 255)), ("I;16", 65535)])
def test_paper_made_transparent_by_a_colour_key(mode, white):
    assert_alike(load(encoded(in_mode(mode), "PNG", transparency=white)).pixels, GREY, 0)


def test_white_text_with_a_dark_fringe_is_not_put_on_white():
    pixels = load(encoded(INK, "GIF", transparency=0, optimize=False)).pixels
    assert pixels[0, 0] <= 128 and pixels.max() == 255


def test_transparent_and_deep_files_read_like_the_plain_one(reader):
    text = reader.read(PAGE).text
    assert text
    for image, format in [(inked(0), "PNG"), (in_mode("I;16"), "PNG"), (in_mode("CMYK"), "TIFF")]:
        assert reader.read(encoded(image, format)).text == text
    assert len(reader.read(encoded(inked(255), "PNG")).pages[0].lines) == 2


STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("JPEG", {"quality": 95}),
        ("PNG", {}),
        ("WEBP", {"lossless": True}),
        ("TIFF", {}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("HEIC", {}),
        ("AVIF", {"quality": 90, "speed": 10}),
    ],
    ids=str,
)
def test_orientation_is_applied_once_for_every_kind_of_source(format, options, orientation, tmp_path):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    content = encoded(
        PAGE.convert("L").transpose(STORED_AS[orientation]), format, exif=exif.tobytes(), **options
    )
    path = tmp_path / "photo"
    path.write_bytes(content)
    open_image = pillow_heif.HeifImageFile if format == "HEIC" else Image.open
    with open_image(path) as image, open_image(io.BytesIO(content)) as other:
        derived = [other.convert("RGB"), ImageOps.exif_transpose(other)]
        for source in (path, content, io.BytesIO(content), image, image, *derived):
            assert_alike(load(source).pixels, GREY)
    assert_alike(load(path, colour=True).pixels, np.asarray(PAGE))


def test_damaged_exif_data_neither_fails_nor_warns_in_the_commands(tmp_path):
    cut_short = b"Exif\0\0II*\0\x08\0\0\0\x05\0\x12\x01"
    (tmp_path / "a.jpg").write_bytes(encoded(PAGE, "JPEG", exif=cut_short))
    (tmp_path / "b.png").write_bytes(encoded(PAGE, "PNG", exif=b"Exif\0\0nonsense"))
    code = "from glyphline.workers.tuning import own_process; own_process()\n"
    code += "for name in sys.argv[1:]: print(next(open_pages(Origin.of(name))).load().pixels.shape)"
    assert run_python(code, *tmp_path.iterdir()) == f"{GREY.shape}\n" * 2


def test_every_kind_of_source(tmp_path):
    content = encoded(PAGE, "PNG")
    path = tmp_path / "reçu 收据 1.png"
    path.write_bytes(content)
    arrays = [
        np.asarray(PAGE),
        np.asarray(PAGE.convert("RGBA")),
        GREY,
        GREY[..., None],
        np.asfortranarray(GREY),
        GREY * np.uint16(257),
    ]
    with path.open("rb") as file:
        for source in (
            path,
            str(path),
            content,
            bytearray(content),
            memoryview(content),
            file,
            PAGE,
            *arrays,
        ):
            assert_alike(load(source).pixels, GREY, 0)
        assert not file.closed


def test_a_named_pipe_is_read_once_and_can_be_opened_again(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[tiff_of([PAGE, PAGE])], daemon=True).start()
    origin = Origin.of(pipe)
    assert page_count(origin) == 2
    assert [page.load().pixels.shape for page in open_pages(origin)] == [GREY.shape] * 2


def test_the_callers_image_and_buffers_are_left_alone():
    image = Image.open(io.BytesIO(tiff_of([INK, PAGE, INK])))
    image.seek(1)
    assert_alike(load(image).pixels, GREY, 0)
    assert (image.tell(), image.mode) == (1, "RGB")

    photo = Image.open(io.BytesIO(encoded(PAGE, "JPEG")))
    photo.getexif()[Tag.Orientation] = 6
    assert load(photo).pixels.shape == GREY.T.shape
    assert (photo.mode, photo.size, photo.getexif()[Tag.Orientation]) == ("RGB", PAGE.size, 6)

    buffer = GREY.copy()
    (page,) = pages_of(buffer)
    buffer[:] = 0
    assert_alike(page.load().pixels, GREY, 0)


@pytest.mark.parametrize("source", [None, 7, ["a.png"], io.StringIO("a")])
def test_a_wrong_type_is_named(source, reader):
    with pytest.raises(TypeError, match=r"expected a path.* not (NoneType|int|list)|binary mode"):
        reader.read(source)


def test_bad_inputs_are_named_and_the_rest_are_read(reader, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "notes.png").write_text("BMW and other words")
    spent = io.BytesIO(b"abc")
    spent.read()
    bad = {
        "empty.png: the file is empty": tmp_path / "empty.png",
        "notes.png: not a PDF, nor a PNG": tmp_path / "notes.png",
        "missing.png: No such file": tmp_path / "missing.png",
        f"{tmp_path}: a folder": tmp_path,
        "<BytesIO 4>: the stream is at its end": spent,
        "not float64 of shape (4, 4, 3)": np.zeros((4, 4, 3)),
        "not uint8 of shape (3, 9, 9)": np.zeros((3, 9, 9), np.uint8),
        "has no pixels": Image.new("L", (0, 5)),
        "truncated": Image.open(io.BytesIO(encoded(PAGE, "PNG")[:900])),
    }
    errors = []
    assert len(list(reader.read_pages([*bad.values(), PAGE], on_error=errors.append))) == 1
    for message, error in zip(bad, errors, strict=True):
        assert message in str(error)


@every_kind
@pytest.mark.filterwarnings("ignore")
def test_a_truncated_file_is_an_error_and_never_half_a_page(format, mode, options, tmp_path):
    content = encoded(in_mode(mode), format, **options)
    whole = load(content).pixels
    path = tmp_path / "cut"
    for length in {
        *range(5, len(content), len(content) // 9),
        *range(len(content) - 1, len(content) - 60, -7),
    }:
        path.write_bytes(content[:length])
        try:
            pixels = load(path).pixels
        except InputError as error:
            assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
        else:  # Only what follows the pixels was lost.
            assert length > len(content) - 60
            assert_alike(pixels, whole, 0)


def test_a_truncated_heic_of_many_tiles_is_an_error():
    content = encoded(PAGE, "HEIC", tile_size=64)
    assert b"grid" in content
    assert_alike(load(content).pixels, GREY)
    with pytest.raises(InputError, match="truncated"):
        load(content[: len(content) * 3 // 4])


def test_heic_without_its_extra_says_what_to_install(monkeypatch):
    content = encoded(PAGE, "HEIC")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r"<bytes>: reading HEIC needs the `heic` extra.*pip install"):
        load(content)


def numbered(count):
    return [draw_at((200 + 8 * n, 80), [(20, 20, f"Page {n}")], 36, mode="L") for n in range(1, count + 1)]


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}], ids=str)
def test_every_page_of_a_tiff_in_any_order(options, tmp_path):
    images = numbered(4)
    (path := tmp_path / "a.tif").write_bytes(tiff_of(images, **options))
    for source in (path, path.read_bytes()):
        pages = pages_of(source)
        assert [page.number for page in pages] == [1, 2, 3, 4] and page_count(Origin.of(source)) == 4
        for page, image in zip(pages[::-1], images[::-1], strict=True):
            assert_alike(page.load().pixels, np.asarray(image), 0)


def test_a_webp_with_damaged_data_is_refused():
    content = bytearray(encoded(PAGE, "WEBP", lossless=True))
    content[30:200] = bytes(170)
    with pytest.raises(InputError, match="damaged"):
        load(content)


def test_thumbnails_and_animation_frames_are_not_pages():
    thumbnail = (PAGE.resize((30, 20)), {"tiffinfo": {Tag.NewSubfileType: 1}})
    pages = pages_of(tiff_of([thumbnail, PAGE, thumbnail, (PAGE, {"tiffinfo": {Tag.NewSubfileType: 2}})]))
    assert [(page.number, page.load().pixels.shape) for page in pages] == [(1, GREY.shape), (2, GREY.shape)]
    assert load(tiff_of([thumbnail])).pixels.shape == (20, 30)
    for format in ("GIF", "PNG", "WEBP", "MPO"):
        assert_alike(
            load(encoded(PAGE, format, save_all=True, append_images=[INK.convert("RGB")])).pixels, GREY
        )


def outcomes(source):
    found = []
    for page in pages_of(source):
        try:
            found.append(page.load().pixels.shape[1])
        except InputError as error:
            found.append(str(error).split(": ")[1])
    return found


@pytest.mark.parametrize("damaged", [0, 1])
@pytest.mark.parametrize("part", ["pixels", "header"])
def test_a_damaged_tiff_page_fails_alone(part, damaged, tmp_path):
    content = bytearray(tiff_of(numbered(3), compression="tiff_adobe_deflate"))
    image = Image.open(io.BytesIO(content))
    image.seek(damaged)
    start = image.tag_v2[Tag.StripOffsets][0] if part == "pixels" else image.tag_v2.offset + 2
    content[start : start + 24] = b"\xee" * 24
    (path := tmp_path / "a.tif").write_bytes(content)
    expected = [208, 216, 224]
    expected[damaged] = f"page {damaged + 1}"
    assert outcomes(path) == outcomes(content) == expected


def test_a_truncated_tiff_keeps_its_whole_pages_and_names_the_first_lost_one():
    content = tiff_of([page.convert("1") for page in numbered(4)], compression="group4")
    assert outcomes(content[: len(content) * 5 // 8]) == [208, 216, "page 3"]


def test_a_long_tiff_needs_the_memory_of_a_few_pages(tmp_path):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (700, 700), np.uint8))
    (path := tmp_path / "long.tif").write_bytes(tiff_of([noise] * 100, compression="packbits"))
    code = (
        "before = peak()\nfor page in open_pages(Origin.of(sys.argv[1])): page.load()\nprint(peak() - before)"
    )
    assert int(run_python(code, path)) < path.stat().st_size / 3


@pytest.mark.parametrize("compression", ["group3", "group4"])
def test_a_fax_is_stretched_to_square_pixels(compression):
    squashed = PAGE.resize((PAGE.width, 98)).convert("1", dither=Image.Dither.NONE)
    content = encoded(squashed, "TIFF", compression=compression, dpi=(204, 98))
    for source in (content, Image.open(io.BytesIO(content))):
        page = load(source)
        assert page.dpi == 204
        assert_alike(page.pixels, np.asarray(PAGE.convert("L").resize((PAGE.width, 204))), 8)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "BMP"])
def test_only_a_believable_resolution_is_reported(format):
    for stated, reported in [(300, 300), (150, 150), (1, None), (72, None), (96, None), (60_000, None)]:
        assert load(encoded(PAGE, format, dpi=(stated, stated))).dpi == reported
    assert load(encoded(PAGE, format)).dpi is None


def test_page_ranges():
    assert [n for n in range(14) if n in parse_pages("7, 1-3,11-")] == [1, 2, 3, 7, 11, 12, 13]
    for text in ("", "0", "3-1", "1,,2", "a", "-2", "1-2-3", "1 2", "1-99999999999"):
        with pytest.raises(ValueError, match="'"):
            parse_pages(text)


def test_page_selection():
    content = tiff_of(numbered(4))
    assert [page.number for page in pages_of(content, numbers=parse_pages("4-9,2"))] == [2, 4]
    for source, message in [(content, "has 4 pages"), (PAGE, "has 1 page$")]:
        with pytest.raises(InputError, match=message):
            pages_of(source, numbers=parse_pages("5-"))[0].load()


def test_a_pdf_is_known_by_its_content(tmp_path):
    (path := tmp_path / "a.png").write_bytes(encoded(PAGE, "PDF", save_all=True, append_images=[PAGE]))
    assert page_count(Origin.of(path)) == len(pages_of(path)) == 2
    with pytest.raises(InputError, match="has 2 pages"):
        pages_of(path, numbers={3})[0].load()
    assert_alike(load(encoded(PAGE, "JPEG", comment="%PDF-1.7")).pixels, GREY)


def test_folders_give_their_images_and_pdfs_in_natural_order(tmp_path):
    wanted = ["a/1.jpg", "a/1.png", "b/2.HEIC", "b/10.pdf", "é 文/1.TIF"]
    for name in [*wanted, "notes.txt", ".hidden/1.png", "a/._1.png", "none/a.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "pipe.png")
    errors = []
    found = list(expand([str(tmp_path), str(tmp_path / "none")], errors.append))
    assert found == [str(tmp_path / name) for name in wanted]
    assert [str(error) for error in errors] == [f"{tmp_path / 'none'}: the folder holds no images or PDFs"]


def test_a_page_over_the_limit_is_refused_from_its_header():
    gif = bytearray(encoded(PAGE, "GIF"))
    gif[6:10] = struct.pack("<HH", 60_000, 60_000)
    tiff = encoded(PAGE, "TIFF").replace(
        struct.pack("<LL", 1, PAGE.width), struct.pack("<LL", 1, 2_000_000), 1
    )
    vast_array = np.broadcast_to(np.uint8(0), (20_000, 20_000))
    for source in (png_of(20_000, 12_501), png_of(1, 200_000_000), gif, tiff, vast_array):
        with pytest.raises(InputError, match=r"pixels is over the limit of (250|1),000,000 pixels"):
            load(source)


def test_a_coding_that_would_need_too_much_memory_is_refused():
    content = encoded(PAGE.convert("CMYK"), "JPEG", progressive=True)
    vast = content.replace(struct.pack(">HH", PAGE.height, PAGE.width), struct.pack(">HH", 15_000, 15_000), 1)
    with pytest.raises(InputError, match=r"would take 2\.70 GB"):
        load(vast)


def test_a_jpeg_shows_letters_of_another_hue_unless_only_its_grey_fits_in_memory(monkeypatch):
    image = draw_page(["Red on grey"], ink="#cc0000", paper="#3c3c3c")
    content = encoded(image, "JPEG", quality=90)
    assert np.ptp(load(content).pixels) > 100
    monkeypatch.setattr("glyphline.inputs.images.MAX_DECODING_BYTES", 2 * image.width * image.height)
    assert np.ptp(load(content).pixels) < 30


def test_too_many_pages_or_bytes_are_refused(tmp_path, monkeypatch):
    with (path := tmp_path / "sparse.png").open("wb+") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
        for source in (path, file):
            with pytest.raises(InputError, match=r"sparse\.png: larger than the limit of 4 GiB"):
                load(source)
    monkeypatch.setattr(limits, "MAX_PAGES", 3)
    assert page_count(Origin.of(tiff_of(numbered(3)))) == 3
    with pytest.raises(InputError, match="more pages than the limit of 3"):
        load(tiff_of(numbered(4)))


@pytest.mark.filterwarnings("error")
def test_pillows_own_limit_holds_for_the_host_and_not_for_us(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 300_000)
    page = PAGE.resize((1000, 700))
    with pytest.raises(Image.DecompressionBombError):
        Image.open(io.BytesIO(encoded(page, "PNG")))
    for format in ("PNG", "TIFF", "GIF", "JPEG", "BMP"):
        assert load(encoded(page, format)).pixels.shape == (700, 1000)
    with pytest.raises(InputError, match="MAX_IMAGE_PIXELS"):  # Pillow checks this one as it parses it.
        load(encoded(page, "WEBP"))


def test_the_largest_pages_on_several_threads_need_under_two_gigabytes(tmp_path):
    row = b"\0\0\0\xff" * 10_000 + bytes(40_000)
    (path := tmp_path / "vast.png").write_bytes(png_of(20_000, 12_500, 8, 6, row, 12_500))
    code = (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "size = lambda _: next(open_pages(Origin.of(sys.argv[1]))).load().pixels.size\n"
        "print(*ThreadPoolExecutor(2).map(size, range(2)), peak())"
    )
    first, second, peak = map(int, run_python(code, path).split())
    assert first == second == limits.MAX_PAGE_PIXELS and peak < 2e9


@pytest.mark.parametrize(("format", "options"), [("PNG", {"compress_level": 1}), ("WEBP", {"method": 0})])
def test_a_colour_page_takes_little_more_than_its_decoder(format, options, tmp_path):
    page = PAGE.resize((2700, 3700))
    page.paste("firebrick", (0, 0, 2700, 200))
    page.save(path := tmp_path / "page", format, **options)
    code = "before = peak(); next(open_pages(Origin.of(sys.argv[1]))).load(); print(peak() - before)"
    assert int(run_python(code, path)) < 8 * page.width * page.height


def starts(pixels, decoding_bytes=0):
    started = threading.Event()

    def decode():
        with room_for(pixels, decoding_bytes):
            started.set()

    threading.Thread(target=decode, daemon=True).start()
    return started


def test_a_forked_process_does_not_wait_for_its_parents_pages():
    code = """import os, signal
from glyphline.inputs.memory import room_for
with room_for(200_000_000):
    if not os.fork():
        signal.alarm(60)
        with room_for(200_000_000):
            os._exit(0)
    print(os.wait()[1])"""
    assert run_python(code) == "0\n"


def test_a_large_page_keeps_its_room_until_it_is_read():
    with keeping_room():
        with room_for(200_000_000):
            pass
        assert starts(40_000_000).wait(60)
        large = starts(200_000_000)
        assert starts(9_000_000).wait(60)
        assert not large.wait(0.2)
    assert large.wait(60)


def test_heic_support_is_imported_only_when_needed(tmp_path):
    PAGE.save(path := tmp_path / "a.png")
    code = "next(open_pages(Origin.of(sys.argv[1]))).load()\n"
    code += "print({'pillow_heif', 'pypdfium2'} & set(sys.modules))"
    assert run_python(code, path) == "set()\n"


@pytest.mark.parametrize("command", [["read"], ["batch", "-o", "out", "--threads", "1"]], ids=str)
def test_the_files_passed_over_in_folders_are_counted_once(command, glyphline, tmp_path):
    for name in ["a/1.docx", "a/b/2.DOCX", "a/scan", "a/.hidden.txt", "c/3.jxl"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    PAGE.save(tmp_path / "a" / "page.avif", speed=10)
    PAGE.save(tmp_path / "c" / "page.jp2")
    result = glyphline(*command, "a", "c")
    message = (
        "passed over 4 files that are not named as an image or PDF (2 .docx, 1 .jxl, 1 with no extension)"
    )
    assert result.returncode == 0 and result.stderr.count(message) == 1
    assert (
        "".join([result.stdout, *map(Path.read_text, tmp_path.glob("out/*/*.txt"))]).count("Total 950") == 2
    )
