import io

import numpy as np
import pikepdf
import pytest
from pdf_making import (
    add_field,
    add_page,
    form_object,
    image_object,
    loaded,
    one_page,
    saved,
    text_at,
    typeset,
)
from pikepdf import Dictionary, Name
from PIL import Image

SECRET, SHOWN = text_at(20, 100, "Secret 999"), text_at(20, 150, "Shown")
AREA = "15 92 150 28 re "


def page(content, **entries):
    pdf = pikepdf.new()
    off, on = (pdf.make_indirect(Dictionary(Type=Name.OCG, Name=name)) for name in ("off", "on"))
    if "Off" in content or "On" in content or entries:
        pdf.Root.OCProperties = Dictionary(OCGs=[off, on], D=Dictionary(OFF=[off]))
    resources = add_page(pdf, SHOWN + content).Resources
    resources.Properties = Dictionary(Off=off, On=on)
    resources.ExtGState = Dictionary(Clear=Dictionary(ca=0), Half=Dictionary(ca=0.4))
    noise = np.random.default_rng(0).integers(150, 256, (6, 20), np.uint8)
    resources.XObject.Picture = image_object(pdf, Image.fromarray(noise))
    resources.XObject.Form = form_object(pdf, SECRET)
    resources.XObject.Cropped = form_object(pdf, SECRET, box=(0, 0, 300, 80))
    resources.XObject.Bar = form_object(pdf, AREA + "f")
    resources.XObject.OffForm = form_object(pdf, SECRET)
    resources.XObject.OffForm.OC = off
    tile = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "XStep": 300, "YStep": 200}
    dark = Dictionary(FunctionType=2, Domain=[0, 1], N=1, C0=[0], C1=[0.01])
    fade = Dictionary(ShadingType=2, ColorSpace=Name.DeviceGray, Coords=[0, 0, 300, 0], Function=dark)
    resources.Pattern = Dictionary(
        Tiles=pdf.make_stream(b"0 g 0 0 300 200 re f", BBox=[0, 0, 300, 200], Resources={}, **tile),
        Reds=pdf.make_stream(b"0.8 0 0 rg 0 0 300 200 re f", BBox=[0, 0, 300, 200], Resources={}, **tile),
        Fade=Dictionary(PatternType=2, Shading=fade),
    )
    if entries:
        look = Dictionary(N=resources.XObject[entries.pop("look")])
        layer = {"OC": off} if entries.pop("is_off", False) else {}
        pdf.pages[0].Annots = [Dictionary(Rect=[0, 0, 300, 200], F=4, AP=look, **layer, **entries)]
    return saved(pdf)


def own_text(content):
    return [line.text for line in loaded(content)[0].embedded]


PICTURE = "q 150 0 0 28 15 92 cm /Picture Do Q "


@pytest.mark.parametrize(
    "content",
    [
        f"{SECRET} {AREA} f",
        f"{SECRET} 1 g {AREA} f",
        f"{AREA} f {SECRET}",
        f"{SECRET} 15 98 150 14 re f",  # The tips of the letters stick out.
        f"{SECRET} 24 w 15 106 m 165 106 l S",
        f"{SECRET} {PICTURE}",
        f"{SECRET} /Bar Do",
        f"/Form Do {AREA} f",
        f"/Pattern cs /Tiles scn {AREA} f 0 g {SECRET}",
        f"/Pattern cs /Fade scn {AREA} f 0 g {SECRET}",
        f"/Pattern cs /Reds scn {AREA} f 0.8 0 0 rg 1 1 2 2 re 5 5 2 2 re f {SECRET}",  # Rendered in colour.
        f"{text_at(20, 100, 'a_b-c')} 20 96 100 1.4 re f {AREA} f",
        f"{SECRET} {SECRET} {AREA} f",
        f"1 g {SECRET}",
        f"0 0 0 0 k {SECRET}",
        f"0.2 0.4 0.9 rg {AREA} f {SECRET}",
        f"{PICTURE} /Clear gs {SECRET}",
        f"0 0 300 80 re W n {SECRET}",
        f"0 0 m 300 0 l 300 100 l W n {SECRET}",
        "0 0 300 80 re W n /Form Do",
        "/Cropped Do",
        f"{PICTURE} /OC /Off BDC {SECRET} EMC",
        "/OC /Off BDC /Form Do EMC",
        "/OffForm Do",
        text_at(320, 100, "Secret"),
        text_at(20, 100, "Secret", size=0.1),
    ],
)
def test_text_that_no_viewer_shows_is_left_out(content):
    assert own_text(page(content)) == ["Shown"]


