import shlex
from pathlib import Path

import pytest
import samples
import scipy.sparse
from selectolax.lexbor import LexborHTMLParser

import ladle


def said(report, place="#methods"):
    element = LexborHTMLParser(Path(report).read_text("utf-8")).css_first(place)
    return element and element.text()


def repeated(report, call):
    """The model that the report's commands give."""
    commands = [shlex.split(line) for line in said(report, "#commands").splitlines()]
    for command in commands:
        call(command[1:])
    folder = next(command[-1] for command in commands[::-1] if command[-2] == "-o")
    return ladle.load(f"{folder}/model.ladle")


HISTORIES = {
    "defaults": ([""], ["burn-in ended when", "16 short chains", "Ladle's stop list", "seed 0"]),
    "filters": (
        ["--max-features 20 --min-df 3 --max-df 0.9 --min-length 5 --sweeps 40 --seed 7"],
        ["at most 20 words", "fewer than 3 or more than 81", "than 5 char", "fixed number of 40"],
    ),
    "words": (
        [
            "--extra-stop-words Orbit,derby --synonyms comet=planet --terms a_b --split 15 "
            "--sweeps 20"
        ],
        ["extra stop words: derby, orbit.", "comet as planet", "passages of about 15"],
    ),
    "own list": (
        ["--stop-words none, --alpha 0.1,0.2,0.3 --eta per-word --max-sweeps 30 --averaged 2"],
        ["our own stop list: none.", "given for each topic", "30 sweeps, the most", "average 2 "],
    ),
    "no list": (
        ["--stop-words none --phrases --negations --partitions 2 --sampler sparse --sweeps 9"],
        ["No standard stop list", "2 partitions", "A negation"],
    ),
    "keywords": (
        ["--keywords book.txt --keyword-weight 2 --sweeps 20"],
        ["(Sport: derby)", "2 times"],
    ),
    "going on": (
        [
            "--sweeps 20 --text body --id id",
            "resume out/model.ladle --add more.txt",
            "resume out/model.ladle --sweeps 15",
            "refine out/model.ladle --merge 0,1 --split 2 --drop-words onion -o last",
        ],
        [
            "had 90 documents",
            "added 2 documents",
            "100 more sweeps",
            "15 more sweeps",
            "with 3 topics",
        ],
    ),
}


@pytest.mark.parametrize(("steps", "phrases"), HISTORIES.values(), ids=HISTORIES)
@pytest.mark.slow
def test_methods_tell_what_was_done_and_their_command_repeats_it(here, steps, phrases):
    Path("book.txt").write_text("Sport: derby\n")
    Path("more.txt").write_text("Rocket and zebra\nZebra and garlic\n")
    for line in f"train texts.csv -k 3 -o out {steps[0]}", *steps[1:]:
        here(line)
    folder = "last" if steps[1:] else "out"
    paragraph = said(f"{folder}/report.html")
    assert [phrase for phrase in phrases if phrase not in paragraph] == []
    assert ("Ladle's stop list" in paragraph) == ("--stop-words" not in steps[0])
    assert "Griffiths, T. L." in said(f"{folder}/report.html", "#references")
    assert ("Yan, F." in said(f"{folder}/report.html", "#references")) == (
        "--partitions" in steps[0]
    )
    samples.assert_same_fit(
        repeated(f"{folder}/report.html", here), ladle.load(f"{folder}/model.ladle")
    )


@pytest.mark.filterwarnings("ignore:.* never matched a word")
def test_a_fit_from_python_and_from_a_model_is_repeated(here, table):
    here("train texts.csv -k 3 -o out --sweeps 10")
    corpus = ladle.Corpus.read(table.rename("-my texts.csv"), extra_stop_words=["-x", "it's"])
    lda = ladle.LDA(3, max_iter=40, tol=1e-3, doc_topic_prior=0.3).fit(
        corpus, start="out/model.ladle"
    )
    lda.report("report.html")
    samples.assert_same_fit(repeated("report.html", here), lda)
    lda.report("shared.html", documents=False)
    assert "train INPUT" in said("shared.html", "#commands")
    assert "my texts" not in Path("shared.html").read_text("utf-8")


def test_an_import_claims_no_fit(here, fitted):
    fitted.export("state", to="mallet")
    here("import state/state.gz -o out")
    assert "imported" in said("out/report.html") and "We fitted" not in said("out/report.html")
    here("resume out/model.ladle --sweeps 12")
    assert "ran 12 more sweeps" in said("out/report.html")
    samples.assert_same_fit(repeated("out/report.html", here), ladle.load("out/model.ladle"))


def test_what_no_command_can_repeat_gets_none(tmp_path, fitted):
    own = ladle.Corpus.from_texts(samples.texts(), tokenizer=str.split)
    changed = fitted.set_params(doc_topic_prior=0.5).resume(5)
    for lda, phrase in (
        (ladle.LDA(2, max_iter=5).fit(own), "own tokenizer"),
        (changed, "fixed at 0.5"),
    ):
        lda.report(tmp_path / "report.html")
        assert said(tmp_path / "report.html", "#commands") is None
        assert phrase in said(tmp_path / "report.html")


@pytest.mark.filterwarnings("ignore:.* never matched a word")
def test_a_long_stop_list_is_listed_whole(tmp_path):
    words = [f"stop{n}" for n in range(150)]
    corpus = ladle.Corpus.from_texts(samples.texts(), extra_stop_words=words)
    ladle.LDA(2, max_iter=5).fit(corpus).report(tmp_path / "report.html")
    assert said(tmp_path / "report.html", "#trust details p").split(", ") == sorted(words)


def test_the_paragraph_reads_as_a_researcher_would_write_it(tmp_path):
    lda = ladle.LDA(3, keywords={"Space": ["comet"]}, topic_word_prior=2e-5, random_state=0)
    lda.fit(samples.texts(30)).set_params(n_averaged=2).resume(9).report(tmp_path / "report.html")
    paragraph = said(tmp_path / "report.html")
    for phrase in "less than 0.00005 per sweep", "fixed at 0.00002", "equal to its frequency":
        assert phrase in paragraph
    for phrase in "e-0", "function words", "a token a", "1 times", "than 1 doc", "n_averaged":
        assert phrase not in paragraph


def test_the_methods_tell_the_search_that_ran_though_the_vocabulary_has_unused_words(tmp_path):
    counts = ladle.simulate(400, 60, 3, length=60).corpus.to_matrix()
    padded = scipy.sparse.hstack([counts, scipy.sparse.csr_array((400, 50_000), dtype=int)])
    for matrix in counts, padded, counts[:60]:
        lda = ladle.LDA(3, max_iter=20, n_starts=8, random_state=0).fit(matrix)
        lda.save(tmp_path / "model.ladle", documents=False)
        ladle.load(tmp_path / "model.ladle").report(tmp_path / "report.html")
        is_small = matrix.shape[0] == 60
        assert (lda.model_.run.plan.kind == "consensus") == is_small
        for phrase in "k-means", "the corpus is small":
            assert (phrase in said(tmp_path / "report.html")) == is_small
