"""A stream for qpdf to save to. It writes and flushes in destructors, where an error aborts the process."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast


class _Sink(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.error: OSError | None = None

    def write(self, content: Any) -> int:
        if self.error is None:
            try:
                self._stream.write(content)
            except OSError as error:
                self.error = error
        return len(content)


@contextmanager
def errors_deferred(stream: BinaryIO) -> Iterator[BinaryIO]:
    """Yield a stand-in for `stream`. A full disk is raised when the block ends."""
    sink = _Sink(stream)
    yield cast(BinaryIO, sink)
    if sink.error:
        raise sink.error
    stream.flush()
