"""The gRPC service, with the standard health and reflection services."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc.aio import ServicerContext
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from glyphline.serve import messages
from glyphline.serve.access import check_token
from glyphline.serve.admission import Admission
from glyphline.serve.engine import Engine
from glyphline.serve.metrics import Metrics
from glyphline.serve.options import ReadRequest, Upload
from glyphline.serve.refusals import RETRY_SECONDS, Cause, Refusal

_SECONDS_TO_SEND = 5  # For the last answers, once all is read.
_MOST_ARRIVING = 8  # gRPC tells an upload's size only once it holds all of it.
_Method = Callable[[Upload, ServicerContext], Awaitable[bytes | None]]


class RpcServer:
    def __init__(
        self, engine: Engine, admission: Admission, metrics: Metrics, token: str | None, most_idle: int
    ) -> None:
        self._engine, self._admission, self._metrics = engine, admission, metrics
        self._arriving = asyncio.Semaphore(_MOST_ARRIVING)
        self._health = health.aio.HealthServicer()
        self.server = grpc.aio.server(
            interceptors=[_TokenCheck(token, metrics)] if token else [],
            options=[
                ("grpc.max_receive_message_length", min(admission.limits.upload_bytes, 2**31 - 1)),
                ("grpc.compression_enabled_algorithms_bitset", 1),  # None, so no message inflates.
                ("grpc.max_allowed_incoming_connections", most_idle + admission.limits.queue),
                ("grpc.max_connection_idle_ms", 1000 * admission.limits.page_seconds),
                ("grpc.keepalive_time_ms", 1000 * admission.limits.page_seconds),  # To notice a lost client.
                ("grpc.so_reuseport", 0),  # Else a second server would take half of the calls.
            ],
        )
        # On the wire one request is a stream of one. Taken as a stream, it is received only once admitted.
        methods = {
            "Read": grpc.stream_unary_rpc_method_handler(partial(self._call, self._read)),
            "ReadPages": grpc.stream_stream_rpc_method_handler(partial(self._call, self._read_pages)),
        }
        self.server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(messages.SERVICE, methods)]
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self.server)
        services = messages.SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME
        reflection.enable_server_reflection(services, self.server)

    async def start(self) -> None:
        await self._health.set(messages.SERVICE, health_pb2.HealthCheckResponse.SERVING)
        await self.server.start()

    async def finish(self) -> None:
        """Take no more calls, and let the reading ones end. A health watcher would never end by itself."""
        await self._health.enter_graceful_shutdown()
        stopping = asyncio.create_task(self.server.stop(self._admission.limits.request_seconds))
        while self._admission.requests:
            await asyncio.sleep(0.05)
        await self.server.stop(_SECONDS_TO_SEND)
        await stopping

    async def _read(self, upload: Upload, _: ServicerContext) -> bytes:
        if upload.options.format == "json":
            pages = await self._engine.read(upload, as_protobuf=True)
            response = messages.ReadResponse(pages=map(messages.Page.FromString, pages))
        else:
            response = messages.ReadResponse(output=(await self._engine.render(upload))._asdict())
        return bytes(response.SerializeToString())

    async def _read_pages(self, upload: Upload, context: ServicerContext) -> None:
        if upload.options.format != "json":
            raise Refusal(Cause.bad_option, "format: only Read takes one")
        async with aclosing(self._engine.stream(upload, as_protobuf=True)) as pages:
            async for page in pages:
                await context.write(page.content)

    async def _call(self, method: _Method, _: object, context: ServicerContext) -> bytes | None:
        """gRPC cancels the call's task when its client leaves or its deadline passes."""
        started, status = time.monotonic(), "CANCELLED"
        try:
            async with self._admission.place() as hold:
                async with self._arriving:
                    upload = _upload(await context.read(), hold)
                response = await method(upload, context)
            status = "OK"
            return response
        except Refusal as refusal:
            status = refusal.cause.grpc_code
            _set_status(refusal, context)
            return None
        finally:
            self._metrics.requests.labels("grpc", status).inc()
            self._metrics.seconds.labels("grpc").observe(time.monotonic() - started)


def _upload(message: object, hold: Callable[[int], None]) -> Upload:
    if not isinstance(message, bytes):
        raise Refusal(Cause.bad_request, "the call has no request")
    hold(len(message))
    try:
        request = messages.ReadRequest.FromString(message)
    except DecodeError:
        raise Refusal(Cause.bad_request, "the request is not a ReadRequest") from None
    given = {field.name: value for field, value in request.ListFields()}
    if not (content := given.pop("file", None)):
        raise Refusal(Cause.bad_request, "`file` is empty; it takes the content of an image or a PDF")
    return Upload(content, ReadRequest.of({**given, "pattern": list(request.pattern)}))


def _set_status(refusal: Refusal, context: ServicerContext) -> None:
    """`context.abort` would keep the upload alive until the garbage collector came by."""
    trailers = [("glyphline-error", refusal.cause.name)]
    if refusal.cause is Cause.busy:
        trailers.append(("grpc-retry-pushback-ms", str(1000 * RETRY_SECONDS)))
    context.set_trailing_metadata(tuple(trailers))
    context.set_code(grpc.StatusCode[refusal.cause.grpc_code])
    context.set_details(refusal.message[:500])  # Trailers hold 8 kB, and a character takes up to 12 bytes.


class _TokenCheck(grpc.aio.ServerInterceptor):
    """For all but the health service, whose probes can send no token."""

    def __init__(self, token: str, metrics: Metrics) -> None:
        self._token, self._metrics = token, metrics

    async def intercept_service(self, continuation: Callable[[Any], Awaitable[Any]], details: Any) -> Any:
        try:
            if not details.method.startswith(f"/{health.SERVICE_NAME}/"):
                check_token(self._token, dict(details.invocation_metadata).get("authorization", ""))
        except Refusal as refusal:
            self._metrics.requests.labels("grpc", refusal.cause.grpc_code).inc()
            return grpc.stream_stream_rpc_method_handler(partial(self._refuse, refusal))
        return await continuation(details)

    @staticmethod
    async def _refuse(refusal: Refusal, _: object, context: ServicerContext) -> None:
        _set_status(refusal, context)
