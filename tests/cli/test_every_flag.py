"""Each flag of each command changes what the command does."""

import json
import re
import shutil
import zipfile
from contextlib import nullcontext
from itertools import count, cycle
from operator import add
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples
import typer.main

import ladle
from ladle.cli import progress
from ladle.cli.commands import app
from ladle.evaluate.intrusion import name_of, tasks_of
from ladle.runtime import threads

COMMANDS = typer.main.get_command(app).commands
SHORT = "--sweeps 12 --starts 0"
LINES = {
    "demo": f"-k 3 -o new {SHORT}",
    "inspect": "texts.csv",
    "train": f"texts.csv -k 3 -o new {SHORT}",
    "topics": "model.ladle",
    "themes": "model.ladle",
    "name": "model.ladle --prompt new.txt",
    "sample": "coded.ladle -o new.csv",
    "codes": "model.ladle filled.csv",
    "count": "coded.ladle texts.csv --by date",
    "infer": "model.ladle texts.csv -o new.csv",
    "evaluate": "model.ladle texts.csv",
    "compare": "model.ladle model.ladle",
    "effects": "model.ladle --by theme",
    "prevalence": "model.ladle --by date",
    "words": "model.ladle --by date --json",
    "metadata": "model.ladle more.csv",
    "evolve": f"texts.csv --by date --periods 2 -k 2 -o new {SHORT}",
    "agree": "model.ladle --codes theme",
    "quiz": "model.ladle -o new.html",
    "similar": "model.ladle --id 001",
    "choose": f"texts.csv -k 2,3 --seeds 1 {SHORT}",
    "resume": "model.ladle --add later.csv --sweeps 6",
    "refine": "model.ladle --drop-words oven --sweeps 6 -o new",
    "report": "model.ladle -o new.html --by theme",
    "export": "model.ladle -o new.docx",
    "import": "state.gz -o new",
}
_VALUES = """
    output=other topics=4 seed=1 sweeps=9 max-sweeps=9 tol=10 averaged=2 alpha=2 eta=2 starts=2
    sampler=sparse partitions=2 jobs=1 text=other id=serial sheet=Other format=lines
    encoding=koi8-r vocabulary=words.txt split=10 language=de stop-words=oven extra-stop-words=oven
    min-length=6 min-df=35 max-df=0.3 max-features=20 terms=terms.txt synonyms=comet=planet
    keywords=keywords.txt keyword-weight=9 from=model.ladle rename=0=Zero names=names.csv words=1
    relevance=0 seeds=2 by=half controls=half cluster-by=author reference=space within=theme
    period=decade add=texts.csv merge=0,1 drop-words=flour to=mallet cluster=local pos=verb
    vectors=vectors.npy labels=theme covariates=half codes=half number=3 score=answers.json
    weights=weight interaction=half chart=heat-map periods=2000-2003,2004-2009 on=serial show=half
    of=codes per=author margin=0.1 codebook=topics themes=2 move=0=1 prompt=other.txt
    header=22 keep-words=the no-answer=comet
"""
VALUES = dict(pair.split("=", 1) for pair in _VALUES.split())
OWN_VALUES = {
    "resume --add": "latest.csv",
    "refine --split": "0",
    "similar --id": "002",
    "similar --text": "comet",
    "evolve --by": "serial",
    "evolve --topics": "3",
    **{
        f"{command} --language": "zh"
        for command in (
            "effects",
            "prevalence",
            "quiz",
            "report",
            "export",
            "sample",
            "count",
            "themes",
        )
    },
    **{
        f"{command} --output": "other.csv"
        for command in ("effects", "prevalence", "words", "sample", "codes", "count", "themes")
    },
    "codes --rename": "space=stars",
    "codes --labels": "half",
    "codes --id": "key",
    "themes --themes": "3",
    "words --period": "month",
    "words --cluster-by": "theme",
    "export --output": "other.xlsx",
}
# What must change in the command line, with and without a flag, for that flag to matter.
CHANGES = {
    "--max-sweeps": ("--sweeps 12", "--tol 0"),
    "--tol": ("--sweeps 12", "--max-sweeps 260 --averaged 2"),
    "--keyword-weight": ("-o new", "-o new --keywords keywords.txt"),
    "--sheet": (r"\.csv", ".xlsx"),
    "--header": (r"(texts|later)\.csv", r"\1-in-two.csv"),
    "--no-answer": (r"texts\.csv", "texts-in-two.csv"),
    "--separate": (r"(texts|later)\.csv", r"\1.csv --text body --text other"),
    "--no-negations": (r"texts\.csv", "chinese.csv --text body"),
    "--pos": (r"texts\.csv", "chinese.csv --text body"),
    "--vocabulary": (r"(texts|later)\.csv", "counts.ldac"),
    "--day-first": ("--by [a-z]+", "--by day"),
    "--month-first": ("--by [a-z]+", "--by day"),
    "prevalence --cluster-by": ("$", " -o new.csv"),
    "--chart": ("$", " -o new.svg"),
    "effects --language": ("$", " -o new.svg"),
    "prevalence --language": ("$", " -o new.svg"),
    "count --encoding": (r"texts\.csv --by date", "chinese.csv --text theme --by body"),
    "count --format": (" --by date", ""),
    "count --vocabulary": ("texts.csv --by date", "counts.ldac"),
    "count --language": ("$", " -o new.svg"),
    "themes --language": ("$", " -o new.svg"),
    "themes --force": ("$", " -o new.csv"),
    "themes --move": ("$", " -n 3"),
    "effects --of": (r"model\.ladle", "coded.ladle"),
    "train --at-random": ("$", " --labels part"),
    "sample --seed": ("$", " -n 20"),
    "codes --id": ("filled.csv", "by-key.csv"),
    "codes --sheet": (r"\.csv", ".xlsx"),
    "codes --encoding": ("filled.csv", "accented.csv"),
    "codes --force": ("$", " -o new.csv"),
    "words --json": (" --json", ""),
    "export --to": (r"\.docx", ""),
    "metadata --on": (r"more\.csv", "by-serial.csv"),
    "quiz --score": ("-o new.html", ""),
    "similar --text": ("--id 001", ""),
    "similar --vectors": ("model.ladle --id 001", "vectors.ladle --text comet"),
    "infer --vectors": (r"model\.ladle", "vectors.ladle"),
    "count --vectors": (r"coded\.ladle", "vectors.ladle"),
    "resume --vectors": (r"model\.ladle", "vectors.ladle"),
}
OWN_VALUES |= {"similar --vectors": "vector.npy", "resume --vectors": "later.npy"}
# The tests of the encoder, the app and names run theirs. `evolve` needs a date, which counts lack.
ELSEWHERE = (
    {"evolve --vocabulary", "evolve --format"}
    | {f"name --{flag}" for flag in ("server", "model", "answer", "send", "timeout")}
    | {f"{command} --encoder" for command in COMMANDS}
)
# These change only ids, the spelling of words or later sweeps, which that command doesn't show.
WITHOUT_EFFECT = {
    "count --id",
    "evaluate --id",
    "inspect --id",
    "choose --id",
    "choose --encoding",
    "choose --vocabulary",
    "import --seed",
}
N_ROWS = 150


