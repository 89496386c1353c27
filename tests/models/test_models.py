"""Model folders, and PP-OCR's models from a folder and from a hub."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
import yaml
from drawing import draw_page
from msgspec.structs import replace

from glyphline import ModelError, Reader
from glyphline.core import alphabets
from glyphline.decoding.common_words import WORDS_FILE
from glyphline.decoding.greedy import decode_greedy
from glyphline.decoding.han_pairs import PAIRS_FILE
from glyphline.models import hub
from glyphline.models.runtime import Network
from glyphline.models.store import EMBEDDED, find_model
from glyphline.pipeline.networks import load_recognizer

LINES = ["Invoice 2031 is now overdue", "请在本月底之前付款"]
RAPIDOCR = Path(distribution("rapidocr").locate_file("rapidocr/models"))
NORMALIZE = {
    "NormalizeImage": {"scale": "1./255.", "mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
}


def test_info_lists_a_small_model_with_the_promised_alphabet(glyphline):
    info = json.loads(glyphline("info", "--model", "default-small").stdout)
    assert info["bytes"] == sum(Path(file).stat().st_size for file in info["files"])
    tables = sum(table.stat().st_size for table in (PAIRS_FILE, WORDS_FILE))
    assert info["bytes"] + tables <= 3_500_000
    assert sum(file.endswith(".onnx") for file in info["files"]) == 3
    alphabet = set(info["alphabet"])
    assert sum(alphabets.is_han(char) and bool(char.encode("gb2312", "ignore")) for char in alphabet) == 6763
    assert alphabet >= set("體國灣，。、《》éüßñøłșőğİ„“«»¡€£") | set(map(chr, range(32, 127)))


def test_the_default_is_the_small_model_and_the_large_ones_recogniser():
    whole, small, large = map(find_model, ["default", "default-small", "default-large"])
    [larger] = {file.resolve() for file in whole.files[1:]} - {file.resolve() for file in small.files}
    assert larger == large.files[-1].resolve() and larger.stat().st_size <= 4_000_000
    for model in (small, large):
        assert model.manifest.other_scripts and not model.manifest.larger_recognizer
        assert [replace(part, file="") for part in model.parts] == [replace(p, file="") for p in whole.parts]


def test_log_probabilities_on_request_spell_what_the_fast_output_reads():
    recognizer = load_recognizer(find_model("default"))
    crop = np.asarray(draw_page(["Total 合计 42"], 32).convert("L"))[30:74, 28:-28]
    scores = recognizer.frames(crop).scores
    assert scores.shape[1] == len(recognizer.spec.alphabet) + 1
    assert np.allclose(np.exp(scores).sum(1), 1, atol=1e-3)
    spelt = "".join(decode_greedy(scores.argmax(1), scores.max(1), recognizer.spec.alphabet).characters)
    assert spelt == recognizer.read(crop, np.zeros((4, 2))).text
    assert spelt.replace(" ", "") == "Total合计42"


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps({**json.loads(path.read_bytes()), **changes}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "detector.onnx").unlink(), "detector.onnx: missing"),
        (lambda folder: (folder / "larger-recognizer.onnx").unlink(), "larger-recognizer.onnx: missing"),
        (lambda folder: (folder / "recognizer.onnx").write_bytes(b"junk"), "recognizer.onnx: not a usable"),
        (lambda folder: (folder / "detector.onnx").write_bytes(b"junk"), "detector.onnx: not a usable"),
        (lambda folder: (folder / "model.json").write_text("{"), "model.json"),
        (partial(edit_manifest, version=99), "newer Glyphline"),
        (partial(edit_manifest, recognizer={"alphabet": "abc"}), "alphabet makes 4"),
        (shutil.rmtree, "neither a model folder"),
    ],
)
def test_a_damaged_folder_is_refused_with_its_cause(tmp_path, damage, message):
    folder = shutil.copytree(EMBEDDED["default"], tmp_path / "model")
    damage(folder)
    with pytest.raises(ModelError, match=message):
        Reader(folder)


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    """PP-OCRv6 small and a classifier, laid out as their repositories are."""
    characters = (
        Network(RAPIDOCR / "PP-OCRv6_rec_small.onnx").metadata["character"].removesuffix("\n").split("\n")
    )
    parts = {
        "PP-OCRv6_det_small": (
            [{"DetResizeForTest": None}, NORMALIZE],
            {"name": "DBPostProcess", "thresh": 0.2, "box_thresh": 0.45, "unclip_ratio": 1.4},
        ),
        "PP-OCRv6_rec_small": (
            [{"MultiLabelEncode": None}, {"RecResizeImg": {"image_shape": [3, 48, 320]}}],
            {"name": "CTCLabelDecode", "character_dict": characters},
        ),
        "ch_ppocr_mobile_v2.0_cls_mobile": (
            [{"ResizeImage": {"size": [192, 48]}}, {"NormalizeImage": {"mean": [0.5] * 3, "std": [0.5] * 3}}],
            {"Topk": {"label_list": ["0_degree", "180_degree"]}},
        ),
    }
    root = tmp_path_factory.mktemp("official")
    for number, (name, (steps, post)) in enumerate(parts.items()):
        (root / str(number)).mkdir()
        shutil.copy(RAPIDOCR / f"{name}.onnx", root / str(number) / "inference.onnx")
        settings = {"PreProcess": {"transform_ops": steps}, "PostProcess": post}
        (root / str(number) / "inference.yml").write_text(
            yaml.safe_dump(settings, allow_unicode=True), "utf-8"
        )
    return root


def test_ppocr_reads_from_the_official_layout_and_from_bare_files(official):
    image = draw_page(LINES, 28)
    for folder in (official, RAPIDOCR):
        reader = Reader(folder)
        assert len(reader.model.manifest.recognizer.alphabet) == 18709
        assert reader.read(image).text.split("\n") == LINES
        assert reader.read(image.rotate(180)).text.split("\n") == LINES


def test_a_ppocr_folder_with_only_a_recognizer_says_what_is_missing(official):
    with pytest.raises(ModelError, match="0 detector, 1 recognizer"):
        Reader(official / "1")


class MockHub(SimpleHTTPRequestHandler):
    """Serves /OWNER/NAME/resolve/REVISION/FILE from a folder, with the headers that the client needs."""

    def end_headers(self):
        self.server.requests.append(self.path)
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.send_header("ETag", f'"{hashlib.sha1(self.path.encode()).hexdigest()}"')
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def mock_hub(official, tmp_path):
    served = tmp_path / "hub"
    for number, repository in enumerate(hub.repositories("ppocr-v6-small")):
        (served / repository.name / "resolve").mkdir(parents=True)
        (served / repository.name / "resolve" / repository.revision).symlink_to(official / str(number))
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(MockHub, directory=served))
    server.requests = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    draw_page(LINES, 28).save(tmp_path / "page.png")
    yield (
        server,
        {
            **{name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ},
            "HF_HOME": str(tmp_path / "cache"),
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        },
    )
    server.shutdown()
    server.server_close()


def test_a_preset_downloads_its_pinned_revisions_once(mock_hub, official, tmp_path):
    server, environment = mock_hub
    # The stand-in files are not byte for byte the official ones, so their own checksums are pinned.
    names = [
        repository.name.split("/")[1].removesuffix("_onnx")
        for repository in hub.repositories("ppocr-v6-small")
    ]
    sums = {
        name: hashlib.sha256((official / str(n) / "inference.onnx").read_bytes()).hexdigest()
        for n, name in enumerate(names)
    }
    code = f"""
