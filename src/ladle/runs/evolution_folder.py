"""The job that writes an evolution into a folder: a page, tables, models and a figure."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ladle.corpus import Corpus
from ladle.corpus.periods import MOST_PERIODS
from ladle.errors import LadleError, missing_extra, warn
from ladle.evaluate.topic_table import topic_table
from ladle.operations.files import save
from ladle.options.fitting import FitOptions
from ladle.options.groups import Question
from ladle.report.evolution import event_rows
from ladle.report.exports import write_evolution
from ladle.runs.jobs import Destination
from ladle.runs.locks import RUN_LOCK, claimed
from ladle.runs.ownership import record
from ladle.runtime.threads import count_threads
from ladle.storage import tables
from ladle.storage.atomic import replacing
from ladle.studies.evolution import Timeline, follow, topic_counts

PAGE = "evolution.html"
_WORD_FILE = "evolution.docx"
_FIGURE = "evolution.png"
_TABLES = "events.csv", "links.csv", "period-topics.csv"
_MODELS = [f"period-{number}.ladle" for number in range(1, MOST_PERIODS + 1)]


def fill(
    read: Callable[[], Corpus],
    n_topics: Any,
    question: Question,
    options: FitOptions,
    to: Destination,
    n_jobs: int,
) -> Timeline:
    """Write the files. `read` is called once all else has been checked."""
    counts = topic_counts(n_topics, options)
    count_threads(n_jobs)
    files = [to.path / name for name in (PAGE, *_TABLES, _FIGURE, _WORD_FILE, *_MODELS)]
    with claimed(to.path, [file.name for file in files], to.force, to.inputs, RUN_LOCK):
        found = follow(read(), question, counts, options, n_jobs)
        for file in files:
            file.unlink(missing_ok=True)  # an earlier run may have had more periods
        for model, name in zip(found.models, _MODELS, strict=False):
            save(model, to.path / name, documents=not to.no_documents)
        for name, table in zip(_TABLES, _tables(found), strict=True):
            tables.write_csv(to.path / name, [tables.columns_of(table)])
        write_evolution(found, to.path / PAGE, not to.no_documents, None)
        try:
            from ladle.drawing.paper import sankey_of  # it needs an extra

            with replacing(to.path / _FIGURE) as picture:
                sankey_of(found, found.language).savefig(picture, format="png", dpi=300)
            write_evolution(found, to.path / _WORD_FILE, True, None)
        except ImportError:
            warn("Some files are left out. {error}", error=missing_extra("plot"))
        except LadleError as error:
            warn("Some files are left out. {error}", error=error)
        for file in files:
            if file.exists():
                record(file)
    return found


def named_events(found: Timeline) -> pd.DataFrame:
    """Return the events with the topics' names beside their numbers."""
    rows = event_rows(found)

    def named(side: list[tuple[int, int, str]]) -> str:
        return "; ".join(f"{topic} ({name})" for _, topic, name in side)

    return found.events.assign(
        topics=[named(row.before) for row in rows], next_topics=[named(row.after) for row in rows]
    )


def _tables(found: Timeline) -> list[pd.DataFrame]:
    each = {
        label: topic_table(model).frame()
        for label, model in zip(found.labels, found.models, strict=True)
    }
    topics = pd.concat(each, names=["period"]).reset_index("period")
    return [named_events(found), found.links, topics.assign(words=topics["words"].map(" ".join))]