def table_of(texts, first_id=0):
    rows = np.arange(len(texts))
    is_drawn = np.random.default_rng(0).random(len(texts)) < 0.4
    return pd.DataFrame(
        {
            "id": [f"{first_id + row:03}" for row in rows],
            "serial": 5000 + rows // 2 * 2 + rows % 2 + first_id,
            "date": [f"{2000 + row % 10}-03-15" for row in rows],
            "day": [f"{1 + row % 11:02}/{1 + row % 7:02}/2020" for row in rows],
            "theme": [list(samples.THEMES)[row % 3] for row in rows],
            "half": [*"ab"] * (len(texts) // 2),
            "author": [f"a{row % 23}" for row in rows],
            "weight": rows + 1,
            "part": np.where(is_drawn, np.array(list(samples.THEMES))[rows % 3], ""),
            "other": [" ".join(text.split()[1:4]) for text in texts],
            "body": texts,
        }
    )


def texts(seed):
    """Every text option changes their words. Mixed themes keep any two fits apart."""
    endings = ["Not bad rockets.", "Café noir!", "Sent from the village newsletter desk.", "", ""]
    mixed = zip(samples.texts(N_ROWS, seed), samples.texts(N_ROWS + 1, seed + 9)[1:], strict=True)
    made = [f"{a} {b[:40]}.\n{endings[row % 5]}" for row, (a, b) in enumerate(mixed)]
    return [made[0], *made[:-1]]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for seed, name in enumerate(["texts", "later", "latest"]):
        table = table_of(texts(seed), N_ROWS * seed)
        table.to_csv(folder / f"{name}.csv", index=False)
        above = table_of(["comet", "oven flour derby orbit " * 9] * 10, 900 + 20 * seed)
        in_two = above.to_csv(index=False) + table.to_csv(index=False)
        (folder / f"{name}-in-two.csv").write_text(in_two, "utf-8", newline="")
        with pd.ExcelWriter(folder / f"{name}.xlsx") as book:
            table.to_excel(book, sheet_name="Texts", index=False)
            table_of(texts(seed + 3), N_ROWS * seed).to_excel(book, sheet_name="Other", index=False)
    chinese = list(
        map(add, samples.chinese_texts(N_ROWS), cycle(["不喜欢。", "喜欢。", "", "", ""]))
    )
    table_of(chinese).to_csv(folder / "chinese.csv", index=False)
    lda = ladle.LDA(3, max_iter=12, random_state=0).fit(ladle.Corpus.read(folder / "texts.csv"))
    lda.save(folder / "model.ladle")
    lda.export(folder / "state.gz", to="mallet")
    ladle.load(folder / "model.ladle").add_codes("part", at_random=True).save(
        folder / "coded.ladle"
    )
    filled = table_of(texts(0))[["id", "theme", "half"]].assign(codes=lambda t: t.theme)[::7]
    filled.to_csv(folder / "filled.csv", index=False)
    filled.rename(columns={"id": "key"}).to_csv(folder / "by-key.csv", index=False)
    filled.assign(codes="café").to_csv(folder / "accented.csv", index=False)
    with pd.ExcelWriter(folder / "filled.xlsx") as book:
        filled.to_excel(book, sheet_name="Texts", index=False)
        filled[:1].to_excel(book, sheet_name="Other", index=False)
    for name, key in ("more", "id"), ("by-serial", "serial"):
        table_of(texts(0))[[key]].assign(extra=1).to_csv(folder / f"{name}.csv", index=False)
    vectors = np.eye(3)[np.maximum(0, np.arange(N_ROWS) - 1) % 3]
    for name, rows in ("vectors", vectors), ("later", vectors), ("vector", vectors[:1]):
        np.save(folder / f"{name}.npy", rows)
    ladle.LDA(3, max_iter=12).fit(lda.corpus_, vectors=vectors).save(folder / "vectors.ladle")
    answers = {"quiz": name_of(tasks_of(lda.model_)), "rater": "a", "answers": {0: 0}}
    (folder / "answers.json").write_text(json.dumps(answers))
    (folder / "counts.ldac").write_text("2 0:3 1:2\n2 1:1 2:4\n" * 10)
    (folder / "words.txt").write_text("comet\nflour\nderby\n")
    (folder / "terms.txt").write_text("orbit rocket\nflour oven\n")
    (folder / "keywords.txt").write_text("Space: comet, orbit\n")
    (folder / "names.csv").write_text("topic,name\n0,Zero\n")
    return folder


def content(path):
    """What a file shows. A model's record and a run's page are left out: they hold any flag."""
    if path.suffix == ".ladle":
        model = ladle.load(path).model_
        return list(model.vocabulary), model.documents is None
    if path.name == "report.html" or path.suffix == ".png" or path.name.startswith("."):
        return None
    if path.suffix == ".svg":
        return re.findall("<!-- (.*?) -->", path.read_text("utf-8"))
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return [archive.read(name) for name in archive.namelist() if "docProps" not in name]


@pytest.fixture
def outcome(inputs, here, tmp_path, monkeypatch):
    """Runs a line in a new folder, and returns its status, output, files and use of resources."""
    uses, folders, parents = [], count(), {}

    def spy(owner, name, note):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda given: uses.append(note(given)) or real(given))

    spy(threads, "limited_to", lambda n_jobs: n_jobs)
    spy(progress, "listening", lambda _: "progress")
    monkeypatch.setattr(
        "ladle.runs.jobs.connect", lambda *_: uses.append("cluster") or nullcontext()
    )
    monkeypatch.setattr("ladle.runs.demo.speeches", lambda: ladle.Corpus.read("texts.csv"))

    def run(line, status=0, again_in=None):
        folder = parents[again_in] if again_in else tmp_path / str(next(folders))
        parents[line] = folder if again_in else shutil.copytree(inputs, folder)
        monkeypatch.chdir(folder)
        uses.clear()
        printed = here(line, status).out
        files = {str(path): content(path) for path in Path().rglob("*") if path.is_file()}
        return printed, files, list(uses)

    return run


