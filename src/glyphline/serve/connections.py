"""uvicorn limits neither how many connections wait without a request, nor for how long."""

import asyncio
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_IDLE_CONNECTIONS = 400  # With gRPC's and the queue's, under the usual limit of 1,024 open files.


class HttpConnection(H11Protocol):
    """The longest idle makes room, so that silent clients cannot lock others out."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle_since = time.monotonic()
        if len(self.connections) > MOST_IDLE_CONNECTIONS:
            idle = [each for each in self.connections if isinstance(each, HttpConnection) and each._is_idle]
            if len(idle) > MOST_IDLE_CONNECTIONS:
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
