"""Who may use the app, and which files it may touch."""

import io
import json
import sys
import time
import zipfile
from pathlib import Path

import pandas as pd
import psutil
import pytest
import samples
from playwright.sync_api import expect

from ladle.app import routes, uploads


def files_around(server):
    return {path for path in server.folder.parent.rglob("*") if ".ladle-scratch" not in str(path)}


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for a browser is a shell script")
def test_the_token_is_not_on_the_browsers_command_line(start_server, browser, tmp_path):
    program, arguments = tmp_path / "browser", tmp_path / "arguments"
    program.write_text(
        f'#!/bin/sh\necho "$@" > {arguments}.new && mv {arguments}.new {arguments}\n'
    )
    program.chmod(0o700)
    server, deadline = start_server(tmp_path / "projects", browser=program), time.monotonic() + 60
    while not arguments.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    opened = arguments.read_text().strip()
    assert server.token not in opened
    assert Path(opened.removeprefix("file://")).stat().st_mode & 0o077 == 0
    page = browser.new_page()
    page.goto(opened)
    page.wait_for_url(f"{server.home}/")
    page.reload()
    expect(page.get_by_text("Try the demo")).to_be_visible()
    page.close()
    # A browser sends no strict cookie on reloading a page that it reached from the file.
    arrival = server.ask("GET", f"/?token={server.token}", None, {"Sec-Fetch-Site": "cross-site"})
    assert arrival[1].endswith('content="0; url=/">')


def test_every_address_needs_the_token(server):
    addresses = [("GET", name) for name in [*routes.PAGES, "activity", "nothing"]]
    addresses += [("POST", name) for name in routes.ACTIONS | routes.UPLOADS]
    wrong = {"Cookie": f"ladle-{server.port}={server.token}"}
    for method, name in addresses:
        for query, headers in (
            ("", {}),
            ("?token=", {}),
            (f"?token={server.token}%C3%A9", {}),
            ("", wrong),
        ):
            response, _ = server.ask(method, f"/{name}{query}", None, headers)
            assert (response.status, response.getheader("Set-Cookie")) == (403, None)


