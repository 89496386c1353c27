"""What one call knows about its text, and how it searches."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from glyphline.core.errors import DataError
from glyphline.decoding import check_digits
from glyphline.decoding.language_model import LanguageModel
from glyphline.decoding.lexicon import Lexicon
from glyphline.decoding.pattern import Pattern


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """For `Reader.read(..., decoding=)`. A legal reading meets all of the first four."""

    allow: str | None = None  # Characters, and ranges such as 0-9. Spaces are always allowed.
    lexicon: Lexicon | None = None
    pattern: str | Sequence[str] = ()  # Of several, any one.
    validator: Callable[[str], bool] | None = None
    tolerance: float = 5.0  # In nats: how much less likely than the free reading a legal one may be.
    language_model: LanguageModel | None = None
    language_weight: float = 0.3
    search: Literal["prefix", "beam"] = "prefix"
    beam_width: int = 10
    length_penalty: float = 0.0  # In nats a character.
    n_best: int = 1
    compiled_patterns: tuple[Pattern, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name, kind in (("lexicon", Lexicon), ("language_model", LanguageModel)):
            if not isinstance(getattr(self, name), kind | None):
                raise TypeError(f"{name} takes a {kind.__name__}, such as {kind.__name__}.load(path)")
        if not isinstance(self.allow, str | None):
            raise TypeError("allow takes a string of characters, such as '0-9.'")
        if not (self.validator is None or callable(self.validator)):
            raise TypeError("validator takes a function, such as glyphline.decoding.luhn")
        if isinstance(self.pattern, re.Pattern):
            raise TypeError("pattern takes the text of a regular expression, not a compiled one")
        if self.search not in ("prefix", "beam"):
            raise ValueError(f"search must be 'prefix' or 'beam', not {self.search!r}")
        least = {"tolerance": 0, "language_weight": 0, "length_penalty": -100, "beam_width": 1, "n_best": 1}
        for name, bound in least.items():
            if not (math.isfinite(value := getattr(self, name)) and value >= bound):
                raise ValueError(f"{name} must be a number of at least {bound}, not {value}")
        if self.allow is not None and not self.allow.strip():
            raise DataError("the list of allowed characters is empty")
        if self.allow and (shorthand := re.search(r"\\[dws]", self.allow)):
            raise DataError(
                f"the allowed characters are not a pattern: for {shorthand[0]}, write a range such as 0-9; "
                "for a backslash itself, put it last"
            )
        sources = (self.pattern,) if isinstance(self.pattern, str) else tuple(self.pattern)
        object.__setattr__(self, "pattern", sources)
        object.__setattr__(self, "compiled_patterns", tuple(map(Pattern, sources)))

    @property
    def is_constrained(self) -> bool:
        return bool(self.allow or self.lexicon or self.pattern or self.validator)

    @classmethod
    def of(cls, *, validator: str | None = None, **settings: Any) -> "Decoding | None":
        """From a command's or a request's settings, None where not given. With none, reading is greedy."""
        settings["validator"] = validator and getattr(check_digits, validator)
        given = {name: value for name, value in settings.items() if value not in (None, [], ())}
        return cls(**given) if given else None
