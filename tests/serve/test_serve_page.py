"""The web page, in Chromium or, with GLYPHLINE_TEST_FIREFOX set to its path, in Firefox."""

import base64
import difflib
import io
import json
import os
import re
import shutil
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import lxml.html
import pikepdf
import pillow_heif
import pytest
import typesetting
from axe_playwright_python.sync_playwright import Axe
from drawing import draw_page
from pdf_making import add_page, text_at
from playwright.sync_api import expect, sync_playwright
from serving import GATED, RAISING, TOKEN, Server, encoded, faulty, tiff, wait_until

from glyphline import Document, Reader
from glyphline.core.result import GridCell, Line, Page, Region, Word
from glyphline.labels import read_labels
from glyphline.outputs import Format
from glyphline.pipeline.scripts.unknown import UNKNOWN_SCRIPT_NOTE

FIREFOX = os.environ.get("GLYPHLINE_TEST_FIREFOX")
TWO_WORKERS = "--threads=2"  # While one is held up at the gate, the other makes crops.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), TWO_WORKERS) as running:
        yield running


@pytest.fixture
def page(browser, server):
    """It fails a test in which a script fails, or the page tries to load from elsewhere."""
    shutil.rmtree(server.data, ignore_errors=True)
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on(
            "console",
            lambda message: re.search("Content.Security", message.text) and faults.append(message.text),
        )
        yield tab
    assert not faults


