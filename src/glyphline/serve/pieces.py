"""Uploads and answers are moved in pieces: one copy of 100 MB would hold up every other request."""

import io
from collections.abc import AsyncIterable, Iterator

PIECE_BYTES = 2**20


def pieces_of(content: bytes) -> Iterator[bytes]:
    return (content[start : start + PIECE_BYTES] for start in range(0, len(content), PIECE_BYTES))


async def joined(pieces: AsyncIterable[bytes]) -> bytes:
    content = io.BytesIO()
    async for piece in pieces:
        content.write(piece)
    return content.getvalue()  # This makes no copy.
