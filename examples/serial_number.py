"""Reads serial numbers with Luhn's check digit, such as SN-79927398713: python serial_number.py IMAGE..."""

import sys

from glyphline import Reader
from glyphline.decoding import Decoding, luhn

serial = Decoding(pattern=r"SN-\d{11}", validator=lambda text: luhn(text.removeprefix("SN-")))

for page in Reader().read_pages(sys.argv[1:], single_line=True, decoding=serial):
    if page.no_match:
        print(f"{page.source}\tno match; it looks like {' '.join(line.text for line in page.unmatched)!r}")
    else:
        print(f"{page.source}\t{page.text}")
