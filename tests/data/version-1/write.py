"""Wrote the files in this folder, and what they answered. It runs only with Ladle 7a6616b."""

import json
import pickle
import signal
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import ladle

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1]))
import samples  # noqa: E402

ENGLISH = ["The comet's ORBIT &amp; <b>rocket</b> launch, www.lunar.org", "garlic zebra", ""]
CHINESE = [
    "互联网公司发布新的手机软件，用户不喜欢这个软件。",
    "球队在比赛中击败对手，教练称赞球员。",
    "銀行調整利率，股票市場沒有上漲。",
]
THAI = [
    "ทีมฟุตบอลชนะการแข่งขันและทำประตูสำคัญ",
    "น้ำซุปกับข้าวเป็นอาหารประจำของครอบครัว",
    "ธนาคารกำหนดอัตราดอกเบี้ยสำหรับลูกค้า",
]
DAYS = pd.to_datetime(["2020-01-02", None, "2021-05-06"] * 10)
METADATA = {
    "theme": list(samples.THEMES) * 10,
    "number": range(30),
    "day": DAYS,
    "zoned": DAYS.tz_localize("Asia/Tokyo"),
    "kind": pd.Categorical(["a", None, "b"] * 10),
    "gap": pd.array([1, None, 3] * 10),
    "mixed": [1, "two", [3.5]] * 10,
}


def english(**options):
    ids = [f"{row:03}" for row in range(30)]
    return ladle.Corpus.from_texts(samples.texts(30), ids=ids, metadata=METADATA, **options)


def estimator(n_topics=3, **options):
    return ladle.LDA(n_topics, max_iter=60, n_averaged=5, random_state=0, **options)


def interrupted(stop):
    advance, lda = ladle.Chain._advance, estimator()

    def interrupting(chain, end):
        advance(chain, min(end, stop))
        if chain.n_sweeps == stop:
            signal.raise_signal(signal.SIGINT)

    ladle.Chain._advance = interrupting
    with suppress(KeyboardInterrupt):
        lda.fit(english())
    ladle.Chain._advance = advance
    return lda


def answers(lda, texts):
    cut = lda._aligned(texts).corpus
    found = {
        "texts": texts,
        "cut": [list(cut.vocabulary[part]) for part in np.split(cut.words, cut.offsets[1:-1])],
        "unknown": lda.count_unknown(texts).tolist(),
        "mixes": lda.transform(texts)[:, :3].tolist(),
        "names": list(lda.topics().name[:3]),
        "npmi": list(lda.diagnostics().npmi[:3]),
        "vocabulary": list(lda.vocabulary_),
        "topic_word": lda.topic_word_[:3].tolist(),
        "alpha": lda.doc_topic_prior_[:3].tolist(),
        "eta": np.asarray(lda.topic_word_prior_).tolist(),
        "n_iter": lda.n_iter_,
        "trace": lda.trace_.tolist(),
        "sampler": lda._model.settings.sampler,
    }
    if hasattr(lda, "doc_topic_"):
        found |= {
            "doc_topic": lda.doc_topic_[:, :3].tolist(),
            "assignments": lda.assignments_.tolist(),
            "top_documents": lda.top_documents(1).to_csv(lineterminator="\n"),
            "types": lda.corpus_.metadata.dtypes.astype(str).tolist(),
            "summary": lda.corpus_.summary(),
        }
    return found


def main():
    warnings.simplefilter("ignore")
    finished = estimator().fit(english(phrases=["rocket launch"])).rename({1: "Named"})
    eta = np.linspace(0.01, 0.3, 30)
    fits = {
        "finished.ladle": (finished, ENGLISH),
        "in-burn-in.ladle": (interrupted(13), ENGLISH),
        "in-averaging.ladle": (interrupted(50), ENGLISH),
        "sparse.ladle": (estimator(300, topic_word_prior=eta).fit(english()), ENGLISH),
        "without-documents.ladle": (finished, ENGLISH),
        "chinese.ladle": (estimator().fit(CHINESE * 8), CHINESE),
        "thai.ladle": (estimator().fit(THAI * 8), THAI),
        "lda.pickle": (finished, ENGLISH),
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


if __name__ == "__main__":
    main()
