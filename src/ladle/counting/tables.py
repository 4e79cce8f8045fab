"""Counts, and the predictor's accuracy, as tables."""

from typing import Any

import numpy as np
import pandas as pd

from ladle.core.tallies import Floats
from ladle.counting import review, wording
from ladle.counting.counts import Counts
from ladle.counting.estimates import parts_of_whole
from ladle.counting.predictor import APPLIES_FROM
from ladle.evaluate import columns
from ladle.evaluate.tables import Column, Table
from ladle.locales import Language, say, together
from ladle.model import Model


def table_of(counts: Counts) -> Table:
    """Return a row for each group and code."""
    scope, n_codes = counts.scope, len(counts.names)
    share, low, high, n_sampled = (_flat([own[n] for own in counts.shares]) for n in range(4))
    bases, n_groups = scope.sizes.repeat(n_codes), len(scope.sizes)
    heading = say("Share of {per}", per=scope.per) if scope.per else columns.TEXT_SHARE.heading
    basis = np.where(np.isnan(low), "model" if counts.design else "topics", "corrected")
    table: dict[Column, Any] = {
        columns.GROUP: pd.Series(scope.labels).to_numpy().repeat(n_codes),
        columns.CODE: counts.names * n_groups,
        columns.COUNT: _whole(share * bases),
        columns.TEXT_SHARE._replace(heading=heading): share,
        columns.LOW: low,
        columns.HIGH: high,
        columns.BASIS: basis.astype(object),
        columns.BASE: bases,
        columns.N_SAMPLED: n_sampled,
    }
    if scope.groups and not scope.per:  # a respondent can be in several groups
        parts = [parts_of_whole(own, scope.totals) for own in counts.shares]
        of_code = columns.OF_CODE, columns.OF_CODE_LOW, columns.OF_CODE_HIGH
        table |= {column: _flat([own[n] for own in parts]) for n, column in enumerate(of_code)}
    if earlier := counts.earlier:
        before = columns.EARLIER_SHARE, columns.EARLIER_LOW, columns.EARLIER_HIGH
        table |= {
            c: np.tile(_flat([own[n] for own in earlier.shares]), n_groups)
            for n, c in enumerate(before)
        }
        table[columns.EARLIER_BASE] = earlier.scope.sizes.repeat(len(share))
    if counts.design is None:
        table[columns.TOPIC] = np.tile(np.arange(n_codes), n_groups)
    return Table(say("Counts"), table, wording.described(counts))


def frame_of(counts: Counts, language: Language) -> pd.DataFrame:
    """Return the table, with its description and what a figure of it needs for its labels."""
    frame = table_of(counts).frame()
    frame.attrs |= {"language": language, "per": counts.scope.per}
    return frame


def _flat(by_code: list[Any]) -> Any:
    return np.column_stack(by_code).ravel().round(9)


def _whole(counts: Floats) -> Any:
    return counts.round() if np.isnan(counts).any() else counts.round().astype(np.int64)


def largest_first(counts: Counts) -> Counts:
    """Sort the codes as a reader wants them."""
    sizes = [-np.nansum(own.share * counts.scope.totals) for own in counts.shares]
    order = np.argsort(sizes, kind="stable").tolist()

    def in_order(each: Counts) -> Counts:
        return each._replace(
            names=[each.names[n] for n in order], shares=[each.shares[n] for n in order]
        )

    return in_order(counts)._replace(earlier=counts.earlier and in_order(counts.earlier))


def for_readers(counts: Counts) -> Table:
    """Return the table without the columns that its notes explain, or that are empty."""
    table = table_of(largest_first(counts) if counts.design else counts).filled()
    said = {columns.N_SAMPLED, columns.BASIS, columns.GROUP, columns.BASE}
    unneeded = set() if counts.scope.groups else said
    return table._replace(
        columns={c: cells for c, cells in table.columns.items() if c not in unneeded}
    )


def accuracy(model: Model) -> Table:
    found = review.accuracy(model)
    order = np.argsort(-found.n_having, kind="stable")

    def of(totals: Any) -> list[str]:
        pairs = zip(found.n_both[order], totals[order], strict=True)
        return [
            f"{part / whole:.0%} ({part:,} / {whole:,})" if whole else "" for part, whole in pairs
        ]

    table = {
        columns.CODE: np.array(model.code_names(), object)[order],
        columns.RECALL: of(found.n_having),
        columns.PRECISION: of(found.n_given),
    }
    measured = say(
        "This is measured on {n:,} coded texts, each predicted without its own codes. A text gets "
        "a code from a probability of {cut:.0%}.",
        n=found.n_texts,
        cut=APPLIES_FROM,
    )
    meaning = say("They are not a random sample, so the other texts may fare differently.")
    if found.is_sampled:
        meaning = say("Low figures widen the margins of the counts, but don't bias them.")
    return Table(say("Accuracy of the predictor"), table, together([measured, meaning]))
