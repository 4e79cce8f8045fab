"""Keywords with a final *, and codebooks in JSON and YAML."""

from pathlib import Path

import pytest

import ladle

INPUTS = Path(__file__).parents[1] / "data" / "inputs"


def steered(keywords):
    lda = ladle.LDA(3, keywords=keywords, max_iter=2).fit(ladle.Corpus.read(INPUTS / "themes.csv"))
    return {lda.topics().name[topic]: words for topic, words in lda.keywords_.items()}


def test_a_final_star_takes_any_ending():
    farming = ["farm", "farmer", "farmers", "farming", "farms", "tractor"]
    assert steered(INPUTS / "codebook-wildcard.txt")["Farming"] == farming
    with pytest.warns(ladle.errors.LadleWarning, match=r"never occur.*trac\w+\*"):
        assert steered({"A": ["Farmer*", "tractorx*"]}) == {"A": ["farmer", "farmers"]}
    with pytest.warns(ladle.errors.LadleWarning, match="never occur"):
        assert steered({"A": ["wheat", "zebra*"]}) == {"A": ["wheat"]}


@pytest.mark.parametrize("name", ["codebook.json", "codebook.yml"])
def test_json_and_yaml(name):
    expected = {"Farming": ["wheat", "tractor"], "Schools": ["teacher", "pupil"]}
    assert steered(INPUTS / name) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Farming: *farm, wheat"),
        ("a.txt", "Farming: f?rm, wheat"),
        ("a.txt", "Farming: farm(s|er), wheat"),
        ("a.txt", "Farming: wheat AND barn"),
        ("a.txt", "Farming: [wheat, barn]"),
        ("a.dic", "%\n1\tfarming\n%\nwheat\t1"),
        ("a.json", '{"Farming": {"crops": ["wheat"]}}'),
        ("a.json", '[["wheat"]]'),
        ("a.yml", "Farming: &a [wheat]\nAgain: *a"),
        ("a.yml", "Farming: [wheat"),
    ],
)
def test_any_other_syntax_is_refused(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(ladle.LadleError, match=r"can't|LIWC|must have a list"):
        steered(tmp_path / name)