def choose(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def go_to(page, view):
    page.get_by_role("link", name=view).click()


def focused_field(page):
    """Once its crop has come."""
    return page.locator(".card:has(canvas) textarea:focus")


def copied(page, button):
    """What pasting gives after a click, by media type."""
    page.get_by_role("button", name=button).click()
    expect(page.locator("#status")).to_contain_text("Copied")
    page.evaluate(
        """() => {
            const field = document.body.appendChild(document.createElement("textarea"));
            field.onpaste = ({ clipboardData: data }) => {
                field.remove();
                window.pasted = Object.fromEntries(data.types.map((type) => [type, data.getData(type)]));
            };
            window.pasted = null;
            field.focus();
        }"""
    )
    page.keyboard.press("ControlOrMeta+v")
    return wait_until(lambda: page.evaluate("window.pasted"))


def check_accessible(page):
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()


def answer_with(page, body):
    """In place of the server's next reading, which is of one page."""
    headers = {"glyphline-pages": "1", "content-disposition": "attachment; filename*=UTF-8''result"}
    page.route("**/v1/read", lambda route: route.fulfill(body=body, headers=headers), times=1)


def hand_over(page, event, name, content):
    """Drop or paste a file."""
    page.evaluate(
        """([event, name, content]) => {
            const data = new DataTransfer();
            data.items.add(new File([Uint8Array.from(atob(content), (char) => char.charCodeAt(0))], name));
            const made = new Event(event, { bubbles: true, cancelable: true });
            document.body.dispatchEvent(Object.assign(made, { dataTransfer: data, clipboardData: data }));
        }""",
        [event, name, base64.b64encode(content).decode()],
    )


def download(page, button):
    with page.expect_download() as pending:
        page.get_by_role("button", name=button, exact=True).press("Enter")
    return pending.value


def test_a_dropped_file_is_shown_linked_zoomed_turned_copied_and_downloaded(page, server):
    page.goto(server.url)
    hand_over(
        page, "drop", "två.tif", tiff([draw_page(["First page", "Second line"]), draw_page(["Last page"])])
    )
    lines, boxes = page.locator(".line"), page.locator(".box")
    expect(lines).to_have_text(["First page", "Second line"])
    boxes.nth(1).click()
    expect(lines.nth(1)).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(boxes.first).to_have_class(re.compile("chosen"))

    width = boxes.first.bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    assert boxes.first.bounding_box()["width"] > 1.3 * width
    expect(page.get_by_label("Next page")).to_be_enabled()
    page.get_by_label("Next page").click()
    expect(lines).to_have_text(["Last page"])

    assert copied(page, "Copy text")["text/plain"] == "First page\nSecond line\n\nLast page"
    assert {option.get_attribute("value") for option in page.locator("#format option").all()} == set(Format)
    page.select_option("#format", "json")
    assert download(page, "Download").suggested_filename == "två.json"
    page.select_option("#format", "pdf")
    saved = download(page, "Download")
    assert saved.suggested_filename == "två.pdf" and len(pikepdf.open(saved.path()).pages) == 2

    choose(page, '"notes".txt', b"no image")
    expect(page.locator("#failure")).to_contain_text('"notes".txt: not a PDF')
    page.get_by_label('Close "notes".txt').click()
    expect(lines).to_have_text(["Last page"])


def test_a_folder_is_read_and_downloaded_whole_and_what_is_bad_in_it_fails_alone(page, server, tmp_path):
    pages = [draw_page([f"Chapter {number}"]) for number in range(1, 6)]
    files = {
        "book.tif": tiff([*pages[:2], faulty(RAISING), *pages[3:]]),
        "empty.png": b"",
        "inner/två.jpg": encoded(draw_page(["Monday"]), "JPEG"),
        "inner/två.png": encoded(draw_page(["Friday"])),
        "notes.txt": b"no image",
    }
    (tmp_path / "pile/inner").mkdir(parents=True)
    for name, content in files.items():
        (tmp_path / "pile" / name).write_bytes(content)
    page.goto(server.url)
    check_accessible(page)
    page.set_input_files("#folder", tmp_path / "pile")
    expect(page.locator("#files .quiet")).to_have_text(
        ["1 of 5 pages not read", "Not read", "1 page", "1 page"]
    )

    (tmp_path / "pile").rename(tmp_path / "moved")
    page.get_by_label("Page", exact=True).fill("3")
    page.keyboard.press("Enter")
    expect(page.locator("#notes")).to_contain_text("page 3: reading it failed")
    page.get_by_label("Next page").click()
    expect(page.locator(".line")).to_have_text(["Chapter 4"])
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", pages[3].width)
    with zipfile.ZipFile(download(page, "Download all").path()) as archive:
        assert {name: archive.read(name).decode().split() for name in archive.namelist()} == {
            "pile/book.txt": ["Chapter", "1", "Chapter", "2", "Chapter", "4", "Chapter", "5"],
            "pile/inner/två.txt": ["Monday"],
            "pile/inner/två (2).txt": ["Friday"],
        }
    expect(page.locator("#problem")).to_contain_text("lacks the text of 1 page; pile/empty.png is left out")
    check_accessible(page)
    page.get_by_title("pile/empty.png").click()
    expect(page.locator("#failure-message")).to_have_text(
        "empty.png is empty. Save or scan it again, and add that."
    )


def test_reading_and_saving_go_on_when_the_server_is_back(page, tmp_path):
    with Server(tmp_path, TWO_WORKERS) as server:
        page.goto(server.url)
        choose(page, "book.tif", tiff([draw_page(["Monday"]), faulty(GATED), draw_page(["Friday"])]))
        go_to(page, "Review")
        page.locator(".card:has(canvas) textarea").fill("Mondays")
        wait_until(server.gate.exists)
    server.gate.unlink()
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    with Server(tmp_path, f"--port={server.port}", "--grpc-port=0"):
        wait_until(server.gate.exists)
        server.gate.unlink()
        expect(page.locator(".state")).to_have_text(["Saved", ""])
        expect(page.locator("#problem")).to_be_empty()
        go_to(page, "Read")
        assert copied(page, "Copy text")["text/plain"].split() == ["Mondays", "Friday"]


def test_a_doubt_looks_the_same_everywhere_and_a_phone_shows_whole_lines(page, server):
    sentence = "The quick brown fox jumps over the lazy dog and runs far away into the quiet woods"
    photo, content = draw_page([sentence, *["Item of a list"] * 30]), io.BytesIO()
    pillow_heif.from_pillow(photo).save(content, enc_params={"preset": "ultrafast"})
    (result,) = server.read(encoded(photo), ids=True).json()["pages"]
    for line in result["lines"]:
        for word in line["words"]:
            word["confidence"] = 0.565 if word["text"] == "fox" else 1
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(server.url)
    answer_with(page, json.dumps({**result, "notes": [UNKNOWN_SCRIPT_NOTE]}) + "\n")
    hand_over(page, "paste", "a photo with a very long name, as phones give them.heic", content.getvalue())
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", photo.width)
    expect(page.locator("#notes")).to_contain_text("ask whoever runs the server")
    expect(page.locator("#notes")).not_to_contain_text("finetune")
    expect(page.locator("#text mark.unsure")).to_have_attribute("title", "56% sure")
    expect(page.locator(".box").first).to_have_class("box unsure")

    for width, height in ((390, 720), (667, 375)):
        page.set_viewport_size({"width": width, "height": height})
        go_to(page, "Read")
        page.locator(".box").first.hover()
        for part in (".line", "#zoom-in", "#download"):
            expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)
        assert page.locator("#picture").bounding_box()["width"] > 0.45 * width
        expect(page.locator(".box").last).to_have_css("stroke-width", "0px")
        expect(page.locator(".line").last).not_to_be_in_viewport()
        page.locator(".box").last.hover()
        expect(page.locator(".line").last).to_be_in_viewport()

        go_to(page, "Review")
        field, card = focused_field(page), page.locator(".card").first
        expect(field).to_have_value(sentence)
        assert field.evaluate("(field) => field.scrollHeight <= field.offsetHeight")
        for piece in card.locator("canvas").all():
            expect(piece).to_be_in_viewport(ratio=0.99)
            assert piece.bounding_box()["height"] >= 28
    expect(card.locator(".about")).to_have_text("56% sure")
    expect(card.locator(".copy mark.unsure")).to_have_text("fox")
    expect(card.locator(".crop")).to_have_class("crop unsure")


