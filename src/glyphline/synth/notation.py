"""What word lists lack: signs in their usual company, acronyms, file names and program code."""

import random
import re
import string

from glyphline.synth import figures
from glyphline.synth.corpus import WordList

# Templates, parted by two spaces. `_part` says what each ‹name› becomes.
_SIGNS = """
© ‹year› ‹Word›  ©‹year›  Copyright © ‹year›  ‹Word›®  ‹Word›® ‹word›  ‹Word›™  § ‹n›  §‹n›.‹n›  ¶ ‹n›
‹word›†  ‹n›%  ‹n›.‹n›%  (‹n›.‹n›%)  +‹n›%  -‹n›.‹n› %  ‹n›‰  ‹n›°  ‹n› °C  ±‹n›  ‹n› × ‹n›  ‹n›×‹n›
‹n› ÷ ‹n›  ≤ ‹n›  ≥ ‹n›  ‹n› m²  ‹n› m³  ‹n›½  ‹n›¼  ¾ ‹word›  ‹n› µg  n.º ‹n›  ‹n›.ª ‹word›  ‹n›º  1er ‹word›
‹n›th  1st  ‹Word› · ‹Word›  ‹Word› | ‹Word›  ‹Word› | ‹n›  ‹Word› & ‹Word›  ‹Word› → ‹Word›  ‹n›–‹n›  ~‹n›
‹n› + ‹n› = ‹n›  #‹word›  £‹n›.‹n›  -£‹n›  €‹n›  ‹n›,‹n› €  -$‹n›.‹n›  ¥‹n›  ‹Word› > ‹Word›  R&D  Q&A
‹ACRONYM›  ‹ACRONYM›  ‹ACRONYM›  ‹ACRONYM› ‹word›  ‹word› ‹ACRONYM›  ‹Word› ‹ACRONYM›  (‹ACRONYM›)
‹ACRONYM›-‹word›  ‹Word› ‹roman›  ‹Word› ‹roman›  ‹roman›. ‹Word›  ‹roman› and ‹roman›  ‹Iword›
‹Iword› ‹word›  ‹word› ‹Iword›  I ‹word›  I'll  Il ‹word›
"""
# Any word between underscores would look like a filled-in blank, so only well-known ones are.
_CODE = """
‹name›  ‹name›  ‹name›  ‹word›_‹word›  ‹word›_‹word›  ‹word›_id  ‹file›  ‹file›  ‹file›  ‹email›  ‹email›
‹email›  __init__  __name__  .‹name›  @‹name›  /‹word›/‹name›/  ~/‹word›/‹file›  C:\\‹Word›\\‹file›  ./‹file›
‹name›:  https://‹word›.com/‹name›?‹word›=‹n›  www.‹word›.org/‹name›  ‹name› = ‹n›  ‹name›=‹name›
‹name›(‹name›)  ‹name›();  def ‹name›(self,  self.‹name›  ‹name›[‹n›]  ‹name›["‹word›"]  {‹name›}
"‹name›": ‹n›,  if (‹name› != ‹n›) {  });  }  ‹name› == '‹word›'  ‹name› += 1  ‹name› <= ‹n›  ‹name› => {
‹name›->‹name›  <‹word›>  </‹word›>  ‹name› && ‹name›  ‹word› | ‹word›  ‹name› || []  `‹name›`  $‹name›
${‹name›}  --‹word›  // ‹word›  # ‹word›  *.‹word›  ‹word›^‹n›  ‹mode›  ‹hex›  0x‹hex›  ‹n›.‹n›.‹n›.‹n›
v‹n›.‹n›  return ‹name›;  ],  )
"""
_CHINESE = """
‹一›、‹word›  ‹一›、‹word›  （‹一›）‹word›  (‹一›)‹word›  ‹一›、‹一›、‹一›  第‹一›条  ‹①›‹word›  ‹①›‹word›
‹word›……  ‹word›……  二〇‹一›‹一›年  二〇‹一›〇年‹一›月  ‹word›·‹word›  ‹n›～‹n›  ‹word›〔‹year›〕‹n›号
『‹word›』  〈‹word›〉  ●‹word›  ■‹word›  ○‹word›  ★‹word›  ※‹word›  ‹word›→‹word›  ‹n›.‹n›%  ‹ACRONYM›‹word›
‹word›_‹word›  ‹n›、‹word›
"""
_SIGN_TEMPLATES, _CODE_TEMPLATES, _CHINESE_TEMPLATES = (
    re.split(r"  |\n", templates.strip()) for templates in (_SIGNS, _CODE, _CHINESE)
)
# In many faces only the company of an I tells it from l and 1.
_ACRONYMS = "AI AI API APIs ID IDs IT IP UI CI KPI ROI ISO IBAN BIC PIN FBI MRI IoT iOS OK PDF USB CEO EU"
_ROMAN = "I II II II III III III IV V VI VII VIII IX XI XII XIII XIV XVIII"
_SUFFIXES = "txt pdf py jpg png docx xlsx csv json html js dll log tar.gz"


def latin_phrase(rng: random.Random, words: WordList, is_code: bool) -> str:
    return _filled(rng, rng.choice(_CODE_TEMPLATES if is_code else _SIGN_TEMPLATES), words)


def chinese_phrase(rng: random.Random, words: WordList) -> str:
    return _filled(rng, rng.choice(_CHINESE_TEMPLATES), words)


def _filled(rng: random.Random, template: str, words: WordList) -> str:
    return re.sub("‹(.+?)›", lambda field: _part(rng, field[1], words), template)


def _part(rng: random.Random, name: str, words: WordList) -> str:
    match name:
        case "word":
            return words.draw(rng)
        case "Word":
            return words.draw_long(rng).capitalize()
        case "Iword":
            return (words.draw_where(rng, lambda word: word.startswith("i"), tries=99) or "in").capitalize()
        case "name":
            return _identifier(rng, words)
        case "file":
            return f"{_identifier(rng, words)}.{rng.choice(_SUFFIXES.split())}"
        case "email":
            user = rng.choice("__.").join(words.draw(rng)[: rng.choice([1, 9, 9])] for _ in range(2))
            return f"{user}{rng.choice(['', '', '_01', '7'])}@{words.draw_long(rng)}.com"
        case "mode":
            return rng.choice("-dl") + "".join(rng.choices(["rwx", "rwx", "rw-", "r-x", "r--"], k=3))
        case "hex":
            return "".join(rng.choices(string.hexdigits[:16], k=rng.randint(4, 10)))
        case "ACRONYM":
            made_up = "".join(rng.choices(string.ascii_uppercase + "IIIO", k=rng.randint(2, 4)))
            return rng.choice([made_up, rng.choice(_ACRONYMS.split())])
        case "roman":
            return rng.choice(_ROMAN.split())
        case "year":
            return str(rng.randint(1950, 2039))
        case "一":
            return rng.choice("一一一二二三四五六七八九十")
        case "①":
            return rng.choice("①①②②③③④⑤⑥⑦⑧⑨⑩")
        case _:
            return figures.digits(rng, rng.choice([1, 1, 2, 2, 3]))


def _identifier(rng: random.Random, words: WordList) -> str:
    parts = [words.draw(rng)[:8] for _ in range(rng.choice([1, 2, 2, 3]))]
    if rng.random() < 0.2:
        parts.append(figures.digits(rng, rng.randint(1, 4)))
    snake, camel = "_".join(parts), parts[0] + "".join(map(str.capitalize, parts[1:]))
    return rng.choice([snake, snake, snake, snake.upper(), "_".join(map(str.capitalize, parts)), camel])
