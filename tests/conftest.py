import shutil
import signal
import sys
import warnings

import pytest
import samples
from hypothesis import settings
from playwright.sync_api import sync_playwright

import ladle
from ladle.cli import main
from ladle.errors import LadleWarning

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "server", "start_server"} & {*item.fixturenames}:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def signals_as_in_a_terminal():
    """A shell's background job ignores SIGINT, and nohup SIGHUP. Child processes inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def table(tmp_path):
    return samples.write_table(tmp_path / "texts.csv")


@pytest.fixture
def fitted(table):
    return ladle.LDA(3, max_iter=120, random_state=0).fit(ladle.Corpus.read(table))


@pytest.fixture
def here(tmp_path, table, monkeypatch, capsys):
    """Runs a command in this process, in a folder that holds texts.csv."""
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        monkeypatch.setattr(
            sys, "argv", ["ladle", *(line.split() if isinstance(line, str) else line)]
        )
        with pytest.raises(SystemExit) as stopped, warnings.catch_warnings():
            warnings.simplefilter("default", LadleWarning)  # the command prints these
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        return printed

    return call