def price_list():
    """A heading like markup, and a table with a span, an empty cell and a text like a formula."""
    quad = ((0, 0), (60, 0), (60, 20), (0, 20))
    places = [(0, 0, 2, "Prices"), (1, 0, 1, '5" nail'), (1, 1, 1, "-2.50"), (2, 0, 1, ""), (2, 1, 1, "=1+1")]
    cells = tuple(GridCell(row, column, 1, span, quad, row == 0) for row, column, span, _ in places)
    texts = [("<img src=x> *all*", 0, None), *((text, 1, cell) for cell, (*_, text) in enumerate(places))]
    lines = tuple(
        Line(text, 1, quad, (Word(text, 1, quad),), row, block, cell=cell)
        for row, (text, block, cell) in enumerate(texts)
        if text
    )
    layout = Region("heading", quad), Region("table", quad, cells)
    return Document((Page("prices.png", 1, 60, 20, lines, layout=layout),))


def test_right_to_left_text_and_tables_are_shown_so(page, server):
    ltr = typesetting.page("שלום עולם.", "Hello.", typesetting.table([["פריט", "מחיר"], ["תה", "3"]]))
    cells = ltr.layout[2].cells
    swapped = tuple(replace(cell, quad=cells[index ^ 1].quad) for index, cell in enumerate(cells))
    document = Document((replace(ltr, layout=(*ltr.layout[:2], replace(ltr.layout[2], cells=swapped))),))
    page.goto(server.url)
    answer_with(page, document.to_jsonl())
    choose(page, "prices.png", encoded(faulty(60)))
    expect(page.locator("#text .paragraph p:dir(rtl)")).to_have_text("שלום עולם.")
    expect(page.locator("#text table:dir(rtl)")).to_be_visible()
    answer_with(page, document.to_html())
    page.get_by_role("button", name="Markdown").click()
    expect(page.locator("#markdown p:dir(rtl):lang(und-Hebr)")).to_have_text("שלום עולם.")
    expect(page.locator("#markdown table:dir(rtl)")).to_be_visible()


