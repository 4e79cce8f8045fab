import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import ladle
from ladle import LadleError
from ladle.corpus.periods import periods_of
from ladle.errors import LadleWarning
from ladle.evaluate import changes
from ladle.studies.diagram import diagram

pytestmark = pytest.mark.filterwarnings("ignore:In .*The topics are")

# Each period's topics, as tuples of themes: 1 ends, 6 is born, (2, 3) splits, and 4 and 5 merge.
BEFORE, AFTER = [(0,), (1,), (2, 3), (4,), (5,)], [(0,), (6,), (2,), (3,), (4, 5)]
QUICK = {"n_starts": 4, "max_iter": 100, "random_state": 0}


def corpus_of(*periods, n_documents=150):
    random, documents, years = np.random.default_rng(0), [], []
    for year, topics in enumerate(periods, 2001):
        for number in range(n_documents):
            themes = random.choice(topics[number % len(topics)], 14)
            documents.append([f"t{theme}w{random.integers(15)}" for theme in themes])
            years.append(year)
    return ladle.Corpus.from_tokens(documents, metadata={"year": years})


@pytest.fixture(scope="module")
def found():
    return ladle.evolve(corpus_of(BEFORE, AFTER), "year", n_topics=5, n_jobs=1, **QUICK)


def themes_of(lda, topics):
    words = lda.topics(20)["words"]
    return sorted({int(word[1]) for k in topics for word in words[k][:10]})


def test_each_planted_event_is_found_and_no_other(found):
    earlier, later = found.models
    events = {
        (row.event, *themes_of(earlier, row.topics), "to", *themes_of(later, row.next_topics))
        for row in found.events.itertuples()
    }
    assert events == {
        ("birth", "to", 6),
        ("end", 1, "to"),
        ("split", 2, 3, "to", 2, 3),
        ("merge", 4, 5, "to", 4, 5),
    }
    assert list(found.events)[:5] == ["period", "event", "topics", "next_topics", "support"]
    assert set(found.events.period) == {"2001"} and found.events.support.min() >= 0.6
    assert len(found.links) == 5 and (found.links.support == 1).all()
    assert earlier.vocabulary_.equals(later.vocabulary_)


@pytest.mark.parametrize("n_topics", [[3, 5], [5, 3], [5, 8]])
@pytest.mark.slow
def test_fits_that_differ_where_the_documents_do_not_give_no_event(n_topics):
    same = [(theme,) for theme in range(5)]
    result = ladle.evolve(corpus_of(same, same), "year", n_topics=n_topics, **QUICK)
    assert result.timeline().n_rejected > 0  # links alone would have claimed these
    assert result.events.empty and "support" in result.events


@pytest.mark.slow
def test_the_result_is_the_same_on_two_threads_and_after_pickling(found):
    again = ladle.evolve(corpus_of(BEFORE, AFTER), "year", n_topics=[5, 5], n_jobs=2, **QUICK)
    again = pickle.loads(pickle.dumps(again))
    pd.testing.assert_frame_equal(again.events, found.events, check_exact=True)
    pd.testing.assert_frame_equal(again.links, found.links, check_exact=True)
    np.testing.assert_array_equal(again.models[1].doc_topic_, found.models[1].doc_topic_)


@pytest.mark.slow
def test_each_periods_number_of_topics_can_be_chosen():
    corpus = corpus_of([(0,), (1,), (2,)], [(theme,) for theme in range(5)], n_documents=75)
    result = ladle.evolve(corpus, "year", n_topics="auto", **QUICK)
    assert [lda.n_components for lda in result.models] == [3, 5]


def test_separation_is_0_for_one_theme_and_1_for_two():
    random, words = np.random.default_rng(0), np.eye(2).repeat(200, axis=0)
    mixed = random.random((2000, 400)) < 0.02
    apart = (random.random((2000, 400)) < 0.04) & (words[:, np.arange(2000) % 2].T > 0)
    levels = [changes.level(changes.presence(words, csr_array(d * 1.0))) for d in (mixed, apart)]
    assert levels == pytest.approx([0, 1], abs=0.03)


