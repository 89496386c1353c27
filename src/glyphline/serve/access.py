"""Who may use the server."""

import hmac
import ipaddress
import re
from collections.abc import Mapping

from glyphline.serve.refusals import Cause, Refusal

_HOST = re.compile(r"(?:\[(?P<ipv6>[^]]+)]|(?P<name>[^:]+))(:\d+)?")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_token(token: str, authorization: str) -> None:
    scheme, _, given = authorization.partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
        raise Refusal(Cause.unauthorized, "send the server's token as `Authorization: Bearer TOKEN`")


def check_local_address(headers: Mapping[str, str]) -> None:
    """Without a token. A site can point its own name at this machine, but cannot hide the name."""
    host = _HOST.fullmatch(headers.get("host", ""))
    if not host or not is_loopback(host["ipv6"] or host["name"]):
        raise Refusal(Cause.forbidden, "without a token, the server answers only to localhost")
    if "forwarded" in headers or "x-forwarded-for" in headers:
        raise Refusal(Cause.forbidden, "behind a proxy, the server needs a token")


def check_same_origin(headers: Mapping[str, str]) -> None:
    """Without a token. Browsers say whose page sent a request; other clients send neither header."""
    origin = headers.get("origin")
    is_foreign = origin is not None and origin.partition("://")[2] != headers["host"]
    if is_foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise Refusal(Cause.forbidden, "pages of other sites may not use this server")
