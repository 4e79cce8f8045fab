"""A connection that is cut off, a full disk, and damaged files."""

import json
import socket
import sys

import psutil
import pytest
from browsers import until
from playwright.sync_api import expect


def connected(server, method, address, length=0):
    connection = socket.create_connection(("127.0.0.1", server.port))
    head = f"{method} {address}&token={server.token} HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n"
    connection.sendall(f"{head}Content-Length: {length}\r\n\r\n".encode())
    return connection


def temporary_files(server):
    return [path for path in server.folder.glob(".ladle-scratch-*/**/*") if path.is_file()]


def test_an_upload_that_is_cut_off_leaves_nothing(server):
    listing = json.dumps([["cut.csv", 9_000_000]]).encode() + b"\n"
    with connected(server, "POST", "/bring?begin=1", len(listing) + 9_000_000) as connection:
        connection.sendall(listing + b"word " * 600_000)
        until(lambda: temporary_files(server))
    until(lambda: not temporary_files(server))
    assert not (server.folder / "cut").exists() and server.get("")[0].status == 200


def test_a_download_that_is_cut_off_leaves_nothing_and_can_be_repeated(server, table):
    server.fit(project := server.bring(table))
    address = f"/make?project={project}&what=report.html"
    with connected(server, "POST", address) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
    until(lambda: not temporary_files(server))
    assert server.ask("POST", f"{address}&token={server.token}")[1].strip().endswith("</html>")


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_full_disk_is_named_and_what_was_typed_is_saved_later(
    start_server, visit, table, tmp_path
):
    server = start_server(tmp_path / "projects")
    server.fit(project := server.bring(table))
    server.keep(project, "name", "Before", topics=1)
    page, process = visit(server), psutil.Process(server.process.pid)
    page.goto(f"{server.home}/topics?project={project}")
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (100, usual[1]))
    page.fill("#topic-name", "Typed")
    expect(page.locator("#problem")).to_contain_text(".ladle-app.json")
    assert "problem" in server.upload([("more.csv", table.read_bytes())])
    assert server.names(project)[1] == "Before"
    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    expect(page.locator("#problem")).to_have_count(0)
    assert server.names(project)[:2] == ["Typed", "Before"]
    assert [path.name for path in server.folder.glob("[!.]*")] == [project]


@pytest.mark.parametrize(
    "damaged", [".ladle-app.json", "codes.ladle-codes", "version-1/.ladle-task.json"]
)
def test_a_damaged_file_is_set_aside_and_the_names_are_still_there(damaged, server, table, new_tab):
    server.fit(project := server.bring(table))
    server.keep(project, "name", "Kept", topics=0)
    (path := server.folder / project / damaged).write_bytes(b'{"cut')
    tab = new_tab(f"/topics?project={project}")
    tab.shows(".problem", f"{path.name} is damaged")
    tab.click("#set-aside")
    tab.shows("#topic-name", "Kept")
    assert path.with_name(f"{path.name}.damaged-1").read_bytes() == b'{"cut'


def test_only_a_file_that_was_found_damaged_can_be_set_aside(server, table):
    record = server.folder / (project := server.bring(table)) / ".ladle-app.json"
    server.post("set-aside", project=project, file=record)
    assert not list(record.parent.glob("*.damaged-*"))
