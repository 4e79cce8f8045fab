"""`ladle train` on many short texts and two local workers, with a cap on the client's memory.

The client is told of the cap, and is killed if it passes it. As in a container, pages that are
mapped from files don't count, since the system can take them back. For Linux.
"""

import sys
import tempfile
from pathlib import Path

import corpora
import pandas as pd
from common import Parser, seconds_and_peak, show

from ladle.sampling.cluster.connection import connect

WORDS_IN_TEXT = 10
CLIENT = """
import os, pathlib, sys, threading, time, psutil, ladle.cli, ladle.runtime.memory
cap, process = float(sys.argv.pop(1)) * 1e9, psutil.Process()
def room():
    memory = process.memory_info()
    return int(cap - memory.rss + memory.shared)
def watch():
    least = cap
    while (now := room()) > 0:
        if now < least:
            least = now
            pathlib.Path("peak").write_text(str(cap - least))
        time.sleep(0.02)
    os._exit(137)
ladle.runtime.memory.available_bytes = room
threading.Thread(target=watch, daemon=True).start()
ladle.cli.main()
"""


def main() -> None:
    options = Parser(__doc__, corpus=("20ng", "demo"), topics="100")
    options.add_argument("--documents", type=int, default=10**7)
    options.add_argument("--cap", type=float, default=7, help="in GB")
    given, found = options.given(), {}
    with tempfile.TemporaryDirectory() as name, connect("local", 2) as client:
        folder, texts = Path(name), corpora.texts(given.data, *given.corpus)
        corpora.write_passages(folder / "rows.csv", texts, given.documents, WORDS_IN_TEXT)
        for n_topics in given.topics:
            command = [sys.executable, "-c", CLIENT, given.cap, "train", "rows.csv", "-k", n_topics]
            command += ["--sweeps", 10, "--cluster", client.scheduler.address, "-o", n_topics]
            seconds, peak = seconds_and_peak(command, folder)
            files = sum(file.stat().st_size for file in (folder / str(n_topics)).iterdir())
            found[n_topics] = {
                "seconds": seconds,
                "peak GB": float((folder / "peak").read_text()) / 1e9,
                "with mapped files": peak / 1e9,
                "output GB": files / 1e9,
            }
    show(f"The client of {given.documents:,} documents, by topics", pd.DataFrame(found))


if __name__ == "__main__":
    main()
