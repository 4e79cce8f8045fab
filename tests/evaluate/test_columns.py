"""Times, numbers and missing values as programs and web sites write them."""

import numpy as np
import pandas as pd
import pytest

import ladle
from ladle.corpus.dates import as_dates
from ladle.corpus.variables import variable_of
from ladle.errors import LadleWarning


@pytest.mark.parametrize(
    "values",
    [
        [1548979200, 1559347200],
        [1548979200000, 1559347200000],
        [1548979200.0, 1559390400.5],
        [201902, 201906],
        ["201902", "201906"],
        ["1 février 2019", "1er juin 2019"],
        ["1. Februar 2019", "Juni 2019"],
        ["1 de febrero de 2019", "1 de junho de 2019"],
        ["1 февраля 2019 г.", "1 Haziran 2019"],
    ],
)
def test_dates(values):
    assert list(as_dates(pd.Series(values))) == list(pd.to_datetime(["2019-02-01", "2019-06-01"]))


@pytest.mark.parametrize("values", [[201902, 201913], [1548979200, 5], ["10-12", "11-14"]])
def test_what_only_looks_like_dates(values):
    assert as_dates(pd.Series(values)) is None


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (["1.2万", "赞", "301", "10万+"], "number", [12_000, 0, 301, 100_000]),
        (["2019年04期", "2020年第12期"], "time", [2019, 2020]),
        (["B", "NA", "A"], "category", [1, np.nan, 0]),
        (["EU", "NA", "SA"], "category", [0, 1, 2]),
        (["赞", "评论"], "category", [1, 0]),
    ],
)
def test_variables(values, kind, expected):
    found = variable_of(pd.Series(values))
    assert found.kind == kind
    np.testing.assert_array_equal(found.values, expected)


def test_relative_times_are_named():
    days = [f"2019-12-{day}" for day in range(10, 20)]
    with pytest.warns(LadleWarning, match="1 of 11 times are relative"):
        assert as_dates(pd.Series([*days, "3 days ago"])).count() == 10
    with pytest.raises(ladle.LadleError, match="3 of 5 times are relative or lack a year"):
        as_dates(pd.Series([*days[:2], "27分钟前", "昨天 21:05", "01-09"]))