def test_a_right_to_left_line_is_shown_so_for_correcting_even_if_it_starts_in_latin(page, server):
    result = json.loads(typesetting.document(["PDF הוא קובץ " + "של מסמך " * 6]).to_jsonl())
    [line] = result["lines"]
    line["id"] = "0" * 32
    scan = faulty(60).resize((result["width"], result["height"]))
    scan.paste(0, (int(line["quad"][1][0]) - 40, 0, *scan.size))  # The line's right end.
    page.goto(server.url)
    answer_with(page, json.dumps(result) + "\n")
    choose(page, "note.png", encoded(scan))
    expect(page.locator("#text p:dir(rtl) .line:lang(und-Hebr)")).to_have_text(line["text"])
    go_to(page, "Review")
    expect(page.locator(".card:has(canvas) textarea:dir(rtl):lang(und-Hebr)")).to_have_value(line["text"])
    right_ends = page.locator(".crop:dir(rtl) canvas").evaluate_all(
        "(all) => all.map((one) => one.getContext('2d').getImageData(one.width - 5, 48, 1, 1).data[0])"
    )
    assert right_ends[:2] == [0, 255]
    focused_field(page).fill("A file")
    expect(page.locator("textarea:dir(ltr)")).to_have_value("A file")


def test_blocks_are_shown_rendered_as_markdown_and_a_table_is_copied_as_cells(page, server):
    document = price_list()
    result = json.loads(document.to_jsonl())
    for number, line in enumerate(result["lines"]):
        line["id"] = f"{number:032x}"
    server.http.put(f"/v1/corrections/{3:032x}", content=encoded(faulty(60)), params={"text": "-2.60"})
    page.goto(server.url)
    answer_with(page, json.dumps(result) + "\n")
    choose(page, "prices.png", encoded(faulty(60)))
    expect(page.locator("#text .heading .line")).to_have_text("<img src=x> *all*")
    expect(page.locator("#text th[colspan='2']")).to_have_text("Prices")
    expect(page.locator("#text td")).to_have_text(['5" nail', "-2.60", "", "=1+1"])
    cells = copied(page, "Copy table")
    assert cells["text/plain"].splitlines() == ["Prices\t", '"5"" nail"\t-2.60', "\t'=1+1"]
    table = lxml.html.fromstring(cells["text/html"])
    assert [(cell.text or "", cell.get("colspan")) for cell in table.iter("td")] == [
        ("Prices", "2"), ('5" nail', "1"), ("-2.60", "1"), ("", "1"), ("'=1+1", "1")
    ]  # fmt: skip
    check_accessible(page)

    answer_with(page, document.to_html())
    page.get_by_role("button", name="Markdown").click()
    expect(page.locator("#markdown").get_by_role("heading")).to_have_text("<img src=x> *all*")
    expect(page.locator("#markdown th[colspan='2']")).to_have_text("Prices")
    answer_with(page, document.to_markdown())
    assert copied(page, "Copy Markdown")["text/plain"] == document.to_markdown()

    page.select_option("#format", "xlsx")  # The server reads the file itself, which is blank.
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#problem")).to_have_text("prices.png: no table was found; choose another format")


def test_markup_in_a_file_stays_text_and_a_password_is_asked_for(page, server):
    markup = "<script>document.title=1</script><img src=x>"
    pdf, content = pikepdf.new(), io.BytesIO()
    add_page(pdf, text_at(10, 100, markup, size=10))
    pdf.save(content, encryption=pikepdf.Encryption(user="sesame", owner="sesame"))
    page.goto(server.url)
    choose(page, '<b>"bold".pdf', content.getvalue())
    page.get_by_label("Its password").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator(".line")).to_have_text([markup])
    expect(page.locator("#name")).to_have_text('<b>"bold".pdf')
    expect(page.locator("#picture")).to_be_visible()
    assert page.locator("main script, main b, #text img").count() == 0


