"""How formats name a script."""

# PAGE's schema spells each code out. These are the scripts in common use.
_PAGE_NAMES = {
    "Arab": "Arabic", "Armn": "Armenian", "Beng": "Bengali", "Bopo": "Bopomofo",
    "Cans": "Unified Canadian Aboriginal Syllabics", "Cher": "Cherokee", "Copt": "Coptic", "Cyrl": "Cyrillic",
    "Deva": "Devanagari (Nagari)", "Ethi": "Ethiopic", "Geor": "Georgian (Mkhedruli)", "Grek": "Greek",
    "Gujr": "Gujarati", "Guru": "Gurmukhi", "Hani": "Han (Hanzi, Kanji, Hanja)", "Hebr": "Hebrew",
    "Jpan": "Japanese", "Khmr": "Khmer", "Knda": "Kannada", "Kore": "Korean (alias for Hangul + Han)",
    "Laoo": "Lao", "Latn": "Latin", "Mlym": "Malayalam", "Mong": "Mongolian", "Mymr": "Myanmar (Burmese)",
    "Orya": "Oriya", "Sinh": "Sinhala", "Syrc": "Syriac", "Taml": "Tamil", "Telu": "Telugu",
    "Tfng": "Tifinagh (Berber)", "Thaa": "Thaana", "Thai": "Thai", "Tibt": "Tibetan", "Yiii": "Yi",
    "Zyyy": "Code for undetermined script", "Zzzz": "Code for uncoded script",
}  # fmt: skip


def language_tag(script: str) -> str:
    """BCP 47's tag for an undetermined language in this script."""
    return f"und-{script}"


def page_script(script: str) -> str:
    """The value of PAGE's `primaryScript`."""
    return f"{script} - {_PAGE_NAMES[script]}" if script in _PAGE_NAMES else "other"
