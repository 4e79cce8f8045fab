"""The options that say how groups of documents are compared."""

from dataclasses import dataclass
from typing import Any

from ladle.options import described


@dataclass(frozen=True)
class Question:
    """A column is given by its name in the metadata, or as a value for each document."""

    by: Any = described(None, "The column of the groups: categories, dates or numbers.")
    controls: Any = described((), "Columns to hold equal, as year,region.", list[str])
    cluster: Any = described(
        "auto", "A column of units that are independent, such as authors; or none."
    )
    reference: Any = described(
        None, "The level to compare with. The default is 0, no, a control group or the largest."
    )
    within: Any = described(None, "A column; each of its groups gets its own series.")
    period: str | None = described(None, "day, month, quarter, year, decade or century.")
    periods: Any = described(None, "Periods, as 2015-2017,2018-2020; or how many of similar size.")
    dayfirst: bool | None = described(None, "For dates such as 03/04/2021.", bool)
    weights: Any = described(None, "A column of survey weights.")
    interaction: Any = described(None, "A second column, on which the effect may depend.")
    per: Any = described(None, "A column of respondents, to count those in place of texts.")
