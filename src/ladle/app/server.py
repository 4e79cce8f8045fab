"""Starts the app, and ends it without losing work."""

import os
import secrets
import shutil
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import uvicorn

from ladle.app import notices
from ladle.app.guard import Guard
from ladle.app.routes import Routes
from ladle.app.runner import Runner
from ladle.errors import LadleError, whole_number
from ladle.locales import option
from ladle.storage.atomic import writable

_SCRATCH = ".ladle-scratch-"


def serve(folder: Path, port: int, opens_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve the app until it is interrupted. With port 0, any free one is taken."""
    root = folder.expanduser().resolve()
    with _listening(port) as listener, writable(root):
        runner = Runner()  # before the temporary folder moves, since a socket's path must be short
        with _scratch_in(root) as scratch, closing(runner):
            notices.route_warnings()
            token, port = secrets.token_urlsafe(32), listener.getsockname()[1]
            config = uvicorn.Config(
                Guard(Routes(root, runner).application(), token),
                lifespan="off",
                ws="none",
                proxy_headers=False,
                log_level="error",
                timeout_graceful_shutdown=3,
            )
            announce(address := f"http://127.0.0.1:{port}/?token={token}")
            if opens_browser:
                page = _private_page(scratch, address).as_uri()
                threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
            uvicorn.Server(config).run([listener])


def _private_page(folder: Path, address: str) -> Path:
    """Return a file that only this user can read, and that leads the browser on to the address.

    The address holds the token, and other users of the machine can read a browser's command line.
    """
    with tempfile.NamedTemporaryFile("w", suffix=".html", dir=folder, delete=False) as file:
        file.write(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">'
            f'<title>Ladle</title><a href="{address}">Ladle</a>'
        )
    return Path(file.name)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            ("127.0.0.1", whole_number(port, option("--port"), 0, 65535))
        )
    except OSError as error:
        raise LadleError(
            "Port {port} can't be used: {strerror}. Leave --port out, and Ladle takes a free one.",
            port=port,
            strerror=os.strerror(error.errno or 0),
        ) from None
    # Without this, each small answer waits 40 ms for the browser's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _scratch_in(root: Path) -> Iterator[Path]:
    """Move the temporary folder into the app's own, so that uploads stay there too."""
    for left in root.glob(f"{_SCRATCH}*"):
        owner = left.name.removeprefix(_SCRATCH).partition("-")[0]
        if owner.isdecimal() and len(owner) < 10 and not psutil.pid_exists(int(owner)):
            shutil.rmtree(left, ignore_errors=True)
    prefix = f"{_SCRATCH}{os.getpid()}-"
    with tempfile.TemporaryDirectory(
        prefix=prefix, dir=root, ignore_cleanup_errors=True
    ) as scratch:
        tempfile.tempdir = os.environ["TMPDIR"] = scratch
        yield Path(scratch)
