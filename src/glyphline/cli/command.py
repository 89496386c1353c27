"""What every command has in common: its arguments on Windows, and its end on a signal."""

import glob
import os
import sys
from typing import Any

from typer.core import TyperArgument, TyperCommand

from glyphline.cli.signals import cleaning_up_on_signals
from glyphline.inputs.folders import natural

_SHELL_EXPANDS = sys.platform != "win32"


class Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        if not _SHELL_EXPANDS:
            self._expand_paths(ctx.params)
        with cleaning_up_on_signals():
            return super().invoke(ctx)

    def _expand_paths(self, values: dict[str, Any]) -> None:
        """Typer's own expansion would rewrite passwords and patterns too."""
        for parameter in self.params:
            name = parameter.name or ""
            is_path = isinstance(parameter, TyperArgument) or parameter.type.name == "path" or name == "model"
            if is_path and isinstance(values.get(name), str):
                values[name] = os.path.expanduser(values[name])  # noqa: PTH111 (Path would respell it.)
            elif is_path and isinstance(values.get(name), tuple | list):
                values[name] = [match for given in values[name] for match in _matches(str(given))]


def _matches(given: str) -> list[str]:
    """Windows allows brackets in a name, so only `*` and `?` are wildcards. No match leaves it as it is."""
    given = os.path.expanduser(given)  # noqa: PTH111
    matches = glob.glob(given.replace("[", "[[]"), recursive=True)  # noqa: PTH207 (It may be absolute.)
    return sorted(matches, key=natural) or [given]
