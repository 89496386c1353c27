"""What a server is started with."""

from dataclasses import dataclass, field
from pathlib import Path

from glyphline.options import ReaderOptions


@dataclass(frozen=True)
class Limits:
    upload_megabytes: int = 100
    megapixels: int = 120  # Of a page.
    pages: int = 2000
    queue: int = 100  # Requests that are being received, waiting, read or answered.
    page_seconds: int = 60  # Also how long a client may stall.
    request_seconds: int = 900

    @property
    def upload_bytes(self) -> int:
        return self.upload_megabytes * 10**6

    @property
    def queue_bytes(self) -> int:
        return 10 * self.upload_bytes

    @property
    def answer_bytes(self) -> int:
        return 5 * self.upload_bytes


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    grpc_port: int
    token: str | None = field(repr=False)
    tls: tuple[Path, Path] | None  # The certificate chain and its key.
    data: Path
    workers: int
    reader: ReaderOptions
    limits: Limits
