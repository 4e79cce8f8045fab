"""A client for the chat protocol of OpenAI, which most local servers speak too."""

import http.client
import ipaddress
import json
import numbers
import os
import re
import urllib.error
import urllib.request
from collections.abc import Mapping
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from ladle.errors import LadleError
from ladle.locales import Message, message_of, say
from ladle.outline.question import (
    LONGEST_DESCRIPTION,
    LONGEST_NAME,
    MOST_REPLY_BYTES,
    Replies,
    objects_in,
    plain,
)
from ladle.runtime.progress import activity, advance

KEY = "LADLE_API_KEY"  # not another program's variable, whose key would go to the wrong server
TIMEOUT = 120.0  # seconds for one reply
_MOST_LATE = 3  # replies in a row, after which no more are asked for
_MOST_TOKENS = 4000  # of a reply, with its thoughts; it stops a model that repeats itself
_FIELDS = {
    "name": {"type": "string", "maxLength": LONGEST_NAME + 1},  # so that a cut one is refused
    "description": {"type": "string", "maxLength": LONGEST_DESCRIPTION + 1},
}
_SCHEMA = {
    "type": "object",
    "properties": _FIELDS,
    "required": list(_FIELDS),
    "additionalProperties": False,
}
_FORMAT = {"type": "json_schema", "json_schema": {"name": "naming", "schema": _SCHEMA}}


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Texts and the key go only to the address that the user saw."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Server:
    """Making one checks the arguments, and sends nothing."""

    def __init__(self, address: Any, model: Any, timeout: Any = TIMEOUT) -> None:
        self.address, self.is_local = _endpoint(address)
        if not isinstance(model, str) or not model.strip():
            raise LadleError("Give {option[model]}: the name that the server has for its model.")
        if not isinstance(timeout, numbers.Real) or not 0 < float(timeout) <= 3600:
            raise LadleError("{option[timeout]} must be above 0 and at most 3,600 seconds.")
        self.model, self._timeout = model.strip(), float(timeout)
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise LadleError("{key} holds a character that no key has.", key=KEY)
        if self._key and not self.is_local and self.address.startswith("http:"):
            raise LadleError("The key in {key} would travel unencrypted. Use https.", key=KEY)
        proxies = urllib.request.ProxyHandler({} if self.is_local else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)
        self._options: dict[str, Any] = {"response_format": _FORMAT, "max_tokens": _MOST_TOKENS}

    def replies(self, questions: Mapping[str, str]) -> Replies:
        """Ask each question by itself. Once any was answered, a failure loses none."""
        found: dict[str, Mapping[str, Any] | Message] = {}
        n_late = 0
        with activity("Asking for names", "names", len(questions)):
            for id, question in questions.items():
                try:
                    objects = objects_in(self._content(question))
                    found[id], n_late = objects[0] if objects else say("the reply is malformed."), 0
                except TimeoutError:
                    found[id], n_late = say("the reply was late."), n_late + 1
                except LadleError as error:
                    if not found:
                        raise
                    return dict.fromkeys(questions, message_of(error)) | found
                if n_late == _MOST_LATE:
                    break
                advance(1, "names")
        return dict.fromkeys(questions, say("the server was too slow to be asked.")) | found

    def _content(self, question: str) -> str:
        try:
            data = self._posted(question)
        except urllib.error.HTTPError as error:
            error.close()
            if error.code in (400, 422) and self._options:  # not every server takes them
                self._options = {}
                return self._content(question)
            cures = {
                401: say("Set the environment variable {key} to your key.", key=KEY),
                404: say("Check the address, and the model's name."),
            }
            raise LadleError(
                "{address} answered with the status {status}. {cure}",
                address=self.address,
                status=error.code,
                cure=cures.get(error.code, say("Its own log may say why.")),
            ) from None
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, TimeoutError):
                raise
            raise LadleError(
                "{address} can't be reached. Is the server running? ({cause})",
                address=self.address,
                cause=plain(str(getattr(error, "reason", type(error).__name__)))[:200],
            ) from None
        try:
            content = json.loads(data)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        return content if isinstance(content, str) else ""

    def _posted(self, question: str) -> bytes:
        body = {"model": self.model, "messages": [{"role": "user", "content": question}]}
        headers = {"Content-Type": "application/json", "User-Agent": "Ladle"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        options = self._options and self._options | {"temperature": 0}
        request = urllib.request.Request(self.address, json.dumps(body | options).encode(), headers)
        data, deadline = b"", monotonic() + self._timeout
        with self._opener.open(request, timeout=self._timeout) as response:
            while len(data) < MOST_REPLY_BYTES and (part := response.read1(1 << 16)):
                if monotonic() > deadline:
                    raise TimeoutError
                data += part
        return data


def _endpoint(given: Any) -> tuple[str, bool]:
    """Return the address that is posted to, and whether it is on this machine."""
    try:
        parts = urlsplit(given.strip() if "://" in given else f"http://{given.strip()}")
        is_valid = bool(
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and not ("@" in parts.netloc or parts.query or parts.fragment)
            and re.fullmatch("[!-~]+", given.strip())
        )
    except (ValueError, TypeError, AttributeError):
        is_valid = False
    if not is_valid:
        raise LadleError(
            "{option[server]} must be an address such as http://localhost:11434/v1, with no key "
            "in it. A key goes in the environment variable {key}.",
            key=KEY,
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    try:
        is_local = ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        is_local = parts.hostname == "localhost"
    return f"{parts.scheme}://{parts.netloc}{path}/chat/completions", is_local
