"""Starting both servers, and stopping them without losing a request."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import ssl
from collections.abc import Callable
from functools import partial

import grpc
import uvicorn

from glyphline.core.errors import GlyphlineError
from glyphline.serve.access import is_loopback
from glyphline.serve.admission import Admission
from glyphline.serve.connections import HttpConnection, allow_idle_connections
from glyphline.serve.corrections import Corrections
from glyphline.serve.engine import Engine
from glyphline.serve.metrics import Metrics
from glyphline.serve.rest import rest_app
from glyphline.serve.rpc import RpcServer
from glyphline.serve.settings import Settings
from glyphline.workers.signals import ending_signals


class _HttpServer(uvicorn.Server):
    def capture_signals(self) -> contextlib.nullcontext[None]:  # type: ignore[override]
        """The signals stop gRPC too, so they are not left to uvicorn."""
        return contextlib.nullcontext()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        """asyncio takes `backlog` both for how many to accept at once and for how many may wait."""
        await super().startup(sockets)
        for listener in sockets or ():
            listener.listen(socket.SOMAXCONN)


async def serve(settings: Settings, tell: Callable[[str], None]) -> None:
    """Until a signal ends it."""
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It may quote a malformed upload.
    corrections = Corrections(settings.data)
    corrections.check()
    _check_tls(settings)
    metrics, admission = Metrics(), Admission(settings.limits)
    metrics.queued.set_function(lambda: admission.requests)
    most_idle = allow_idle_connections(settings)
    engine = Engine(settings, metrics)
    with _listener(settings) as listener, contextlib.closing(engine):
        host, port = listener.getsockname()[:2]
        address = f"[{host}]" if ":" in host else host
        rpc = RpcServer(engine, admission, metrics, settings.token, most_idle)
        grpc_port = _bind(rpc.server, f"{address}:{settings.grpc_port}", settings)
        await engine.start()
        app = rest_app(engine, admission, corrections, metrics, settings.token)
        http = _HttpServer(_config(app, settings, most_idle))
        stop = _stop_event()
        await rpc.start()
        gc.freeze()  # Else a full collection walks all that was imported, while every client waits.
        serving = asyncio.create_task(http.serve([listener]))
        serving.add_done_callback(lambda _: stop.set())
        tell(f"web page and REST on http{'s' * bool(settings.tls)}://{address}:{port}")
        tell(f"gRPC on {address}:{grpc_port}")
        tell(f"corrections are saved in {settings.data}")
        if not (is_loopback(host) or settings.tls):
            tell("the token and the pages cross the network unencrypted; add --tls-cert and --tls-key")
        await stop.wait()
        if admission.requests:
            tell(f"finishing {admission.requests} in the queue; signal again to stop at once")
        http.should_exit = True
        await asyncio.gather(serving, rpc.finish())


def _listener(settings: Settings) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
        if not (settings.token or is_loopback(str(address[0]))):
            raise GlyphlineError(
                f"{settings.host}: other machines could reach this address, so it needs a token; "
                "set GLYPHLINE_TOKEN, for example to the output of `openssl rand -hex 16`"
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "not a host name").partition(" (while")[0]
        raise GlyphlineError(f"cannot listen on {settings.host}, port {settings.port}: {cause}") from error
    # Connections inherit this. Without it, the body of an answer waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_tls(settings: Settings) -> None:
    if settings.tls:
        try:
            ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(*settings.tls, password="")
        except OSError as error:
            chain, key = settings.tls
            raise GlyphlineError(
                f"{chain} and {key}: not a PEM certificate and its unencrypted key"
            ) from error


def _bind(server: grpc.aio.Server, address: str, settings: Settings) -> int:
    try:
        if settings.tls is None:
            return int(server.add_insecure_port(address))
        chain, key = (path.read_bytes() for path in settings.tls)
        return int(server.add_secure_port(address, grpc.ssl_server_credentials([(key, chain)])))
    except RuntimeError as error:
        raise GlyphlineError(f"cannot listen on {address} for gRPC; choose another --grpc-port") from error


def _config(app: Callable[..., object], settings: Settings, most_idle: int) -> uvicorn.Config:
    chain, key = settings.tls or (None, None)
    return uvicorn.Config(
        app,
        # Unlike httptools, its h11 limits the size of the headers.
        http=partial(HttpConnection, most_idle=most_idle),  # type: ignore[arg-type]
        backlog=most_idle // 2,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,  # A query may hold a password or a correction.
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # Longer than most clients keep an idle connection.
        timeout_graceful_shutdown=settings.limits.request_seconds,
        ssl_certfile=chain,
        ssl_keyfile=key,
    )


def _stop_event() -> asyncio.Event:
    """Set by the first signal. The second ends the process, and the workers with it."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    signals = signal.SIGINT, *ending_signals()

    def on_signal(*_: object) -> None:
        for number in signals:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in signals:
        signal.signal(number, on_signal)  # On Windows, a loop takes no handlers of its own.
    return stop
