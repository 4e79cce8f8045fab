"""Files and pickles that a released Ladle wrote open whole, answer as they did, and go on."""

import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import samples

import ladle
from ladle.report import commands

FOLDER = Path(__file__).parents[1] / "data"
VERSIONS = "version-1", "version-2", "version-3"
ANSWERS = {
    f"{version}/{name}": answers
    for version in VERSIONS
    for name, answers in json.loads((FOLDER / version / "answers.json").read_text("utf-8")).items()
}
MODELS = [name for name in ANSWERS if "others" not in name]


def opened(name):
    path = FOLDER / name
    return pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else ladle.load(path)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", MODELS)
@pytest.mark.filterwarnings("ignore:This model's run was stopped")
def test_it_answers_as_it_did(name, saved_again, tmp_path):
    lda, then = opened(name), ANSWERS[name]
    if saved_again:
        lda.save(tmp_path / "again.ladle")
        lda = ladle.load(tmp_path / "again.ladle")
    cut = lda.model_.aligner().align(then["texts"]).corpus
    exact = {
        "cut": [list(cut.vocabulary[part]) for part in np.split(cut.words, cut.offsets[1:-1])],
        "unknown": lda.count_unknown(then["texts"]).tolist(),
        "names": list(lda.topics().name[:3]),
        "vocabulary": list(lda.vocabulary_),
        "alpha": lda.doc_topic_prior_[:3].tolist(),
        "eta": np.asarray(lda.topic_word_prior_).tolist(),
        "n_iter": lda.n_iter_,
        "trace": lda.trace_.tolist(),
        "sampler": lda.model_.settings.sampler,
    }
    assert hasattr(lda, "doc_topic_") == ("doc_topic" in then)
    if "doc_topic" in then:
        np.testing.assert_allclose(lda.doc_topic_[:, :3], then["doc_topic"])
        exact |= {
            "assignments": lda.assignments_.tolist(),
            "top_documents": lda.top_documents(1).drop(columns="text").to_csv(lineterminator="\n"),
            "types": lda.corpus_.metadata.dtypes.astype(str).tolist(),
            "summary": {name: lda.corpus_.summary()[name] for name in then["summary"]},
        }
    if "texts_kept" in then:
        exact["texts_kept"] = lda.corpus_.texts_at([0, len(lda.corpus_) - 1])
    if "suggested" in then:
        exact["suggested"] = lda.suggest().label.tolist()
    if "coefficients" in then:
        exact["coefficients"] = lda.prior_coefficients_.to_numpy().tolist()
    assert exact == {key: then[key] for key in exact}
    np.testing.assert_allclose(lda.topic_word_[:3], then["topic_word"])
    np.testing.assert_allclose(lda.diagnostics().npmi[:3], then["npmi"])
    # Mixes are sampled, and a seed holds only within a release.
    mixes = lda.transform(then["texts"], **then.get("given", {}))
    np.testing.assert_allclose(mixes[:, :3], then["mixes"], atol=0.05)
    lda.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ("kept no record" in page) == name.startswith("version-1")
    lda.export(tmp_path / "all.xlsx")


@pytest.mark.parametrize("name", [name for name in MODELS if "without" not in name])
def test_it_goes_on(name):
    lda, texts = opened(name), ANSWERS[name]["texts"]
    assert lda.model_.run.finished == ("/in-" not in name)
    n_iter = lda.resume().n_iter_
    assert n_iter == (80 if "refined" in name else 60)
    assert not lda.model_.run.is_searching and np.isfinite(lda.trace_).all()
    n_documents = len(lda.corpus_)
    assert lda.resume(5, add=texts, **ANSWERS[name].get("given", {})).n_iter_ == n_iter + 5
    assert len(lda.doc_topic_) == n_documents + len(texts)


@pytest.mark.parametrize("version", VERSIONS)
def test_other_pickled_objects(version):
    corpus, chain, simulation, choice, unfitted = opened(name := f"{version}/others.pickle")
    assert chain.log_joint() == pytest.approx(ANSWERS[name]["log_joint"])
    assert choice.best == ANSWERS[name]["best"]
    assert "perplexity" in str(choice)
    assert len(simulation.corpus.words) == 12
    assert unfitted.fit(corpus).top_documents(0).excerpt.str.startswith("The ").all()
    assert opened("version-1/finished.ladle").transform(corpus).shape == (30, 3)


