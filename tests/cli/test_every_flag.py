"""Runs every flag that each command's help shows."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import released_interface
import samples

import ladle
from ladle.evaluate.intrusion import name_of, tasks_of

SHORT = "--sweeps 6 --starts 0"
LINES = {
    "demo": f"-k 3 {SHORT}",
    "inspect": "texts.csv",
    "train": f"texts.csv -k 3 -o new {SHORT}",
    "topics": "model.ladle",
    "infer": "model.ladle texts.csv -o new.csv",
    "evaluate": "model.ladle texts.csv",
    "compare": "model.ladle model.ladle",
    "effects": "model.ladle --by theme",
    "prevalence": "model.ladle --by date",
    "words": "model.ladle --by date",
    "metadata": "model.ladle more.csv",
    "evolve": f"dated.csv --by date -k 2 -o new {SHORT}",
    "agree": "model.ladle --codes theme",
    "quiz": "model.ladle -o new.html",
    "similar": "model.ladle --id 001",
    "choose": f"texts.csv -k 2,3 --seeds 1 {SHORT}",
    "resume": "model.ladle --add later.csv --sweeps 6",
    "refine": "model.ladle --drop-words oven --sweeps 6 -o new",
    "report": "model.ladle -o new.html",
    "export": "model.ladle -o tables",
    "import": "state.gz -o new",
}
_VALUES = """
    output=other topics=3 seed=1 sweeps=5 max-sweeps=8 tol=0.01 averaged=2 alpha=0.2 eta=0.02
    starts=2 sampler=sparse partitions=2 jobs=1 text=body id=id sheet=Sheet1 format=csv
    encoding=utf-8 vocabulary=words.txt split=2 language=en stop-words=oven,the
    extra-stop-words=oven min-length=3 min-df=2 max-df=0.9 max-features=20 terms=rocket,launch
    synonyms=comet=planet keywords=keywords.txt keyword-weight=2 from=model.ladle rename=0=Zero
    names=names.csv words=5 relevance=0.5 seeds=2 by=theme controls=date cluster-by=date
    reference=space within=theme period=year add=later.csv merge=0,1 drop-words=flour to=mallet
    cluster=local pos=noun vectors=vectors.npy labels=theme covariates=date codes=theme number=3
    score=answers.json weights=weight interaction=half chart=heat-map periods=2 on=id
    show=theme
"""
VALUES = dict(pair.split("=", 1) for pair in _VALUES.split())
# tests/app runs the app's flags. tests/test_encoder.py and
# test_document_prior.py run these.
ELSEWHERE = {"train": {"--encoder"}, "similar": {"--id", "--text", "--vectors"}}
# These need other input, and work as in the commands that run them here.
ELSEWHERE["evolve"] = {"--by", "--pos", "--vocabulary", "--drop-duplicates", "--cluster-by"}
# What must change in the command line for a flag to apply.
CHANGES = {
    "--max-sweeps": ("--sweeps 6", ""),
    "--tol": ("--sweeps 6", "--max-sweeps 8"),
    "--score": ("-o new.html", ""),
    "--vectors": ("model.ladle", "vectors.ladle"),
    "--show": ("-o tables", "-o new.docx"),
    "--sheet": (".csv", ".xlsx"),
    "--weights": ("model.ladle", "survey.ladle"),
    "--interaction": ("model.ladle", "survey.ladle"),
    "--pos": ("texts.csv", "chinese.txt"),
    "--vocabulary": ("texts.csv", "counts.ldac"),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    table = samples.write_table(folder / "texts.csv")
    for written in table, samples.write_table(folder / "later.csv", seed=1):
        pd.read_csv(written).to_excel(written.with_suffix(".xlsx"), index=False)
    lda = ladle.LDA(3, max_iter=6, random_state=0).fit(ladle.Corpus.read(table))
    lda.save(folder / "model.ladle")
    more = pd.DataFrame({"id": lda.corpus_.ids, "weight": range(1, 91), "half": [*"ab"] * 45})
    more.to_csv(folder / "more.csv", index=False)
    ladle.load(folder / "model.ladle").add_metadata(more).save(folder / "survey.ladle")
    dated = pd.concat([pd.read_csv(table).assign(date=year) for year in (2001, 2002)])
    dated.to_csv(folder / "dated.csv", index=False)
    dated.to_excel(folder / "dated.xlsx", index=False)
    np.save(folder / "vectors.npy", vectors := np.eye(3)[np.arange(90) % 3])
    ladle.LDA(3, max_iter=6).fit(lda.corpus_, vectors=vectors).save(folder / "vectors.ladle")
    answers = {"quiz": name_of(tasks_of(lda.model_)), "rater": "a", "answers": {0: 0}}
    (folder / "answers.json").write_text(json.dumps(answers))
    lda.export(folder / "state.gz", to="mallet")
    (folder / "counts.ldac").write_text("2 0:3 1:2\n2 1:1 2:4\n" * 10)
    (folder / "chinese.txt").write_text("\n".join(samples.chinese_texts()), "utf-8")
    (folder / "words.txt").write_text("comet\nflour\nderby\n")
    (folder / "keywords.txt").write_text("Space: comet, orbit\n")
    (folder / "names.csv").write_text("topic,name\n0,Zero\n")
    return folder


def test_the_help_of_train_starts_with_what_most_people_need(here):
    main = here("train -h").out.partition("Main options:")[2].partition("\n\n")[0]
    assert re.findall(r"^  (?:-\w, )?(--[\w-]+)", main, re.M) == (
        [
            "--topics",
            "--output",
            "--text",
            "--language",
            "--extra-stop-words",
            "--encoder",
            "--seed",
        ]
    )


@pytest.mark.parametrize("command", sorted({*released_interface.commands()} - {"app"}))
def test_every_flag_runs(command, inputs, here, tmp_path, monkeypatch):
    monkeypatch.setattr("ladle.runs.demo.speeches", lambda: ladle.Corpus.read("texts.csv"))
    shown = re.findall(
        r"^  (?:-\w, )?(--[\w-]+)(?: / (--[\w-]+))?", here(f"{command} -h").out, re.M
    )
    is_switch = released_interface.flags()[command]
    flags = {flag for pair in shown for flag in pair} - {"", "--help"}
    assert flags == {flag for flag in is_switch if flag.startswith("--")}
    for flag in sorted(flags - ELSEWHERE.get(command, set())):
        monkeypatch.chdir(shutil.copytree(inputs, Path(tmp_path, flag[2:])))
        line = LINES[command].replace(*CHANGES.get(flag, ("", "")))
        here(f"{command} {line} {flag} {'' if is_switch[flag] else VALUES[flag[2:]]}")
