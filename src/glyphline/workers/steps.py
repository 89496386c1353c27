"""What runs inside a worker: an object whose methods the parent calls by name."""

from typing import Any

from glyphline.core.errors import GlyphlineError, describe


class Steps:
    def run(self, step: str, arguments: tuple[Any, ...]) -> Any:
        """The method's result or its failure, which thus arrives alike from any kind of worker."""
        try:
            return getattr(self, step)(*arguments)
        except Exception as error:
            return GlyphlineError(cause_in_one_line(error)) if step == "start" else self.failure(error)

    def start(self) -> None:
        """Called first."""

    def answer(self) -> None:
        """Shows that the worker is alive."""

    def failure(self, error: Exception) -> Any:
        """What the parent gets in place of the result of a step that raised."""
        raise NotImplementedError


def cause_in_one_line(error: Exception) -> str:
    return str(error) if isinstance(error, GlyphlineError) else describe(error)
