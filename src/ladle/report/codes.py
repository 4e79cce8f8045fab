"""The counts of codes as readers see them: in all, by group, and the texts to look at next."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ladle.counting import counts, differences, review
from ladle.counting.counts import Counts
from ladle.counting.features import counted_documents, texts_of
from ladle.counting.tables import for_readers, largest_first, table_of
from ladle.errors import LadleError, warn
from ladle.evaluate import columns
from ladle.evaluate.findings import Effects, is_clear
from ladle.evaluate.groups import MISSING, Groups, spelled
from ladle.evaluate.tables import Column, Table
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Message, message_of, say, together, verbatim
from ladle.model import Model
from ladle.options.groups import Question
from ladle.readers.stored_texts import excerpt
from ladle.report.privacy import Disclosure

MOST_GROUPINGS = 4  # columns that codes are counted by unasked
MOST_GROUPS = 60  # side by side
_N_DOUBTFUL = 20  # about one sitting
_N_MISSED = 5


class _TooManyGroupsError(LadleError):
    pass


def totals(model: Model) -> Table:
    return for_readers(counts.overall(model))


class Breakdown(NamedTuple):
    """Two tables with a row for each code and a column for each group."""

    of_groups: Table  # the share of each group that has the code
    of_codes: Table | None  # each group's part of the code


def breakdown(model: Model, question: Question) -> Breakdown:
    """Count by a column, and mark the groups that differ from its reference."""
    found = largest_first(counts.count(model, question))
    groups, table = found.scope.groups, table_of(found)
    assert groups is not None
    if len(groups.labels) > MOST_GROUPS:
        raise _TooManyGroupsError(
            "{name!r} has {n:,} groups, which is too many to set side by side.",
            name=groups.name,
            n=len(groups.labels),
        )
    marks, tested = _differences(model, question, found)
    title = say("Share of each group that has the code, by {by}", by=groups.title)
    cells = table.frame()
    cells["mark"] = [
        marks.get((code, spelled(group)), "")
        for code, group in zip(cells["code"], cells["group"], strict=True)
    ]
    of_groups = Table(
        title,
        _side_by_side(found, cells[["share", "low", "high", "mark"]]),
        together([table.notes, tested]),
    )
    if "of_code" not in cells:
        return Breakdown(of_groups, None)
    parts = cells[["of_code", "of_code_low", "of_code_high"]].assign(mark="")
    title = say("Each group's part of the texts that have the code, by {by}", by=groups.title)
    return Breakdown(
        of_groups, Table(title, _side_by_side(found, parts), say("Each row adds up to 100%."))
    )


def _side_by_side(found: Counts, cells: pd.DataFrame) -> dict[Column, Any]:
    assert found.scope.groups is not None
    written = np.array([_cell(*row) for row in cells.itertuples(index=False)], object)
    table: dict[Column, Any] = {columns.CODE: found.names}
    by_group = written.reshape(-1, len(found.names))
    for label, size, own in zip(
        found.scope.groups.shown_labels, found.scope.sizes, by_group, strict=True
    ):
        shown = say("(missing)") if label == MISSING else verbatim(spelled(label))
        table[Column(f"group {len(table)}", say("{group} (base {n:,})", group=shown, n=size))] = own
    return table


def _cell(share: float, low: float, high: float, mark: str) -> str:
    if np.isnan(share):
        return ""
    interval = (
        "" if low == high else " *" if np.isnan(low) else f" ({100 * low:.1f}–{100 * high:.1f})"
    )
    return f"{mark}{share:.1%}{interval}"


def _differences(
    model: Model, question: Question, found: Counts
) -> tuple[dict[tuple[str, str], str], Message]:
    """Return a mark for each code and group that is a finding, and the key to the table."""
    groups, tests = found.scope.groups, None
    assert groups is not None
    lacks_margin = any(np.isnan(own.low).any() for own in found.shares)
    key = [
        say("Brackets hold the 95% interval."),
        say("A share with * has no margin.") if lacks_margin else NOTHING,
    ]
    if groups.positions is None and question.per is None and groups.known:
        with suppress(LadleError):  # too small a sample, which the counts' own notes say
            asked = Question(
                groups.column,
                question.controls,
                question.cluster,
                groups.reference,
                weights=question.weights,
            )
            tests = differences.effects(model, asked)
    if tests is None:
        return {}, together(key)
    clear = tests.tests[is_clear(tests.tests)]
    signs = np.where(clear["estimate"] > 0, "▲ ", "▼ ").tolist()
    return dict(zip(zip(clear["code"], clear["term"], strict=True), signs, strict=True)), together(
        [*key, *_key_to(tests)]
    )


def _key_to(found: Effects) -> list[Message]:
    if not is_clear(found.tests).any():
        said = say(
            "No group differs from {reference} by more than chance would explain (q < 0.05).",
            reference=found.reference,
        )
    else:
        said = say(
            "▲ is higher than in {reference}, and ▼ lower, by more than chance would explain (q < "
            "0.05).",
            reference=found.reference,
        )
    held = say("The tests hold these equal: {controls}.", controls=", ".join(found.controls))
    return [said, held if found.controls else NOTHING, *found.cautions]


def breakdowns(model: Model, shown: Sequence[Groups], question: Question) -> list[Breakdown]:
    """Count by the question's column, or else by the first of those that are shown."""
    if question.by is not None:
        try:
            return [breakdown(model, question)]
        except _TooManyGroupsError as error:
            warn(message_of(error))
            return []
    own = (
        replace(question, by=groups.column, period=groups.period)
        for groups in shown[:MOST_GROUPINGS]
    )
    return [breakdown(model, each) for each in own]


def texts_to_read(model: Model, shown: Disclosure) -> list[Table]:
    return [table for table in (_missed(model), _doubtful(model, shown)) if table]


def _excerpts(model: Model, rows: Sequence[int]) -> list[str]:
    corpus = model.require_documents().corpus
    return list(map(excerpt, texts_of(corpus, rows))) if corpus.excerpts else [""] * len(rows)


def _missed(model: Model) -> Table | None:
    if not (found := review.missed_topics(model, _N_MISSED)):
        return None
    table = {
        columns.TOPIC: [own.topic for own in found],
        columns.NAME: [names(model)[own.topic] for own in found],
        columns.N_WITHOUT: [f"{own.n_without:,} / {own.n_led:,}" for own in found],
        columns.EXAMPLE: _excerpts(model, [own.example for own in found]),
    }
    notes = say(
        "{n:,} of the {n_texts:,} texts get no code, from people or from the predictor. These "
        "topics have more than their part of them, so they may be themes that the codebook lacks.",
        n=int(review.fit_no_code(model).sum()),
        n_texts=int(counted_documents(model).sum()),
    )
    return Table(say("Without a code"), table, notes)


def _doubtful(model: Model, shown: Disclosure) -> Table | None:
    rows, codes, probabilities = review.doubtful(model, _N_DOUBTFUL)
    if not len(rows):
        return None
    table = {
        columns.ID: shown.ids_at(model.require_documents().corpus, rows),
        columns.TEXT: _excerpts(model, rows.tolist()),
        columns.CODE: np.array(model.code_names(), object)[codes],
        columns.CODE_PROBABILITY: probabilities.round(3),
    }
    notes = say(
        "For these texts, a code is about as likely as not. Coding them teaches the predictor, but "
        "only a random sample corrects the counts."
    )
    return Table(say("Doubtful texts"), table, notes)
