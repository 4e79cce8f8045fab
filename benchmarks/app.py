"""How long the app takes to answer, in Chromium, from a click until the screen shows its result."""

import csv
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, show
from playwright.sync_api import sync_playwright

import ladle
from ladle.text.encoder import encoder_for

N_DOCUMENTS, N_TOPICS, N_RUNS = 20_000, 20, 5
N_ANSWERS, SHORT = 2000, ("small/banking", "small/tnews")
# Both times are taken in the page, so that the driver's own delays don't count.
START = "addEventListener('click', () => { sessionStorage.clicked = Date.now(); }, true)"
WATCH = """
const shown = () => requestAnimationFrame(() => setTimeout(() => {
  if (document.querySelector('main').ariaBusy === 'true') return shown();
  sessionStorage.took = Date.now() - sessionStorage.clicked;
}));
addEventListener('pageshow', shown);
addEventListener('click', () => setTimeout(shown));
"""


def write_table(texts: list[str], path: Path) -> None:
    """A small corpus is cut into even pieces. Groups and years are drawn at random."""
    if (n_pieces := round(N_DOCUMENTS / len(texts))) > 1:
        ends = [np.linspace(0, len(text), n_pieces + 1).astype(int) for text in texts]
        texts = [
            t[e[n] : e[n + 1]] for t, e in zip(texts, ends, strict=True) for n in range(n_pieces)
        ]
    random = np.random.default_rng(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["group", "year", "text"])
        for text in islice(cycle(texts), N_DOCUMENTS):
            writer.writerow([random.choice(list("abcde")), random.integers(2000, 2020), text])


@contextmanager
def opened(folder: Path) -> Iterator[Any]:
    command = [sys.executable, "-m", "ladle", "app", str(folder), "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as driver,
    ):
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720}, locale="en-US")
            page.set_default_timeout(600_000)
            page.add_init_script(f"{START};{WATCH}")
            page.goto(server.stdout.readline())
            yield page
        finally:
            server.terminate()


def measured(table: Path, folder: Path) -> dict[str, list[int]]:
    times: dict[str, list[int]] = defaultdict(list)

    def click(name: str, selector: str) -> None:
        page.evaluate("delete sessionStorage.took")
        page.locator(selector).first.click()
        page.wait_for_timeout(150)
        page.wait_for_load_state()
        page.locator("main:not([aria-busy=true])").wait_for()
        page.wait_for_timeout(300)
        times[name].append(int(page.evaluate("sessionStorage.took")))

    with opened(folder) as page:
        page.uncheck("[name=begin]")
        page.set_input_files("#files", table)
        page.wait_for_url("**/texts?*")
        for run in range(N_RUNS):
            click("Open the words", "nav a[href^='/words']")
            words = page.locator("#frequent .chip").evaluate_all(
                "(all) => all.map((one) => one.value)"
            )
            click("Next text", "#next-text")
            click("Words: strike one out", "#frequent .chip:not(.pressed)")
            page.mouse.move(0, 0)
            page.evaluate("document.querySelectorAll('details').forEach((d) => { d.open = true; })")
            page.fill("[name=synonyms]", words[10])
            page.fill("[name=stand_in]", words[11])
            click("Words: add a synonym", "[name=stand_in] + button")
            pair = page.locator(".after span").all_text_contents()[2 * run : 2 * run + 2]
            terms = {"two words of a text": " ".join(pair), "a frequent word": words[1 + run]}
            for name, term in terms.items():
                page.fill("[name=terms]", term if term.isascii() else term.replace(" ", ""))
                click(f"Words: add as a term {name}", "[name=terms] + button")
            if page.locator("[name=pos]:visible").count():
                click("Words: parts of speech", "[name=pos]")
            click("Open the texts", "nav a[href^='/texts']")
        click("Open the fit", "nav a[href^='/fit']")
        page.click("#choosing summary")
        page.fill("#k", str(N_TOPICS))
        page.click("#start")
        page.wait_for_url("**/topics?*")
        for run in range(N_RUNS):
            click("Choose a topic", f"#topic-table a[href='#topic-{run + 1}']")
            click("More documents", "#more-top")
            click("Drop a word", "#droppable .chip:not(.pressed)")
            click("Discard the changes", "[name=discard]")
            click("Open the groups", "nav a[href^='/groups']")
            click("Open the time", ".tabs a[href^='/time']")
            click("Open take away", "nav a[href^='/take']")
            click("Open the topics", "nav a[href^='/topics']")
        page.fill("#topic-name", "A name")
        page.click("[name=split]")
        page.click("#apply")
        page.wait_for_url("**version-2*")
        for _ in range(N_RUNS):
            click("Compare versions", "a[href^='/compare']")
            click("Open the topics", "nav a[href^='/topics']")
        click("Open take away", "nav a[href^='/take']")
        for what in "xlsx", "docx":
            click(f"Write the .{what} file", f"[value='topics.{what}']")
    with opened(folder) as page:
        click("Open a project, after a restart", ".rows a")
    return times


def first_answer(texts: list[str], scratch: Path) -> dict[str, float]:
    """Seconds from a drop until themes and quotes are shown."""
    encoder_for("auto")  # downloads it, since the app would stop and ask
    pd.DataFrame({"answer": texts}).to_csv(table := scratch / "answers.csv", index=False)
    seconds = []
    for run in range(3):
        with opened(folder := scratch / str(run)) as page:
            began = time.perf_counter()
            page.set_input_files("#files", table)
            page.locator(".theme").first.wait_for()
            page.locator("#quotes > *").first.wait_for()
            seconds.append(time.perf_counter() - began)
        assert ladle.load(folder / "answers/version-1/model.ladle").model_.sources.encoder
    return {"texts": len(texts), "median": np.median(seconds), "most": max(seconds)}


def main() -> None:
    given = Parser(__doc__, corpora=("20ng,sogou", "demo")).given()
    tables, firsts = {}, {}
    for name in SHORT if given.data else ():
        with tempfile.TemporaryDirectory() as scratch:
            firsts[name] = first_answer(corpora.texts(given.data, name)[:N_ANSWERS], Path(scratch))
    if firsts:
        show("Seconds from a drop to the first answer, with no click", pd.DataFrame(firsts).T, 1)
    for name in given.corpora:
        with tempfile.TemporaryDirectory() as scratch:
            write_table(corpora.texts(given.data, name), table := Path(scratch, "texts.csv"))
            times = measured(table, Path(scratch, "projects"))
        rows = {
            what: {"median": np.median(each), "most": max(each)} for what, each in times.items()
        }
        tables[name] = pd.DataFrame(rows).T
    show(f"Milliseconds, with {N_DOCUMENTS:,} documents", pd.concat(tables, axis=1), 0)


if __name__ == "__main__":
    main()