def flags_of(command):
    for parameter in COMMANDS[command].params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            if flag.startswith("--") and f"{command} {flag}" not in ELSEWHERE:
                yield flag, parameter.is_flag


def test_the_help_of_train_starts_with_what_most_people_need(here):
    main = here("train -h").out.partition("Main options:")[2].partition("\n\n")[0]
    assert " ".join(re.findall(r"^  (?:-\w, )?(--[\w-]+)", main, re.M)) == (
        "--topics --output --text --language --extra-stop-words --encoder --seed"
    )


@pytest.mark.slow
@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"app"}))
def test_every_flag_has_an_effect(command, outcome, here):
    shown, plain, ignored = here(f"{command} -h").out, {}, set()
    for flag, is_switch in flags_of(command):
        assert flag in shown
        key = f"{command} {flag}"
        line = f"{command} " + re.sub(
            *CHANGES.get(key) or CHANGES.get(flag, ("^", "")), LINES[command]
        )
        if flag == "--force":
            line += "" if " -o " in line or "--prompt" in line else " -o new.csv"
            outcome(line)
            outcome(line, 2, again_in=line)
            outcome(f"{line} --force", again_in=line)
            continue
        if line not in plain:
            try:
                plain[line] = outcome(line)
            except AssertionError:  # the line needs this flag
                plain[line] = None
        value = "" if is_switch else OWN_VALUES.get(key) or VALUES[flag[2:]]
        if outcome(f"{line} {flag} {value}") == plain[line]:
            ignored.add(key)
    assert ignored == {key for key in WITHOUT_EFFECT if key.startswith(f"{command} ")}
    line = f"{command} {LINES[command]}"
    assert outcome(line) == plain[line], "two runs differ, so any flag would seem to have an effect"
