"""Results beside a model: Ladle replaces only its own, and never reads them as documents."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
import samples

import ladle

TRAIN = "train texts.csv -k 3 --sweeps 30 -o out"
RELEASED = Path(__file__).parents[1] / "data" / "version-2" / "folder"
CHANGES = ["resume out/model.ladle --sweeps 5", "topics out/model.ladle --rename 0=Zero"]


@pytest.mark.parametrize("output", ["data/out", "data"])
@pytest.mark.parametrize("as_table", [True, False])
def test_training_twice_into_the_input_folder_reads_the_same(here, as_table, output):
    os.mkdir("data")
    if as_table:
        shutil.copy("texts.csv", "data")
    for number, text in enumerate([] if as_table else samples.texts()):
        Path(f"data/{number}.txt").write_text(text)
    line = f"train data -k 3 --sweeps 30 -o {output} --force"
    here(line)
    first = ladle.load(f"{output}/model.ladle")
    here(f"infer {output}/model.ladle data -o data/mixes.csv")
    here(f"report {output}/model.ladle -o {output}/another.html")
    assert "report.html: one of Ladle's own results" in here(line).err
    samples.assert_same_fit(ladle.load(f"{output}/model.ladle"), first)


def test_the_results_of_an_earlier_release_are_not_read(here):
    shutil.copytree(RELEASED, "data/out")
    shutil.copy("texts.csv", "data")
    here("train data -k 3 --sweeps 30 -o data/out --force")
    assert len(ladle.load("data/out/model.ladle").corpus_) == 90


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("is_released", [False, True])
def test_an_edited_result_is_kept(here, change, is_released):
    shutil.copytree(RELEASED, "out") if is_released else here(TRAIN)
    edited = {}
    for path in (Path("out", name) for name in ("topics.csv", "documents.csv", "report.html")):
        edited[path] = path.read_bytes() + b"my note\n"
        path.write_bytes(edited[path])
    assert "may be your own" in here(change).err
    here(change)
    assert {path: path.read_bytes() for path in edited} == edited


@pytest.mark.parametrize("change", CHANGES)
def test_the_unedited_tables_of_an_earlier_release_are_brought_up_to_date(here, change):
    shutil.copytree(RELEASED, "out")
    here(change)
    lda = ladle.load("out/model.ladle")
    assert list(pd.read_csv("out/topics.csv").name) == list(lda.topics().name)
    table = pd.read_csv("out/documents.csv")
    assert list(table.topic_0) == pytest.approx(list(lda.doc_topic_[:, 0]), abs=1e-8)
    assert set(table.top_name) == set(lda.topics().name)


def test_a_new_model_beside_old_tables_is_noticed(here):
    here(TRAIN)
    assert here("topics out/model.ladle").err == ""
    ladle.load("out/model.ladle").resume(5).save("out/model.ladle")
    for line in "topics out/model.ladle", "effects out/model.ladle --by theme":
        assert (
            "topics.csv, documents.csv, report.html in out came from an earlier" in here(line).err
        )
    here("resume out/model.ladle")
    assert here("topics out/model.ladle").err == ""


def report_data():
    page = Path("out/report.html").read_text("utf-8")
    return json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])


@pytest.mark.parametrize("change", CHANGES)
def test_a_report_keeps_its_question(here, change):
    here(TRAIN)
    options = "--by theme --controls date --cluster-by date --no-documents"
    said = here(f"report out/model.ladle -o out/report.html --force {options}").err
    assert "lists every value of 'theme'" in said
    before = report_data()
    here(change)
    after = report_data()
    assert after != before and after["documents"] is None
    assert after["differences"][0]["command"] == before["differences"][0]["command"]


def test_a_default_name_never_clears_a_stored_one(here):
    here(TRAIN)
    defaults = pd.read_csv("out/topics.csv")
    defaults.to_csv("with-words.csv", index=False)
    defaults[["topic", "name"]].to_csv("bare.csv", index=False)
    here("topics out/model.ladle --rename 0=Zero")
    for file in "with-words.csv", "bare.csv":
        here(f"topics out/model.ladle --names {file}")
        assert ladle.load("out/model.ladle").model_.names == {0: "Zero"}


@pytest.mark.parametrize(
    "line", ["topics {}", "infer {} texts.csv -o mixes.csv", "evaluate {}", "export {} -o tables"]
)
def test_a_model_that_was_stopped_in_the_search_says_so_once(here, line):
    stopped = RELEASED.with_name("in-search.ladle")
    assert here(line.format(stopped)).err.count("its topics are still random") == 1
    with pytest.warns(ladle.errors.LadleWarning, match="still random"):
        ladle.load(stopped).transform(["comet"])
