"""Lets in only requests that come from this app's own pages, or that have its token."""

import hmac
import re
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
_LOCAL_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::([0-9]{1,5}))?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        has_token = _is_same(request.query_params.get("token", ""), self._token)
        # A page on another port of this computer can make the browser send the cookie.
        is_own = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        # Browsers share cookies between ports, so each has its own. A tunnel can come from any.
        local = _LOCAL_HOST.fullmatch(host)
        name = f"ladle-{local[1] if local and local[1] else 80}"
        secret = hmac.digest(self._token.encode(), name.encode(), "sha256").hex()
        has_cookie = is_own and _is_same(request.cookies.get(name, ""), secret)
        is_here = local is not None and origin in (None, f"http://{host}")

        async def send_with_headers(message: MutableMapping[str, Any]) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if has_token and is_here:
                    cookie = f"{name}={secret}; Path=/; HttpOnly; SameSite=Strict"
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