def test_pickled_results():
    evolution, agreement, verdict = opened("version-3/results.pickle")
    assert evolution.periods == ["2019", "2020"] and len(evolution.links) == 3
    assert evolution.models[1].doc_topic_.shape == (60, 3)
    assert agreement.table.to_numpy().sum() == 12 and "12 coded documents" in str(agreement)
    assert str(verdict).startswith("The topics are doubtful.")


def test_a_checkpoint_that_only_its_name_marked_still_withholds_the_documents(tmp_path):
    shutil.copy(FOLDER / "version-1/in-burn-in.ladle", tmp_path / "checkpoint.ladle")
    samples.run("resume", tmp_path / "checkpoint.ladle")
    assert not hasattr(ladle.load(tmp_path / "model.ladle"), "doc_topic_")
    assert not (tmp_path / "checkpoint.ladle").exists()


def test_a_model_read_from_a_table():
    lda = opened("version-1/plain.ladle")
    space = lda.topics().set_index("name").topic["Space"]
    assert set(lda.topics().words[space]) == set(samples.THEMES["space"].split())
    assert set(lda.top_documents(space).theme) == {"space"}
    assert list(lda.corpus_.ids[:2]) == ["000", "001"]


def test_the_same_numbers_are_promised_only_with_the_release_that_made_the_model(tmp_path):
    def repeating(lda):
        return commands.repeating(lda.model_, lda.model_.history).note

    lda = ladle.load(FOLDER / "version-3/project/version-1/model.ladle")
    assert "with Ladle 0.1.0+96f7b7c, this gives the same numbers" in repeating(lda)
    assert f"(0.1.0+96f7b7c, {ladle.__version__})" in repeating(lda.resume(5))
    assert "not the same numbers" in repeating(lda)


def test_an_earlier_model_takes_its_own_day_first_dates():
    lda = opened("version-3/covariates.ladle")
    first = lda.corpus_[:3]
    plain = {"theme": first.metadata.theme, "day": ["2021-02-01", "2021-03-02", "2021-04-03"]}
    expected = lda.transform(first.texts_at(range(3)), covariates=plain)
    np.testing.assert_array_equal(lda.transform(first), expected)


def test_an_earlier_verdict_without_documents_says_what_it_did_not_check():
    said = str(opened("version-3/without-documents.ladle").verdict())
    assert "An earlier release checked only whether the words occur together" in said


@pytest.mark.parametrize(
    ("name", "kind", "source"),
    [
        ("version-1/finished.ladle", "random", None),
        ("version-2/steered.ladle", "steered", "starts"),
        ("version-3/vectors.ladle", "vectors", "starts"),
        ("version-3/project/version-1/model.ladle", "steered", "starts"),
    ],
)
def test_the_kind_of_start_and_the_source_of_reliability_are_recovered(name, kind, source):
    run = opened(name).model_.run
    assert (run.plan.kind, run.other_fits and run.other_fits.source) == (kind, source)


def test_a_pickled_corpus_names_no_class_of_ladles_but_its_own(table):
    corpus = ladle.Corpus.read(table, phrases=True, split=10)
    packed = pickle.dumps(corpus)
    assert set(re.findall(rb"ladle\.[a-z_.]+", packed)) == {b"ladle.corpus.corpus"}
    twin = pickle.loads(packed)
    assert (twin.summary(), twin.steps, twin.texts) == (
        corpus.summary(),
        corpus.steps,
        corpus.texts,
    )
    assert twin.metadata.equals(corpus.metadata) and twin.cut.words == corpus.cut.words
    samples.assert_same_fit(
        *(ladle.LDA(3, max_iter=9, random_state=0).fit(c) for c in (corpus, twin))
    )


def test_a_released_fit_with_labels_has_them_as_its_codes():
    paths = sorted((Path(__file__).parents[1] / "data" / "version-3").glob("*.ladle"))
    coded = [
        lda for lda in map(ladle.load, paths) if lda.model_.sources.codes and lda.model_.documents
    ]
    assert coded
    for lda in coded:
        features, table = lda.model_.documents.features, lda.count()
        assert (
            lda.codes_.iloc[:, 3:].to_numpy().tolist() == features.codes[features.is_coded].tolist()
        )
        assert table["code"].tolist() == lda.topics()["name"].tolist()[: len(table)]
