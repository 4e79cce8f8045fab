"""Each tool's topics, scored on held-out documents, and its time to reach one perplexity."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Parser, in_fresh_process, logged, show
from corpora import held_out
from peers import first_part, fitter


def measure(given: Any, seed: int, corpus: str, tool: str, sweeps: int) -> dict[str, Any]:
    """No sweeps are the tool's own number."""
    split, fit = held_out(given.data, corpus), fitter(tool)
    if tool != "mallet":  # which warms up inside its JVM
        fit(first_part(split.train, 10_000), given.topics, given.threads, seed, 2)
    fitted = fit(split.train, given.topics, given.threads, seed, sweeps or None)
    scores = split.score(fitted.topic_word, fitted.alpha)
    return {"corpus": corpus, "tool": tool, "sweeps": sweeps, "seconds": fitted.seconds, **scores}


def curves(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Of one corpus: each tool's runs with a given number of sweeps, shortest first."""
    runs = table.reset_index().query("sweeps > 0").sort_values("sweeps")
    return dict(list(runs.groupby("tool", sort=False)))


def race(table: pd.DataFrame) -> pd.DataFrame:
    """Seconds to each tool's lowest perplexity, between runs on a logarithmic scale of time.

    Missing where a tool never reaches it. Where its shortest run does, that run's time.
    """
    found = {
        f"{runs['perplexity'].min():.0f}, {leader}'s": {
            tool: np.exp(
                np.interp(
                    -runs["perplexity"].min(),
                    -own["perplexity"].cummin(),
                    np.log(own["seconds"]),
                    right=np.nan,
                )
            )
            for tool, own in curves(table).items()
        }
        for leader, runs in curves(table).items()
    }
    return pd.DataFrame(found)


def plot(table: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for tool, points in curves(table).items():
        axes.plot(points["seconds"], points["perplexity"], "o-", label=tool)
    axes.set(xscale="log", xlabel="Seconds, set-up included", ylabel="Held-out perplexity")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    options = Parser(
        __doc__ + " With --sweeps 0, each runs as long as it does by default.",
        corpora=("20ng,nips,tweets", "simulated,demo"),
        seeds="0,1,2",
        tools="ladle,tomotopy,topica,mallet",
        sweeps="25,50,100,200,400,0",
    )
    options.add_argument("--topics", type=int, default=50, help="K")
    options.add_argument("--threads", type=int, default=2, help="for each fit")
    options.add_argument("--plot", type=Path, help="draw the first corpus's perplexity by time")
    given = options.given()
    cells = itertools.product(given.seeds, given.corpora, given.sweeps, given.tools)
    runs = pd.DataFrame(
        logged(in_fresh_process(measure, given, seed, corpus, tool, sweeps))
        for seed, corpus, sweeps, tool in cells
    ).groupby(["corpus", "tool", "sweeps"])
    table = runs.mean().assign(seconds=runs["seconds"].median())
    show("Median seconds, and mean scores", table, 3)
    for corpus in given.corpora if np.count_nonzero(given.sweeps) > 1 else ():
        show(f"Seconds to reach a perplexity on {corpus}", race(table.loc[corpus]), 1)
    if given.plot:
        plot(table.loc[given.corpora[0]], given.plot)


if __name__ == "__main__":
    main()
