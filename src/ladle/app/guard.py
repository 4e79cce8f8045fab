"""Lets in only requests that come from this app's own pages, or that have its token."""

import hmac
from collections.abc import MutableMapping
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ladle.locales import say

_REFUSAL = say(
    "Open the whole address that ladle app printed. It changes each time the app starts."
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        # Browsers share cookies between ports, so each port has its own.
        self._name = f"ladle-{port}"
        self._cookie = hmac.digest(token.encode(), b"cookie", "sha256").hex()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        host, origin = request.headers.get("host"), request.headers.get("origin")
        has_token = _is_same(request.query_params.get("token", ""), self._token)
        # A page on another port of this computer can make the browser send the cookie.
        is_own = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        has_cookie = is_own and _is_same(request.cookies.get(self._name, ""), self._cookie)
        is_here = host in self._hosts and origin in (None, f"http://{host}")

        async def send_with_headers(message: MutableMapping[str, Any]) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if has_token and is_here:
                    cookie = f"{self._name}={self._cookie}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        app = self._app
        if not (is_here and (has_token or has_cookie)):
            app = PlainTextResponse(f"{_REFUSAL}\n{_REFUSAL.text('zh')}\n", 403)
        elif not is_own:
            # The browser came from the file that opened it, and would send no cookie on a reload.
            app = HTMLResponse('<!doctype html><meta http-equiv="refresh" content="0; url=/">')
        await app(scope, receive, send_with_headers)


def _is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