@pytest.mark.parametrize(
    "content",
    [
        f"{AREA} f 1 g {SECRET}",
        f"{PICTURE} {SECRET}",
        f"{SECRET} /Half gs 1 1 0 rg {AREA} f",
        f"{SECRET} 15 105 150 2 re f",
        f"{SECRET} 3 w {AREA} S",
        f"0.9 g {SECRET}",
        f"0 0.51 0 rg {AREA} f 1 0 0 rg {SECRET}",  # One grey.
        f"0 0 m 300 0 l 300 200 l 0 130 l W n {SECRET}",
        f"/OC /On BDC {SECRET} EMC",
        f"{SECRET} /OC /Off BDC {AREA} f EMC",
        text_at(20, 100, "Secret 999", mode=1),
        f"{SECRET} 1 g {AREA} f 0 g {SECRET}",
    ],
)
def test_text_that_can_be_seen_stays(reader, content):
    assert reader.read(page(content)).text == "Shown\nSecret 999"


def test_text_on_a_picture_is_kept_as_the_files_own():
    assert own_text(page(f"{PICTURE} {SECRET}")) == ["Shown", "Secret 999"]


def test_annotations_cover_text_and_may_be_in_a_layer_that_is_off():
    assert own_text(page(SECRET, Subtype=Name.Square, look="/Bar")) == ["Shown"]
    assert own_text(page(SECRET, Subtype=Name.Stamp, look="/Bar")) == ["Shown"]
    assert own_text(page("", Subtype=Name.Stamp, look="/Form", is_off=True)) == ["Shown"]


def test_an_opaque_field_covers_the_text_under_it():
    pdf = pikepdf.new()
    add_field(pdf, add_page(pdf, text_at(30, 75, "Old")), FT=Name.Tx, V="New", MK=Dictionary(BG=[1]))
    assert own_text(saved(pdf)) == ["New"]


@pytest.mark.parametrize("rotate", [0, 90])
def test_a_partly_covered_line_keeps_its_visible_words(rotate):
    line = text_at(20, 100, "Paid to Jones on Monday")
    assert own_text(one_page(line + "86 92 60 28 re f", Rotate=rotate)) == ["Paid to", "on Monday"]
    assert own_text(one_page("0 0 146 200 re W n " + line, Rotate=rotate)) == ["Paid to Jones"]


def test_new_text_over_whited_out_text_is_all_that_is_read(reader):
    content = text_at(20, 100, "Price: 4,950") + "1 g 74 92 90 28 re f 0 g " + text_at(76, 100, "3,720")
    assert reader.read(one_page(content)).text == "Price: 3,720"
    assert reader.read(one_page(content + "4 w 5 5 290 190 re S")).text == "Price: 3,720"  # Both in doubt.


@pytest.mark.parametrize("new", ["4,950 in all", "4,050 in oil", "1 950 on all", "7,777"])
def test_characters_that_are_typed_again_in_their_old_place_are_kept(new):
    content = text_at(20, 100, "4,950 in all") + f"1 g {AREA} f 0 g " + text_at(20, 100, new)
    assert own_text(one_page(content)) == [new]
    assert own_text(one_page(content + AREA + "f")) == []


@pytest.mark.parametrize("shift", [-6, -4, -2, 2, 4, 6])
def test_no_hidden_character_slips_into_text_that_lies_across_it(shift):
    hidden, new = text_at(20, 100, "i3ki.i ciei 1.3 miWi kiai", size=12), "Tnll,f hld lTnh4b nnh bO24d"
    assert own_text(one_page(f"1 g {hidden} 0 g " + text_at(21, 100 + shift, new, size=12))) == [new]


@pytest.mark.parametrize("shift", [0, 0.3])
@pytest.mark.parametrize("copies", [2, 3])
@pytest.mark.parametrize("in_forms", [False, True])
def test_text_that_is_drawn_several_times_comes_out_whole_and_once(shift, copies, in_forms):
    pdf, line = pikepdf.new(), text_at(20, 100, "Hello, Bill - 11.1")
    copy = f"1 0 0 1 {shift} 0 cm " + ("/Line Do " if in_forms else line)
    resources = add_page(pdf, "3 w 0 0 300 200 re S " + copies * copy).Resources  # The frame casts doubt.
    resources.XObject.Line = form_object(pdf, line)
    assert own_text(saved(pdf)) == ["Hello, Bill - 11.1"]