def test_review_goes_through_every_line_least_sure_first_also_if_opened_early(page, server):
    sharp = draw_page([f"Item number {number}" for number in range(24)])
    ambiguous = draw_page(
        ["Code Il1|lI O0oO0 rnmrn", "Item lI1l 0O0o vvwvv", "Part 8B3B S5sS cldcl"], text_size=11
    )
    pages = server.read(tiff([sharp, ambiguous])).json()["pages"]
    found = [line for each in pages for line in each["lines"]]
    found.sort(key=lambda line: min(word["confidence"] for word in line["words"]))
    assert found[0] in pages[1]["lines"]
    content = tiff([faulty(100), sharp, faulty(GATED), ambiguous])
    page.goto(server.url)
    choose(page, "list.tif", content)
    go_to(page, "Review")
    expect(page.locator(".card")).to_have_count(20)
    expect(page.locator("#review-remark")).to_have_text("Reading page 3 of 4…")
    wait_until(server.gate.exists)
    server.gate.unlink()
    for line in found:
        expect(focused_field(page)).to_have_value(line["text"])
        page.keyboard.press("ArrowDown")
    expect(page.locator(".card textarea").last).to_be_focused()
    assert not server.data.exists()
    focused_field(page).fill("")
    page.keyboard.press("Enter")
    expect(page.locator("[data-state=saved]")).to_contain_text("Saved as no text")

    choose(page, "next.tif", tiff([faulty(GATED), draw_page(["Monday"])]))
    wait_until(server.gate.exists)
    go_to(page, "Review")
    page.get_by_title("list.tif").first.click()
    focused_field(page).fill("Typed meanwhile")
    server.gate.unlink()
    expect(page.locator("#files .quiet")).to_have_text(["4 pages · 1 line not saved", "2 pages"])
    expect(focused_field(page)).to_have_value("Typed meanwhile")
    check_accessible(page)


def test_only_what_the_user_checked_is_saved_and_every_view_shows_what_is_saved(page, server):
    def saved():
        return {each["id"]: each["text"] for each in server.http.get("/v1/corrections").json()["corrections"]}

    def save_elsewhere(id, text):
        server.http.put(f"/v1/corrections/{id}", content=encoded(faulty(60)), params={"text": text})

    keys, count = page.keyboard, page.locator("#saved-count")
    page.goto(server.url)
    choose(page, "days.png", encoded(draw_page(["Monday", "Friday", "Sunday"])))
    go_to(page, "Review")
    reading = focused_field(page).input_value()
    focused_field(page).fill("Mine")
    for _ in range(3):
        keys.down("Enter")
    keys.up("Enter")
    expect(page.locator(".state")).to_have_text(["Saved", "", ""])
    ((id, text),) = saved().items()
    assert text == "Mine"

    save_elsewhere(id, "Theirs")
    keys.press("ArrowUp")
    keys.press("Enter")
    expect(page.locator(".card textarea").first).to_have_value("Theirs")
    save_elsewhere(id, "Theirs again")
    page.locator(".card textarea").first.fill("Mine again")
    keys.press("Enter")
    expect(page.locator("#problem")).to_contain_text("saved elsewhere as “Theirs again”")
    assert saved() == {id: "Theirs again"}
    keys.press("ArrowUp")
    keys.press("Enter")
    expect(page.locator(".state").first).to_have_text("Saved")
    expect(page.locator("#problem")).to_be_empty()
    assert saved() == {id: "Mine again"}

    go_to(page, "Corrections")
    expect(page.locator(".card")).to_have_count(1)  # The three of Review have gone.
    page.locator(".card:has(canvas) .delete").click()
    expect(page.locator(".card")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".card textarea")).to_have_value("Mine again")
    page.locator(".delete").click()
    expect(count).to_have_text("0")
    go_to(page, "Review")
    expect(focused_field(page)).to_have_value(reading)

    for number in range(22):
        save_elsewhere(f"{number:032x}", f"Line {number}")
    go_to(page, "Corrections")
    expect(count).to_have_text("22")
    page.locator(".delete").nth(19).click()
    expect(count).to_have_text("21")
    expect(page.locator(".card:has(canvas)")).to_have_count(21)


