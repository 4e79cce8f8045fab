"""Wrote the files in this folder, and what they answered. It runs only with Ladle 96f7b7c."""

import json
import pickle
import runpy
import shutil
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import ladle

HERE = Path(__file__).parent
second = runpy.run_path(str(HERE.parent / "version-2" / "write.py"))
samples, english, estimator = second["samples"], second["english"], second["estimator"]
ENGLISH, CHINESE = second["ENGLISH"], second["CHINESE"]
FOOTER = " Sent from the allotment newsletter."
DAYS = [f"{day:02}/{1 + day % 12:02}/2021" for day in range(1, 31)]


def with_footer():
    """With a footer to drop, some codes, and dates that have the day first."""
    themes = list(samples.THEMES) * 10
    metadata = {"theme": themes, "code": themes[:12] + [""] * 18, "day": DAYS}
    texts = [text + FOOTER for text in samples.texts(30)]
    return ladle.Corpus.from_texts(texts, metadata=metadata, drop_repeated=True)


def answers(lda, texts, given):
    """`given` is what the model needs to know of new texts."""
    transform = lda.transform
    lda.transform = lambda X: transform(X, **given)
    found = second["first"]["answers"](lda, texts) | {"given": given}
    del lda.transform
    if "top_documents" in found:
        top = lda.top_documents(1).drop(columns="text")
        found["top_documents"] = top.to_csv(lineterminator="\n")
        found["texts_kept"] = lda.corpus_.texts_at([0, len(lda.corpus_) - 1])
    if lda.model_.sources.codes and "doc_topic" in found:
        found["suggested"] = lda.suggest().label.tolist()
    return found | {"coefficients": lda.prior_coefficients_.to_numpy().tolist()}


def write_models():
    vectors = np.eye(3, 8)[np.arange(30) % 3] + np.random.default_rng(0).normal(0, 0.1, (30, 8))
    new_vectors = {"vectors": vectors[:3].tolist()}
    new_columns = {"covariates": {"theme": ["space"] * 3, "day": ["2021-03-02"] * 3}}
    coded = estimator(4).fit(with_footer(), labels="code")
    everything = estimator(4).fit(
        with_footer(), vectors=vectors, labels="code", covariates=["theme", "day"]
    )
    frozen = estimator().fit(english()).resume(10, samples.texts(6, seed=1), freeze=True)
    refined = estimator(4).fit(english()).refine(merge=[[0, 3]], drop_words=["garlic"], n_iter=20)
    covariates = estimator().fit(with_footer(), covariates=["theme", "day"])
    fits = {
        "vectors.ladle": (estimator().fit(with_footer(), vectors=vectors), ENGLISH, new_vectors),
        "codes.ladle": (coded, ENGLISH, {}),
        "covariates.ladle": (covariates, ENGLISH, new_columns),
        "frozen.ladle": (frozen, ENGLISH, {}),
        "refined.ladle": (refined, ENGLISH, {}),
        "in-search.ladle": (second["interrupted"]("Searching", 10), ENGLISH, {}),
        "in-burn-in.ladle": (second["interrupted"]("Sampling", 20), ENGLISH, {}),
        "without-documents.ladle": (everything, ENGLISH, new_vectors | new_columns),
        "chinese.ladle": (estimator(n_starts=16).fit(CHINESE * 12), CHINESE, {}),
        "lda.pickle": (everything, ENGLISH, new_vectors | new_columns),
    }
    answered = {}
    for name, (lda, texts, given) in fits.items():
        if name.endswith(".pickle"):
            (HERE / name).write_bytes(pickle.dumps(lda))
        else:
            lda.save(HERE / name, documents="without" not in name)
            lda = ladle.load(HERE / name)
        answered[name] = answers(lda, texts, given)
    chain = ladle.Chain(english(), 3).sweep(5)
    choice = ladle.choose(english(), [2, 3], n_seeds=2, max_iter=20)
    others = english(), chain, ladle.simulate(3, 5, 2, length=4), choice, estimator()
    (HERE / "others.pickle").write_bytes(pickle.dumps(others))
    answered["others.pickle"] = {"log_joint": chain.log_joint(), "best": choice.best}
    years = pd.Series([2019] * 60 + [2020] * 60, name="year")
    evolution = ladle.evolve(samples.texts(120), years, n_topics=3, max_iter=30, random_state=0)
    results = evolution, coded.agreement("code"), coded.verdict()
    (HERE / "results.pickle").write_bytes(pickle.dumps(results))
    (HERE / "answers.json").write_text(json.dumps(answered, ensure_ascii=False), "utf-8")


def write_project():
    """Two versions, an evolution, new texts, and changes that wait."""
    server_class = runpy.run_path(str(HERE.parents[1] / "app" / "conftest.py"))["Server"]
    with tempfile.TemporaryDirectory() as scratch:
        table = samples.write_table(Path(scratch, "texts.csv"), 120)
        server = server_class(Path(scratch, "projects"))
        project = server.bring(table)
        server.post("clean", project=project, strike="recipe")
        server.fit(project, k=4, keywords="Space: comet, orbit")
        server.post("change", project=project, topic=1, name="Second")
        server.post("change", project=project, topic=2, merge=3)
        server.post("apply-changes", project=project)
        server.wait(project)
        server.post("evolve", project=project, by="date", periods="2", k=3)
        server.wait(project)
        server.upload(
            [("new.txt", b"The comet in orbit\nButter and flour\n")], "apply", project=project
        )
        server.wait(project)
        server.post("change", project=project, topic=2, name="Waiting", drop="derby")
        server.close()
        shutil.copytree(Path(scratch, "projects", project), HERE / "project")
    # These are large, and Ladle only hands them on.
    for name in "evolution.png", "evolution.html", "report.html":
        for path in (HERE / "project").rglob(name):
            path.write_text("<!doctype html><title>Shortened</title>\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write_models()
    write_project()
