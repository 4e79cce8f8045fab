import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import samples
from samples import run

import ladle
from ladle.runs import new_input


def test_train_writes_what_the_library_finds(here, table):
    printed = here("train texts.csv -k 3 -o out --json")
    lda = ladle.LDA(3, random_state=0).fit(ladle.Corpus.read(table))
    documents = pd.read_csv("out/documents.csv", dtype={"id": str})
    assert list(documents) == [
        "id",
        "excerpt",
        "tokens",
        "top_topic",
        "topic_0",
        "topic_1",
        "topic_2",
        "date",
        "theme",
        "top_name",
        "top_share",
        "unclear",
        "answer_status",
    ]
    assert documents.id[7] == "007"
    np.testing.assert_allclose(documents.filter(like="topic_"), lda.doc_topic_, atol=1e-9)
    assert list(pd.read_csv("out/topics.csv").words.str.split()) == list(lda.topics().words)
    assert [row["words"] for row in json.loads(printed.out)] == list(lda.topics().words)
    assert "text column body" in printed.err
    assert "--force" in here("train texts.csv -k 3 -o out", 2).err


def test_users_text_stays_text(here, tmp_path):
    frame = pd.DataFrame(
        {
            "text": ["=cmd() 互联网", "", "@sum \x1b]0;title\x07 [bold]"],
            "tokens": ["-3.50", "+x", "-y"],
        }
    )
    frame.to_csv("odd.csv", index=False)
    here("train odd.csv -k 2 -o out --sweeps 5")
    written = pd.read_csv("out/documents.csv", dtype=str, keep_default_na=False)
    assert (tmp_path / "out" / "documents.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(written.tokens_input) == ["-3.50", "'+x", "'-y"]
    assert (written.excerpt[0], written.top_topic[1]) == ("'=cmd() 互联网", "")
    assert "\\x1b[2J[bold]" in here("topics out/model.ladle --rename 0=\x1b[2J[bold]").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train nowhere.csv -k 3 -o out", "no file or folder nowhere.csv"),
        ("train texts.csv -k 0 -o out", "number of topics"),
        ("train texts.csv -k 3 -o out --alpha 1,2", "wrong length"),
        ("train texts.csv -k 3 -o out --min-df 500", "--min-df 500"),
        ("train texts.csv -k 3 -o texts.csv/out", "can't be written"),
        ("train texts.csv -k 3 -o out --starts -1", "--starts, if not"),
        ("train texts.csv -k 3 -o out --eta each", "must be a number or one number per word"),
        ("topics texts.csv", "not a Ladle model"),
        ("import texts.csv -o out", "not a MALLET state"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(here, tmp_path, line, cause):
    (message,) = here(line, 2).err.splitlines()
    assert cause in message
    assert not (tmp_path / "out").exists()


def test_the_life_of_a_model(here, tmp_path, monkeypatch):
    here("train texts.csv -k 3 -o out --sweeps 60")
    (tmp_path / "names.csv").write_text("Topic;Name\r\n2;'=Two\r\n")
    here("topics out/model.ladle --names names.csv --rename 0=Zero")
    samples.write_table("later.csv", seed=1)
    here("resume out/model.ladle --sweeps 10 --add later.csv")
    lda = ladle.load("out/model.ladle")
    assert (
        lda.n_iter_,
        list(lda.topics().name[[0, 2]]),
        len(pd.read_csv("out/documents.csv")),
    ) == (70, ["Zero", "=Two"], 180)

    monkeypatch.setattr(new_input, "_CHUNK_CHARACTERS", 3000)
    (tmp_path / "new.txt").write_text("\n".join(samples.texts(40)))
    here("infer out/model.ladle new.txt -o mixes.csv")
    mixes = pd.read_csv("mixes.csv")
    assert list(mixes.id) == list(range(40))
    np.testing.assert_allclose(
        mixes.filter(like="topic_"), lda.transform(samples.texts(40)), atol=1e-9
    )
    assert json.loads(here("evaluate out/model.ladle new.txt --json").out)[
        "perplexity"
    ] == pytest.approx(lda.perplexity(samples.texts(40)))
    (tmp_path / "other.txt").write_text("zebra quagga orbit")
    assert "Most words are unknown" in here("infer out/model.ladle other.txt -o other.csv").err

    here("export out/model.ladle --to csv -o tables")
    np.testing.assert_allclose(
        pd.read_csv("tables/topic_word.csv", index_col="word").T, lda.topic_word_
    )
    assert json.loads(here("choose texts.csv -k 1,3 --sweeps 60 --json").out)["best"] == 3


def test_no_documents(here, tmp_path):
    here("train texts.csv -k 3 -o out --sweeps 60 --no-documents")
    here("topics out/model.ladle --rename 0=Zero")
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "Zero" in page
    assert "and then" not in page
    assert "without its documents" in here("resume out/model.ladle", 2).err


def test_inspect_reads_standard_input(table):
    summary = json.loads(run("inspect", "-", "--json", input=table.read_text()).stdout)
    expected = {
        "documents": 90,
        "empty": 0,
        "duplicates": 0,
        "tokens": 2160,
        "vocabulary": 30,
        "text_column": "body",
        "language": "en",
    }
    assert summary.items() >= expected.items()


def test_help_loads_nothing_heavy():
    code = "import sys, ladle.cli.commands; print({'numpy', 'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.slow
def test_ctrl_c_and_kill_both_resume_to_the_same_model(table, tmp_path):
    arguments = ["train", str(table), "-k", "3", "--sweeps", "6000", "-o"]
    expected = ladle.LDA(3, max_iter=6000, tol=0, random_state=0).fit(ladle.Corpus.read(table))
    code = (
        "import ladle.cli, ladle.training.loop as t; t.CHECKPOINT_SECONDS = 0.1; ladle.cli.main()"
    )
    for stop in signal.SIGINT, signal.SIGKILL:
        shutil.rmtree(out := tmp_path / "out", ignore_errors=True)
        process = subprocess.Popen(
            [sys.executable, "-c", code, *arguments, out], stderr=-1, text=True
        )
        while not (out / "model.ladle").exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(stop)
        assert ("ladle resume" in process.communicate()[1]) == (stop == signal.SIGINT)
        assert ladle.load(out / "model.ladle").n_iter_ < 6000
        run("resume", out / "model.ladle")
        samples.assert_same_fit(ladle.load(out / "model.ladle"), expected)


@pytest.mark.slow
def test_the_demo_runs_twice(here):
    for folder in "ladle-demo", "ladle-demo-2":
        here("demo --sweeps 40")
        assert any(
            {"gold", "silver", "currency", "treasury"} & set(words.split())
            for words in pd.read_csv(f"{folder}/topics.csv").words
        )


def test_a_renamed_checkpoint_still_withholds_the_documents(here, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            "ladle.training.averaging.Averaging.step",
            lambda *_: signal.default_int_handler(2, None),
        )
        assert (
            "checkpoint.ladle"
            in here("train texts.csv -k 3 -o out --no-documents --sampler sparse", 130).err
        )
    (tmp_path / "out" / "checkpoint.ladle").rename("out/mine.ladle")
    here("resume out/mine.ladle")
    lda = ladle.load("out/mine.ladle")
    assert (lda.sampler, hasattr(lda, "doc_topic_")) == ("sparse", False)
    assert "and then" not in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_what_to_trust(here, tmp_path):
    assert "Searching: sweep" in here("train texts.csv -k 3 -o out --starts 4 --eta per-word").err
    lda = ladle.load("out/model.ladle")
    assert (lda.n_starts, lda.topic_word_prior) == (4, "per_word")
    assert "4 short chains of 6 topics" in (tmp_path / "out" / "report.html").read_text("utf-8")
    printed = here("evaluate out/model.ladle --seeds 1").out
    assert printed.count("1.00 high") == 3 and "Verdict: " in printed
    assert not {"support", "recurs", "overlap"} & set(printed.split())
    here("train texts.csv -k 2 -o two --starts 0")
    assert (
        json.loads(here("evaluate two/model.ladle --json").out)["diagnostics"][0]["reliability"]
        is None
    )
    found = json.loads(here("compare out/model.ladle two/model.ladle --json").out)
    (left_over,) = (row["topic"] for row in found["matches"] if row["match"] is None)
    assert left_over in found["only_in_a"]
    assert "no such counterpart" in here("compare two/model.ladle out/model.ladle").out
    here("choose texts.csv -k 2,3 --seeds 2 --sweeps 40 -o evidence")
    assert list(pd.read_csv("evidence/choice.csv").n_topics) == [2, 3]
    assert (tmp_path / "evidence" / "choice.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in here("choose texts.csv -o evidence", 2).err
