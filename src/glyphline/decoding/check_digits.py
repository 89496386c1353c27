"""Validators for numbers with check digits. Each ignores spaces and hyphens."""

import re

# A is 10, and the multiples of 11 are skipped.
_CONTAINER_VALUES = "0123456789A_BCDEFGHIJK_LMNOPQRSTU_VWXYZ"


def luhn(text: str) -> bool:
    """Payment cards, IMEIs and many serial numbers."""
    number = _compact(text)
    if not re.fullmatch("[0-9]{2,}", number):
        return False
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number)))
    return sum(value // 10 + value % 10 for value in weighted) % 10 == 0


def iban(text: str) -> bool:
    """The general form and the two check digits, but not each country's own length."""
    number = _compact(text)
    if not re.fullmatch("[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}", number):
        return False
    return int("".join(str(int(char, 36)) for char in number[4:] + number[:4])) % 97 == 1


def iso6346(text: str) -> bool:
    """Freight containers, such as CSQU 305438 3."""
    number = _compact(text)
    if not re.fullmatch("[A-Z]{3}[UJZ][0-9]{7}", number):
        return False
    total = sum(_CONTAINER_VALUES.index(char) << place for place, char in enumerate(number[:10]))
    return total % 11 % 10 == int(number[10])


def _compact(text: str) -> str:
    return text.replace(" ", "").replace("-", "")
