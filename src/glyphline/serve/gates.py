"""What an HTTP request passes before its route: access, then a place in the queue."""

import asyncio
import time
from collections import deque
from functools import partial

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glyphline.serve import access
from glyphline.serve.admission import Admission
from glyphline.serve.metrics import Metrics
from glyphline.serve.pieces import PIECE_BYTES, pieces_of
from glyphline.serve.refusals import RETRY_SECONDS, Cause, Refusal

_CLIENT_LEFT = 499  # As nginx counts it.
_SAFETY_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}


def refusal_response(refusal: Refusal) -> JSONResponse:
    status = refusal.cause.status
    headers = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": str(RETRY_SECONDS)}}.get(status)
    return JSONResponse(refusal.as_object(), status, headers)


def _is_public(scope: Scope) -> bool:
    """The page must load in order to ask for the token. None of these holds anything of a user's."""
    path = scope["path"]
    is_listed = path in ("/", "/docs", "/openapi.json", "/healthz") or path.startswith(("/web/", "/swagger/"))
    return is_listed and scope["method"] in ("GET", "HEAD")


class AccessGate:
    """Also adds the headers that every answer has, and counts the answers."""

    def __init__(self, app: ASGIApp, token: str | None, metrics: Metrics) -> None:
        self._app, self._token, self._metrics = app, token, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.monotonic(), _CLIENT_LEFT

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_SAFETY_HEADERS)
            await send(message)

        try:
            self._check(scope)
            await self._app(scope, receive, send_with_headers)
        except Refusal as refusal:
            if status == _CLIENT_LEFT:  # Else it is too late, and the client sees the answer break off.
                await refusal_response(refusal)(scope, receive, send_with_headers)
        finally:
            if scope["path"].startswith("/v1/"):
                self._metrics.requests.labels("rest", status).inc()
                self._metrics.seconds.labels("rest").observe(time.monotonic() - started)

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if self._token is None:
            access.check_local_address(headers)
        if _is_public(scope):
            return
        if self._token is None:
            access.check_same_origin(headers)
        else:  # A browser lets no other site send this header, as nothing here allows it by CORS.
            access.check_token(self._token, headers.get("authorization", ""))


class QueueGate:
    """Takes an upload into memory within the limits, and cancels its route if the client leaves."""

    def __init__(self, app: ASGIApp, admission: Admission) -> None:
        self._app, self._admission = app, admission
        self._patience = admission.limits.page_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        send = partial(self._send_in_time, send)
        if scope["method"] not in ("POST", "PUT"):
            return await self._app(scope, receive, send)
        async with self._admission.place() as hold:
            hold(int(Headers(scope=scope).get("content-length", 0)))
            body: deque[Message] = deque()
            size = 0
            while not body or body[-1].get("more_body"):
                try:
                    async with asyncio.timeout(self._patience):
                        body.append(await receive())
                except TimeoutError:
                    raise self._stalled() from None
                if body[-1]["type"] == "http.disconnect":
                    return
                hold(size := size + len(body[-1].get("body", b"")))
            await self._attend(scope, body, receive, send)

    async def _attend(self, scope: Scope, body: deque[Message], receive: Receive, send: Send) -> None:
        async def replay() -> Message:
            await asyncio.sleep(0)  # Others get a turn while a large form is parsed.
            return body.popleft() if body else await asyncio.Future()

        route = asyncio.ensure_future(self._app(scope, replay, send))
        leaving = asyncio.ensure_future(receive())  # After the body, nothing else can come.
        try:
            await asyncio.wait([route, leaving], return_when=asyncio.FIRST_COMPLETED)
            if route.done():
                route.result()
        finally:
            route.cancel()
            leaving.cancel()

    async def _send_in_time(self, send: Send, message: Message) -> None:
        """Sent whole, a large answer would wait in a buffer, outside the queue and its time limits."""
        if len(body := message.get("body", b"")) > PIECE_BYTES:
            for piece in pieces_of(body):
                await self._send_in_time(send, {**message, "body": piece, "more_body": True})
                await asyncio.sleep(0)
            message = {**message, "body": b""}
        try:
            async with asyncio.timeout(self._patience):
                await send(message)
        except TimeoutError:
            raise self._stalled() from None

    def _stalled(self) -> Refusal:
        return Refusal(Cause.stalled, f"the client stalled for {self._patience} seconds")
