"""Each public class, function and method has an example, which gives what it shows."""

import doctest
import inspect
import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle.evaluate.intrusion import name_of, tasks_of

REFERENCE = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_reference.py"))
CALLABLES = {name: thing for name, thing in REFERENCE["public_names"]() if callable(thing)}
del CALLABLES["Evolution"]  # only `evolve` makes one


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    corpus = ladle.Corpus.read(samples.write_table(tmp_path_factory.mktemp("docs") / "texts.csv"))
    return ladle.LDA(3, random_state=0).fit(corpus).model_


@pytest.mark.filterwarnings("ignore:In .*The topics are doubtful")  # a period of 60 texts
@pytest.mark.parametrize("name", CALLABLES)
def test_its_example_gives_what_it_shows(name, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples.write_table("reviews.csv")
    papers = {"year": np.repeat(range(2015, 2021), 20), "text": samples.texts(120)}
    pd.DataFrame(papers).to_csv("papers.csv", index=False)
    answers = {"quiz": name_of(tasks_of(model)), "rater": "a", "answers": {}}
    answers["answers"] = dict.fromkeys(range(len(tasks_of(model))), 0)
    Path("answers.json").write_text(json.dumps(answers))
    lda = ladle.LDA.from_model(model)
    names = {"ladle": ladle, "lda": lda, "corpus": lda.corpus_}
    test = doctest.DocTestParser().get_doctest(
        inspect.getdoc(CALLABLES[name]), names, name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted and not failed
