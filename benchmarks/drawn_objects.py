"""Photographed-looking objects, and images without text. None of this shares code with the synthesiser."""

import random
import string
import tempfile
from pathlib import Path

import cv2
import numpy as np
from drawn_browser import held_out_fonts, jpeg

from glyphline.synth import packages

_EACH = 30
# Neither these wallpapers nor scikit-image's photos are among the backgrounds of training.
_WALLPAPERS = ["deb:lomiri-wallpapers-20.04", "deb:gnome-backgrounds"]
_PHOTOS = ["brick", "camera", "chelsea", "coffee", "grass", "gravel", "hubble_deep_field", "moon", "retina"]
_NAMES = "Halden Marlow Ostrava Brixen Corvo Tamsin Verden Lucca Norrby Alvar Quimper Sandvik"


def objects(browser, assets, seed):
    rng, scenes = random.Random(seed), wallpapers(assets)
    regular, bold = held_out_fonts(assets)[0], held_out_fonts(assets, "bold-normal")[0]
    with tempfile.TemporaryDirectory() as folder:
        for package in ("deb:fonts-dseg", "npm:bitcount-grid-single"):
            packages.unpack(package, assets / "downloads", Path(folder))

        def files(*patterns):
            return {file.stem: [file] for pattern in patterns for file in sorted(Path(folder).rglob(pattern))}

        kinds = {
            "plate": (plate, {name: bold[name] for name in ("karla", "work-sans", "sen", "red-hat-mono")}),
            "nameplate": (nameplate, bold),
            "ticket": (ticket, regular),
            "meter": (
                meter,
                files("DSEG7Classic-Bold*.ttf", "DSEG7Classic-Regular.ttf", "DSEG7Modern-Italic.ttf"),
            ),
            "dot-matrix": (dot_code, files("*-single-latin-[34]00-normal.woff")),
        }
        for group, (design, fonts) in kinds.items():
            for name in sorted((list(fonts) * _EACH)[:_EACH]):
                rows, style = design(rng)
                content = "".join(f'<p style="white-space: nowrap">{row}</p>' for row in rows)
                flat, lines = browser.draw(
                    f'<div style="width: fit-content; {style}">{content}</div>', fonts[name]
                )
                yield group, name, photograph(rng, flat, rng.choice(scenes)), lines


def filled(rng, *shapes):
    """In a shape, 9 is a digit and @ a capital; as on real plates, never I, O or Q."""
    pools = {"9": string.digits, "@": "ABCDEFGHJKLMNPRSTUVWXYZ"}
    return "".join(rng.choice(pools.get(char, char)) for char in rng.choice(shapes))


def plate(rng):
    text = filled(rng, "@@99 @@@", "@@-999-@@", "9@@@999", "@ @@ 9999", "9999 @@@", "@@@-9999")
    ink, paint = rng.choice(
        [("#111", "#f4f4f0"), ("#111", "#f2c811"), ("#fff", "#17409a"), ("#eee", "#151515")]
    )
    return [text], f"font-size: 48px; padding: 2px 20px; color: {ink}; background: {paint}; border: 3px solid"


def nameplate(rng):
    rows = [
        rng.choice(_NAMES.split()).upper() + rng.choice([" PUMPS", " MOTORS", " GmbH", " Ltd."]),
        filled(rng, "Model @@-999", "Type @9@/99", "MOD. @@@9999"),
        filled(rng, "Serial No. 99999999", "S/N @@9999999"),
        rng.choice(["230 V", "400 V", "115 V"]) + filled(rng, " 50 Hz 9.9 kW", " 9.99 A", " 60 Hz 1999 rpm"),
    ]
    ink, metal = rng.choice(
        [("#222", "#b9bcc0, #e6e8ea, #a5a9ad"), ("#e8e8e8", "#222, #3c3c3c"), ("#2b2108", "#c9a94e, #e6d08a")]
    )
    colours = f"color: {ink}; background: linear-gradient(100deg, {metal})"
    return rows, f"font-size: 24px; line-height: 1.5; padding: 16px 28px; {colours}"


def ticket(rng):
    month, clock = rng.choice(["Jan", "May", "Aug", "Oct"]), f"{rng.randrange(24):02}:{rng.randrange(60):02}"
    rows = [
        " to ".join(rng.sample(_NAMES.split(), 2)),
        f"{rng.randint(1, 28)} {month} 2031 {clock}",
        filled(rng, "Coach 9 Seat 99@", "Gate @99 Row 19", "ADULT SINGLE"),
        rng.choice(["Fare €", "Price $", "Paid £"]) + f"{rng.uniform(2, 140):.2f}",
        filled(rng, "No. 9999 9999 99", "Ref @@9@@9"),
    ]
    card = rng.choice(["#fdfbf2", "#f9d9b0", "#d5e8f5", "#f6d5dc"])
    return rows, f"font-size: 22px; line-height: 1.45; padding: 18px 30px; color: #23232b; background: {card}"


def meter(rng):
    text = filled(rng, "99999.9", "999.99", "9999", "19:59", "-99.9", "999999", "9.999")
    ink, glass = rng.choice(
        [("#1c2118", "#a9b79b"), ("#15181c", "#c4ccc8"), ("#ff4a30", "#1a0605"), ("#5cf07a", "#06130a")]
    )
    return [
        text
    ], f"font-size: 44px; padding: 16px 22px; color: {ink}; background: {glass}; border: 8px solid #444"


