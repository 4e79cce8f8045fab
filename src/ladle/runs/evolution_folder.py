"""The job that writes an evolution into a folder: a page, tables, models and a figure."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from ladle.core.options import FitOptions
from ladle.corpus import Corpus
from ladle.corpus.periods import MOST_PERIODS
from ladle.errors import LadleError, LadleWarning
from ladle.report.evolution import event_rows
from ladle.runs.claims import RUN_LOCK, claimed
from ladle.runs.evolving import Evolution, evolve
from ladle.runs.jobs import Destination
from ladle.runs.ownership import record
from ladle.storage import tables
from ladle.storage.atomic import replacing
from ladle.studies.evolution import topic_counts

PAGE, _WORD_FILE, _FIGURE = "evolution.html", "evolution.docx", "evolution.png"
_TABLES = "events.csv", "links.csv", "period-topics.csv"
_MODELS = [f"period-{number}.ladle" for number in range(1, MOST_PERIODS + 1)]


def fill(
    read: Callable[[], Corpus],
    n_topics: Any,
    question: Mapping[str, Any],
    options: FitOptions,
    to: Destination,
    n_jobs: int,
) -> Evolution:
    """`question` has arguments of `evolve`. `read` is called once all else has been checked."""
    topic_counts(n_topics, options)
    files = [to.path / name for name in (PAGE, *_TABLES, _FIGURE, _WORD_FILE, *_MODELS)]
    with claimed(to.path, [file.name for file in files], to.force, to.inputs, RUN_LOCK):
        found = evolve(read(), n_topics=n_topics, n_jobs=n_jobs, **question, **vars(options))
        for file in files:
            file.unlink(missing_ok=True)  # an earlier run may have had more periods
        for lda, name in zip(found.models, _MODELS, strict=False):
            lda.save(to.path / name, documents=not to.no_documents)
        for name, table in zip(_TABLES, _tables(found), strict=True):
            tables.write_csv(to.path / name, [tables.columns_of(table)])
        found.report(to.path / PAGE, documents=not to.no_documents)
        try:
            from ladle import plot

            with replacing(to.path / _FIGURE) as picture:
                plot.evolution(found).savefig(picture, format="png", dpi=300)
            found.report(to.path / _WORD_FILE)
        except (ImportError, LadleError) as error:
            warnings.warn(f"Some files are left out. {error}", LadleWarning, stacklevel=2)
        for file in files:
            if file.exists():
                record(file)
    return found


def named_events(found: Evolution) -> pd.DataFrame:
    """With the topics' names beside their numbers."""
    rows = event_rows(found.timeline())

    def named(side: list[tuple[int, int, str]]) -> str:
        return "; ".join(f"{topic} ({name})" for _, topic, name in side)

    return found.events.assign(
        topics=[named(row.before) for row in rows], next_topics=[named(row.after) for row in rows]
    )


def _tables(found: Evolution) -> list[pd.DataFrame]:
    each = {period: lda.topics() for period, lda in zip(found.periods, found.models, strict=True)}
    topics = pd.concat(each, names=["period"]).reset_index("period")
    return [named_events(found), found.links, topics.assign(words=topics["words"].map(" ".join))]
