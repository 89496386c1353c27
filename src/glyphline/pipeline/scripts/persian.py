"""Arabic and Persian give other codes to letters and digits of one shape, so a line keeps to one of them."""

import re

# The texts here run from left to right, as the frames do, so a word's last letter comes first.
_ENDS_WORD = r"(?<!\w)"
_ONLY_ARABIC = re.compile(rf"[ةأإ٤٥٦]|لا(?!\w)|{_ENDS_WORD}[كي]")
_ONLY_PERSIAN = re.compile(rf"[پچژگۀ۴۵۶\u200c]|{_ENDS_WORD}ک")
ARABIC, PERSIAN = "كي٠١٢٣٧٨٩", "کی۰۱۲۳۷۸۹"
_TO_ARABIC, _TO_PERSIAN = str.maketrans(PERSIAN, ARABIC), str.maketrans(ARABIC + "ى", PERSIAN + "ی")
_TELLING = 3  # Votes for what only one language has. The network's choice between look-alikes has one.


def leaning(text: str) -> int:
    """The votes for Persian, less those for Arabic."""
    telling = len(_ONLY_PERSIAN.findall(text)) - len(_ONLY_ARABIC.findall(text))
    return _TELLING * telling + sum(map(text.count, PERSIAN)) - sum(map(text.count, ARABIC + "ى"))


def in_one_language(text: str, page_leaning: int = 0) -> str:
    """With that language's codes. The page counts for no more than one telling letter."""
    if leaning(text) + max(-_TELLING, min(page_leaning, _TELLING)) > 0:
        return text.translate(_TO_PERSIAN)
    return re.sub(f"{_ENDS_WORD}ی", "ى", text).translate(_TO_ARABIC)
