"""From the frames of a recogniser to characters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glyphline.decoding.check_digits import iban, iso6346, luhn
    from glyphline.decoding.language_model import LanguageModel
    from glyphline.decoding.lexicon import Lexicon
    from glyphline.decoding.options import Decoding

__all__ = ["Decoding", "LanguageModel", "Lexicon", "iban", "iso6346", "luhn"]


def __getattr__(name: str) -> Any:
    """Greedy reading imports this package, and must not pay for the search."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    files = {"Decoding": "options", "LanguageModel": "language_model", "Lexicon": "lexicon"}
    return getattr(import_module(f"{__name__}.{files.get(name, 'check_digits')}"), name)
