"""Word lists that wordfreq lacks, and the ways in which print differs from the text that is at hand.

A spelling takes a row and gives it as some book or form would print it. It need only look right.
"""

import re
import unicodedata

import wordfreq

SERBIAN = dict(
    zip(["lj", "nj", "dž", *"abcčćdđefghijklmnoprsštuvzž"], "љњџабцчћдђефгхијклмнопрсштувзж", strict=True)
)
YAT_ROOTS = """
бѣг бѣд бѣл вѣк вѣр вѣс вѣт вѣщ дѣл дѣт дѣй дѣв звѣ лѣс лѣт лѣв мѣр мѣс мѣн мѣч мѣш нѣк нѣт нѣс нѣм пѣн
рѣк рѣч рѣш рѣд свѣ сѣв сѣн слѣд снѣг стѣн тѣл тѣм тѣх хлѣб цѣл цѣн цвѣт ѣзд ѣх всѣ гдѣ
здѣс имѣ
""".split()  # noqa: SIM905
_YAT = re.compile("|".join(root.replace("ѣ", "е") for root in YAT_ROOTS))
_WITH_YAT = {root.replace("ѣ", "е"): root for root in YAT_ROOTS}
FATHA, DAMMA, KASRA, SHADDA, SUKUN = "\u064e\u064f\u0650\u0651\u0652"
TANWIN = "\u064b\u064c\u064d"
HEBREW_POINTS = "\u05b0\u05b0\u05b4\u05b4\u05b5\u05b6\u05b7\u05b7\u05b8\u05b8\u05b9\u05bb"


def frequencies(language):
    if language == "th":
        from pythainlp.corpus import tnc

        return dict(tnc.word_freqs())
    if language == "sr":
        words = wordfreq.get_frequency_dict("sh").items()
        return {re.sub("|".join(SERBIAN), lambda found: SERBIAN[found[0]], word): f for word, f in words}
    words = wordfreq.get_frequency_dict(language)
    # wordfreq folds the final sigma.
    return {re.sub("σ$", "ς", word): f for word, f in words.items()} if language == "el" else words


def capitalised(rng, row):
    """Sometimes all in capitals, which in Greek have no accents; else with some capital initials."""
    if row.upper() == row.lower():
        return row
    if rng.random() < 0.13:
        letters = unicodedata.normalize("NFD", row)
        return unicodedata.normalize("NFC", re.sub("(?<=[Α-ω])[\u0300-\u0345]+", "", letters).upper())
    share = rng.choice([0.05, 0.1, 0.5])
    return " ".join(_titled(word) if rng.random() < share else word for word in row.split())


def _titled(word):
    initial = word[0].title()
    return (initial if len(initial) == 1 else word[0]) + word[1:]


def old_russian(rng, row):
    """As before 1918."""
    row = _YAT.sub(lambda root: _WITH_YAT[root[0]], row.replace("ё", "е"))
    row = _sometimes(rng, 0.6, r"(?<=[бвгдзклмнпрстх])е\b", "ѣ", row)
    row = _sometimes(rng, 0.7, r"(?<=\w\w)ого\b", "аго", _sometimes(rng, 0.5, r"(?<=[иы])е\b", "я", row))
    row = _sometimes(rng, 0.03, "(?<=с)и(?=[мн])", "ѵ", _sometimes(rng, 0.3, "ф", "ѳ", row))
    return re.sub(r"(?<=[бвгджзклмнпрстфѳхцчшщ])\b(?!\.)", "ъ", re.sub("и(?=[аеиоуэюяйѣ])", "і", row))


def modern_greek(rng, row):
    return row.replace("θ", "ϑ") if rng.random() < 0.05 else row


def polytonic(rng, row):
    """With the elisions of verse, and the forms of letters that many printers prefer."""
    row = _sometimes(rng, 0.6, r"(?<=[β-δζθκ-νπ-τφχ])[αεοιάὰέὲίὶόὸ](?= [ἀ-ᾯ])", "’", row)
    row = _sometimes(rng, 0.5, r"\b(?:δὲ|δέ)\b", "δ’", row)
    row = _sometimes(
        rng, 0.4, r"\bκαὶ\b", rng.choice(["τε", "γε", "τ’", "γ’", "μ’", "σ’", "θ’", "ἂν", "ὦ"]), row
    )
    if rng.random() < 0.45:
        forms = zip("θκρφβ", "ϑϰϱϕϐ", [0.9, 0.7, 0.6, 0.2, 0.1], strict=True)
        return row.translate({ord(plain): other for plain, other, chance in forms if rng.random() < chance})
    return row


def arabic(rng, row, vowels=0.015):
    """With a few vowel marks, and in some rows with stretched joins, or spaces before the stops."""
    row = _sometimes(rng, 0.12, r"(?<=\w\w\wا)\b", TANWIN[0], _in_digits(rng, 0.6, "٠", row))
    if rng.random() < 0.2:
        joins = "(?<=[بتثجحخسشصضطظعغفقكمنهيپچکگی])(?=[ا-ي])"
        row = re.sub(joins, lambda _: "ـ" * rng.choices(range(5), [30, 6, 2, 1, 1])[0], row)
    row = re.sub("(?<=\\S)(?=[،؛؟:.!] )", " ", row) if rng.random() < 0.3 else row

    def mark(found):
        choices = [*TANWIN, FATHA, DAMMA, KASRA] if found[1] == " " else [FATHA] * 4 + [DAMMA, KASRA] * 2
        vowel = rng.choice([*choices, SUKUN, SUKUN, SHADDA, SHADDA, FATHA + SHADDA])
        return vowel * (rng.random() < vowels)

    return re.sub("(?<=[ب-غف-وي])(?=(.))", mark, row)


def vowelled_arabic(rng, row):
    """As in classical books, which also have one sign for the blessing on the Prophet."""
    return _sometimes(rng, 0.01, " ", " ﷺ ", arabic(rng, row, rng.choice([0.08, 0.15, 0.4, 0.85])))


def persian(rng, row):
    return _in_digits(rng, 0.85, "۰", row)


def hebrew(rng, row):
    """A few rows have points, as poems and children's books do."""
    if rng.random() > 0.06:
        return row
    return re.sub("(?<=[א-ת])(?=[א-ת])", lambda _: rng.choice(HEBREW_POINTS) * (rng.random() < 0.8), row)


def devanagari(rng, row):
    return _in_digits(rng, 0.5, "०", row)


def thai(rng, row):
    return _in_digits(rng, 0.35, "๐", row)


def _sometimes(rng, chance, pattern, replacement, row):
    return re.sub(pattern, lambda found: replacement if rng.random() < chance else found[0], row)


def _in_digits(rng, chance, zero, row):
    return row.translate({ord("0") + n: ord(zero) + n for n in range(10)}) if rng.random() < chance else row
