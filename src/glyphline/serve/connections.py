"""uvicorn limits neither how many connections wait without a request, nor for how long."""

import asyncio
import sys
import time
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from glyphline.serve.settings import Settings

MOST_IDLE_CONNECTIONS = 400
_FEWEST_IDLE_CONNECTIONS = 8
_WANTED_FILES = 10_240  # The most that every macOS grants.
_OWN_FILES, _FILES_A_WORKER = 32, 4


def allow_idle_connections(settings: Settings) -> int:
    """How many each protocol may keep, once the limit on open files is raised. A macOS shell allows 256."""
    if sys.platform == "win32":
        return MOST_IDLE_CONNECTIONS

    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    files, most = (_WANTED_FILES if limit == resource.RLIM_INFINITY else limit for limit in limits)
    if files < min(most, _WANTED_FILES):
        files = min(most, _WANTED_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, limits[1]))
    spare = files - _OWN_FILES - _FILES_A_WORKER * settings.workers - settings.limits.queue
    # A quarter for each protocol, and half for those that are accepted before any can be closed.
    return max(_FEWEST_IDLE_CONNECTIONS, min(MOST_IDLE_CONNECTIONS, spare // 4))


class HttpConnection(H11Protocol):
    """The longest idle makes room, so that silent clients cannot lock others out."""

    def __init__(self, *arguments: Any, most_idle: int, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._most_idle = most_idle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle_since = time.monotonic()
        if len(self.connections) > self._most_idle:
            idle = [each for each in self.connections if isinstance(each, HttpConnection) and each._is_idle]
            if len(idle) > self._most_idle:
                oldest = min(idle, key=lambda each: each._idle_since)
                self.connections.discard(oldest)
                oldest.transport.abort()

    def on_response_complete(self) -> None:
        self._idle_since = time.monotonic()
        super().on_response_complete()

    def _unsupported_upgrade_warning(self) -> None:
        """Java's client offers HTTP/2 with every request. Declining it is not worth a line in the log."""

    @property
    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete or self.transport.is_closing()
