"""Tesseract's names for the languages that the default model reads."""

from collections.abc import Iterable

from glyphline.core.errors import ModelError

_BY_SCRIPT = {
    "Latin": "afr bos bre cat ces cos cym dan deu eng epo est eus fao fil fin fra fry gla gle glg hat hrv "
    "hun ind isl ita lat lav lit ltz mlt msa nld nor oci pol por ron slk slv spa sqi srp_latn swa swe tur",
    "Vietnamese": "vie",
    "Cyrillic": "bel bul kaz mkd rus srp ukr",
    "Greek": "ell grc",
    "Arabic": "ara fas",
    "Hebrew": "heb",
    "Devanagari": "hin mar nep",
    "Thai": "tha",
    "Chinese": "chi_sim chi_sim_vert chi_tra chi_tra_vert",
    "Japanese": "jpn jpn_vert",
    "Korean": "kor kor_vert",
}
LANGUAGES = frozenset(code for codes in _BY_SCRIPT.values() for code in codes.split())


def check_languages(languages: Iterable[str]) -> None:
    """Raises ModelError unless the default model reads them all."""
    if unread := [code for code in languages if code not in LANGUAGES]:
        raise ModelError(
            f"Glyphline's default model does not read {'+'.join(unread)}; "
            "name a model that does with --glyphline-model"
        )
