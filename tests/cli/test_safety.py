"""No command loses, overwrites or leaks a user's work."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle.locales import spelling

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes")
TRAIN = "train texts.csv -k 3 --sweeps 30 -o out"
FILES = [".ladle-files.json", "documents.csv", "model.ladle", "report.html", "topics.csv"]


@posix
@pytest.mark.slow
def test_any_signal_or_failed_write_at_any_moment():
    script = Path(__file__).with_name("chaos.py")
    done = subprocess.run([sys.executable, script, "24"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "went on" in done.stdout


def test_resume_and_topics_replace_only_what_ladle_wrote(here, fitted, tmp_path):
    theirs = dict.fromkeys(("documents.csv", "topics.csv", "report.html"), b"id,text\n1,mine\n")
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    fitted.save("model.ladle")
    assert "model.documents.csv" in here("resume model.ladle --sweeps 5").err
    here("topics model.ladle --rename 0=Zero")
    assert {name: (tmp_path / name).read_bytes() for name in theirs} == theirs
    assert pd.read_csv("model.topics.csv").name[0] == "Zero"

    here(TRAIN)
    pd.read_csv("out/documents.csv").assign(note="mine").to_csv("out/documents.csv", index=False)
    topics = Path("out/topics.csv").read_bytes()
    here("resume " + shutil.copy("model.ladle", "out/other.ladle"))
    assert Path("out/topics.csv").read_bytes() == topics
    here("resume out/model.ladle --sweeps 5")
    assert "note" in pd.read_csv("out/documents.csv")


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("infer out/model.ladle texts.csv -o ./texts.csv", "texts.csv"),
        ("infer out/model.ladle texts.csv -o out/model.ladle", "out/model.ladle"),
        ("infer out/model.ladle data -o data/topics.csv", "data/topics.csv"),
        ("report out/model.ladle -o out/../out/model.ladle", "out/model.ladle"),
        ("train data/topics.csv -k 2 -o data", "data/topics.csv"),
        ("train data -k 2 -o data", "data/topics.csv"),
        ("train texts.csv -k 2 --extra-stop-words data/topics.csv -o data", "data/topics.csv"),
        ("train out/documents.csv --text excerpt -k 2 -o out", "out/documents.csv"),
        ("train texts.csv --from out/model.ladle -o out", "out/model.ladle"),
    ],
)
def test_no_command_overwrites_its_input(here, line, victim):
    here(TRAIN)
    os.mkdir("data")
    shutil.copy("texts.csv", "data/topics.csv")
    before = Path(victim).read_bytes()
    assert "is an input" in here(f"{line} --force", 2).err
    assert Path(victim).read_bytes() == before


def wait_for(path, process):
    while not path.exists() and process.poll() is None:
        time.sleep(0.005)


@pytest.mark.slow
def test_a_second_run_is_refused_and_a_killed_one_leaves_nothing_in_the_way(here, tmp_path):
    line = ["train", "texts.csv", "-k", "3", "--sweeps", "10000000", "-o", "out"]
    with subprocess.Popen(samples.command(*line), stderr=subprocess.PIPE) as first:
        first.stderr.readline()  # it has read its input
        try:
            assert "Another run" in here(f"{TRAIN} --force", 2).err
        finally:
            first.kill()
    (tmp_path / "out" / ".report.html.0123abcd.part").touch()
    here(TRAIN)
    assert sorted(os.listdir("out")) == FILES


@posix
@pytest.mark.parametrize("how", [">&- 2>&-", "2>&1 | true"])
@pytest.mark.slow
def test_closed_streams_cost_nothing(table, tmp_path, how):
    command = " ".join(map(spelling.quoted, samples.command(*TRAIN.split())))
    subprocess.run(["bash", "-o", "pipefail", "-c", f"{command} {how}"], cwd=tmp_path, check=True)
    assert sorted(os.listdir(tmp_path / "out")) == FILES
    assert ladle.load(tmp_path / "out" / "model.ladle").n_iter_ == 30


@posix
def test_in_python_sigterm_saves_the_checkpoint_and_then_ends_the_process(tmp_path):
    code = (
        "import ladle, signal; ladle.LDA(2, n_starts=0, checkpoint='run.ladle', "
        "verbose=lambda _: signal.raise_signal(signal.SIGTERM)).fit([[3, 1], [1, 4]]); print('on')"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (-signal.SIGTERM, b"")
    assert ladle.load(tmp_path / "run.ladle").n_iter_ == 10


@pytest.mark.parametrize("first", [10, None], ids=["second Ctrl-C", "in the final save"])
def test_ctrl_c_while_saving_loses_nothing(first, tmp_path, monkeypatch):
    def watch(progress):
        if progress.done == first:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    lda = ladle.LDA(3, max_iter=30, checkpoint=tmp_path / "m.ladle", verbose=watch)
    with pytest.raises(KeyboardInterrupt):
        lda.fit(samples.texts())
    assert ladle.load(tmp_path / "m.ladle").n_iter_ == (first or 30)


def test_a_report_that_fails_costs_neither_the_fit_nor_the_tables(here, monkeypatch):
    here(TRAIN)
    with monkeypatch.context() as patch:
        patch.setattr("ladle.report.contents.topic_table", lambda *_: np.empty(2**60))
        message = here("train texts.csv -k 2 --sweeps 30 -o out --force --no-documents", 2).err
    assert "earlier fit: report.html. Write them with: ladle resume out/checkpoint.ladle" in message
    here("resume out/checkpoint.ladle")
    assert sorted(os.listdir("out")) == FILES
    assert "<h1>2 topics" in Path("out/report.html").read_text("utf-8")


def test_a_file_that_excel_holds_open_keeps_its_result_beside_it(here, monkeypatch):
    here(TRAIN)
    replace = os.replace

    def refusing(source, target):
        if Path(target).name == "documents.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    samples.write_table("later.csv", seed=1)
    assert "such as Excel" in here("resume out/model.ladle --add later.csv", 2).err
    assert [len(pd.read_csv(f"out/documents{new}.csv")) for new in ("", "-new")] == [90, 180]


def test_a_folder_that_cannot_be_written_is_tried_once(here, monkeypatch):
    tries, real = [], os.open

    def denying(path, *arguments, **options):
        if "locked" in str(path):
            tries.append(path)
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", denying)
    monkeypatch.setattr("tempfile.TemporaryFile", None)  # which, on Windows, would try for minutes
    assert "can't be written" in here("train texts.csv -k 3 -o locked", 2).err
    assert len(tries) == 1


def test_commands_are_quoted_for_windows(fitted, tmp_path, monkeypatch):
    monkeypatch.setattr(spelling, "sys", type("sys", (), {"platform": "win32"}))
    assert spelling.quoted(r"C:\out\model.ladle") == r"C:\out\model.ladle"
    assert spelling.quoted(r"Tom's R&D\model.ladle") == '"Tom\'s R&D\\model.ladle"'
    assert "'" not in " ".join(fitted.export(tmp_path / "two words", "mallet").commands)


def test_a_damaged_kernel_cache_is_compiled_again(tmp_path):
    code = "import ladle; print(ladle.Chain(ladle.Corpus.from_matrix([[3, 1]]), 2).assignments)"

    def answer():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], env=environment)

    expected = answer()
    damaged = [next(tmp_path.rglob("dense.*.nbc")), next(tmp_path.rglob("draws.*.nbi"))]
    for file in damaged:
        os.truncate(file, 40)
    assert answer() == expected
    assert all(file.stat().st_size > 40 for file in damaged)


@pytest.mark.parametrize("options", ["", "--phrases", "--max-df 0.5 --lemmatize"])
def test_without_documents_no_byte_holds_a_text_an_id_a_cell_or_a_file_name(here, options):
    os.mkdir("data")
    table = pd.read_csv("texts.csv", dtype=str)
    table.loc[0, "body"] += " Qzxsurname Qzxother" * 50
    table["body"] += " qzxsignature"
    table.loc[1, "id"], table.loc[:44, "theme"] = "qzxid", "qzxcell"
    table.to_csv("data/qzxfile.csv", index=False)
    Path("data/qzxskipped.bin").touch()
    here(f"train data -k 3 --sweeps 30 -o full {options}")
    here(f"train data -k 3 --sweeps 30 -o out --no-documents {options}")
    here("report full/model.ladle -o page.html --no-documents")

    def content(path):
        if not zipfile.is_zipfile(path):
            return Path(path).read_bytes().lower()
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist())).lower()

    assert all(b"qzx" in content(f"full/{name}") for name in ("model.ladle", "report.html"))
    assert all(
        b"qzx" not in content(p) for p in ("out/model.ladle", "out/report.html", "page.html")
    )
    full, bare = (ladle.load(f"{folder}/model.ladle") for folder in ("full", "out"))
    np.testing.assert_array_equal(full.transform(table.body), bare.transform(table.body))