def test_ribbons_stay_within_their_boxes_and_boxes_do_not_overlap(found):
    boxes, ribbons, height = diagram(found.timeline())
    for period in 0, 1:
        edges = sorted((box.top, box.top + box.height) for box in boxes if box.period == period)
        assert (np.diff(np.ravel(edges)) > 0).all() and edges[-1][1] == pytest.approx(height)
        for ribbon in ribbons:
            upper, lower = ribbon[1 + period]
            assert any(top < upper < lower < bottom for top, bottom in edges)
    assert sorted(ribbon.kind for ribbon in ribbons) == ["event"] * 4 + ["steady"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_topics": 40}, "2001 has too few documents: 150 with words, where its topics need 200"),
        ({"periods": "2001,2002,2003"}, "2003 has too few documents: 0"),
        ({"n_topics": [3, 4, 5]}, "3 numbers of topics for 2 periods"),
        ({"cluster": np.arange(300) // 50}, "too few values of cluster: 3"),
        ({"periods": "2001-2002,2002-2003"}, "overlap"),
        ({"periods": "2002-2001,2003"}, "can't read the period '2002-2001'"),
        ({"periods": 3}, "2 different times"),
        ({"periods": "2001-2002"}, "from 2 to 50 periods"),
        ({"n_topics": 1}, "from 2 to 100 topics"),
    ],
)
def test_bad_requests_are_refused_before_any_fit(options, message, monkeypatch):
    monkeypatch.setattr("ladle.studies.evolution.Training", None)
    with pytest.raises(LadleError, match=message):
        ladle.evolve(corpus_of(BEFORE, AFTER), "year", **{"n_topics": 3} | options)


def test_documents_outside_the_periods_are_counted():
    corpus = corpus_of(BEFORE, BEFORE, BEFORE, n_documents=60)
    with pytest.warns(LadleWarning, match="60 documents are in no period"):
        result = ladle.evolve(corpus, "year", periods=[2001, 2003], n_topics=5, **QUICK)
    assert result.periods == ["2001", "2003"]


YEARS = pd.Series([2015, 2016, 2017, 2018, 2019, 2020, None], name="year")
DATES = pd.Series([f"{year}-12-31 23:30" for year in range(2015, 2021)] + [""], name="date")


@pytest.mark.parametrize("column", [YEARS, DATES])
@pytest.mark.parametrize(
    "given",
    [
        "2015-2017,2018-2020",
        "2018年–2020年，２０１５至2017",
        ["2015..2017", "2018 - 2020"],
        [(2015, 2017), (2018, 2020)],
        [range(2015, 2018), range(2018, 2021)],
    ],
)
def test_periods_can_be_spelled_in_many_ways(column, given):
    _, labels, codes = periods_of(column, given)
    assert labels == ["2015-2017", "2018-2020"] and codes.tolist() == [0, 0, 0, 1, 1, 1, -1]


def test_periods_of_months_and_of_categories():
    dates = pd.Series(["2020-01-15", "2020-06-30", "2020-07-01", "2020-08-02"])
    assert periods_of(dates, "2020-01..2020-06,2020-07").codes.tolist() == [0, 0, 1, -1]
    waves = pd.Series(["before", "after", "before"], name="wave")
    assert periods_of(waves, "before,after").codes.tolist() == [0, 1, 0]
    with pytest.raises(LadleError, match="order is unknown"):
        periods_of(waves, None)


def test_chosen_periods_hold_like_numbers_of_documents_and_never_divide_a_year():
    years = pd.Series(np.repeat(range(2010, 2017), [50, 50, 100, 100, 310, 140, 150]))
    _, labels, codes = periods_of(years, None)
    assert labels == ["2010-2013", "2014", "2015-2016"]
    assert np.bincount(codes).tolist() == [300, 310, 290]
    assert periods_of(pd.Series([1] * 100 + [2, 3]), 3).labels == ["1", "2", "3"]
    assert periods_of(pd.Series([0, 1, 2] * 60), None).labels == ["0", "1", "2"]


@pytest.mark.slow
def test_the_command_gives_the_same_events_and_writes_every_file(found, here, tmp_path):
    corpus, out = corpus_of(BEFORE, AFTER), tmp_path / "out"
    texts = [" ".join(corpus.vocabulary[w]) for w in np.split(corpus.words, corpus.offsets[1:-1])]
    corpus.metadata.assign(text=texts).to_csv(tmp_path / "texts.csv", index=False)
    line = "evolve texts.csv --text text --by year -k 5 --starts 4 --max-sweeps 100 -o out"
    events = json.loads(here(f"{line} --json").out)["events"]
    assert sorted(event["event"] for event in events) == sorted(found.events.event)
    assert len(pd.read_csv(out / "events.csv")) == 4 and len(pd.read_csv(out / "links.csv")) == 5
    assert pd.read_csv(out / "period-topics.csv").period.tolist() == [2001] * 5 + [2002] * 5
    assert len(ladle.load(out / "period-2.ladle").corpus_) == 150
    assert all((out / f"evolution.{kind}").stat().st_size for kind in ("html", "png", "docx"))
    assert texts[0][:4] in (out / "evolution.html").read_text()
    here(f"{line} --force --no-documents")
    assert "<article>" not in (out / "evolution.html").read_text()
    assert ladle.load(out / "period-1.ladle").model_.documents is None
