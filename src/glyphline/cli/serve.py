"""`glyphline serve`."""

import math
import os
import re
from pathlib import Path
from typing import Annotated

import typer

from glyphline.cli import options
from glyphline.cli.messages import needs_extra
from glyphline.core.messages import complain
from glyphline.inputs.limits import MAX_PAGE_PIXELS, MAX_PAGES
from glyphline.models.devices import Device
from glyphline.models.store import find_model
from glyphline.options import ReaderOptions
from glyphline.serve.settings import Limits, Settings
from glyphline.workers.threads import allowed_cores

_MOST_DEFAULT_WORKERS = 8


def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65534, help="For the web page and REST; 0 picks one.")
    ] = 8000,
    grpc_port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: the next port.")] = None,
    token: Annotated[
        str | None, typer.Option(envvar="GLYPHLINE_TOKEN", show_envvar=True, help="What clients must send.")
    ] = None,
    tls_cert: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="In PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="In PEM.")] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="For corrections. Default: ~/.local/share/glyphline/corrections."
        ),
    ] = None,
    model: options.Model = "default",
    ensemble: options.Ensemble = None,
    device: options.Device = Device.cpu,
    threads: options.Threads = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Processes that share the threads. Default: up to 8.")
    ] = None,
    max_upload: Annotated[int, typer.Option(min=1, max=2000, metavar="MB")] = Limits.upload_megabytes,
    max_megapixels: Annotated[
        int, typer.Option(min=1, max=MAX_PAGE_PIXELS // 10**6, help="Of a page.")
    ] = Limits.megapixels,
    max_pages: Annotated[int, typer.Option(min=1, max=MAX_PAGES, help="Read by a request.")] = Limits.pages,
    queue: Annotated[int, typer.Option(min=1, help="Requests at once; more are refused.")] = Limits.queue,
    page_timeout: Annotated[int, typer.Option(min=1, max=10**6, metavar="SECONDS")] = Limits.page_seconds,
    request_timeout: Annotated[
        int, typer.Option(min=1, max=10**6, metavar="SECONDS")
    ] = Limits.request_seconds,
) -> None:
    """Serve REST, gRPC, and a web page to read and correct."""
    import asyncio

    if token is not None and not re.fullmatch("[!-~]{16,}", token):
        raise typer.BadParameter("use at least 16 ASCII characters, and no spaces", param_hint="the token")
    if (tls_cert is None) != (tls_key is None):
        raise typer.BadParameter("give both or neither", param_hint="--tls-cert and --tls-key")
    with needs_extra("serve"):
        from glyphline.serve import server
    for name in (model, *(ensemble or ())):
        find_model(name)  # Any download happens once, not in each worker.
    threads = threads or allowed_cores()
    workers = workers or min(threads, _MOST_DEFAULT_WORKERS)
    settings = Settings(
        host=host,
        port=port,
        grpc_port=(port and port + 1) if grpc_port is None else grpc_port,
        token=token,
        tls=(tls_cert, tls_key) if tls_cert and tls_key else None,
        data=(data or _default_data()).expanduser().absolute(),
        workers=workers,
        reader=ReaderOptions(model, math.ceil(threads / workers), device, tuple(ensemble or ())),
        limits=Limits(max_upload, max_megapixels, max_pages, queue, page_timeout, request_timeout),
    )
    asyncio.run(server.serve(settings, complain))


def _default_data() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "glyphline", "corrections")
