"""What is wrong with a recipe, in the terms of its TOML."""

import difflib
from collections.abc import Iterator
from typing import get_args

from pydantic import ValidationError

from glyphline.core.errors import cause_of, first_problem
from glyphline.training.design import Section

Key = tuple[str, ...]
_LIKE_ENOUGH = 0.6


def explained(error: ValidationError, recipe: type[Section]) -> str:
    problem, keys = cause_of(error), list(_keys(recipe))
    key = tuple(part for part in problem["loc"] if isinstance(part, str))
    name = ".".join(key)
    match problem["type"]:
        case "extra_forbidden":
            return f"{first_problem(error)}; {_suggestion(key, keys)}"
        case "is_instance_of" | "sequence_str" if _within(key, keys):
            return f"{name}: there may be several, so begin each with [[{name}]]"
        case "is_instance_of" | "sequence_str":
            return f'{name}: give a list, such as {key[-1]} = ["one", "another"]'
        case "model_type":
            return f"{name} is a section, with the keys {_within(key, keys)}"
    return first_problem(error)


def _suggestion(unknown: Key, keys: list[Key]) -> str:
    """A right key under the wrong heading is as common as a slip within its own section."""

    def likeness(key: Key) -> float:
        return difflib.SequenceMatcher(None, unknown[-1].lower(), key[-1]).ratio()

    section = unknown[:-1]
    alike = [key for key in keys if likeness(key) >= (_LIKE_ENOUGH if key[:-1] == section else 0.8)]
    if best := max(alike, key=lambda key: (likeness(key), key[:-1] == section), default=None):
        return f"did you mean {'.'.join(best)}?"
    return f"the keys there are {_within(section, keys)}"


def _within(section: Key, keys: list[Key]) -> str:
    return ", ".join(key[-1] for key in keys if key[:-1] == section)


def _keys(section: type[Section]) -> Iterator[Key]:
    for name, field in section.model_fields.items():
        yield (name,)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from ((name, *key) for key in _keys(kind))
