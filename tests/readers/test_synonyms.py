import warnings

import pytest

import ladle
from ladle.errors import LadleWarning

TEXTS = ["TV and telly, or a television", "New York City is NYC; 电脑和计算机"]


def words(**options):
    corpus = ladle.Corpus.from_texts(TEXTS, **options)
    return " ".join(corpus.vocabulary[corpus.words])


def test_synonyms_go_through_the_text_steps():
    synonyms = {"TV": "telly", "telly": "Television", "new york city": "NYC", "电脑": "计算机"}
    expected = "television television television nyc nyc 计算机 计算机"
    assert words(synonyms=synonyms, min_length=3, language="en") == expected


@pytest.mark.parametrize(
    "text",
    [
        "tv, telly -> television",
        "tv => television\r\n\r\ntelly→television",
        "tv: television\ntelly = television",
        "television：tv、telly",
        "tv, telly: television",
        "television,tv,telly",
        "tv\ttelevision\ntelly\ttelevision",
        "My list;\nWord;Replacement\ntv;television\ntelly;television",
        "word,replacement,remarks\ntv,television,checked\ntelly,television,",
        "标准词,同义词\ntelevision,tv\ntelevision,telly",
    ],
)
def test_a_file_of_synonyms(text, tmp_path):
    (path := tmp_path / "synonyms.txt").write_bytes(text.encode("utf-8-sig"))
    assert words(synonyms=path).startswith("television television television ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("tv -> a\ntv -> b", "both"), ("a -> b\ntelly", "line 2"), ("\n", "holds no")],
)
def test_a_bad_file_of_synonyms(text, cause, tmp_path):
    (path := tmp_path / "synonyms.txt").write_text(text)
    with pytest.raises(ladle.LadleError, match=cause):
        words(synonyms=path)


@pytest.mark.parametrize(
    ("option", "matched", "missed"),
    [
        ("phrases", ["New York"], ["old york"]),
        ("extra_stop_words", ["Telly"], ["zebra"]),
        ("synonyms", {"tv": "box"}, {"radio": "box"}),
    ],
)
def test_entries_that_never_matched_are_named(option, matched, missed):
    with warnings.catch_warnings(action="error"):
        words(**{option: matched})
    both = matched | missed if option == "synonyms" else matched + missed
    with pytest.warns(LadleWarning, match=f"never matched a word: {next(iter(missed))}.$"):
        words(**{option: both})