def test_underlines_and_strikes_do_not_swallow_underscores_and_minus_signs():
    line = text_at(20, 100, "my_file -12.50", size=8)
    content = f"0 0 300 200 re f 1 g {line} 20 97.8 80 2 re f 20 101.4 80 1.4 re f"
    assert own_text(one_page(content)) == ["my_file -12.50"]


@pytest.mark.parametrize(("opacity", "expected"), [(0.87, ["Shown"]), (0.4, [])])
def test_nearly_solid_text_on_a_picture_is_no_watermark(opacity, expected):
    pdf = pikepdf.new()
    resources = add_page(pdf, "/Ink gs " + SHOWN, scan=Image.new("L", (300, 200), 230)).Resources
    resources.ExtGState = Dictionary(Ink=Dictionary(ca=opacity))
    assert own_text(saved(pdf)) == expected


LINES = [(150, "Invoice for Jones"), (100, "Total 4,950 euros"), (50, "Thank you kindly")]


def printed(lines=LINES, mode=0):
    return "".join(text_at(20, y, text, mode=mode) for y, text in lines)


def scan_of(content):
    return Image.fromarray(loaded(one_page(content))[0].pixels)


def layered(kind, layer, scan, above=""):
    pdf = pikepdf.new()
    page = add_page(pdf, scan=scan)
    picture = page.Contents.read_bytes().decode()
    content = picture + printed(layer, mode=3) if kind == "invisible" else printed(layer) + picture
    page.Contents.write((content + above).encode())
    return saved(pdf)


def read_lines(reader, content):
    return [(line.text, line.embedded) for line in reader.read(content).pages[0].lines]


@pytest.mark.parametrize("kind", ["invisible", "behind"])
def test_an_ocr_layer_counts_where_its_scan_shows_its_words(reader, kind):
    scan = scan_of(printed())
    assert read_lines(reader, layered(kind, LINES, scan)) == [(text, True) for _, text in LINES]
    bar = "113 143 62 26 re f "
    for redacted in (layered(kind, LINES, scan, bar), layered(kind, LINES, scan_of(printed() + bar))):
        assert reader.read(redacted).text == "Invoice for\nTotal 4,950 euros\nThank you kindly"
    mended = "1 g 67 93 56 26 re f 0 g " + text_at(70, 100, "3,720")
    assert reader.read(layered(kind, LINES, scan, mended)).text.split("\n")[1] == "Total 3,720 euros"


@pytest.mark.parametrize("kind", ["invisible", "behind"])
def test_a_layer_that_is_not_its_scans_gives_way_to_the_pixels(reader, kind):
    other = [(150, "Morning walks help"), (100, "Rabbits dig holes"), (50, "Pumpkin soup pot")]
    assert reader.read(layered(kind, other, scan_of(printed()))).text == "\n".join(text for _, text in LINES)


def test_invisible_text_on_bare_paper_or_on_drawn_text_is_left_out(reader):
    content = SHOWN + text_at(20, 100, "Secret", mode=3) + text_at(21, 150, "Shovvn", mode=3)
    assert reader.read(one_page(content)).text == "Shown"


def test_text_that_the_model_cannot_read_counts_behind_its_scan_but_not_behind_a_picture(reader):
    lines = ["Договор вступает в силу", "после подписания"]

    def behind(picture):
        with pikepdf.open(io.BytesIO(typeset(lines))) as pdf:
            pdf.pages[0].Resources.XObject.Scan = image_object(pdf, picture)
            pdf.pages[0].contents_add(b" 400 0 0 200 0 0 cm /Scan Do")
            return [text for text, is_own in read_lines(reader, saved(pdf)) if is_own]

    assert behind(Image.fromarray(loaded(typeset(lines))[0].pixels)) == lines
    clouds = np.random.default_rng(0).integers(0, 256, (12, 24), np.uint8)
    assert behind(Image.fromarray(clouds).resize((1110, 555), Image.Resampling.BICUBIC)) == []


def test_a_scanned_line_that_runs_into_own_text_gives_each_character_once(reader):
    content = one_page(text_at(20, 100, "01Aug2018"), scan=scan_of(text_at(129, 100, "Clearing house")))
    assert reader.read(content).text == "01Aug2018 Clearing house"
