"""The result of comparing groups, and which of its tests count as findings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ladle.errors import decimal
from ladle.evaluate import columns
from ladle.evaluate.clusters import Clusters
from ladle.evaluate.tables import Table
from ladle.locales import NOTHING, Language, Message, listed, say, together
from ladle.options.groups import Question

SIGNIFICANT = 0.05  # of q, the usual false discovery rate
HOLDS_FROM = 0.66  # of the refits, for a finding not to depend on the seed
_ENOUGH_FREEDOM = 20  # degrees; a test with fewer misses even large differences
_COLUMNS = (
    columns.CODE,
    *(columns.TOPIC, columns.NAME, columns.TERM, columns.ESTIMATE, columns.STANDARD_ERROR),
    *(
        columns.ESTIMATE_LOW,
        columns.ESTIMATE_HIGH,
        columns.P_VALUE,
        columns.Q_VALUE,
        columns.FREEDOM,
        columns.HOLDS,
    ),
)


def is_clear(tests: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the rows that chance would not explain."""
    return tests["q_value"] < SIGNIFICANT


def is_shaky(tests: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the clear rows that were checked with other seeds, and don't hold in most."""
    return is_clear(tests) & (tests.get("holds", 1) < HOLDS_FROM)


@dataclass(frozen=True)
class Effects:
    """The tests of a question, and what was decided where it was silent."""

    tests: pd.DataFrame  # a row for each topic or code, and each term
    question: Question
    by: str
    reference: str | None  # the level that the others stand against; None for a slope
    controls: list[str]
    clusters: Clusters
    n_clusters: int  # among the documents that were used
    description: Message
    cautions: list[Message]
    n_refits: int = 0  # in which the findings were checked

    @property
    def is_of_codes(self) -> bool:
        return "code" in self.tests

    def table(self) -> Table:
        notes = together([self.description, self.summary()])
        if self.is_of_codes:
            return Table.of(say("Codes by group"), self.tests.drop(columns="name"), _COLUMNS, notes)
        return Table.of(say("Topics by group"), self.tests, _COLUMNS, notes)

    def frame(self, language: Language) -> pd.DataFrame:
        """Return the tests, with the description and what a figure of them needs for its labels."""
        frame = self.tests.copy()
        frame.attrs = {
            "description": str(self.description),
            "reference": self.reference,
            "language": language,
        }
        return frame

    def summary(self) -> Message:
        clear, n_tests = is_clear(self.tests), self.tests["q_value"].count()
        counted = say("{n} of {n_tests} tests have q below 0.05.", n=clear.sum(), n_tests=n_tests)
        if not clear.any():
            return together([counted, self._outcome(self.tests)])
        n_holding = (clear & ~is_shaky(self.tests)).sum()
        held = say("{n} of those hold in at least two thirds of the refits.", n=n_holding)
        return together([counted, held if self.n_refits else NOTHING])

    def by_term(self) -> list[tuple[str, pd.DataFrame, Message]]:
        """Return each term with its tests and its headline. The clearest term comes first."""
        tests = {str(term): rows for term, rows in self.tests.groupby("term", sort=False)}
        n_clear = {term: int(is_clear(rows).sum()) for term, rows in tests.items()}
        differing = listed([term for term in tests if n_clear[term]], 10)

        def clearest_first(term: str) -> tuple[int, float]:
            return -n_clear[term], np.nan_to_num(tests[term]["std_error"].mean(), nan=np.inf)

        def headline(term: str) -> Message:
            found, reference = self._outcome(tests[term]), self.reference
            if reference is None:
                return found
            said = say(
                "{term} against {reference}: {found}", term=term, reference=reference, found=found
            )
            elsewhere = say(
                "But these groups do differ from {reference}: {others}.",
                reference=reference,
                others=differing,
            )
            return together([said, elsewhere if differing and not n_clear[term] else NOTHING])

        return [(term, tests[term], headline(term)) for term in sorted(tests, key=clearest_first)]

    def _outcome(self, tests: pd.DataFrame) -> Message:
        """Say what some of the tests show. Finding nothing is not always no difference."""
        if tests["q_value"].isna().all():
            return say("This comparison can't be tested.")
        if is_clear(tests).any():
            return say(
                "{n} of {n_tests} topics differ by more than chance would explain (q < 0.05).",
                n=tests["topic"][is_clear(tests)].nunique(),
                n_tests=tests["topic"].nunique(),
            )
        found = say("No topic differs by more than chance would explain (q < 0.05).")
        if self.is_of_codes:
            found = say("No code differs by more than chance would explain (q < 0.05).")
        elif tests["df"].min() < _ENOUGH_FREEDOM:
            found = say(
                "There are too few {units} to tell whether topics differ.",
                units=self.clusters.units,
            )
        largest = decimal(100 * tests[["low", "high"]].abs().max().max(), 2)
        bound = say("The intervals allow differences of up to {points} points.", points=largest)
        return together([found, bound])
