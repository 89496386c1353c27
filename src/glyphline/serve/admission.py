"""The bounded queue that REST and gRPC share."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from glyphline.serve.refusals import Cause, Refusal
from glyphline.serve.settings import Limits


class Admission:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.requests = 0
        self._bytes = 0

    @asynccontextmanager
    async def place(self) -> AsyncIterator[Callable[[int], None]]:
        """Around a whole request, from before its upload. Yields a function to declare that upload's size."""
        limits, held = self.limits, 0

        def hold(size: int) -> None:
            nonlocal held
            if size > limits.upload_bytes:
                raise Refusal(
                    Cause.too_large, f"the upload is over the limit of {limits.upload_megabytes} MB"
                )
            if size > held:
                if self._bytes + size - held > limits.queue_bytes:
                    raise Refusal(Cause.busy, "the queue has no room for this upload; try again shortly")
                self._bytes, held = self._bytes + size - held, size

        if self.requests >= limits.queue:
            raise Refusal(Cause.busy, "the queue is full; try again shortly")
        self.requests += 1
        try:
            async with asyncio.timeout(limits.request_seconds):
                yield hold
        except TimeoutError:
            message = f"the request took over the limit of {limits.request_seconds} seconds"
            raise Refusal(Cause.timeout, message) from None
        finally:
            self.requests -= 1
            self._bytes -= held