def test_another_site_cannot_use_the_server(browser, server):
    """To a browser, localhost and 127.0.0.1 are two sites."""
    site = ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)  # Its one page is an error.
    Thread(target=site.serve_forever, daemon=True).start()
    with site, browser.new_context() as context:
        other = context.new_page()
        other.goto(f"http://localhost:{site.server_port}")
        site.shutdown()
        other.evaluate(
            "(url) => fetch(url, { method: 'POST', body: 'x', mode: 'no-cors' }).catch(() => {})",
            f"{server.url}/v1/read",
        )
    assert server.metric('requests_total{protocol="rest",status="403"}') == 1


def test_the_api_docs_work_offline(page, server, tmp_path):
    draw_page(["Tried out"]).save(tmp_path / "scan.png")
    page.goto(f"{server.url}/docs")
    page.click('[data-path="/v1/read"]')
    page.get_by_role("button", name="Try it out").click()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "scan.png")
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"text": "Tried out"')


def test_read_correct_by_keyboard_finetune_and_serve_the_new_model(page, glyphline, tmp_path):
    printed = ["Paid in full", "Thank you", "Call again", "Weekly rent is 40₦", "See you soon", "Open daily"]
    scan, keys = encoded(draw_page(printed)), page.keyboard
    with Server(tmp_path, token=TOKEN) as server:
        assert "alphabet lacks" in server.read(scan, allow="₦").text
        page.goto(server.url)
        page.get_by_role("button", name="Cancel").click()
        page.get_by_role("button", name="Enter the token").click()
        for token, title in (("wrong", "needs a token"), (TOKEN, "token is wrong")):
            expect(page.get_by_role("dialog")).to_contain_text(title)
            keys.type(token + "\n")
        choose(page, "scan.png", scan)
        expect(page.locator(".line")).to_have_count(6)
        page.get_by_role("link", name="Review").press("Enter")
        typed = []
        for row in range(6):
            field = page.locator(".card:has(canvas) textarea").nth(row)
            expect(field).to_be_focused()
            typed += difflib.get_close_matches(field.input_value(), printed, 1)
            keys.press("ControlOrMeta+a")
            keys.insert_text(typed[-1])
            keys.press("Enter")
        expect(page.locator("[data-state=saved]")).to_have_count(6)
        keys.press("Tab")
        keys.press("Enter")  # On the last line's Delete.
        expect(page.locator("#saved-count")).to_have_text("5")

        page.reload()
        choose(page, "scan again.png", scan)
        expect(page.locator(".line.corrected")).to_have_count(5)
        assert download(page, "Download").path().read_text("utf-8").splitlines() == printed
        page.get_by_role("link", name="Corrections").press("Enter")
        download(page, "Download data set").save_as(tmp_path / "corrections.zip")
    assert sorted(label.text for label in read_labels(tmp_path / "corrections.zip")) == sorted(typed[:5])

    tuning = glyphline("finetune", "corrections.zip", "-o", "mine", "--minutes=0.05", "--max-loss=100")
    assert tuning.returncode == 0, tuning.stderr
    with Server(tmp_path, "--model=mine", f"--port={server.port}", "--grpc-port=0", token=TOKEN) as server:
        page.reload()
        expect(page.locator("#saved .card")).to_have_count(5)
        assert {field.input_value() for field in page.locator("#saved textarea").all()} == set(typed[:5])
        assert server.read(scan, allow="₦").is_success
        assert server.read(scan).json()["pages"][0]["text"] == Reader(tmp_path / "mine").read(scan).text
