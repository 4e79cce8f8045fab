"""Texts in two languages: how many of 15 topics keep to one, and how well they follow the codes.

NAME:es and the like keep a corpus's English texts, and a model translates half of them.
NAME:-CODE leaves out the English texts with that code, so that its subject has one language.
A+B puts an English corpus beside a Chinese one on other subjects.
"""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Parser, logged, show
from sklearn.metrics import normalized_mutual_info_score

import ladle
from ladle.corpus.embedding import embedded
from ladle.text.encoder import encoder_for

N_TOPICS = 15
ONE_LANGUAGE = 0.85  # of a topic's texts
TRANSLATORS = {"es": ("google/flan-t5-base", "Spanish"), "fr": ("google-t5/t5-small", "French")}


def translated(texts: "pd.Series[str]", code: str) -> "pd.Series[str]":
    import transformers

    name, language = TRANSLATORS[code]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    sentences = texts.map(re.compile(r"(?<=[.!?])\s+").split).explode()
    order, found = np.argsort(sentences.str.len().to_numpy()), np.empty(len(sentences), object)
    for rows in np.array_split(order, len(order) // 64 + 1):
        asked = [f"translate English to {language}: {text}" for text in sentences.iloc[rows]]
        ids = tokenizer(asked, return_tensors="pt", padding=True, truncation=True, max_length=90)
        answers = model.generate(**ids, max_new_tokens=int(1.6 * ids.input_ids.shape[1]))
        found[rows] = tokenizer.batch_decode(answers, skip_special_tokens=True)
    return pd.Series(found, sentences.index).groupby(level=0).agg(" ".join)


def stored(name: str) -> pd.DataFrame:
    table = pd.read_json(given.data / "coded" / f"{name}.jsonl.gz", lines=True, dtype=False)
    codes = table["codes"] if "codes" in table else table["coarse"].map(lambda code: [code])
    return table.assign(text=table["text"].astype(str), codes=codes)


def texts_of(case: str) -> pd.DataFrame:
    if "+" in case:
        english, chinese = map(stored, case.split("+"))
        parts = english[: len(chinese)].assign(language="en"), chinese.assign(language="zh")
        return pd.concat(parts, ignore_index=True)
    name, _, change = case.partition(":")
    table = stored(name)
    if change.startswith("-"):
        has_it = np.array([change[1:] in own for own in table["codes"]])
        is_gone = has_it & (table["language"] == "en")
        return table[~is_gone].reset_index(drop=True)
    if not change:
        return table
    if not (path := Path(given.cache[0], f"{name}.{change}.jsonl.gz")).exists():
        table = table[table["language"] == "en"].reset_index(drop=True)
        rows = np.random.default_rng(0).random(len(table)) < 0.5
        table.loc[rows, "text"] = translated(table["text"][rows], change)
        table.loc[rows, "language"] = change
        table.to_json(path, orient="records", lines=True)
    return pd.read_json(path, lines=True, dtype=False)


def scores(table: pd.DataFrame, topics: Any, alone: str) -> dict[str, float]:
    has_one = (table["codes"].str.len() == 1).to_numpy()
    largest = pd.crosstab(topics, table["language"], normalize="index").max(axis=1)
    found = {
        "in one language": (largest > ONE_LANGUAGE).sum(),
        "NMI": normalized_mutual_info_score(table["codes"].str[0][has_one], topics[has_one]),
    }
    if alone:
        has_it = pd.Series([alone in own for own in table["codes"]])
        is_in_its_topics = has_it.groupby(topics).transform("mean") > 0.5
        found["its texts found"] = is_in_its_topics[has_it & has_one].mean()
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(
        __doc__,
        cases="restaurant-mixed,phone-mixed,restaurant-mixed:es,phone-mixed:es,phone-mixed:fr,"
        "phone-mixed:-logistics,restaurant-mixed:-ambience,clinc+phone-zh",
        methods="words,one vocabulary,Ladle",
        seeds="4,5,6",
        cache="vectors",
    ).given()
    Path(given.cache[0]).mkdir(exist_ok=True)
    runs = []
    for case in given.cases:
        table = texts_of(case)
        corpus = ladle.Corpus.from_texts(table["text"])
        vectors, plain = embedded(corpus, encoder_for("auto"), ()), corpus.detached()
        plain.steps = replace(corpus.steps, languages=())
        identified = np.mean(corpus.metadata["text_language"] == table["language"])
        inputs = {"words": (corpus, None), "one vocabulary": (plain, vectors)}
        for method in given.methods:
            texts, own = inputs.get(method, (corpus, vectors))
            for seed in given.seeds:
                lda = ladle.LDA(N_TOPICS, random_state=seed).fit(texts, vectors=own)
                found = scores(table, lda.doc_topic_.argmax(axis=1), case.partition(":-")[2])
                found = {name: float(value) for name, value in found.items()}
                runs.append(
                    logged({"case": case, "method": method, "identified": identified} | found)
                )
    by_case = pd.DataFrame(runs).groupby(["case", "method"], sort=False)
    show("Means", by_case.mean().assign(most=by_case["in one language"].max()), 3)
