import http.client
import json
import os
import subprocess
import time
from urllib.parse import urlencode, urlsplit

import browsers
import pytest
import samples
from playwright.sync_api import expect


class Server:
    """`ladle app` in a process of its own, and a plain client for it."""

    def __init__(self, folder, *flags, browser=None, variables=None):
        """`browser` is a program for the app to open."""
        self.folder = folder
        command = samples.command("app", folder, *flags, *([] if browser else ["--no-browser"]))
        variables = os.environ | {"BROWSER": str(browser)} | (variables or {})
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables)
        self.address = self.process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")
        self.home = f"http://{parts.netloc}"

    def ask(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response, response.read().decode(errors="replace")

    def get(self, screen, **fields):
        return self.ask("GET", f"/{screen}?{urlencode(fields | {'token': self.token})}")

    def post(self, action, body=None, **fields):
        """The fields go in the address, where the app reads them too."""
        query = urlencode(fields | {"token": self.token}, doseq=True)
        return json.loads(self.ask("POST", f"/{action}?{query}", body)[1])

    def upload(self, files, action="bring", **fields):
        listing = json.dumps([[name, len(data)] for name, data in files]).encode()
        return self.post(action, b"".join([listing, b"\n", *(data for _, data in files)]), **fields)

    def bring(self, path):
        return self.upload([(path.name, path.read_bytes())])["next"].partition("project=")[2]

    def wait(self, project, until=lambda job: job["state"] not in ("running", "stopping")):
        deadline = time.monotonic() + 300
        while not until(job := json.loads(self.get("status", project=project)[1])):
            assert time.monotonic() < deadline, job
            time.sleep(0.03)
        return job

    def keep(self, project, field, value, **fields):
        return self.post("keep", project=project, field=field, value=value, **fields)

    def start(self, project, **form):
        for name, value in ({"k": 3} | form).items():
            assert self.keep(project, f"fitting.{name}", value) == {"next": None}
        return self.post("start", project=project)

    def fit(self, project, **form):
        assert self.start(project, **form) == {"next": None}
        assert self.wait(project)["state"] == "done"

    def apply(self, project, **place):
        assert self.post("apply-changes", project=project, **place) == {"next": None}
        assert self.wait(project)["state"] == "done"

    def names(self, project, **place):
        return json.loads(self.get("current-names", project=project, **place)[1])["names"]

    def choices(self, project):
        return json.loads((self.folder / project / ".ladle-app.json").read_text("utf-8"))

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=120)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("outer") / "projects")
    yield started
    started.close()


@pytest.fixture
def start_server():
    started = []
    yield lambda *given, **named: started.append(Server(*given, **named)) or started[-1]
    for each in started:
        each.close()


@pytest.fixture
def visit(browser):
    """Opens an app on a small laptop. Afterwards fails on any script's error or outside request."""
    contexts, faults = [], []
    expect.set_options(timeout=120_000)

    def open_app(server, locale="en-US"):
        context = browser.new_context(locale=locale, viewport={"width": 1280, "height": 640})
        contexts.append(context)
        context.set_default_timeout(120_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda line: "Security Policy" in line.text and faults.append(line.text)
        )
        own = (server.home, f"blob:{server.home}")
        context.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page = context.new_page()
        page.goto(server.address)
        page.uncheck("[name=begin]")  # most tests take the steps one by one
        return page

    yield open_app
    for context in contexts:
        context.close()
    expect.set_options(timeout=5000)
    assert not faults


@pytest.fixture(scope="module")
def firefox():
    with browsers.started_firefox() as fox:
        yield fox


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def new_tab(request, server):
    """Opens a screen in a new tab, in each browser."""
    if request.param == "chromium":
        context = request.getfixturevalue("visit")(server).context
        yield lambda address: browsers.ChromiumTab(context.new_page(), server.home, address)
        return
    fox = request.getfixturevalue("firefox")
    fox.get(server.address)
    first = fox.current_window_handle
    yield lambda address: browsers.FirefoxTab(fox, server.home, address)
    for handle in set(fox.window_handles) - {first}:
        fox.switch_to.window(handle)
        fox.close()
    fox.switch_to.window(first)
