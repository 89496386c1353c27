"""The named alphabets of the embedded models."""

import re
import string
import unicodedata
from collections.abc import Iterable

UNKNOWN = "\ufffd"  # What a recogniser reads for a letter of a script that it lacks.
ASCII = " " + string.digits + string.ascii_letters + string.punctuation
_LOWER_ACCENTED = "àáâãäåāăąæçćĉċčďđðèéêëēėęěəĝğġģĥħìíîïīįĵķĺļľłñńņňŋòóôõöøőœŕřśŝşšșţťțŧþùúûüūŭůűųŵẁẃẅýÿŷỳźżž"
VIETNAMESE = "ơưĩũạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỵỷỹ"  # Those that no European language has.
ACCENTED = _LOWER_ACCENTED + _LOWER_ACCENTED.upper() + "ßẞıİ" + VIETNAMESE + VIETNAMESE.upper() + "ǎǐǒǔǖǘǚǜ"
SIGNS = "‘’‚“”„‹›«»–—…·•¡¿§¶†´°±×÷≤≥≈≠∞µªº©®™‰€£¥¢₺₽₹₩₫№"
RAISED, LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "₀₁₂₃₄₅₆₇₈₉"
FRACTIONS = "½¼¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
GREEK_SYMBOLS = "αβγδεζηθλπρστφχψωΔΘΣΦΨΩ"  # As science uses them. Words in Greek are another script.
SHAPES = "□☑☒✓○●■★☆▲▼◆►→←↑↓"
CHINESE_PUNCTUATION = "，。、；：？！（）《》〈〉【】「」『』〔〕～〇√※①②③④⑤⑥⑦⑧⑨⑩"
# Beyond the two standards: the first two levels of 通用规范汉字表, and the commonest characters of
# written Cantonese, of Traditional text, and of the names of people and of places in Hong Kong.
_MORE_HAN = """
㗎㤘㧐㧟㸆䁖䏝䥽䦃丏乂乸亶亹佢俁俬俵俶倻偲僂僞僰儺冇冏凪剮劼匜卍卐厾叄叆叡吔吽呣呫呯咁咇咗哋唄唞唵啓啩啫啰
啱啲喆喎喥喺喼嗐嗞嗮嗰嘅嘚嘜嘡嘢嘥嘵嘸嘽噁噃噉噏噚噝噠噦嚄嚟嚤嚹囍囧圇垚垱垻埇埗埡埵堃塆塱壚夬奼姮婭婼媄媭
嫋嫚嫲嫺嬅孌孖孭屄屌峇峣峯崍崚嵎嵖嶗嶧巋廕廡廩彧恓愔慳懞懟懨戇戔戧戩扐抃抌抔拃拤挦捯捽揳揾搣搧搲搵摳摶摷摽
撣擡擯攋攞攢攰旸旻昉昫暐曏曚曱杴杻枱柈柺栟梿棁椏椪楯榖槤檁櫈櫞櫟櫪櫸欏欒欸歔殞殫殭氹汧沚沨浕淥淩淶湉湜湞溮
滃滎滘滪滫滸漚漵潁澂澇澥瀅瀍瀦瀧灃灕灝灩炆炘烜烝烴焗煒煢熜熥燁燊燿爲牀牁牂牤犇猇猻獃獴獼玕玙玠玡玦玭玹珅珣
珰珺琇琤琫瑀瑄瑋璈璉璠璪璫瓘甴畧畬疭痾瘆癇癤癰皁盉眊眥眬睄睺瞓矻砫砵碁碭磡磣礄礱祂祎祾秾窣窰窸竈竑箓篋篳簹
粿糉糭糲紈紓紥紺絝綉綣綫綹緋縟縠繮繯繾纴罽羆羑羣羥翀翚聵肏脛膕膙臜舖舘艫芃芼苾茀茓荳菓葯蒔蒟蓯蓴蓽蔘蔞蕁蕎
蕓薈薌藠蘄蘢虯蝟螠蟄蟎蟶蠏蠐蠑衆衊衕衚裏褟褳覈覷訚詒詡誆誒諏諗諡諢諤謅謔謖謳謾譭讎讕豨賙賚贄贇赟趲跂跐跶踒
蹌蹚蹽蹾躕躚躝躥軫軲轆邨郤郿鄆鄔鄖鄲鄺釺鈎鈦鈺鉞鉢鉬銃銹鋃鋆鋌鋥鋯鍼鎌鎣鎦鎧鎩鏇鏚鏵鐐鐗鐙鑊鑞铻锜镕镚镠镴
镵閆閫閬閶閹閽閾闃闇闍闥闿阇雱霨靚靰靸靺靿鞡鞧鞨鞬韙頎頔頦頴顗顳顴颎颙飆飈餑餬餸饃饈饋饌饸饹馃駘騏騮驁驊骎
鬩鬮魆魠魩鮁鮎鮟鯁鯤鯪鰂鰈鰲鰹鰼鱇鱒鱧鱻鲀鳀鳧鴇鴞鴟鴰鵓鵜鵰鶇鶚鶩鶻鶼鷙鷯鷲鷸鸝鸮鸻鹐鹮麪黐鼈齁齉齎齶龕
""".replace("\n", "")


