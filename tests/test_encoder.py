"""The real encoder. The first run downloads it."""

import json
import os
import shutil
import sys

import numpy as np
import pytest
import samples

import ladle
from ladle import LadleError
from ladle.text import encoder

pytestmark = pytest.mark.slow
# No word is in two texts, so only their meaning can group them.
TEXTS = [
    *(
        "The striker scored twice",
        "Goalkeeper saves a penalty",
        "足球联赛今晚开赛",
        "Basketball playoffs begin",
    ),
    *(
        "Roast chicken with garlic",
        "Baking sourdough bread",
        "红烧肉的家常做法",
        "Tomato soup recipe",
    ),
]


@pytest.mark.filterwarnings("ignore:Most words are unknown")
def test_meaning_groups_texts_that_share_no_word(tmp_path):
    lda = ladle.LDA(2, encoder="auto", random_state=0).fit(TEXTS)
    sport, *_, food = tops = lda.doc_topic_.argmax(axis=1).tolist()
    assert tops == [sport] * 4 + [food] * 4 and sport != food
    lda.save(tmp_path / "m.ladle", documents=False)
    again = ladle.load(tmp_path / "m.ladle")
    assert len(again.model_.sources.encoder.revision) == 40
    assert again.transform(["网球决赛", "Chocolate cake"]).argmax(axis=1).tolist() == [sport, food]


def test_the_end_of_a_long_text_counts():
    sport, food = "The team won the football match. " * 60, "Bake the bread in the oven. " * 60
    whole, start, end = encoder.encoder_for("auto").embed([sport + food, sport, food])
    assert whole @ end > start @ end + 0.25 * (end @ end - start @ end)


def test_the_command_line(here):
    here("train texts.csv --encoder -k 3 -o out")
    assert ladle.load("out/model.ladle").agreement("theme").accuracy == 1
    here("infer out/model.ladle texts.csv -o new.csv")
    samples.write_table("later.csv", seed=1)
    here("resume out/model.ladle --add later.csv --sweeps 5")
    assert "orbit" in here(["similar", "out/model.ladle", "--text", "spaceflight"]).out


def test_a_models_own_code_is_not_run(tmp_path):
    found = encoder.encoder_for("auto").name
    folder = tmp_path / "copy"
    shutil.copytree(encoder._downloaded(found.name, found.revision), folder)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: pass")
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([modules[0] | {"type": "own.Own"}]))
    with pytest.raises(LadleError, match="never runs"):
        encoder.encoder_for(folder)
    assert not (tmp_path / "ran").exists()


def test_without_a_network_there_is_one_message_before_any_reading(table, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    line = "train", table, "-k", 3, "--encoder", "-o", tmp_path / "out"
    said = samples.run(*line, "-q", status=2, env=offline).stderr
    assert said.startswith("Error: The encoder") and said.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_the_size_is_told_before_the_download(monkeypatch, tmp_path):
    import huggingface_hub as hub

    fetched, files = [], ["modules.json", "model.safetensors", "pytorch_model.bin", "own.py"]
    info = hub.ModelInfo(id="a/b", sha="0" * 40, siblings=[{"rfilename": file} for file in files])
    monkeypatch.setattr(hub.HfApi, "model_info", lambda *_, **__: info)
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda _: type("File", (), {"size": 10**8}))
    monkeypatch.setattr(hub, "hf_hub_download", lambda _, file, **__: fetched.append(file) or file)
    monkeypatch.setattr("warnings.warn", lambda warning, **_: fetched.append(str(warning)))
    encoder._downloaded("a/b", None)
    assert "a/b (200 MB)" in fetched[0]
    assert fetched[1:] == ["model.safetensors", "modules.json"]


def test_without_the_extra_a_model_loads_and_new_texts_get_a_message(tmp_path, monkeypatch):
    ladle.LDA(2, encoder="auto", random_state=0).fit(TEXTS).save(tmp_path / "m.ladle")
    encoder._loaded.cache_clear()
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    lda = ladle.load(tmp_path / "m.ladle")
    assert np.isfinite(lda.resume(5).doc_topic_).all()
    with pytest.raises(LadleError, match=r"'encoder' extra.*CPU build"):
        lda.transform(["Tomato soup"])


def test_an_earlier_models_vectors_serve_only_if_the_same_lines_were_dropped():
    texts = [f"{text} Sent from the allotment newsletter." for text in samples.texts(30)]
    whole, cleaned = (
        ladle.Corpus.from_texts(texts, drop_repeated=drops) for drops in (False, True)
    )
    earlier = ladle.LDA(3, max_iter=5, encoder="auto").fit(cleaned)
    again = ladle.LDA(2, max_iter=5).fit(cleaned, vectors=earlier)
    assert again.model_.sources.unread_lines == cleaned.steps.repeated != ()
    with pytest.raises(LadleError, match="without the same repeated lines"):
        ladle.LDA(2, max_iter=5).fit(whole, vectors=earlier)
