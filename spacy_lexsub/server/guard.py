"""What a request must pass before any route sees it."""

import json
import logging
import re
import traceback
from collections.abc import Collection, Mapping

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .schemas import LARGEST_BODY

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(
    r"(?:\[(?P<six>[\da-f:.]+)\]|(?P<four>\d+(?:\.\d+){3})|(?P<name>[\w.-]+))(?::\d+)?"
)
_TOO_LARGE = f"The body is over {LARGEST_BODY:,} bytes. Send less of the text."

logger = logging.getLogger(__name__)


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    # In ASCII, as the detail may quote half of a surrogate pair.
    return Response(json.dumps({"detail": detail}), status, headers, "application/json")


class Guard:
    """Any page in a browser can send to loopback, directly or by pointing its own name there."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app, self._origins = app, origins
        self._hosts = {*_LOOPBACK, *(host.lower() for host in hosts)}
        self._any_address = not self._hosts.isdisjoint(("0.0.0.0", "::"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(scope["method"], Headers(scope=scope)):
            return await refusal(scope, receive, send)
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > LARGEST_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        try:
            await self._app(scope, receive_within_limit, send)
        except Exception as error:
            # An error's own message may quote the user's text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("A request failed with %s:\n%s", type(error).__name__, frames)
            await problem(500, "The server failed. Its log says where.")(scope, receive, send)

    def _refusal(self, method: str, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host):
            advice = "Use localhost, or start the server with --allow-host."
            return problem(400, f"The Host header {host[:100]!r} is not allowed. {advice}")
        own = (f"http://{host}", f"https://{host}")
        if origin is not None and origin not in (*own, *self._origins) and "*" not in self._origins:
            advice = "Start the server with --allow-origin."
            return problem(403, f"The origin {origin[:100]!r} is not allowed. {advice}")
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return problem(413, _TOO_LARGE)
        kind = headers.get("content-type", "").partition(";")[0].strip().lower()
        if method == "POST" and kind != "application/json":
            return problem(415, "Send JSON, with the header Content-Type: application/json.")
        return None

    def _is_ours(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        address = match["six"] or match["four"]
        # Only a name can be pointed somewhere else.
        return (address or match["name"]) in self._hosts or bool(address and self._any_address)
