"""Prints the dates and amounts of an invoice, each with the words beside it: python invoice.py IMAGE"""

import sys

from glyphline import Reader
from glyphline.decoding import Decoding

FIELDS = {
    "date": Decoding(pattern=r"(0[1-9]|[12]\d|3[01])/(0[1-9]|1[0-2])/20\d\d"),
    "amount": Decoding(pattern=r"-?(\d{1,3}(,\d{3})+|\d+)\.\d\d"),
}

reader = Reader()
for kind, decoding in FIELDS.items():
    for page in reader.read(sys.argv[1], decoding=decoding).pages:
        if page.no_match:
            print(f"{kind}\tno match")
        for value in page.lines:
            label = " ".join(line.text for line in page.unmatched if line.row == value.row)
            print(f"{kind}\t{value.text}\t{label}")