def test_the_cookie_serves_only_the_apps_own_pages(server):
    made = server.get("")[0].getheader("Set-Cookie")
    assert "HttpOnly" in made and "SameSite=Strict" in made and server.token not in made
    cookie = {"Cookie": made.partition(";")[0]}
    assert server.ask("GET", "/", None, cookie | {"Origin": server.home})[0].status == 200
    for other in (
        {"Host": f"example.org:{server.port}"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert server.ask("GET", "/", None, cookie | other)[0].status == 403
        assert server.ask("POST", f"/demo?token={server.token}", None, other)[0].status == 403
    assert server.ask("GET", "/", None, cookie | {"Sec-Fetch-Site": "same-site"})[0].status == 403


def test_a_tunnel_from_another_local_port_gets_in_with_the_token(server):
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    direct = server.get("")[0].getheader("Set-Cookie").partition(";")[0]
    assert server.ask("GET", "/", None, tunnel | {"Cookie": direct})[0].status == 403
    cookie = server.ask("GET", f"/?token={server.token}", None, tunnel)[0].getheader("Set-Cookie")
    assert (
        server.ask("GET", "/", None, tunnel | {"Cookie": cookie.partition(";")[0]})[0].status == 200
    )


@pytest.mark.parametrize(
    "name",
    ["../up.txt", "a/../../../../up.txt", "..\\..\\up.txt", "", ".", "a\0b", "x" * 300, "/up.txt"],
)
def test_a_files_name_cannot_lead_anywhere(name, server):
    before = files_around(server)
    name = str(server.folder.parent) + name if name.startswith("/") else name
    assert "can't be called" in server.upload([("a.txt", b"one"), (name, b"two")])["problem"]
    assert files_around(server) == before


def test_an_archives_names_cannot_lead_anywhere(server):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for row, text in enumerate(samples.texts(4)):
            archive.writestr(f"{'../' * (row + 2)}{row}.txt", text)
    before = files_around(server)
    server.upload([("packed.zip", packed.getvalue())])
    assert "../../0.txt" in server.get("texts", project="packed")[1]
    assert all(
        server.folder / "packed" in (path, *path.parents) for path in files_around(server) - before
    )


@pytest.mark.parametrize(
    ("listing", "rest", "said"),
    [
        ([["a.txt", uploads.MOST_BYTES + 1]], b"", "up to 2 GB"),
        ([[f"{n}.txt", 0] for n in range(uploads.MOST_FILES + 1)], b"", "100,000 files"),
        ([["a.txt", 10]], b"short", "did not arrive whole"),
        ([["a.txt", 2]], b"long", "did not arrive whole"),
        ([["a.txt", -1]], b"", "did not arrive whole"),
        ([["a.txt", 1], ["a.txt", 1]], b"ab", "Two of the files"),
        ([], b"", "no files"),
    ],
    ids=range(7),
)
def test_an_upload_is_kept_whole_or_not_at_all(listing, rest, said, server):
    before = files_around(server)
    assert said in server.post("bring", json.dumps(listing).encode() + b"\n" + rest)["problem"]
    assert files_around(server) == before


def test_an_upload_is_not_held_in_memory(server):
    process, piece, n_pieces = psutil.Process(server.process.pid), b"word " * 200_000, 200
    before, sizes = process.memory_info().rss, []

    def body():
        yield json.dumps([["large.txt", len(piece) * n_pieces]]).encode() + b"\n"
        for _ in range(n_pieces):
            sizes.append(process.memory_info().rss)
            yield piece

    assert server.post("bring", body())["next"]
    assert (server.folder / "large/input/large.txt").stat().st_size == 200_000_000
    assert max(sizes) - before < 50_000_000
    assert server.post("remove", project="large", what="project") == {"next": "/"}


def test_only_files_inside_the_folder_are_read_or_written(server, table):
    (secret := server.folder.parent / "secret.txt").write_text("hidden words " * 9)
    server.fit(project := server.bring(table))
    version = server.folder / project / "version-1"
    (version / "link.txt").symlink_to(secret)
    assert server.get("file", project=project, name="topics.csv")[0].status == 200
    for name in "../../../secret.txt", str(secret), "link.txt", "a\0", "x" * 300:
        response, page = server.get("file", project=project, name=name)
        assert response.status in (404, 422) and "hidden words" not in page
    for place in {"project": ".."}, {"project": project, "version": "../../.."}:
        assert server.get("file", **place, name="secret.txt")[0].status == 404
    assert "leads outside" in server.post("go-on", project=project)["problem"]

    other = server.bring(table)
    (server.folder / other / "input/link.txt").symlink_to(secret)
    assert "leads outside" in server.get("texts", project=other)[1]
    (version / "link.txt").unlink()
    record = json.loads((version / ".ladle-task.json").read_text())
    (version / ".ladle-task.json").write_text(json.dumps(record | {"source": str(secret)}))
    (version / "model.ladle").unlink()
    assert "leads outside" in server.post("go-on", project=project)["problem"]


def test_a_page_in_the_folder_cannot_use_the_app(server, visit, table):
    server.fit(project := server.bring(table))
    script = "document.write('ran')"
    (server.folder / project / "version-1/report.html").write_text(
        f"Still<script>{script}</script>"
    )
    page = visit(server).context.browser.new_page()  # whose refused request is no fault
    page.goto(server.address)
    page.goto(f"{server.home}/file?project={project}&name=report.html&show")
    page.reload()
    assert page.inner_text("body") == "Still"
    page.close()


def test_a_port_in_use_and_a_missing_extra_are_named(server, here, monkeypatch):
    assert "--port" in here(f"app new --no-browser --port {server.port}", 2).err
    monkeypatch.delitem(sys.modules, "ladle.app.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "'app' extra" in here("app new", 2).err


def test_a_report_shows_more_columns_only_if_they_are_ticked(server, visit, tmp_path):
    table = pd.DataFrame(
        {"text": samples.texts(), "email": [f"p{n}@example.org" for n in range(90)]}
    )
    table.to_csv(tmp_path / "survey.csv", index=False)
    server.fit(project := server.bring(tmp_path / "survey.csv"))
    assert "@example.org" not in (server.folder / project / "version-1/report.html").read_text(
        "utf-8"
    )
    page = visit(server)
    page.goto(f"{server.home}/take?project={project}")
    page.get_by_text("More columns in the report").click()
    button = page.locator("[value='report.html']")
    assert "@example.org" not in samples.downloaded(page, button).read_text("utf-8")
    page.get_by_label("email").check()
    assert "p7@example.org" in samples.downloaded(page, button).read_text("utf-8")
