"""Which cells of a table are numbers beyond doubt, and how each is shown."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−–])?(?P<before>[$€£¥₹₪฿₩₽₫] ?)?(?P<inner>[-−])?"
    r"(?P<digits>[0-9](?:[0-9.,'’ \xa0\u202f]{0,28}[0-9])?|\.[0-9]+)"
    r"(?P<after> ?[$€£¥₹₪฿₩₽₫%])?(?P<minus>-)?(?(open)\))"
)
_WHOLE = r"0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{0}'’ \xa0\u202f])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_FORMS = {  # By the decimal mark.
    ".": re.compile(rf"(?P<whole>{_WHOLE.format(',')}|{_LAKHS}|)(?:\.(?P<fraction>[0-9]+))?"),
    ",": re.compile(rf"(?P<whole>{_WHOLE.format('.')})(?:,(?P<fraction>[0-9]+))?"),
}
_IDENTIFIER = re.compile(r"0[0-9]+|\+?[0-9]{10,}")
# A telephone number, an account number or an IP address, as likely as an amount.
_GROUPED_CODE = re.compile(r"\+?[0-9]+( [0-9]{3}){2,}|[0-9]+(\.[0-9]{3}){3,}")
_ARABIC_MARKS = re.compile("[٫٬]")  # The decimal one and that of thousands, which are never swapped.
# With Arabic, Persian, Devanagari and Thai digits.
_IN_ASCII = str.maketrans("٫٬٪٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९๐๑๒๓๔๕๖๗๘๙", ".,%" + "0123456789" * 4)
_MOST_DIGITS = 15  # A spreadsheet rounds the rest.


class Number(NamedTuple):
    value: float
    format: str  # Excel's, which shows the decimals, the unit and the sign as they were printed.


class Numbers:
    """What a table's body tells of its cells: `1,234` is a thousand beside `5.50`, but not beside `5,50`."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self._identifiers: set[int] = set()  # Columns, as are the next.
        self._money: set[int] = set()
        votes = dict.fromkeys(_FORMS, 0)
        for row in rows:
            for column, printed in enumerate(row):
                text = printed.translate(_IN_ASCII)
                if _IDENTIFIER.fullmatch(text):
                    self._identifiers.add(column)
                elif (amount := _AMOUNT.fullmatch(text)) and not _GROUPED_CODE.fullmatch(text):
                    readings = _readings(amount["digits"])
                    if _ARABIC_MARKS.search(printed):
                        votes["."] += 1
                    elif len(readings) == 1:
                        votes[next(iter(readings))] += 1
                    if _currency(amount) or any(it["group"] for it in readings.values() if it["fraction"]):
                        self._money.add(column)
        # One misread mark among many must not undo the rest.
        self._mark = next((mark for mark in votes if votes[mark] > 0.8 * sum(votes.values())), None)

    def of(self, text: str, column: int) -> Number | None:
        text = text.translate(_IN_ASCII)
        amount = _AMOUNT.fullmatch(text)
        if not amount or _IDENTIFIER.fullmatch(text) or (text.isdigit() and column in self._identifiers):
            return None
        if _GROUPED_CODE.fullmatch(text) and column not in self._money:
            return None
        reading = self._reading(amount["digits"])
        signs = [sign for sign in amount.group("open", "sign", "inner", "minus") if sign]
        if not reading or signs[1:] or (amount["before"] and amount["after"]):
            return None
        whole, fraction = re.sub("[^0-9]", "", reading["whole"]), reading["fraction"] or ""
        is_grouped = whole != reading["whole"]
        # Elsewhere, brackets hold a note's number or a standard error, and a dash starts a range.
        if amount["open"] and not (is_grouped or column in self._money):
            return None
        if (amount["minus"] and not fraction) or len(whole + fraction) > _MOST_DIGITS:
            return None
        value = Decimal(f"0{whole}.{fraction}") * (-1 if signs and signs != ["+"] else 1)
        is_share = (amount["after"] or "").endswith("%")
        return Number(float(value / 100 if is_share else value), _format(amount, is_grouped, len(fraction)))

    def _reading(self, digits: str) -> re.Match[str] | None:
        readings = _readings(digits)
        if self._mark:
            return readings.get(self._mark)
        first = next(iter(readings.values()), None)
        return first if len({reading["fraction"] for reading in readings.values()}) == 1 else None


def _readings(digits: str) -> dict[str, re.Match[str]]:
    return {mark: match for mark, form in _FORMS.items() if (match := form.fullmatch(digits))}


def _currency(amount: re.Match[str]) -> str:
    return (amount["before"] or amount["after"] or "").strip(" %")


def _format(amount: re.Match[str], is_grouped: bool, decimals: int) -> str:
    digits = ("#,##0" if is_grouped else "0") + ("." + "0" * decimals) * bool(decimals)
    before, after = (
        "%" if "%" in unit else unit and f'"{unit}"'
        for unit in (amount["before"] or "", amount["after"] or "")
    )
    shown = before + digits + after
    return (
        f"{shown};({shown})" if amount["open"] else f"+{shown};-{shown}" if amount["sign"] == "+" else shown
    )