from glyphline import Reader
from glyphline.models import hub
for name, checksum in {sums}.items():
    hub._PINS[name] = (hub._PINS[name][0], checksum)
print(Reader("ppocr-v6-small").read("page.png").text)
"""

    def requests_of(code):
        server.requests.clear()
        run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True)
        assert run.stdout.decode().splitlines() == LINES, run.stderr
        return server.requests

    assert {path.rpartition("/")[2] for path in requests_of(code)} == {"inference.onnx", "inference.yml"}
    # Also in a program that imported the client first, with its telemetry on.
    assert requests_of("import huggingface_hub.constants" + code) == []


def test_a_download_that_fails_or_is_not_the_pinned_file_is_an_error(mock_hub, glyphline):
    _, environment = mock_hub
    missing = glyphline("read", "page.png", "--model", "ppocr-v6-tiny", env=environment)
    assert (missing.returncode, missing.stdout) == (1, "")
    assert "PP-OCRv6_tiny_det_onnx" in missing.stderr and "--model FOLDER" in missing.stderr
    altered = glyphline("read", "page.png", "--model", "ppocr-v6-small", env=environment)
    assert altered.returncode == 1 and "checksum" in altered.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("latin", "Größe 12,50 € net"),
        ("ja", "今日は東京へ行きます"),
        ("ko", "오늘은 서울에 갑니다\n내일 아침에 만나요"),
        ("ko", "오늘은 서울에 갑니다"),
    ],
)
def test_the_other_embedded_models_read_their_scripts(name, text):
    assert Reader(name).read(draw_page(text.split("\n"), 28)).text == text


@pytest.mark.parametrize(("name", "most_bytes"), [("latin", 1_500_000), ("ja", 2_400_000), ("ko", 2_400_000)])
def test_the_other_embedded_models_are_small(name, most_bytes):
    reader = Reader(name)
    tables = [WORDS_FILE] if reader.model.manifest.recognizer.common_words else []
    assert sum(file.stat().st_size for file in (*reader.model.files, *tables)) <= most_bytes
    assert (EMBEDDED[name] / "recognizer.onnx").stat().st_size <= 2_000_000


def test_a_users_own_model_wins_over_an_embedded_one_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ko").mkdir()
    shutil.copytree(EMBEDDED["default"], tmp_path / "ja")
    assert find_model("ja").folder == tmp_path / "ja"
    assert find_model("ko").folder == EMBEDDED["ko"]