def dot_code(rng):
    rows = [
        filled(rng, "EXP 19/09/29", "BB 29.09.2039", "MFG 2029-09"),
        filled(rng, "LOT @99999", "L9999 @9 19:59"),
    ]
    ink, pack = rng.choice([("#15151c", "#f1efe8"), ("#1a1a40", "#c9ccd1"), ("#111", "#c8a877")])
    return rows, f"font-size: 34px; line-height: 1.25; padding: 20px 30px; color: {ink}; background: {pack}"


def photograph(rng, flat, scene):
    """Bend the object as on a large can, tilt it, set it in a scene and light it unevenly."""
    width = flat.shape[1]
    layer = cv2.copyMakeBorder(cv2.cvtColor(flat, cv2.COLOR_BGR2BGRA), 40, 40, 0, 0, cv2.BORDER_CONSTANT)
    x, y = np.meshgrid(np.linspace(-1, 1, width, dtype=np.float32), np.arange(len(layer), dtype=np.float32))
    turn, sag = rng.uniform(0.2, 0.6), width * rng.uniform(-0.03, 0.03)
    across = (np.arcsin(x * np.sin(turn)) / turn + 1) * (width - 1) / 2
    layer = cv2.remap(layer, across.astype(np.float32), y + sag * x**2, cv2.INTER_LINEAR)
    scale = min(620 / width, rng.uniform(0.55, 1.0))
    layer = cv2.resize(layer, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    size = np.array(layer.shape[1::-1])
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]] * size)
    tilted = cv2.transform(
        corners[None], cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(-6, 6), 1)
    )[0]
    tilted += [[rng.uniform(-0.05, 0.05) * side for side in size] for _ in range(4)] + ((800, 600) - size) / 2
    layer = cv2.warpPerspective(layer, cv2.getPerspectiveTransform(corners, tilted), (800, 600))
    image = layer[..., :3] + cv2.resize(scene, (800, 600), interpolation=cv2.INTER_AREA) * (
        1 - layer[..., 3:] / 255
    )
    noise = np.random.default_rng(rng.getrandbits(32))
    image *= cv2.resize(noise.uniform(0.65, 1.1, (3, 4)), (800, 600), interpolation=cv2.INTER_CUBIC)[
        ..., None
    ]
    image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 1.2)) + noise.normal(
        0, rng.uniform(2, 6), (600, 800, 1)
    )
    return jpeg(image.clip(0, 255).astype(np.uint8), 70)


def wallpapers(assets):
    found = []
    for package in _WALLPAPERS:
        with tempfile.TemporaryDirectory() as folder:
            packages.unpack(package, assets / "downloads", Path(folder))
            for file in sorted(Path(folder).rglob("*")):
                # GNOME has each picture twice, and the dark one's name ends in "-d".
                if (
                    file.suffix in (".jpg", ".png", ".webp")
                    and not file.is_symlink()
                    and file.stem[-2:] != "-d"
                ):
                    image = cv2.imread(str(file))
                    scale = 1200 / max(image.shape)
                    found += [cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)] * (
                        scale < 1
                    )
    return found


def without_text(assets):
    noise = np.random.default_rng(0)
    for number in range(12):
        yield "blank", "", jpeg(scanned(noise, np.full((1754, 1240), 255, np.uint8), number)), []
    for number in range(24):
        module = int(noise.integers(2, 7))
        if number % 2:
            code = cv2.QRCodeEncoder.create().encode(noise.bytes(5 + 2 * number).hex())
            code = cv2.resize(code, None, fx=module + 1, fy=module + 1, interpolation=cv2.INTER_NEAREST)
        else:
            bars = np.repeat(np.arange(59) % 2 * 255, noise.choice([1, 1, 2, 2, 3, 4], 59) * module)
            code = np.tile(bars.astype(np.uint8), (int(noise.integers(25, 160)), 1))
        page = np.pad(code, 80, constant_values=255)
        yield "qr-code" if number % 2 else "barcode", "", jpeg(scanned(noise, page, number // 2)), []
    for picture in wallpapers(assets):
        yield "wallpaper", "", jpeg(picture, 80), []
    with tempfile.TemporaryDirectory() as folder:
        packages.unpack("deb:python3-skimage", assets / "downloads", Path(folder))
        for name in _PHOTOS:
            yield "photo", "", jpeg(cv2.imread(str(next(Path(folder).rglob(f"data/{name}.*")))), 80), []


def scanned(noise, page, wear):
    """More `wear` brings more grain and dust, then a dark edge and punched holes."""
    height, width = page.shape
    for _ in range(wear * page.size // 200_000):
        cv2.circle(page, noise.integers(0, (width, height)).tolist(), int(noise.integers(0, 3)), 90, -1)
    if wear % 3 == 2:
        page[:, :12] = 40
        for y in (0.4, 0.6):
            cv2.circle(page, (45, round(y * height)), 16, 50, -1)
    image = cv2.GaussianBlur(page, (0, 0), 0.7) * (1 - wear / 60) + noise.normal(0, wear * 0.6, page.shape)
    return image.clip(0, 255).astype(np.uint8)
