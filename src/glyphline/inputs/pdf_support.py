"""What the rest of Glyphline may know of PDFs without importing pikepdf, which one platform lacks."""

from importlib.util import find_spec

from glyphline.core.errors import InputError


class PasswordError(InputError):
    """The password is missing or wrong."""


def check_pdf_support(name: str) -> None:
    if find_spec("pikepdf") is None:
        raise InputError(
            f"{name}: PDFs need the package pikepdf; on macOS 13 with Apple silicon, use Python 3.11 or 3.12"
        )