def _decoded(encoding: str, first: int, last: int) -> str:
    """The characters of a range of two-byte codes, which has holes."""
    codes = (code.to_bytes(2, "big") for code in range(first, last + 1))
    return "".join(char for code in codes for char in code.decode(encoding, "ignore") if is_han(char))


def is_han(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff" or "\U00020000" <= char <= "\U0003ffff"


def plain_letters(text: str) -> str:
    """In lower case, without accents."""
    if text.isascii():
        return text.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))


def is_vietnamese(text: str) -> bool:
    """Whether it has a letter that only Vietnamese has."""
    return not (text.isascii() or set(text.lower()).isdisjoint(VIETNAMESE))


def is_rare(char: str) -> bool:
    """Whether a character is one of thousands, for the second level of the head: Han or a Hangul syllable."""
    return is_han(char) or "\uac00" <= char <= "\ud7a3"


def is_wide(char: str) -> bool:
    """Whether a character belongs to text that is set without spaces: Han, kana, their punctuation."""
    return is_han(char) or "\u3000" <= char <= "\u30ff" or "\uff01" <= char <= "\uff60"


def is_unspaced(char: str) -> bool:
    """Whether its script has no spaces between words: a wide character, Thai, Lao, Burmese or Khmer."""
    return char >= "\u0e00" and (
        char <= "\u0eff" or "\u1000" <= char <= "\u109f" or "\u1780" <= char <= "\u17ff" or is_wide(char)
    )


def is_square(char: str) -> bool:
    """Whether a character is about as wide as its line is high."""
    return is_wide(char) or is_rare(char)


def without_invisible(text: str) -> str:
    """Without direction marks, soft hyphens and their kin, which come with pasted text and leave no ink.

    Joiners stay, as they change the shapes of the letters beside them.
    """
    if text.isascii():
        return text
    import regex

    return regex.sub(r"(?V1)[\p{Default_Ignorable_Code_Point}--[\u200c\u200d]]", "", text)


def knows_chinese(alphabet: Iterable[str]) -> bool:
    """Whether it has enough Han characters for ordinary Chinese text."""
    return sum(map(is_han, alphabet)) > 5000


def han() -> str:
    """GB 2312's 6,763 characters, the rest of Big5's frequently used block, and others in ordinary use."""
    standards = _decoded("gb2312", 0xB0A1, 0xF7FE) + _decoded("big5", 0xA440, 0xC67E)
    return "".join(dict.fromkeys(standards + _MORE_HAN))


def named(name: str) -> str:
    """The characters of `default` or `latin`. Han characters come last."""
    latin = ASCII + ACCENTED + SIGNS + RAISED + LOWERED + FRACTIONS + GREEK_SYMBOLS + SHAPES + UNKNOWN
    return {"latin": latin, "default": latin + CHINESE_PUNCTUATION + han()}[name]
