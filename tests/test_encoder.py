"""The real encoder. The first run downloads it."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import samples

import ladle
from ladle import LadleError
from ladle.runtime.threads import limited_to
from ladle.text import encoder, encoder_files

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


def copy_of_default(folder):
    found = encoder.encoder_for("auto").name
    return shutil.copytree(encoder_files.cached(found.name, found.revision), folder)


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
    folder = copy_of_default(tmp_path / "copy")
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
    assert said.startswith("Error: The encoder") and said.count("\n") == 1 and "HF_ENDPOINT" in said
    assert not (tmp_path / "out").exists()


def test_the_size_is_told_before_the_download(monkeypatch, tmp_path):
    import huggingface_hub as hub

    fetched, files = [], ["modules.json", "model.safetensors", "pytorch_model.bin", "own.py"]
    info = hub.ModelInfo(id="a/b", sha="0" * 40, siblings=[{"rfilename": file} for file in files])
    monkeypatch.setattr(hub.HfApi, "model_info", lambda *_, **__: info)
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda _: type("File", (), {"size": 10**8}))
    monkeypatch.setattr(hub, "hf_hub_download", lambda _, file, **__: fetched.append(file) or file)
    monkeypatch.setattr("warnings.warn", lambda warning, **_: fetched.append(str(warning)))
    encoder_files.downloaded("a/b", None)
    assert "a/b (200 MB)" in fetched[0]
    assert fetched[1:] == ["model.safetensors", "modules.json"]


def test_without_the_extra_a_model_loads_and_new_texts_get_a_message(tmp_path, monkeypatch):
    ladle.LDA(2, encoder="auto", random_state=0).fit(TEXTS).save(tmp_path / "m.ladle")
    encoder._loaded.cache_clear()
    monkeypatch.setattr(encoder, "_has", lambda *_: False)
    lda = ladle.load(tmp_path / "m.ladle")
    assert np.isfinite(lda.resume(5).doc_topic_).all()
    with pytest.raises(LadleError, match="'light-encoder' extra"):
        lda.transform(["Tomato soup"])
    monkeypatch.setattr(encoder, "_has", lambda *names: "onnx" in names)
    with pytest.raises(LadleError, match=r"'encoder' extra.*CPU build"):
        ladle.LDA(2, encoder="all-MiniLM-L6-v2").fit(TEXTS)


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


def test_the_light_runtime_gives_the_vectors_of_sentence_transformers_on_any_threads():
    texts = [
        *TEXTS,
        "",
        " a ",
        "Ｆｕｌｌ width 😀 \u200b",
        "<s> </s>",
        "字" * 900,
        "The team won. " * 200,
        "x\u0301 " * 7,
    ]
    light = encoder.encoder_for("auto")
    folder = encoder_files.cached(light.name.name, light.name.revision)
    theirs, ours = encoder._in_pieces(encoder._TorchEncoder(folder, ""), texts), light.embed(texts)
    np.testing.assert_allclose(ours, theirs, atol=2e-5)
    with limited_to(1):
        np.testing.assert_array_equal(light.embed(texts), ours)


def test_the_default_needs_no_pytorch_and_leaves_no_trace(tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    encoder.encoder_for("auto")
    script = "import sys; from ladle.text.encoder import encoder_for as load; "
    script += "load('auto').embed(['a']); assert 'torch' not in sys.modules"
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path)) | {"HF_HUB_CACHE": HF_HUB_CACHE}
    # The runtime sends nothing where it sees that it is being tested, so that must not show.
    plain = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH")}
    subprocess.run([sys.executable, "-c", script], env=plain | home, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_an_encoder_is_known_by_its_content(tmp_path, here):
    copy_of_default(tmp_path / "copy")
    here("train texts.csv --encoder copy -k 3 -o of-copy")
    here("train texts.csv --encoder -k 3 -o of-hub")
    here("infer of-hub/model.ladle texts.csv -o a.csv --encoder copy")
    (tmp_path / "copy").rename(tmp_path / "moved")
    encoder._loaded.cache_clear()
    here("infer of-copy/model.ladle texts.csv -o b.csv")
    here("infer of-copy/model.ladle texts.csv -o c.csv --encoder moved")
    assert len({(tmp_path / f"{name}.csv").read_bytes() for name in "abc"}) == 1
    with (tmp_path / "moved" / "model.safetensors").open("r+b") as file:
        file.seek(-2, 2)
        file.write(b"\1\1")
    encoder._loaded.cache_clear()
    for command in "similar {} --text comet", "count {} texts.csv", "resume {} --add later.csv":
        samples.write_table("later.csv", seed=1)
        line = f"{command.format('of-hub/model.ladle')} --encoder moved"
        assert "other weights" in here(line, 2).err


def test_a_folder_without_its_tokenizer_is_refused(tmp_path):
    folder = copy_of_default(tmp_path / "copy")
    for name in "tokenizer.json", "sentencepiece.bpe.model":
        (folder / name).unlink()
    with pytest.raises(LadleError, match="lacks its weights or its tokenizer"):
        encoder.encoder_for(folder)


@pytest.mark.parametrize("damaged", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_download_that_was_cut_off_is_repaired(damaged, tmp_path, monkeypatch):
    folder = copy_of_default(tmp_path / encoder.AUTO.revision)
    whole = encoder_files.cached(encoder.AUTO.name, encoder.AUTO.revision)
    os.truncate(folder / damaged, 100)
    asked = []

    def download(name, revision, again=False):
        asked.append(again)
        return shutil.copytree(whole, folder, dirs_exist_ok=True)

    monkeypatch.setattr(encoder_files, "cached", lambda *_: folder)
    monkeypatch.setattr(encoder_files, "downloaded", download)
    encoder._loaded.cache_clear()
    assert encoder.encoder_for("auto").name == encoder.AUTO and asked == [True]


IN_THREE_LANGUAGES = [
    [
        ("The parcel arrived {}", "El paquete llegó {}", "快递{}才送到"),
        ("The courier delivered it {}", "El repartidor lo entregó {}", "快递员{}才派送"),
        ("Shipping was slow and it came {}", "El envío fue lento y vino {}", "物流太慢，{}才收到"),
    ],
    [
        ("The battery died {}", "La batería se agotó {}", "电池{}就没电了"),
        ("I had to charge the phone {}", "Tuve que cargar el teléfono {}", "手机{}就要充电"),
        ("The charger got very hot {}", "El cargador se calentó mucho {}", "充电器{}发烫"),
    ],
    [
        ("The soup was salty {}", "La sopa estaba salada {}", "{}的汤太咸了"),
        ("We had a tasty steak {}", "Comimos un filete sabroso {}", "{}吃的牛排很美味"),
        ("The dessert was sweet {}", "El postre era muy dulce {}", "{}的甜点很甜"),
    ],
]
TIMES = [
    ("on Monday", "el lunes", "周一"),
    ("on Friday", "el viernes", "周五"),
    ("in the morning", "por la mañana", "早上"),
    ("in the evening", "por la noche", "晚上"),
    ("at the weekend", "el fin de semana", "周末"),
    ("at noon", "al mediodía", "中午"),
]


def test_a_subject_is_one_topic_in_three_languages():
    rows = [
        (sentence[place].format(time[place]), subject, code)
        for subject, sentences in enumerate(IN_THREE_LANGUAGES)
        for sentence in sentences
        for time in TIMES
        for place, code in enumerate(["en", "es", "zh"])
    ]
    texts, subjects, codes = zip(*rows, strict=True)
    corpus = ladle.Corpus.from_texts(texts)
    assert np.mean(corpus.metadata["text_language"] == np.array(codes)) > 0.95
    lda = ladle.LDA(3, encoder="auto", random_state=0).fit(corpus)
    assert lda.agreement(subjects).accuracy > 0.95
    food = lda.topics().iloc[lda.doc_topic_[-1].argmax()]
    assert "soup" in food["words_en"] and "sopa" in food["words_es"] and "甜点" in food["words_zh"]
