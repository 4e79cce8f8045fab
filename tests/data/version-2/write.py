"""Wrote the files in this folder, and what they answered. It runs only with Ladle 57626d6."""

import json
import os
import pickle
import runpy
import signal
import warnings
from contextlib import suppress
from pathlib import Path

import ladle

HERE = Path(__file__).parent
first = runpy.run_path(str(HERE.parent / "version-1" / "write.py"))
samples, english, estimator = first["samples"], first["english"], first["estimator"]
ENGLISH, CHINESE = first["ENGLISH"], first["CHINESE"]


def interrupted(stage, done):
    def watch(progress):
        if progress.stage == stage and progress.done >= done:
            signal.raise_signal(signal.SIGINT)

    lda = estimator(n_starts=2, verbose=watch)
    with suppress(KeyboardInterrupt):
        lda.fit(english())
    return lda


def answers(lda, texts):
    found = first["answers"](lda, texts)
    if "top_documents" in found:
        top = lda.top_documents(1).drop(columns="text")
        found["top_documents"] = top.to_csv(lineterminator="\n")
    if hasattr(lda, "doc_topic_"):
        lda = pickle.loads(pickle.dumps(lda)).resume().resume(30)
        found["alpha_after_resuming"] = lda.doc_topic_prior_.tolist()
        found["trace_after_resuming"] = lda.trace_.tolist()
    return found


def main():
    warnings.simplefilter("ignore")
    steered = estimator(keywords={"Space": ["comet", "orbit"]}, n_starts=2)
    steered.fit(english(phrases=["rocket launch"], synonyms={"lunar": "moon"}))
    refined = estimator(4).fit(english()).refine(merge=[[0, 3]], drop_words=["garlic"], n_iter=20)
    fits = {
        "steered.ladle": (steered, ENGLISH),
        "refined.ladle": (refined, ENGLISH),
        "in-search.ladle": (interrupted("Searching", 10), ENGLISH),
        "in-burn-in.ladle": (interrupted("Sampling", 20), ENGLISH),
        "without-documents.ladle": (steered, ENGLISH),
        "chinese.ladle": (estimator(topic_word_prior="per_word").fit(CHINESE * 8), CHINESE),
        "lda.pickle": (steered, ENGLISH),
    }
    answered = {}
    for name, (lda, texts) in fits.items():
        if name.endswith(".pickle"):
            (HERE / name).write_bytes(pickle.dumps(lda))
        else:
            lda.save(HERE / name, documents="without" not in name)
            lda = ladle.load(HERE / name)
        answered[name] = answers(lda, texts)
    chain = ladle.Chain(english(), 3).sweep(5)
    choice = ladle.choose(english(), [2, 3], n_seeds=2, max_iter=20)
    others = english(), chain, ladle.simulate(3, 5, 2, length=4), choice, estimator()
    (HERE / "others.pickle").write_bytes(pickle.dumps(others))
    answered["others.pickle"] = {"log_joint": chain.log_joint(), "best": choice.best}
    (HERE / "answers.json").write_text(json.dumps(answered, ensure_ascii=False), "utf-8")

    os.chdir(HERE)
    table = samples.write_table(Path("texts.csv"), 30)
    samples.run("train", table, "-k", 3, "--sweeps", 30, "-o", "folder")
    table.unlink()
    # Any page will do, since no later release can tell a report by its bytes.
    Path("folder/report.html").write_text("<!doctype html><title>3 topics</title>\n")


if __name__ == "__main__":
    main()
